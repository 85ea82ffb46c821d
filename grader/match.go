package grader

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader/fields"
	"shipgrade/grader/pathglob"
	"shipgrade/grader/wording"
)

// Choice is what someone picked from a report to accept.
type Choice struct {
	Kind AcceptanceKind `json:"kind,omitempty" validate:"omitempty,oneof=finding field check glob baseline"`
	// Finding is a key. With the kinds field and check it is the example to go by.
	Finding string `json:"finding,omitempty"`
	// Findings are more keys, for a selection. The limit keeps it from standing in for a baseline.
	Findings []string `json:"findings,omitempty" validate:"max=200"`
	Family   Family   `json:"family,omitempty"` // for a glob; optional for a baseline
	Glob     string   `json:"glob,omitempty" validate:"max=500,line"`
}

// Wider reports whether the kind is one of those for admins.
func (k AcceptanceKind) Wider() bool { return k != AcceptFindings && k != "" }

// wildcard reports whether the kind goes by a pattern, and so covers later findings too.
func (k AcceptanceKind) wildcard() bool {
	return k == AcceptField || k == AcceptCheck || k == AcceptGlob
}

// Label names the kind.
func (k AcceptanceKind) Label() string {
	return map[AcceptanceKind]string{
		AcceptFindings: "Findings", AcceptField: "Field on any endpoint", AcceptCheck: "Check on one endpoint",
		AcceptGlob: "Path glob", AcceptBaseline: "Baseline",
	}[k]
}

// Match turns a choice into what an acceptance covers, or refuses it with fields.Errors.
// It must cover at least one of the report's findings.
func (c *Choice) Match(m *Measurements) (Match, error) {
	if problems := fields.Check(c); problems != nil {
		return Match{}, problems
	}
	match, err := c.pattern(m)
	if err != nil {
		return match, err
	}
	counts, worst := map[string]int64{}, Severity("")
	for _, info := range familyTable {
		for _, f := range m.Findings(info.Family) {
			if match.Covers(info.Family, &f) || match.Kind == AcceptBaseline && match.takesFamily(info.Family) && f.Acceptable(info.Family) {
				counts[f.Key] = f.Count
				if f.Severity.exceeds(worst) {
					worst = f.Severity
				}
			}
		}
	}
	match.Counts, match.Severity = counts, worst
	switch {
	case len(counts) == 0 && match.Kind == AcceptGlob:
		return match, fields.Invalid("glob", "must match a finding of this report")
	case len(counts) == 0:
		return match, fields.Invalid("kind", "the report has no finding that could be accepted")
	case match.Kind == AcceptBaseline:
		match.Title = baselineTitle(len(counts))
	case match.Kind.wildcard() && Critical.exceeds(worst) && worst != "":
		match.Title += ", up to " + string(worst) + " severity"
	}
	return match, nil
}

// WithoutCovered returns the match less the findings that acceptances in effect cover already, so that
// reopening one of those leaves them open. If that is all of it, the second result is one such acceptance.
func (m Match) WithoutCovered(inEffect []Acceptance, in *Measurements) (Match, *Acceptance) {
	if m.Kind.wildcard() {
		for i := range inEffect {
			a := &inEffect[i]
			if a.Severity != "" && m.Severity.exceeds(a.Severity) {
				continue
			}
			if a.Kind == m.Kind && a.Family == m.Family && a.Check == m.Check && WithoutParameterNames(a.Endpoint) == WithoutParameterNames(m.Endpoint) && a.Field == m.Field && a.Glob == m.Glob {
				return m, a
			}
		}
		return m, nil
	}
	covers, _ := cover(in, inEffect, RulesVersion)
	keys := slices.Sorted(maps.Keys(m.Counts))
	first := covers[keys[0]]
	keys = slices.DeleteFunc(keys, func(key string) bool { return covers[key] != Cover{} })
	switch {
	case len(keys) == 0:
		return m, &inEffect[slices.IndexFunc(inEffect, func(a Acceptance) bool { return a.ID == first.AcceptanceID })]
	case m.Kind == AcceptFindings:
		rest, _, _ := named(keys, in) // they are some of those that it was made from
		m.Title, m.Counts = rest.Title, rest.Counts
	default:
		m.Counts = maps.Clone(m.Counts)
		maps.DeleteFunc(m.Counts, func(key string, _ int64) bool { return covers[key] != Cover{} })
		m.Title = baselineTitle(len(keys))
	}
	return m, nil
}

func baselineTitle(findings int) string {
	return "a baseline of " + wording.Plural(findings, "finding")
}

func (m *Match) takesFamily(family Family) bool { return m.Family == "" || m.Family == family }

