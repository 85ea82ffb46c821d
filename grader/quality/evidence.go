package quality

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// Limits on one iteration.
const (
	MaxIssues = 500_000
	// MaxFailing is how many failing criteria of one kind are named.
	MaxFailing = 100
)

// Evidence is what is known of one iteration. It is also the shape of a Quality JSON file.
type Evidence struct {
	Facts
	Issues []Issue `json:"issues" validate:"-"`
}

// Facts is the evidence apart from its issues.
type Facts struct {
	// FilesBuilt is nil when nothing says how many there are; then something was built.
	FilesBuilt   *int64      `json:"files_built,omitzero" validate:"omitnil,gte=0"`
	MissingFiles []string    `json:"planned_files_missing,omitempty" validate:"max=100000"`
	Criteria     AllCriteria `json:"criteria,omitzero"`
	// Checked is the dimensions that were reviewed. Left out, a list of issues stands for a
	// review of all five.
	Checked []Dimension `json:"checked" validate:"max=5,dive,oneof=correctness completeness integrity quality accessibility"`
	Scans   []Scan      `json:"scans,omitempty" validate:"max=1000,dive"`
}

// AllCriteria holds the two kinds of acceptance criteria.
type AllCriteria struct {
	Functional Criteria `json:"functional,omitzero"`
	Coverage   Criteria `json:"coverage,omitzero"`
}

// Of returns the criteria that multiply a dimension, or nil if none do.
func (c *AllCriteria) Of(d Dimension) *Criteria {
	return map[Dimension]*Criteria{Correctness: &c.Functional, Completeness: &c.Coverage}[d]
}

// Criteria counts acceptance criteria, and may name the first that fail.
type Criteria struct {
	Passed  int64    `json:"passed" validate:"gte=0"`
	Total   int64    `json:"total" validate:"gte=0,lte=1000000000000"`
	Failing []string `json:"failing,omitempty" validate:"max=100"`
}

// Scan says that a scanner looked at a dimension, whether or not it found anything.
type Scan struct {
	Tool      string    `json:"tool" validate:"filled"`
	Dimension Dimension `json:"dimension" validate:"oneof=correctness completeness integrity quality accessibility"`
}

// Kind is all that decides how an issue counts.
type Kind struct {
	Dimension Dimension `json:"dimension"`
	Severity  Severity  `json:"severity"`
	CrossFile bool      `json:"cross_file,omitzero"`
	Resolved  bool      `json:"resolved,omitzero"`
	// Existing is whether it lies outside the change.
	Existing bool `json:"existing,omitzero"`
	// Tool and Rule are those of a scanner, which a config's mappings match.
	Tool string `json:"tool,omitempty"`
	Rule string `json:"rule,omitempty"`
}

// Issue is one thing that a review or a scanner found.
type Issue struct {
	Kind
	Title    string `json:"title"`
	Location string `json:"location,omitempty"`
}

// ErrTooManyIssues is the error for evidence past MaxIssues.
var ErrTooManyIssues = errors.New("an iteration may hold at most " + wording.Plural(MaxIssues, "issue"))

// Check refuses evidence that does not add up, with fields.Errors, and fills in Checked.
func (e *Evidence) Check() error {
	problems := fields.Check(e)
	for i, d := range Dimensions() {
		if c := e.Criteria.Of(d); c != nil && c.Passed > c.Total {
			problems.Addf("criteria."+dimensionTable[i].criteria+".passed", "%d passed is more than the total of %d", c.Passed, c.Total)
		} else if c != nil && int64(len(c.Failing)) > c.Total-c.Passed {
			problems.Addf("criteria."+dimensionTable[i].criteria+".failing", "names %d, but only %d did not pass", len(c.Failing), c.Total-c.Passed)
		}
	}
	if len(e.Issues) > MaxIssues {
		problems.Add("issues", ErrTooManyIssues.Error())
	}
	for i := range e.Issues {
		if issue := &e.Issues[i]; issue.Dimension.Index() < 0 || issue.Severity.Index() < 0 {
			issue.normalize(i, &problems)
		}
	}
	if e.Checked == nil {
		if all := Dimensions(); e.Issues != nil {
			e.Checked = all[:]
		} else if e.MissingFiles != nil {
			e.Checked = []Dimension{Completeness}
		}
	}
	return problems.Err()
}

