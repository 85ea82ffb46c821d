package script

import (
	"net/http"
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
)

// tracer is the search for the values that requests took from earlier responses.
type tracer struct {
	*Script
	// wanted holds the hash of each text that some request has, and knownToClient of those that the client knew by itself.
	wanted, knownToClient map[uint64]bool
	// sent holds the hash of each field with its key, if any call creates something.
	sent map[uint64]bool
	// texts holds what shared has returned.
	texts map[string]string
	// fields is room for those of one request, and parts for the substrings of one leaf.
	fields []field
	parts  []substring
	// issued finds a distinctive value by its text. A short one is in short, with the others of that text.
	issued map[string]int
	short  map[string][]int
	// seen holds the hashes of the short ids so far, with their kinds. Preexisting holds the kinds of which a successful request
	// named one that no response had issued: there, an equal id of another kind is chance.
	seen        map[uint64]bool
	preexisting map[string]bool
	// alias holds the kinds that proved to be another by name, as "user" is for "register".
	alias map[[2]string]bool
}

func newTracer(s *Script) *tracer {
	return &tracer{
		Script: s, wanted: map[uint64]bool{}, knownToClient: map[uint64]bool{}, issued: map[string]int{}, short: map[string][]int{},
		texts: map[string]string{}, seen: map[uint64]bool{}, preexisting: map[string]bool{}, alias: map[[2]string]bool{},
	}
}

// shared returns one copy for all equal texts, which holds on to no call that has it.
func (t *tracer) shared(text string) string {
	kept, known := t.texts[text]
	if !known {
		kept = strings.Clone(text)
		t.texts[kept] = kept
	}
	return kept
}

// substrings returns those of a leaf, which are valid until the next call.
func (t *tracer) substrings(l payload.Leaf) []substring {
	t.parts = appendSubstrings(t.parts[:0], l, func(string) bool { return true })
	return t.parts
}

func (t *tracer) isWanted(text string) bool { return t.wanted[payload.Hash(0, text)] }

// want notes the texts of a step's request. It must have been given all before findCarried.
func (t *tracer) want(step *Step, e *evidence.Exchange) {
	t.fields = appendFields(t.fields[:0], e, step.resource)
	for _, f := range t.fields {
		for _, part := range t.substrings(f.Leaf) {
			t.wanted[payload.Hash(0, f.Text[part.start:part.end])] = true
		}
	}
}

func (t *tracer) findCarried() {
	s := t.Script
	if slices.ContainsFunc(s.Steps, func(step Step) bool { return step.creates }) {
		t.sent = map[uint64]bool{}
	}
	for i, call := range s.answers() {
		t.request(i, call.Exchange)
		t.response(i, call.leaves)
	}
	// A value that no request took after all need not be looked for.
	used := map[int]bool{}
	for i := range s.Steps {
		for value := range s.Steps[i].uses {
			used[value] = true
		}
	}
	for i, v := range s.values {
		if used[i] && v.step != noStep {
			s.Steps[v.step].issues = append(s.Steps[v.step].issues, i)
		}
	}
}

func (t *tracer) request(i int, e *evidence.Exchange) {
	step := &t.Steps[i]
	t.fields = appendFields(t.fields[:0], e, step.resource)
	for _, f := range t.fields {
		if t.sent != nil {
			t.sent[payload.Hash(0, f.At.Key, f.Text)] = true
		}
		var fills []substitution
		for _, part := range t.substrings(f.Leaf) {
			if slices.ContainsFunc(fills, func(taken substitution) bool { return taken.Start < part.end && part.start < taken.End }) {
				continue
			}
			if value, found := t.source(i, f, part); found {
				fills = append(fills, substitution{payload.Span{Start: part.start, End: part.end}, value})
			}
		}
		if fills != nil {
			slices.SortFunc(fills, func(a, b substitution) int { return a.Start - b.Start })
			step.variables = append(step.variables, variableField{
				sectionID{t.shared(f.section.name), f.section.index}, payload.Span{Start: f.start, End: f.end}, t.shared(f.Text), f.Kind == payload.Number, f.escape, fills,
			})
		}
	}
}

// source returns the carried value that a part of a request's field is.
func (t *tracer) source(i int, f field, part substring) (value int, found bool) {
	text := f.Text[part.start:part.end]
	value, found = t.issued[text]
	if name, isSecret := evidence.PlaceholderName(text); isSecret && (!found || t.values[value].step == noStep) {
		return t.secret(name, text, i, f.section.name), true
	}
	if found {
		return value, true
	}
	if value, found = t.shortID(i, text, part.at); found {
		return value, true
	}
	// A request for what does not exist yet shows nothing.
	if t.Steps[i].call.Succeeded() {
		t.knownToClient[payload.Hash(0, text)] = true
		if part.at.IsID() {
			name := part.at.Name()
			t.seen[payload.Hash(0, name, text)], t.preexisting[name] = true, true
		}
	}
	return 0, false
}

func (t *tracer) secret(name, text string, step int, section string) int {
	k := slices.IndexFunc(t.Secrets, func(s Secret) bool { return s.Name == name })
	if k < 0 {
		k, t.issued[text] = len(t.Secrets), len(t.values)
		t.Secrets = append(t.Secrets, Secret{Name: name, value: len(t.values)})
		t.values = append(t.values, carriedValue{step: noStep})
	}
	if strings.HasPrefix(section, ":") {
		section = ""
	}
	t.Secrets[k].Uses = append(t.Secrets[k].Uses, SecretUse{step, t.shared(section)})
	return t.Secrets[k].value
}

