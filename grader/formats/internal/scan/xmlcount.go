package scan

import "shipgrade/grader/wording"

// maxAttributes bounds a tag, in which five bytes of text take over a hundred of memory.
const maxAttributes = 10_000

var errTooManyAttributes = LimitError("a single tag has more than the limit of " + wording.Plural(maxAttributes, "attribute"))

// tagGuard bounds a tag's attributes as well as its bytes. The decoder reads only when it has used
// all that it was given, so only the token that it is in the middle of needs looking at.
type tagGuard struct {
	tokenGuard
	last []byte // what the last Read gave
	tag  tagCount
}

func (g *tagGuard) Read(p []byte) (int, error) {
	unseen := g.last
	if length := g.read - g.start; length <= int64(len(unseen)) {
		unseen, g.tag = unseen[int64(len(unseen))-length:], tagCount{}
	}
	g.tag.add(unseen)
	if g.tag.attributes > maxAttributes {
		return 0, errTooManyAttributes
	}
	n, err := g.tokenGuard.Read(p)
	g.last = append(g.last[:0], p[:n]...)
	return n, err
}

// tagCount counts the attributes of a token, which have none unless it is a tag.
type tagCount struct {
	length, attributes int
	other              bool
	quote              byte
}

func (t *tagCount) add(text []byte) {
	for _, c := range text {
		t.length++
		switch {
		case t.other:
			return
		case t.length == 1:
			t.other = c != '<'
		case t.length == 2:
			t.other = c == '!' || c == '?'
		case t.quote == 0 && (c == '"' || c == '\''):
			t.quote = c
			t.attributes++
		case c == t.quote:
			t.quote = 0
		}
	}
}
