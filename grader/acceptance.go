package grader

import (
	"strings"
	"time"

	"shipgrade/grader/fields"
	"shipgrade/grader/pathglob"
	"shipgrade/grader/wording"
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
	Build         string `json:"build"` // the BuildName of the report it was made from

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
	// Severity is the worst that it covered when it was made, and covers no worse. Those of rules version 1 have none.
	Severity Severity `json:"severity,omitempty"`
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

// HoldsFor reports whether a build, given by its BuildName, is in the acceptance's scope.
func (a *Acceptance) HoldsFor(build string) bool { return !a.ThisBuildOnly || a.Build == build }

// InEffect returns those of a service's acceptances that apply to a build graded now.
func InEffect(acceptances []Acceptance, build string, now time.Time) []Acceptance {
	var kept []Acceptance
	for _, a := range acceptances {
		if a.Live(now) && a.HoldsFor(build) {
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
	unacceptable := family.info().unacceptable
	return unacceptable == nil || !unacceptable(f)
}

// problemSeparator joins the problems of a unit that has several, in a finding's check and field.
const problemSeparator = ", "

// Covers reports whether the match takes in a finding of the given family. A finding that lists
// several problems is covered only as a whole, so accepting one never hides another.
func (m *Match) Covers(family Family, f *Finding) bool {
	var units int64
	for _, alias := range f.Aliases {
		if other := f.as(alias, family); m.coversName(family, &other, f) {
			units += alias.Count
		}
	}
	return units > 0 && units >= f.Count || m.coversName(family, f, f)
}

// coversName reports whether the match takes in f, which is own or one of its aliases.
func (m *Match) coversName(family Family, f, own *Finding) bool {
	if !m.takesFamily(family) || !f.Acceptable(family) {
		return false
	}
	// An alias has another severity only for the acceptances of rules version 1.
	if m.Severity != "" && (f.Severity != own.Severity || own.Severity.exceeds(m.Severity)) {
		return false
	}
	switch m.Kind {
	case AcceptField:
		// With several checks, one of them may be about no field at all.
		return m.Field != "" && f.Field == m.Field && (f.Check == m.Check || !strings.Contains(f.Check, problemSeparator))
	case AcceptCheck:
		return f.Check == m.Check && WithoutParameterNames(f.Endpoint) == WithoutParameterNames(m.Endpoint)
	case AcceptGlob:
		return pathglob.Match(m.Glob, f.Path())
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

// Policy limits who may accept what, and for how long.
type Policy struct {
	MaxDays    int  `json:"max_days"`
	AdminsOnly bool `json:"admins_only"`
	Wildcards  bool `json:"wildcards"`
	Baselines  bool `json:"baselines"`
}

// LastDay returns the latest end date that an acceptance made now may have.
func (p Policy) LastDay(now time.Time) string {
	return now.UTC().AddDate(0, 0, p.MaxDays).Format(time.DateOnly)
}

// CheckUntil refuses an end date that is past, or further away than the policy allows.
func (p Policy) CheckUntil(until string, now time.Time) fields.Errors {
	var problems fields.Errors
	if today := now.UTC().Format(time.DateOnly); until < today {
		problems.Add("until", "must be today, "+today+" in UTC, or later")
	} else if until > p.LastDay(now) {
		problems.Add("until", "must be "+p.LastDay(now)+" at the latest: the policy allows "+wording.Plural(p.MaxDays, "day"))
	}
	return problems
}

// Allows reports whether the policy has a kind of acceptance switched on.
func (p Policy) Allows(kind AcceptanceKind) bool {
	if kind == AcceptBaseline {
		return p.Baselines
	}
	return p.Wildcards || !kind.Wider()
}
