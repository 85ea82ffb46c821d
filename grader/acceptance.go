package grader

import (
	"strings"
	"time"
)

// AcceptanceKind is how an acceptance picks the findings it covers.
type AcceptanceKind string

// The kinds. All but AcceptFindings are the wider ones.
const (
	AcceptFindings AcceptanceKind = "finding"  // the findings named, by key
	AcceptField    AcceptanceKind = "field"    // one field on any endpoint
	AcceptCheck    AcceptanceKind = "check"    // one check on one endpoint
	AcceptGlob     AcceptanceKind = "glob"     // everything of a family under a path glob
	AcceptBaseline AcceptanceKind = "baseline" // exactly the findings that a report had
)

// Acceptance takes findings out of their family's measure until an end date.
type Acceptance struct {
	ID      string `json:"id"`
	Service string `json:"service"`
	Match

	Owner     string    `json:"owner"`
	Reason    string    `json:"reason"`
	Until     string    `json:"until"` // the last day it is in effect, as YYYY-MM-DD in UTC
	Author    string    `json:"author"`
	ReportID  string    `json:"report_id"`
	CreatedAt time.Time `json:"created_at"`

	ThisBuildOnly bool   `json:"this_build_only"`
	Build         string `json:"build"` // of the report it was made from

	ReopenedAt time.Time `json:"reopened_at,omitzero"`
	ReopenedBy string    `json:"reopened_by,omitempty"`
}

// Match is the part of an acceptance that says which findings it covers.
type Match struct {
	Kind     AcceptanceKind `json:"kind"`
	Family   Family         `json:"family,omitempty"` // empty for a baseline of every family
	Title    string         `json:"title"`            // what it covers, in words
	Check    string         `json:"check,omitempty"`
	Endpoint string         `json:"endpoint,omitempty"`
	Field    string         `json:"field,omitempty"`
	Glob     string         `json:"glob,omitempty"`
	// Counts holds, by key, the count of each finding it covered when it was made.
	Counts map[string]int64 `json:"counts,omitempty"`
}

// Ends returns the first moment at which the acceptance is no longer in effect.
func (a *Acceptance) Ends() time.Time {
	day, err := time.Parse(time.DateOnly, a.Until)
	if err != nil {
		return time.Time{}
	}
	return day.AddDate(0, 0, 1)
}

// Live reports whether the acceptance has been made and has neither ended nor been reopened.
func (a *Acceptance) Live(now time.Time) bool {
	return !now.Before(a.CreatedAt) && now.Before(a.Ends()) && a.ReopenedAt.IsZero()
}

// InEffect returns those of a service's acceptances that apply to a build graded now.
func InEffect(acceptances []Acceptance, build string, now time.Time) []Acceptance {
	var kept []Acceptance
	for _, a := range acceptances {
		if a.Live(now) && (!a.ThisBuildOnly || a.Build == build) {
			kept = append(kept, a)
		}
	}
	return kept
}

// FieldNoResults is the field of the suite error of a run that failed and left nothing to read.
const FieldNoResults = "no readable results"

// Acceptable reports whether any acceptance can cover the finding. None covers one which says that
// nothing was tested.
func (f *Finding) Acceptable(family Family) bool {
	neverReady := family == RuntimeHealth && f.Check == CheckNeverReady
	noResults := family == Regression && f.Check == CheckSuiteError && f.Field == FieldNoResults
	return !neverReady && !noResults
}

// problemSeparator joins the problems of a unit that has several, in a finding's check and field.
const problemSeparator = ", "

// Covers reports whether the match takes in a finding of the given family. A finding that lists
// several problems is covered only as a whole, so accepting one never hides another.
func (m *Match) Covers(family Family, f *Finding) bool {
	var units int64
	for _, alias := range f.Aliases {
		if other := f.as(alias, family); m.coversName(family, &other) {
			units += alias.Count
		}
	}
	return units > 0 && units >= f.Count || m.coversName(family, f)
}

func (m *Match) coversName(family Family, f *Finding) bool {
	if !m.takesFamily(family) || !f.Acceptable(family) {
		return false
	}
	switch m.Kind {
	case AcceptField:
		// With several checks, one of them may be about no field at all.
		return m.Field != "" && f.Field == m.Field && (f.Check == m.Check || !strings.Contains(f.Check, problemSeparator))
	case AcceptCheck:
		return f.Check == m.Check && Unnamed(f.Endpoint) == Unnamed(m.Endpoint)
	case AcceptGlob:
		return matchGlob(m.Glob, f.Path())
	}
	_, named := m.Counts[f.Key]
	return named
}

// Path is what a glob is matched against: of an HTTP endpoint its path, else the whole endpoint.
func (f *Finding) Path() string {
	if words := strings.Split(f.Endpoint, " "); len(words) == 2 || len(words) == 3 {
		if last := words[len(words)-1]; strings.HasPrefix(last, "/") {
			return last
		}
	}
	return f.Endpoint
}
