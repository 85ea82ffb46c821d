package openapi

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// schemaSet holds a spec's schemas as JSON Schema 2020-12 documents that refer only to each other.
type schemaSet struct {
	byURL    map[string]*schema
	patterns map[string]jsonschema.Regexp
	formats  map[string]*jsonschema.Format
	// names holds every property that some schema names. Any other key of a body is data.
	names map[string]bool

	mu   sync.Mutex
	idle []*validator
}

type schema struct {
	url      string
	document any
	fast     *fastSchema
}

func newSchemaSet() *schemaSet {
	return &schemaSet{
		byURL: map[string]*schema{}, patterns: map[string]jsonschema.Regexp{},
		formats: map[string]*jsonschema.Format{}, names: map[string]bool{},
	}
}

// Load gives a compiler a document of the set.
func (s *schemaSet) Load(url string) (any, error) {
	if found := s.byURL[url]; found != nil {
		return found.document, nil
	}
	return nil, fmt.Errorf("%s is no schema of the spec", url)
}

// add makes room for a document.
func (s *schemaSet) add() *schema {
	added := &schema{url: "spec:///" + strconv.Itoa(len(s.byURL))}
	s.byURL[added.url] = added
	return added
}

var ecmaEscape = regexp.MustCompile(`\\(?:u([0-9A-Fa-f]{4})|u\{([0-9A-Fa-f]+)\}|.)`)

// pattern compiles an ECMAScript pattern, and returns the text by which the set knows it. Go's
// engine takes linear time, so the other is only for lookaround and backreferences.
func (s *schemaSet) pattern(ecma string) (restated string, ok bool) {
	restated = ecmaEscape.ReplaceAllStringFunc(ecma, func(escape string) string {
		if code := ecmaEscape.ReplaceAllString(escape, "${1}${2}"); code != "" {
			return `\x{` + code + `}`
		}
		return escape
	})
	if s.patterns[restated] != nil {
		return restated, true
	}
	if linear, err := regexp.Compile(restated); err == nil {
		s.patterns[restated] = linear
		return restated, true
	}
	full, err := regexp2.Compile(ecma, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		return "", false
	}
	full.MatchTimeout = time.Second
	s.patterns[restated] = backtracking{full}
	return restated, true
}

// backtracking is a pattern that a text does not match if finding out takes too long.
type backtracking struct{ *regexp2.Regexp }

// MatchString reports whether the text holds a match.
func (b backtracking) MatchString(text string) bool {
	matches, err := b.Regexp.MatchString(text)
	return matches && err == nil
}

// format returns the library's check of a format, or nil if it has none.
func (s *schemaSet) format(name string) *jsonschema.Format {
	const url = "spec:///format"
	if s.formats[name] == nil {
		compiler := s.newCompiler()
		if compiler.AddResource(url, object{"format": name}) == nil {
			if compiled, err := compiler.Compile(url); err == nil {
				s.formats[name] = compiled.Format
			}
		}
	}
	return s.formats[name]
}