// shortID tells order 5 from customer 5 and from a quantity of 5. Of equal ids the latest counts.
func (t *tracer) shortID(i int, text string, at payload.Location) (value int, found bool) {
	if t.short[text] == nil {
		return 0, false
	}
	name := at.Name()
	for _, value := range slices.Backward(t.short[text]) {
		if t.values[value].kind == name {
			return value, true
		}
	}
	if t.preexisting[name] || t.seen[payload.Hash(0, name, text)] {
		return 0, false
	}
	for _, value := range slices.Backward(t.short[text]) {
		v := &t.values[value]
		kind := v.kind
		prefix, isID := at.IDPrefix()
		switch pair := [2]string{name, kind}; {
		case t.alias[pair], !isID && !at.InList && at.Suggests(kind, text), at.InList && !isID && payload.Stem(at.Key) == kind:
			return value, true
		case isID && (len(text) >= len("1000") || prefix != "" && payload.Location{Key: prefix}.Suggests(kind, text) || t.isAbout(i, v.step)):
			t.alias[pair] = true
			return value, true
		}
	}
	return 0, false
}

// isAbout reports whether a step's response repeats a text that another step sent, under the same key.
func (t *tracer) isAbout(i, origin int) bool {
	sent := map[[2]string]bool{}
	for _, f := range t.Steps[origin].fields() {
		if f.Part == payload.InBody && f.Kind == payload.Text && len(f.Text) > len("USD") {
			sent[[2]string{f.At.Key, f.Text}] = true
		}
	}
	return slices.ContainsFunc(t.answer(i), func(l payload.Leaf) bool { return sent[[2]string{l.At.Key, l.Text}] })
}

func (t *tracer) response(i int, answer []payload.Leaf) {
	c, counts := t.Steps[i].call, map[uint64]int{}
	for _, l := range payload.WithQueryValues(answer) {
		counts[l.Slot]++
		t.parts = appendSubstrings(t.parts[:0], l, t.isWanted)
		for _, part := range t.parts {
			text := l.Text[part.start:part.end]
			if _, known := t.issued[text]; known || !t.isWanted(text) {
				continue
			}
			_, isSecret := evidence.PlaceholderName(text)
			switch whole := len(text) == len(l.Text); {
			case isSecret, !t.knownToClient[payload.Hash(0, text)] && t.distinctive(c, text, part.at):
				text = t.addValue(i, counts[l.Slot]-1, &l, part)
				t.issued[text] = len(t.values) - 1
			case t.isNewShortID(i, l, part, whole):
				text = t.addValue(i, counts[l.Slot]-1, &l, part)
				t.short[text] = append(t.short[text], len(t.values)-1)
			}
			if part.at.IsID() {
				t.seen[payload.Hash(0, part.at.Name(), text)] = true
			}
		}
	}
}

// addValue makes a part of the nth leaf at its slot a carried value, and returns its text, which holds on to that leaf's alone.
func (t *tracer) addValue(step, nth int, l *payload.Leaf, part substring) string {
	v := carriedValue{step, nth, l.Slot, t.shared(l.Text), t.shared(part.at.Name()), payload.Span{Start: part.start, End: part.end}}
	t.values = append(t.values, v)
	return v.In(v.text)
}

// distinctive reports whether a value is the same thing wherever it turns up. A GET may issue one too:
// a cursor, an ETag, the token of a form.
func (t *tracer) distinctive(c *callstore.Call, value string, at payload.Location) bool {
	const shortestToken, longest = 6, 16 << 10
	l := payload.Leaf{Text: value, At: at, Kind: payload.Text}
	if len(l.Text) > longest {
		return false
	}
	if payload.IsOpaque(value) && !strings.ContainsAny(value, " <\n") {
		return true
	}
	if len(l.Text) < shortestToken {
		return false
	}
	if at.Key == "" {
		_, generated := t.run.Origins[payload.Hash(0, l.Text)]
		return l.MayDiffer(c.Start) || generated && c.Creates()
	}
	return l.MayDiffer(c.Start) || strings.EqualFold(l.At.Key, "etag") || !c.Reads() && c.Succeeded() && len(l.Text) >= payload.MinRandomLength && !payload.IsInteger(l.Text) ||
		l.At.NamesIDOrToken() && (!l.At.IsID() || len(l.Text) >= payload.MinRandomLength)
}

// isNewShortID reports whether a response is the first to give an id or a serial that only its location tells from
// others. A small number that a read shows is that of a stored record, so another in its place would be the wrong one.
func (t *tracer) isNewShortID(i int, l payload.Leaf, part substring, whole bool) bool {
	c, text := t.Steps[i].call, l.Text[part.start:part.end]
	created := c.Status == http.StatusCreated
	redirected := !c.Reads() && c.Status/100 == 3 && l.Part == payload.InHeader && payload.HasDigit(text)
	shown := whole && len(text) >= payload.MinOpaqueLength && payload.MayBeShortID(text)
	if !c.Creates() && !redirected && !shown || !part.at.IsID() && (!whole || !t.run.Serials[l.Slot] && !l.At.NamesIDOrToken()) {
		return false
	}
	name := part.at.Name()
	if known := t.short[text]; slices.ContainsFunc(known, func(value int) bool { return t.values[value].step == i && t.values[value].kind == name }) {
		return false
	}
	if !t.seen[payload.Hash(0, name, text)] {
		return whole || redirected || name == payload.Stem(c.Resource)
	}
	// A service may hand out the id of a deleted thing again. One that the caller chose is not its doing.
	again := created && whole && name == payload.Stem(c.Resource) && !slices.ContainsFunc(t.Steps[i].fields(), func(f field) bool {
		return f.Text == text && f.At.Name() == name
	})
	t.reusesIDs = t.reusesIDs || again
	return again
}
