package stubs

import (
	"cmp"
	"iter"
	"math"
	"net/http"
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
)

// template is the text of a leaf as fixed parts and volatile values, in order.
type template []templatePart

type partKind byte

const (
	fixedText partKind = iota
	timePart
	secretPart
	randomPart
	// serialPart is an integer id that the service gave out.
	serialPart
)

type templatePart struct {
	kind partKind
	// gap is what stands before a random value.
	gap, text string
	// name is what a serial is the id of, and key what it stands under.
	name, key string
}

func (h templatePart) generated() bool { return h.kind >= randomPart }

// identity keeps order 5 apart from customer 5.
func (h templatePart) identity(text string) string {
	if h.kind == serialPart {
		return h.name + " " + text
	}
	return text
}

// fill is a templatePart with the value that a live request has there.
type fill struct {
	templatePart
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
	// fromOutside holds whether a random value reached the service from a caller or a dependency, or was
	// stored already. A replay gives it the same one, so sending another is a change.
	fromOutside map[string]bool
	serials     map[string]bool
	// ids holds the long values that somewhere stand under the name of an id. Those are ids under no name too, however they look.
	ids map[string]bool
	// shownLater holds those that the service made and stored, and that only a later call's answer showed. Regression
	// takes such a value for stored data, so a row has to give the recorded one.
	shownLater map[string]bool
}

func findOrigins(outbound []*evidence.Exchange, inbound iter.Seq[*evidence.Exchange], sql []*evidence.SQLCall) *origins {
	type sighting struct {
		// Of two at one time, that counts whose call started first.
		at, callStart int64
		given         bool
	}
	o, first := &origins{fromOutside: map[string]bool{}, serials: map[string]bool{}, ids: map[string]bool{}, shownLater: map[string]bool{}}, map[string]sighting{}
	// firstCall holds the start of the first inbound call with each value.
	firstCall := map[string]int64{}
	see := func(leaves []payload.Leaf, now sighting, in *evidence.Exchange) {
		for _, l := range leaves {
			for _, value := range randomValues(l) {
				if before, seen := first[value]; !seen || cmp.Or(cmp.Compare(now.at, before.at), cmp.Compare(now.callStart, before.callStart)) < 0 {
					first[strings.Clone(value)] = now
				}
				if before, seen := firstCall[value]; len(sql) > 0 && in != nil && !in.Outbound && (!seen || in.Start.UnixMicro() < before) {
					firstCall[strings.Clone(value)] = in.Start.UnixMicro()
				}
				if l.At.NamesIDOrToken() && !payload.LooksRandom(value) {
					o.ids[strings.Clone(value)] = true
				}
			}
		}
	}
	seeCall := func(e *evidence.Exchange) {
		creates := !e.Outbound && e.Method == http.MethodPost && e.Status/100 == 2
		see(leavesOf(e, true), sighting{e.Start.UnixMicro(), e.Start.UnixNano(), !e.Outbound}, e)
		leaves := append(payload.ResponseLeaves(string(payload.TextOrDigest(e.Response.Body)), e.Response.Header.Get("Content-Type"), "", resourceAt(e)),
			payload.HeaderLeaves(payload.Header{Name: "Location", Value: e.Response.Header.Get("Location")})...)
		see(leaves, sighting{e.End().UnixMicro(), e.Start.UnixNano(), !creates}, e)
		for _, l := range leaves {
			if creates && l.At.Key == "id" && payload.IsInteger(l.Text) {
				o.serials[l.At.Name()+" "+l.Text] = true
			}
		}
	}
	for e := range inbound {
		seeCall(e)
	}
	for _, e := range outbound {
		seeCall(e)
	}
	for _, c := range sql {
		_, values := sqlshape.Split(c.SQL)
		see(sqlLeaves(values, c.Parameters), sighting{c.Start.UnixMicro(), math.MaxInt64, false}, nil)
		evidence.SQLDetail{Results: c.Results}.MapTexts(func(text string, _ evidence.SQLColumn, _ []evidence.SQLValue) string {
			see([]payload.Leaf{{Text: text}}, sighting{c.Start.UnixMicro() + 1, math.MaxInt64, true}, nil)
			return text
		})
	}
	for value, seen := range first {
		if seen.given {
			o.fromOutside[value] = true
		} else if seen.at < firstCall[value] {
			o.shownLater[value] = true
		}
	}
	return o
}

