package compare

import (
	"net/http"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

// template is the text of a leaf as fixed parts and volatile values, in order.
type template []hole

type holeKind byte

const (
	fixedText holeKind = iota
	timeHole
	secretHole
	randomHole
	// serialHole is an integer id that the service gave out.
	serialHole
)

type hole struct {
	kind holeKind
	// gap is what stands before a random value.
	gap, text string
	// name is what a serial is the id of, and key what it stands under.
	name, key string
}

func (h hole) generated() bool { return h.kind >= randomHole }

// identity keeps order 5 apart from customer 5.
func (h hole) identity(text string) string {
	if h.kind == serialHole {
		return h.name + " " + text
	}
	return text
}

// fill is a hole with the value that a live request has there.
type fill struct {
	hole
	live string
}

// ownFills returns the fills of a live request that is the recorded one.
func (st *stub) ownFills() (fills []fill) {
	for _, t := range st.templates {
		for _, h := range t {
			if h.generated() {
				fills = append(fills, fill{h, h.text})
			}
		}
	}
	return fills
}

// origins says where the values of a recording came from.
type origins struct {
	// given holds whether a random value reached the service from a caller or a dependency, or was
	// stored already. A replay gives it the same one, so sending another is a change.
	given   map[string]bool
	serials map[string]bool
}

func findOrigins(recording []*evidence.Exchange) *origins {
	type sighting struct {
		at    int64
		given bool
	}
	o, first := &origins{given: map[string]bool{}, serials: map[string]bool{}}, map[string]sighting{}
	see := func(leaves []leaf, now sighting) {
		for _, l := range leaves {
			for _, value := range randomValues(l) {
				if before, seen := first[value]; !seen || now.at < before.at {
					first[strings.Clone(value)] = now
				}
			}
		}
	}
	for _, e := range recording {
		creates := !e.Outbound && e.Method == http.MethodPost && e.Status/100 == 2
		see(leavesOf(e, true), sighting{e.Start.UnixMicro(), !e.Outbound})
		leaves := append(responseLeaves(string(textOrDigest(e.Response.Body)), e.Response.Header.Get("Content-Type"), "", resourceAt(e)),
			headerLeaves(header{"Location", e.Response.Header.Get("Location")})...)
		see(leaves, sighting{e.End().UnixMicro(), !creates})
		for _, l := range leaves {
			if creates && l.at.key == "id" && isInteger(l.text) {
				o.serials[l.at.name()+" "+l.text] = true
			}
		}
	}
	for value, seen := range first {
		if seen.given {
			o.given[value] = true
		}
	}
	return o
}

// isRandomPiece leaves out plain digits, which may as well be an account or a barcode.
func isRandomPiece(p piece, l leaf) bool {
	return p.isLong() && (p.gap == "_" || !isInteger(p.text)) && randomPair(p, p, l.at)
}

// isWholeToken reports whether a leaf is one random value, which pieces would cut anywhere.
func isWholeToken(l leaf) bool {
	return l.at.isHandle() && base64Pair(l.text, l.text) && looksRandom(l.text)
}

func randomValues(l leaf) (values []string) {
	if len(l.text) < minRandomLength || l.kind == digested {
		return nil
	}
	if isWholeToken(l) {
		values = append(values, l.text)
	}
	for p := range pieces(l.text, nil) {
		if isRandomPiece(p, l) {
			values = append(values, p.text)
		}
	}
	return values
}

// secretMark stands for a placeholder while a text is cut into pieces.
const secretMark = "\x00"

// templateOf returns nil for a leaf with no volatile value.
func (o *origins) templateOf(l leaf, start int64) (t template) {
	if readsAsTime(l.text, l.at, start) {
		return template{{kind: timeHole, text: l.text}}
	}
	switch whole := isWholeToken(l); {
	case l.kind == digested, whole && o.given[l.text]:
		return nil
	case whole:
		return template{{kind: randomHole, text: l.text}}
	}
	var fixed strings.Builder
	add := func(h hole) {
		t = append(t, hole{text: fixed.String()}, h)
		fixed.Reset()
	}
	for i, part := range strings.Split(evidence.FillPlaceholders(l.text, func(string) (string, bool) { return secretMark, true }), secretMark) {
		if i > 0 {
			add(hole{kind: secretHole, text: secretMark})
		}
		for p := range pieces(part, nil) {
			fixed.WriteString(p.gap)
			if h := o.holeOf(p, l); h.kind != fixedText {
				add(h)
			} else {
				fixed.WriteString(p.text)
			}
		}
	}
	if t == nil {
		return nil
	}
	return slices.DeleteFunc(append(t, hole{text: fixed.String()}), func(h hole) bool { return h.text == "" })
}

func (o *origins) holeOf(p piece, l leaf) hole {
	switch {
	case p.isTime:
		return hole{kind: timeHole, text: p.text}
	case isRandomPiece(p, l) && !o.given[p.text]:
		return hole{kind: randomHole, gap: p.gap, text: p.text}
	case isInteger(p.text):
		at := p.place(l.at)
		for _, name := range []string{at.name(), noun(at.key)} {
			if o.serials[name+" "+p.text] {
				return hole{kind: serialHole, text: p.text, name: name, key: l.at.key}
			}
		}
	}
	return hole{}
}

// fit reports whether a live leaf is the template with other volatile values, and adds those to fills.
func (o *origins) fit(t template, l leaf, start int64, fills []fill) ([]fill, bool) {
	rest := l.text
	for i, h := range t {
		length := len(rest)
		switch {
		case h.kind == fixedText:
			length = min(length, len(h.text))
		case i == len(t)-1:
		case h.kind == secretHole && t[i+1].kind == fixedText:
			length = max(0, strings.Index(rest, t[i+1].text))
		default:
			length, _ = pieceLength(rest, nil)
		}
		if !o.mayFill(h, rest[:length], l.at, start) {
			return fills, false
		}
		if h.kind != fixedText && h.kind != secretHole {
			fills = append(fills, fill{h, rest[:length]})
		}
		rest = rest[length:]
	}
	return fills, rest == ""
}

func (o *origins) mayFill(h hole, live string, at place, start int64) bool {
	switch {
	case live == h.text:
		return true
	case h.kind == fixedText, live == "":
		return false
	case h.kind == timeHole:
		return readsAsTime(live, at, start)
	case h.kind == randomHole:
		return !o.given[live] && randomPair(piece{gap: h.gap, text: h.text}, piece{gap: h.gap, text: live}, at)
	case h.kind == serialHole:
		return isInteger(live) && live != "0"
	}
	return true
}