// normalize takes "Critical" for critical, and refuses a word that it does not know: guessing could
// make a minor of a blocker.
func (k *Kind) normalize(index int, problems *fields.Errors) {
	plain := func(word string) string { return strings.ToLower(strings.TrimSpace(word)) }
	k.Dimension = Dimension(plain(string(k.Dimension)))
	if k.Dimension.Index() < 0 {
		names := config.QualityDimensions()
		problems.Add(fmt.Sprintf("issues.%d.dimension", index), "must be one of "+strings.Join(names[:], ", "))
	}
	k.Severity = Severity(plain(string(k.Severity)))
	if k.Severity.Index() < 0 {
		problems.Add(fmt.Sprintf("issues.%d.severity", index), "must be one of critical, major, minor")
	}
}

// Empty reports whether checked evidence says nothing at all, not even how many files were built.
func (e *Evidence) Empty() bool {
	return len(e.Issues)+len(e.Checked)+len(e.Scans)+len(e.MissingFiles) == 0 &&
		e.Criteria.Functional.Total+e.Criteria.Coverage.Total == 0 && e.FilesBuilt == nil
}

func (f *Facts) hasFiles() bool { return f.FilesBuilt == nil || *f.FilesBuilt > 0 }

// Add takes in more checked evidence of the same iteration. Of two counts of files the lower
// holds, so that one file cannot hide that another saw nothing built.
func (e *Evidence) Add(more *Evidence) {
	if more.FilesBuilt != nil && (e.FilesBuilt == nil || *more.FilesBuilt < *e.FilesBuilt) {
		e.FilesBuilt = more.FilesBuilt
	}
	e.MissingFiles = append(e.MissingFiles, more.MissingFiles...)
	e.Criteria.Functional.Add(more.Criteria.Functional)
	e.Criteria.Coverage.Add(more.Criteria.Coverage)
	// Checked must not stay nil, or the issues of a scanner would pass for a review of everything.
	e.Checked = union(append([]Dimension{}, e.Checked...), more.Checked)
	e.Scans = union(e.Scans, more.Scans)
	if e.Issues == nil {
		e.Issues = more.Issues
	} else {
		e.Issues = append(e.Issues, more.Issues...)
	}
}

// Add counts more criteria of the same kind.
func (c *Criteria) Add(more Criteria) {
	c.Passed, c.Total, c.Failing = c.Passed+more.Passed, c.Total+more.Total, append(c.Failing, more.Failing...)
	c.Failing = c.Failing[:min(len(c.Failing), MaxFailing)]
}

func union[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Normalize is Check for all the evidence of an iteration, which must not be Empty.
// It then masks and bounds the text. Grade expects evidence that has been through it.
func (e *Evidence) Normalize() error {
	if err := e.Check(); err != nil {
		return err
	}
	if e.Empty() {
		return fields.Invalid("issues", "there is no evidence: no issues, criteria or files. A review that found nothing is \"issues\": []")
	}
	for _, names := range [][]string{e.MissingFiles, e.Criteria.Functional.Failing, e.Criteria.Coverage.Failing} {
		for i := range names {
			names[i] = wording.CleanName(names[i])
		}
	}
	slices.Sort(e.MissingFiles)
	e.MissingFiles = slices.Compact(e.MissingFiles)
	for i := range e.Scans {
		e.Scans[i].Tool = cmp.Or(wording.CleanName(e.Scans[i].Tool), "the scanner")
	}
	for i := range e.Issues {
		issue := &e.Issues[i]
		issue.Tool, issue.Rule, issue.Location = wording.CleanName(issue.Tool), wording.CleanName(issue.Rule), wording.CleanName(issue.Location)
		issue.Title = cmp.Or(wording.CleanName(issue.Title), issue.Rule, "Untitled issue")
	}
	return nil
}

// Tally is evidence with its issues counted by kind. It is all that scoring needs, so a preview
// costs the same however many issues there are.
type Tally struct {
	Facts
	Kinds []KindCount `json:"kinds"`
}

// KindCount is how many issues are of one kind.
type KindCount struct {
	Kind
	Count int64 `json:"count"`
}

// Tally counts the issues, with their kinds in order of appearance.
func (e *Evidence) Tally() *Tally {
	t, at := &Tally{Facts: e.Facts}, map[Kind]int{}
	for i := range e.Issues {
		kind := e.Issues[i].Kind
		index, seen := at[kind]
		if !seen {
			index, at[kind], t.Kinds = len(t.Kinds), len(t.Kinds), append(t.Kinds, KindCount{Kind: kind})
		}
		t.Kinds[index].Count++
	}
	return t
}