// isGeneratedWord leaves out plain digits, which may as well be an account or a barcode.
func isGeneratedWord(p payload.Word, l payload.Leaf) bool {
	return p.IsLong() && (p.Gap == "_" || !payload.IsInteger(p.Text)) && payload.RandomPair(p, p, l.At)
}

// isWholeToken reports whether a leaf is one random value, which SplitWords would cut anywhere.
func isWholeToken(l payload.Leaf) bool {
	return l.At.NamesIDOrToken() && payload.Base64Pair(l.Text, l.Text) && payload.LooksRandom(l.Text)
}

func randomValues(l payload.Leaf) (values []string) {
	if len(l.Text) < payload.MinRandomLength || l.Kind == payload.Digested {
		return nil
	}
	if isWholeToken(l) {
		values = append(values, l.Text)
	}
	for p := range payload.SplitWords(l.Text, nil) {
		if isGeneratedWord(p, l) {
			values = append(values, p.Text)
		}
	}
	return values
}

// templateOf returns nil for a leaf with no volatile value.
func (o *origins) templateOf(l payload.Leaf, start int64) (t template) {
	if payload.ReadsAsTime(l.Text, l.At, start) {
		return template{{kind: timePart, text: l.Text}}
	}
	switch whole := isWholeToken(l); {
	case l.Kind == payload.Digested, whole && o.fromOutside[l.Text]:
		return nil
	case whole:
		return template{{kind: randomPart, text: l.Text}}
	}
	var fixed strings.Builder
	add := func(h templatePart) {
		t = append(t, templatePart{text: fixed.String()}, h)
		fixed.Reset()
	}
	from := 0
	for _, secret := range append(evidence.PlaceholderSpans(l.Text), []int{len(l.Text), len(l.Text)}) {
		for p := range payload.SplitWords(l.Text[from:secret[0]], nil) {
			fixed.WriteString(p.Gap)
			if h := o.partOf(p, l); h.kind != fixedText {
				add(h)
			} else {
				fixed.WriteString(p.Text)
			}
		}
		if from = secret[1]; secret[0] < from {
			add(templatePart{kind: secretPart, text: l.Text[secret[0]:from]})
		}
	}
	if t == nil {
		return nil
	}
	return slices.DeleteFunc(append(t, templatePart{text: fixed.String()}), func(h templatePart) bool { return h.text == "" })
}

func (o *origins) partOf(p payload.Word, l payload.Leaf) templatePart {
	switch {
	case p.IsTime:
		return templatePart{kind: timePart, text: p.Text}
	case (isGeneratedWord(p, l) || o.ids[p.Text]) && !o.fromOutside[p.Text]:
		return templatePart{kind: randomPart, gap: p.Gap, text: p.Text}
	case payload.IsInteger(p.Text):
		at := p.Location(l.At)
		for _, name := range []string{at.Name(), payload.Stem(at.Key)} {
			if o.serials[name+" "+p.Text] {
				return templatePart{kind: serialPart, text: p.Text, name: name, key: l.At.Key}
			}
		}
	}
	return templatePart{}
}

// fit reports whether a live leaf is the template with other volatile values, and adds those to fills.
func (o *origins) fit(t template, l payload.Leaf, start int64, fills []fill) ([]fill, bool) {
	rest := l.Text
	for i, h := range t {
		length := len(rest)
		switch {
		case h.kind == fixedText:
			length = min(length, len(h.text))
		case i == len(t)-1:
		case h.kind == secretPart && t[i+1].kind == fixedText:
			length = max(0, strings.Index(rest, t[i+1].text))
		default:
			length, _ = payload.WordLength(rest, nil)
		}
		if !o.mayFill(h, rest[:length], l.At, start) {
			return fills, false
		}
		if h.kind != fixedText {
			fills = append(fills, fill{h, rest[:length]})
		}
		rest = rest[length:]
	}
	return fills, rest == ""
}

func (o *origins) mayFill(h templatePart, live string, at payload.Location, start int64) bool {
	switch {
	case live == h.text:
		return true
	case h.kind == fixedText, live == "":
		return false
	case h.kind == timePart:
		return payload.ReadsAsTime(live, at, start)
	case h.kind == randomPart:
		if o.ids[h.text] {
			at = payload.Location{Key: "id"}
		}
		return !o.fromOutside[live] && payload.RandomPair(payload.Word{Gap: h.gap, Text: h.text}, payload.Word{Gap: h.gap, Text: live}, at)
	case h.kind == serialPart:
		return payload.IsInteger(live) && live != "0"
	}
	return true
}