func (c *Choice) pattern(m *Measurements) (Match, error) {
	kind, keys := cmp.Or(c.Kind, AcceptFindings), c.keys()
	switch info := c.Family.info(); {
	case kind != AcceptGlob && c.Glob != "":
		return Match{}, fields.Invalid("glob", "goes only with the kind glob")
	case kind != AcceptGlob && kind != AcceptBaseline:
		return byExample(kind, keys, m)
	case len(keys) > 0:
		return Match{}, fields.Invalid("finding", "does not go with the kind "+string(kind))
	case info == nil && (kind == AcceptGlob || c.Family != ""):
		return Match{}, fields.Invalid("family", "must be one of "+FamilyNames())
	case kind == AcceptBaseline:
		return Match{Kind: kind, Family: c.Family}, nil
	}
	glob := strings.TrimSpace(c.Glob)
	if !pathglob.Valid(glob) {
		return Match{}, fields.Invalid("glob", "must be a path in which * stands for one segment, and a last ** for the rest")
	}
	return Match{Kind: kind, Family: c.Family, Glob: glob, Title: "everything under " + glob}, nil
}

func byExample(kind AcceptanceKind, keys []string, m *Measurements) (Match, error) {
	match, example, err := named(keys, m)
	switch {
	case err != nil || kind == AcceptFindings:
		return match, err
	case len(match.Counts) > 1:
		return Match{}, fields.Invalid("findings", "the kind "+string(kind)+" goes by one finding")
	case kind == AcceptCheck:
		title := example.Check + " " + example.scopeWords().at + " " + example.Endpoint
		if example.Endpoint == "" {
			title = example.Check
		}
		return Match{Kind: kind, Family: match.Family, Check: example.Check, Endpoint: example.Endpoint, Title: title}, nil
	case example.Field == "":
		return Match{}, fields.Invalid("finding", "must have a field, to be accepted on any endpoint")
	}
	return Match{Kind: kind, Family: match.Family, Check: example.Check, Field: example.Field, Title: example.Field + " " + example.scopeWords().anywhere}, nil
}

// scopeWords word the wider acceptances of a finding in the terms of what it is about.
type scopeWords struct{ field, anywhere, check, at string }

func (f *Finding) scopeWords() scopeWords {
	switch _, isTest := f.Test(); {
	case isTest:
		return scopeWords{"This test", "in any suite", "Every such failure in this suite", "in"}
	case strings.HasPrefix(f.Path(), "/"):
		return scopeWords{"This field", "on any endpoint", "This check on this endpoint", "on"}
	}
	return scopeWords{"The same finding", "anywhere", "This check in this place", "in"}
}

// Offer names an acceptance of some kind that is made from the finding, or is "" if there can be none.
func (f *Finding) Offer(kind AcceptanceKind) string {
	switch words := f.scopeWords(); {
	case kind == AcceptFindings:
		return "This finding"
	case kind == AcceptField && f.Field != "":
		return words.field + " " + words.anywhere
	case kind == AcceptCheck:
		return words.check
	}
	return ""
}

// Example returns the finding that a choice names, or nil unless it names just one that can be accepted.
func (c *Choice) Example(m *Measurements) *Finding {
	match, example, err := named(c.keys(), m)
	if err != nil || len(match.Counts) != 1 {
		return nil
	}
	return &example
}

func (c *Choice) keys() []string {
	return slices.DeleteFunc(append([]string{c.Finding}, c.Findings...), func(key string) bool { return key == "" })
}

// named returns the match of exactly the findings with these keys, and the weightiest of them.
func named(keys []string, m *Measurements) (match Match, first Finding, err error) {
	match = Match{Kind: AcceptFindings, Counts: map[string]int64{}}
	wanted := map[string]bool{}
	for _, key := range keys {
		wanted[key] = true
	}
	for _, info := range familyTable {
		for _, f := range m.Findings(info.Family) {
			switch {
			case !wanted[f.Key]:
				continue
			case !f.Acceptable(info.Family):
				return match, first, fields.Invalid("finding", "a service that never became ready, or a run that left no results, cannot be accepted")
			case len(match.Counts) == 0:
				first, match.Family, match.Title = f, info.Family, f.Title()
			case match.Family != info.Family:
				return match, first, fields.Invalid("findings", "must all be of one family")
			}
			match.Counts[f.Key] = f.Count
		}
	}
	switch n := len(match.Counts); {
	case len(wanted) == 0:
		err = fields.Invalid("finding", "is required: choose at least one finding")
	case n < len(wanted):
		err = fields.Invalid("finding", "must be the key of one of this report's findings")
	case n > 1:
		match.Title += " and " + wording.Commas(int64(n-1)) + " more"
	}
	return match, first, err
}

// Covered cites the findings of a report that the match covers.
func (m *Match) Covered(in *Measurements) (cited Cited) {
	for _, info := range familyTable {
		for _, f := range in.Findings(info.Family) {
			if m.Covers(info.Family, &f) {
				cited.Add(&f)
			}
		}
	}
	return cited
}
