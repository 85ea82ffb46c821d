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
	// wanted holds each text that some request has, and knownToClient those that the client knew by itself.
	wanted, knownToClient map[string]bool
	// issued finds a distinctive value by its text. A short one is in short, with the others of that text.
	issued map[string]int
	short  map[string][]int
	// seen holds the short ids so far, by kind. Preexisting holds the kinds of which a successful request
	// named one that no response had issued: there, an equal id of another kind is chance.
	seen        map[[2]string]bool
	preexisting map[string]bool
	// alias holds the kinds that proved to be another by name, as "user" is for "register".
	alias map[[2]string]bool
}

func (s *Script) findCarried() {
	t := &tracer{
		Script: s, wanted: map[string]bool{}, knownToClient: map[string]bool{}, issued: map[string]int{}, short: map[string][]int{},
		seen: map[[2]string]bool{}, preexisting: map[string]bool{}, alias: map[[2]string]bool{},
	}
	for i := range s.Steps {
		for _, f := range s.Steps[i].fields() {
			for _, part := range substrings(f.Leaf) {
				t.wanted[f.Text[part.start:part.end]] = true
			}
		}
	}
	for i := range s.Steps {
		t.request(i)
		t.response(i)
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

func (t *tracer) request(i int) {
	step := &t.Steps[i]
	for _, f := range step.fields() {
		h := variableField{field: f}
		for _, part := range substrings(f.Leaf) {
			if slices.ContainsFunc(h.fills, func(taken substitution) bool { return taken.start < part.end && part.start < taken.end }) {
				continue
			}
			if value, found := t.source(i, f, part); found {
				h.fills = append(h.fills, substitution{part, value})
			}
		}
		slices.SortFunc(h.fills, func(a, b substitution) int { return a.start - b.start })
		if h.fills != nil {
			step.variables = append(step.variables, h)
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
		t.knownToClient[text] = true
		if part.at.IsID() {
			t.seen[[2]string{part.at.Name(), text}], t.preexisting[part.at.Name()] = true, true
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
	t.Secrets[k].Uses = append(t.Secrets[k].Uses, SecretUse{step, section})
	return t.Secrets[k].value
}

// shortID tells order 5 from customer 5 and from a quantity of 5. Of equal ids the latest counts.
func (t *tracer) shortID(i int, text string, at payload.Location) (value int, found bool) {
	name := at.Name()
	for _, value := range slices.Backward(t.short[text]) {
		if t.values[value].within.at.Name() == name {
			return value, true
		}
	}
	if t.preexisting[name] || t.seen[[2]string{name, text}] {
		return 0, false
	}
	for _, value := range slices.Backward(t.short[text]) {
		v := &t.values[value]
		kind := v.within.at.Name()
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

func (t *tracer) response(i int) {
	c, counts := t.Steps[i].call, map[uint64]int{}
	for _, l := range payload.WithQueryValues(t.answer(i)) {
		counts[l.Slot]++
		for _, part := range substrings(l) {
			text := l.Text[part.start:part.end]
			if _, known := t.issued[text]; known || !t.wanted[text] {
				continue
			}
			v := carriedValue{i, counts[l.Slot] - 1, l, part}
			_, isSecret := evidence.PlaceholderName(text)
			switch whole := len(text) == len(l.Text); {
			case isSecret, !t.knownToClient[text] && t.distinctive(c, text, part.at):
				t.issued[text], t.values = len(t.values), append(t.values, v)
			case t.isNewShortID(i, l, part, whole):
				t.short[text], t.values = append(t.short[text], len(t.values)), append(t.values, v)
			}
			if part.at.IsID() {
				t.seen[[2]string{part.at.Name(), text}] = true
			}
		}
	}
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
	if known := t.short[text]; slices.ContainsFunc(known, func(value int) bool { return t.values[value].step == i && t.values[value].within.at.Name() == name }) {
		return false
	}
	if !t.seen[[2]string{name, text}] {
		return whole || redirected || name == payload.Stem(c.Resource)
	}
	// A service may hand out the id of a deleted thing again. One that the caller chose is not its doing.
	again := created && whole && name == payload.Stem(c.Resource) && !slices.ContainsFunc(t.Steps[i].fields(), func(f field) bool {
		return f.Text == text && f.At.Name() == name
	})
	t.reusesIDs = t.reusesIDs || again
	return again
}
