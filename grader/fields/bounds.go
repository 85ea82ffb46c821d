package fields

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// bounds limit a JSON text that is decoded whole, in which three bytes can take hundreds of memory.
type bounds struct {
	depth      int
	valueBytes int64
	// members is for the objects in one list and the keys of one object; entries for all lists together.
	members, entries int64
}

func standardBounds() bounds {
	return bounds{depth: 200, valueBytes: 64 << 20, members: 500_000, entries: 5_000_000}
}

// A boundedJSON passes a text on up to the byte that goes past a bound, and puts a NUL in its
// place. No JSON holds one, so the decoder stops there, and its error names the field.
type boundedJSON struct {
	r io.Reader
	bounds
	// problem says which bound was passed, and read is then where.
	problem string
	read    int64

	open             []container
	scanner          JSONScanner
	valueStart, seen int64
}

type container struct {
	isList  bool
	members int64
}

func (b *boundedJSON) Read(p []byte) (int, error) {
	if b.problem != "" {
		return 0, io.EOF
	}
	n, err := b.r.Read(p)
	good := b.scan(p[:n])
	b.read += int64(good)
	if good < n {
		p[good] = 0
		return good + 1, nil
	}
	return n, err
}

// scan returns how much of the next piece of text is within the bounds.
func (b *boundedJSON) scan(text []byte) int {
	for i, c := range b.scanner.Punctuation(text) {
		if b.tooLong(i) || !b.punctuate(c) {
			return i
		}
		b.valueStart = b.read + int64(i) + 1
	}
	if len(text) > 0 && b.tooLong(len(text)) {
		return len(text) - 1
	}
	return len(text)
}

func (b *boundedJSON) tooLong(end int) bool {
	if b.read+int64(end)-b.valueStart <= b.valueBytes {
		return false
	}
	b.problem = "a single value is larger than the limit of " + humanize.IBytes(uint64(b.valueBytes))
	return true
}

// punctuate follows the structure, and reports whether it is still within the bounds.
func (b *boundedJSON) punctuate(c byte) bool {
	if last := len(b.open) - 1; last >= 0 {
		switch in := &b.open[last]; {
		case c == '}', c == ']':
			b.open = b.open[:last]
		case c == '{' && in.isList:
			b.count(&in.members, b.members, "a list is longer than the limit of %s entries")
		case c == ':':
			b.count(&in.members, b.members, "an object has more than the limit of %s keys")
		}
	}
	// Each entry follows a comma or the bracket, which makes an empty list count as one.
	if c == '[' || c == ',' && len(b.open) > 0 && b.open[len(b.open)-1].isList {
		b.count(&b.seen, b.entries, "the lists together hold more than the limit of %s entries")
	}
	if c == '{' || c == '[' {
		b.open = append(b.open, container{isList: c == '['})
		if len(b.open) > b.depth {
			b.problem = fmt.Sprintf("the nesting is deeper than the limit of %d levels", b.depth)
		}
	}
	return b.problem == ""
}

func (b *boundedJSON) count(n *int64, limit int64, format string) {
	*n++
	if *n > limit {
		b.problem = fmt.Sprintf(format, humanize.Comma(limit))
	}
}
