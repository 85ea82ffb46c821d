package openapi

import (
	"errors"
	"math"
	"regexp"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// errTooCostly ends a validation in which alternatives within alternatives multiply without end.
var errTooCostly = errors.New("too costly")

// maxSteps is how many references may be followed for a text of so many bytes.
func maxSteps(bytes int) int { return 100_000 + 20*bytes }

// validator is the library as one goroutine at a time uses it. It compiles a schema once, when a
// call first needs it, so that a large spec loads quickly.
type validator struct {
	compiler *jsonschema.Compiler
	compiled map[*schema]*jsonschema.Schema
	steps    int
}

func (s *schemaSet) newCompiler() *jsonschema.Compiler {
	c := jsonschema.NewCompiler()
	c.DefaultDraft(jsonschema.Draft2020)
	c.UseLoader(s) // in place of one that opens files
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if known := s.patterns[pattern]; known != nil {
			return known, nil
		}
		return regexp.Compile(pattern)
	})
	c.AssertFormat()
	c.RegisterFormat(integerFormat("int32", math.MinInt32, math.MaxInt32))
	c.RegisterFormat(integerFormat("int64", math.MinInt64, math.MaxInt64))
	return c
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

func (s *schemaSet) newValidator() *validator {
	v := &validator{compiler: s.newCompiler(), compiled: map[*schema]*jsonschema.Schema{}}
	v.compiler.AssertVocabs()
	v.compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL: "spec:///steps",
		Compile: func(_ *jsonschema.CompilerContext, keywords object) (jsonschema.SchemaExt, error) {
			if keywords["$ref"] == nil {
				return nil, nil
			}
			return v, nil
		},
	})
	return v
}

// Validate counts a reference that was followed. The library offers no other way out than a panic.
func (v *validator) Validate(*jsonschema.ValidatorContext, any) {
	v.steps--
	if v.steps < 0 {
		panic(errTooCostly)
	}
}

// validate returns nil, a *jsonschema.ValidationError, errTooCostly or an error of compiling.
func (s *schemaSet) validate(against *schema, value any, steps int) (err error) {
	v := s.acquire()
	defer s.release(v)
	if v.compiled[against] == nil {
		if v.compiled[against], err = v.compiler.Compile(against.url); err != nil {
			return err
		}
	}
	v.steps = steps
	defer func() {
		if v.steps < 0 {
			err, _ = recover().(error)
		}
	}()
	return v.compiled[against].Validate(value)
}

func (s *schemaSet) acquire() *validator {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.idle) - 1
	if last < 0 {
		return s.newValidator()
	}
	v := s.idle[last]
	s.idle = s.idle[:last]
	return v
}

func (s *schemaSet) release(v *validator) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, v)
}
