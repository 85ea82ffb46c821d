package openapi

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// schemaSet holds a spec's schemas as JSON Schema 2020-12 documents that refer only to each other.
type schemaSet struct {
	documents map[string]any
	patterns  map[string]*regexp.Regexp
	// names holds every property that some schema names. Any other key of a body is data.
	names map[string]bool

	compiling sync.Mutex
	compiler  *jsonschema.Compiler
}

// schema is compiled when a call first needs it, so that a large spec loads quickly.
type schema struct {
	url      string
	compiled func() (*jsonschema.Schema, error)
}

func newSchemaSet() *schemaSet {
	s := &schemaSet{
		documents: map[string]any{}, patterns: map[string]*regexp.Regexp{}, names: map[string]bool{},
		compiler: jsonschema.NewCompiler(),
	}
	s.compiler.DefaultDraft(jsonschema.Draft2020)
	s.compiler.UseLoader(s) // in place of one that opens files
	s.compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if known := s.patterns[pattern]; known != nil {
			return known, nil
		}
		return regexp.Compile(pattern)
	})
	s.compiler.AssertFormat()
	s.compiler.RegisterFormat(integerFormat("int32", math.MinInt32, math.MaxInt32))
	s.compiler.RegisterFormat(integerFormat("int64", math.MinInt64, math.MaxInt64))
	return s
}

func integerFormat(name string, lowest, highest float64) *jsonschema.Format {
	return &jsonschema.Format{Name: name, Validate: func(value any) error {
		if digits, ok := value.(number); ok {
			if n, _ := digits.Float64(); n < lowest || n > highest {
				return strconv.ErrRange
			}
		}
		return nil
	}}
}

// Load gives the compiler a document of the set.
func (s *schemaSet) Load(url string) (any, error) {
	if document, ok := s.documents[url]; ok {
		return document, nil
	}
	return nil, fmt.Errorf("%s is no schema of the spec", url)
}

// add makes room for a document, which allows anything until it is filled in.
func (s *schemaSet) add() *schema {
	url := "spec:///" + strconv.Itoa(len(s.documents))
	s.documents[url] = true
	return &schema{url, sync.OnceValues(func() (*jsonschema.Schema, error) {
		s.compiling.Lock()
		defer s.compiling.Unlock()
		return s.compiler.Compile(url)
	})}
}

var ecmaEscape = regexp.MustCompile(`\\(?:u([0-9A-Fa-f]{4})|u\{([0-9A-Fa-f]+)\}|.)`)

// pattern restates an ECMAScript pattern for Go. That fails for lookaround and backreferences.
func (s *schemaSet) pattern(ecma string) (restated string, ok bool) {
	restated = ecmaEscape.ReplaceAllStringFunc(ecma, func(escape string) string {
		if code := ecmaEscape.ReplaceAllString(escape, "${1}${2}"); code != "" {
			return `\x{` + code + `}`
		}
		return escape
	})
	if s.patterns[restated] == nil {
		s.patterns[restated], _ = regexp.Compile(restated)
	}
	return restated, s.patterns[restated] != nil
}
