package compare

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
)

// section is a text of a request: its path, its query, its body, or one value of a header.
type section struct {
	// name is a header's, or one of the three below, which no header can have.
	name  string
	index int
	text  string
}

const pathSection, querySection, bodySection = ":path", ":query", ":body"

// field is a leaf of a request, with where and how it is written, so that it can be rewritten.
type field struct {
	leaf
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
func (s *Step) fields() []field {
	e, resource := s.Recorded, s.call.resource
	all := pathFields(&section{name: pathSection, text: e.URL.EscapedPath()})
	all = append(all, formFields(&section{name: querySection, text: e.URL.RawQuery}, resource, inTarget)...)
	if body := e.Request.Body; len(body) > 0 && fitsInMemory(body) {
		all = append(all, bodyFields(&section{name: bodySection, text: string(body)}, e.Request.Header.Get("Content-Type"), resource)...)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Request.Header)) {
		for i, text := range e.Request.Header[name] {
			if name == "Referer" || isSignificant(name) {
				all = append(all, headerFields(&section{name, i, text})...)
			}
		}
	}
	return all
}

func pathFields(s *section) []field {
	all := make([]field, 0, strings.Count(s.text, "/")+2)
	start, before := 0, ""
	for raw := range strings.SplitSeq(s.text, "/") {
		segment := unescaped(raw, url.PathUnescape)
		all = append(all, field{leaf{text: segment, at: idAfter(before), kind: text}, s, start, start + len(raw), url.PathEscape})
		start, before = start+len(raw)+1, segment
	}
	return all
}

func formFields(s *section, resource string, in part) (all []field) {
	start := 0
	for pair := range strings.SplitSeq(s.text, "&") {
		if name, raw, _ := strings.Cut(pair, "="); raw != "" {
			at := location{owner: resource, key: strings.TrimSuffix(unescaped(name, url.QueryUnescape), "[]")}
			l := leaf{text: unescaped(raw, url.QueryUnescape), at: at, kind: text, part: in}
			all = append(all, field{l, s, start + len(name) + 1, start + len(pair), url.QueryEscape})
		}
		start += len(pair) + 1
	}
	return all
}

func headerFields(s *section) (all []field) {
	from := 0
	for _, l := range headerLeaves(header{s.name, s.text}) {
		if s.name == "Cookie" {
			from += strings.IndexByte(s.text[from:], '=') + 1
		}
		if at := strings.Index(s.text[from:], l.text); at >= 0 {
			all = append(all, field{l, s, from + at, from + at + len(l.text), noEscape})
			from += at + len(l.text)
		}
	}
	return all
}

func bodyFields(s *section, contentType, resource string) (all []field) {
	body := value{kind: document}
	if utf8.ValidString(s.text) {
		body = parse(s.text, contentType)
	}
	switch {
	case body.kind == document:
		return []field{{leaf{text: s.text, at: location{owner: resource}, kind: document, part: inBody}, s, 0, len(s.text), noEscape}}
	case !jsontext.Value(s.text).IsValid(jsontext.AllowDuplicateNames(true)):
		return formFields(s, resource, inBody)
	}
	// Leaves come in the order of the text, so each is the next token that reads as it does.
	tokens := jsontext.NewDecoder(strings.NewReader(s.text), jsontext.AllowDuplicateNames(true))
	for _, l := range bodyLeaves(&body, location{owner: resource}, 0) {
		for l.text != "" && (l.kind == text || l.kind == number) {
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
				reads = plainNumber(string(raw))
			} else if plain, err := jsontext.AppendUnquote(nil, raw); err == nil {
				f.start, f.end, f.escape, reads = f.start+1, f.end-1, escapeJSON, string(plain)
			}
			if reads == l.text {
				all = append(all, f)
				break
			}
		}
	}
	return all
}

// answer returns all that a response to the step gives its caller, in its body and its headers.
func (s *Step) answer(response *evidence.Message) []leaf {
	body := responseLeaves(string(textOrDigest(response.Body)), response.Header.Get("Content-Type"), s.Endpoint, s.call.resource)
	return append(body, headerLeaves(significantHeaders(response.Header)...)...)
}

// substring is a part of a leaf's text that may be a value of its own.
type substring struct {
	start, end int
	at         location
}

// substrings lists them so that each comes before those that lie within it: the placeholders, or
// else the whole text, then its long runs of base64, then its words.
func substrings(l leaf) (all []substring) {
	if l.text == "" || l.kind != text && l.kind != number && l.kind != document {
		return all
	}
	secrets := evidence.PlaceholderSpans(l.text)
	for _, found := range secrets {
		all = append(all, substring{found[0], found[1], l.at})
	}
	add := func(start, end int, at location) {
		if !slices.ContainsFunc(secrets, func(found []int) bool { return found[0] < end && start < found[1] }) {
			all = append(all, substring{start, end, at})
		}
	}
	add(0, len(l.text), l.at)
	if l.kind == number || prefixLength(l.text, isAlphanumeric) == len(l.text) {
		return all
	}
	inner := location{owner: l.at.owner, unkeyed: true}
	for _, fits := range []func(byte) bool{isBase64, isURLSafe} {
		for start := 0; start < len(l.text); {
			length := prefixLength(l.text[start:], fits)
			if length >= minRandomLength {
				add(start, start+length, inner)
			}
			start += length + 1
		}
	}
	end := 0
	for p := range splitWords(l.text, nil) {
		end += len(p.gap) + len(p.text)
		switch {
		case isInteger(p.text) && len(p.text) < minRandomLength:
			add(end-len(p.text), end, p.location(l.at))
		case len(p.text) >= minRandomLength:
			add(end-len(p.text), end, inner)
		case p.text != "" && strings.HasSuffix(p.gap, "/"):
			add(end-len(p.text), end, idAfter(p.after))
		}
	}
	return all
}
