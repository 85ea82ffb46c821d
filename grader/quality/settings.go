package quality

import (
	"cmp"
	"slices"
	"strings"

	"shipgrade/grader/config"
)

// DefaultThreshold is the Score that Successful takes unless a config says otherwise.
const DefaultThreshold = 85

// Settings are a config's Quality section with every default filled in.
type Settings struct {
	Threshold float64                 `json:"threshold"`
	Weights   map[Dimension]float64   `json:"weights"`
	Mappings  []config.QualityMapping `json:"mappings,omitempty"`
	Scope     string                  `json:"scope,omitempty"`
}

// Resolve fills in the defaults of a valid section.
func Resolve(c config.Quality) Settings {
	s := Settings{Threshold: *cmp.Or(c.Threshold, new(float64(DefaultThreshold))), Weights: map[Dimension]float64{}, Mappings: c.Mappings, Scope: c.Scope}
	for i, weight := range c.Weights.Places() {
		s.Weights[Dimensions()[i]] = *cmp.Or(*weight, new(1.0))
	}
	return s
}

// check holds settings that were read from a file to the rules of a config.
func (s *Settings) check() error {
	c := config.Config{Quality: config.Quality{Threshold: &s.Threshold, Mappings: s.Mappings, Scope: s.Scope}}
	for i, weight := range c.Quality.Weights.Places() {
		*weight = new(s.Weights[Dimensions()[i]])
	}
	return c.Validate()
}

// Class is where an issue counts, and how much.
type Class struct {
	Dimension Dimension `json:"dimension"`
	Severity  Severity  `json:"severity"`
}

// classOf applies the first mapping that matches. None can soften a cross-file break.
func (s *Settings) classOf(k Kind) Class {
	class := Class{k.Dimension, k.Severity}
	if k.Tool+k.Rule != "" && !k.breaksAcrossFiles(class) {
		if i := slices.IndexFunc(s.Mappings, func(m config.QualityMapping) bool { return matches(m.Tool, k.Tool) && matches(m.Rule, k.Rule) }); i >= 0 {
			class = Class{cmp.Or(Dimension(s.Mappings[i].Dimension), k.Dimension), cmp.Or(Severity(s.Mappings[i].Severity), k.Severity)}
		}
	}
	if k.breaksAcrossFiles(class) {
		class.Severity = Critical
	}
	return class
}

// SetsAside reports whether an open issue of a kind and class is shown as existing, and not counted.
func (s *Settings) SetsAside(k Kind, as Class) bool {
	return s.Scope == config.ScopeChanged && k.Existing && !k.Resolved && as.Severity != Critical
}

func (k Kind) breaksAcrossFiles(as Class) bool { return k.CrossFile && as.Dimension == Integrity }

// Classifier returns a function that gives an issue's class, and works each kind out once. Else ten mappings
// nearly double the time that many issues take.
func (s *Settings) Classifier() func(*Issue) Class {
	known := map[Kind]Class{}
	return func(issue *Issue) Class {
		class, ok := known[issue.Kind]
		if !ok {
			class = s.classOf(issue.Kind)
			known[issue.Kind] = class
		}
		return class
	}
}

// matches is not path.Match, whose * stops at the slashes that rule ids are full of.
func matches(pattern, name string) bool {
	if pattern == "" {
		return true
	}
	parts := strings.Split(strings.ToLower(pattern), "*")
	rest, ok := strings.CutPrefix(strings.ToLower(name), parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
