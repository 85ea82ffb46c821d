package script

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
)

// section is a text of a request: its path, its query, its body, or one value of a header.
type section struct {
	sectionID
	text string
}

type sectionID struct {
	// name is a header's, or one of the three below, which no header can have.
	name  string
	index int
}

func newSection(name, text string) *section { return &section{sectionID{name: name}, text} }

const pathSection, querySection, bodySection = ":path", ":query", ":body"

// field is a leaf of a request, with where and how it is written, so that it can be rewritten.
type field struct {
	payload.Leaf
	section    *section
	start, end int
	escape     func(string) string
}

func noEscape(s string) string { return s }

func escapeJSON(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s) // bad UTF-8 is replaced
	return string(quoted[1 : len(quoted)-1])
}

// fields lists those of the step's request: those of one section together, and in the order of the text.
func (s *Step) fields() []field { return appendFields(nil, s.RecordedRequest(), s.resource) }

func appendFields(all []field, e *evidence.Exchange, resource string) []field {
	all = appendPathFields(all, newSection(pathSection, e.URL.EscapedPath()))
	if e.URL.RawQuery != "" {
		all = appendFormFields(all, newSection(querySection, e.URL.RawQuery), resource, payload.InTarget)
	}
	if body := e.Request.Body; len(body) > 0 && payload.FitsInMemory(body) {
		all = appendBodyFields(all, newSection(bodySection, string(body)), e.Request.Header.Get("Content-Type"), resource)
	}
	for _, name := range payload.SortedNames(e.Request.Header, func(name string) bool { return name == "Referer" || payload.IsSignificant(name) }) {
		for i, text := range e.Request.Header[name] {
			all = appendHeaderFields(all, &section{sectionID{name, i}, text})
		}
	}
	return all
}

func appendPathFields(all []field, s *section) []field {
	start, before := 0, ""
	for raw := range strings.SplitSeq(s.text, "/") {
		segment := payload.Unescaped(raw, url.PathUnescape)
		all = append(all, field{payload.Leaf{Text: segment, At: payload.IDAfter(before), Kind: payload.Text}, s, start, start + len(raw), url.PathEscape})
		start, before = start+len(raw)+1, segment
	}
	return all
}

func appendFormFields(all []field, s *section, resource string, in payload.Part) []field {
	start := 0
	for pair := range strings.SplitSeq(s.text, "&") {
		if name, raw, _ := strings.Cut(pair, "="); raw != "" {
			at := payload.Location{Owner: resource, Key: strings.TrimSuffix(payload.Unescaped(name, url.QueryUnescape), "[]")}
			l := payload.Leaf{Text: payload.Unescaped(raw, url.QueryUnescape), At: at, Kind: payload.Text, Part: in}
			all = append(all, field{l, s, start + len(name) + 1, start + len(pair), url.QueryEscape})
		}
		start += len(pair) + 1
	}
	return all
}

func appendHeaderFields(all []field, s *section) []field {
	from := 0
	for _, l := range payload.HeaderLeaves(payload.Header{Name: s.name, Value: s.text}) {
		if s.name == "Cookie" {
			from += strings.IndexByte(s.text[from:], '=') + 1
		}
		if at := strings.Index(s.text[from:], l.Text); at >= 0 {
			all = append(all, field{l, s, from + at, from + at + len(l.Text), noEscape})
			from += at + len(l.Text)
		}
	}
	return all
}

func appendBodyFields(all []field, s *section, contentType, resource string) []field {
	body := payload.Value{Kind: payload.Document}
	if utf8.ValidString(s.text) {
		body = payload.Parse(s.text, contentType)
	}
	switch {
	case body.Kind == payload.Document:
		return append(all, field{payload.Leaf{Text: s.text, At: payload.Location{Owner: resource}, Kind: payload.Document, Part: payload.InBody}, s, 0, len(s.text), noEscape})
	case !jsontext.Value(s.text).IsValid(jsontext.AllowDuplicateNames(true)):
		return appendFormFields(all, s, resource, payload.InBody)
	}
	// Leaves come in the order of the text, so each is the next token that reads as it does.
	tokens := jsontext.NewDecoder(bytes.NewBufferString(s.text), jsontext.AllowDuplicateNames(true))
	for _, l := range payload.BodyLeaves(&body, payload.Location{Owner: resource}, 0) {
		for l.Text != "" && (l.Kind == payload.Text || l.Kind == payload.Number) {
			if k := tokens.PeekKind(); k != '"' && k != '0' {
				if _, err := tokens.ReadToken(); err != nil {
					return all
				}
				continue
			}
			raw, err := tokens.ReadValue()
			if err != nil {
				return all
			}
			end := int(tokens.InputOffset())
			f, reads := field{l, s, end - len(raw), end, noEscape}, ""
			if raw.Kind() == '0' {
				reads = payload.PlainNumber(string(raw))
			} else if plain, err := jsontext.AppendUnquote(nil, raw); err == nil {
				f.start, f.end, f.escape, reads = f.start+1, f.end-1, escapeJSON, string(plain)
			}
			if reads == l.Text {
				all = append(all, f)
				break
			}
		}
	}
	return all
}

// answer returns all that a response to the step gives its caller, in its body and its headers.
func (s *Step) answer(response *evidence.Message) []payload.Leaf {
	body := payload.ResponseLeaves(string(payload.TextOrDigest(response.Body)), response.Header.Get("Content-Type"), s.Endpoint, s.resource)
	return append(body, payload.HeaderLeaves(payload.SignificantHeaders(response.Header)...)...)
}

// substring is a part of a leaf's text that may be a value of its own.
type substring struct {
	start, end int
	at         payload.Location
}

// appendSubstrings lists them so that each comes before those that lie within it: the placeholders, or
// else the whole text, then its long runs of base64, then its words.
// It may leave out any for which wanted is false.
func appendSubstrings(all []substring, l payload.Leaf, wanted func(string) bool) []substring {
	if l.Text == "" || l.Kind != payload.Text && l.Kind != payload.Number && l.Kind != payload.Document {
		return all
	}
	secrets := evidence.PlaceholderSpans(l.Text)
	for _, found := range secrets {
		all = append(all, substring{found[0], found[1], l.At})
	}
	add := func(start, end int, at payload.Location) {
		if !slices.ContainsFunc(secrets, func(found []int) bool { return found[0] < end && start < found[1] }) {
			all = append(all, substring{start, end, at})
		}
	}
	add(0, len(l.Text), l.At)
	if l.Kind == payload.Number || payload.PrefixLength(l.Text, payload.IsAlphanumeric) == len(l.Text) {
		return all
	}
	inner := payload.Location{Owner: l.At.Owner, Unkeyed: true}
	for _, cut := range payload.Cuts()[1:3] {
		for _, run := range cut(l.Text) {
			if text := run.In(l.Text); wanted(text) && (len(text) >= payload.MinRandomLength || payload.IsOpaque(text)) {
				add(run.Start, run.End, inner)
			}
		}
	}
	end := 0
	for p := range payload.SplitWords(l.Text, nil) {
		end += len(p.Gap) + len(p.Text)
		switch {
		case !wanted(p.Text):
		case payload.IsInteger(p.Text) && len(p.Text) < payload.MinRandomLength:
			add(end-len(p.Text), end, p.Location(l.At))
		case len(p.Text) >= payload.MinRandomLength, payload.IsOpaque(p.Text):
			add(end-len(p.Text), end, inner)
		case p.Text != "" && strings.HasSuffix(p.Gap, "/"):
			add(end-len(p.Text), end, payload.IDAfter(p.After))
		}
	}
	return all
}
