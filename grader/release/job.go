package release

import (
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/config"
)

// JobKey names a job of a service. A job is known apart on the default branch and on the others.
type JobKey struct {
	Scorecard       Scorecard `json:"scorecard" validate:"oneof=readiness quality rollout"`
	Name            string    `json:"job" validate:"max=200,text"`
	OnDefaultBranch bool      `json:"on_default_branch"`
}

// Title names the job in a sentence.
func (k JobKey) Title() string { return title(k.Scorecard, k.Name) }

// Job is what a service's builds have shown of a job. Its times are those at which builds were first seen.
type Job struct {
	JobKey
	// RegularFrom is the first of two builds in a row that it reported on; zero if there are none since it was retired.
	RegularFrom time.Time `json:"regular_from,omitzero"`
	// BlockingFrom is the first of two builds in a row in which it graded families that block, and BlockingFamilies are those.
	BlockingFrom     time.Time       `json:"-"`
	BlockingFamilies []grader.Family `json:"-"`
	// FailingFrom is the build of the default branch since which its latest result does not pass, and
	// FailingFamilies what it has to grade again; zero if that result passes.
	FailingFrom     time.Time       `json:"failing_from,omitzero"`
	FailingFamilies []grader.Family `json:"failing_families,omitempty"`
	// Optional and RetiredAt are a member's decisions, and DecidedBy names who made the last.
	Optional  bool      `json:"optional"`
	RetiredAt time.Time `json:"retired_at,omitzero"`
	DecidedBy string    `json:"decided_by,omitempty"`
}

// Expected reports whether the next build will wait for the job.
func (j *Job) Expected() bool {
	return !j.Optional && (!j.RegularFrom.IsZero() || !j.FailingFrom.IsZero())
}

// Retire forgets what made the job expected. Two more builds in a row, or a failure, make it so again.
func (j *Job) Retire(by string, now time.Time) {
	*j = Job{JobKey: j.JobKey, RetiredAt: now, DecidedBy: by}
}

// MayLearnFrom reports whether NoteInARow could change anything, given this result.
func (j *Job) MayLearnFrom(e *Entry) bool {
	return j.RegularFrom.IsZero() || j.BlockingFrom.IsZero() && len(e.BlockingFamilies()) > 0
}

// NoteInARow notes two of the job's results, of a build and of the next one, in either order.
func (j *Job) NoteInARow(first time.Time, a, b *Entry) {
	if !first.After(j.RetiredAt) {
		return
	}
	if j.RegularFrom.IsZero() {
		j.RegularFrom = first
	}
	both := slices.DeleteFunc(a.BlockingFamilies(), func(f grader.Family) bool { return !b.grades(f) || len(b.Marks) == 0 })
	if j.BlockingFrom.IsZero() && len(both) > 0 {
		j.BlockingFrom, j.BlockingFamilies = first, both
	}
}

// NoteLatest notes the job's results that count for the newest build of the default branch that has any.
func (j *Job) NoteLatest(seenAt time.Time, results []Entry) {
	entries, fails := pointers(results), false
	j.FailingFamilies = slices.DeleteFunc(j.FailingFamilies, func(f grader.Family) bool {
		// A failure of this very build is among the results, unless it has been replaced.
		return seenAt.Equal(j.FailingFrom) || slices.ContainsFunc(entries, func(e *Entry) bool { return len(e.Marks) > 0 && e.grades(f) })
	})
	for _, e := range entries {
		fails = fails || e.holdsBack()
		if e.Verdict == grader.NotReady && len(e.Marks) > 0 {
			j.FailingFamilies = append(j.FailingFamilies, e.needs()...)
		}
	}
	j.FailingFamilies = slices.Compact(slices.Sorted(slices.Values(j.FailingFamilies)))
	if !fails && len(j.FailingFamilies) == 0 {
		j.FailingFrom = time.Time{}
	} else if j.FailingFrom.IsZero() || seenAt.Before(j.FailingFrom) {
		j.FailingFrom = seenAt
	}
}

// Why is the reason that a build waits for something.
type Why string

// The reasons.
const (
	WhyRequired Why = "required"
	WhyFailing  Why = "failing"
	WhyRegular  Why = "regular"
)

// Expectation is a job, or a family's letter, that a build has no verdict without.
type Expectation struct {
	Why Why `json:"why"`
	// Scorecard is empty for what the config requires, which any scorecard can give.
	Scorecard Scorecard `json:"scorecard,omitempty"`
	Job       string    `json:"job,omitempty"`
	// Families must each have a letter: in the job's reports, or with no job and no scorecard in any.
	Families []grader.Family `json:"families,omitempty"`
	// NotNeutral is set where neutral reports will not do, since the job has been grading what blocks.
	NotNeutral bool `json:"not_neutral,omitzero"`
}

// Expectations lists what a build waits for, given when it was first seen and the jobs of its kind of branch.
// A job is not expected of a build that is older than the reason for it.
func Expectations(c *config.Config, jobs []Job, seenAt time.Time) (list []Expectation) {
	gate, families := &c.Gate, c.Settings().Families
	blocks := func(f grader.Family) bool { return families[f].Role == grader.Blocks }
	for _, name := range gate.RequiredJobs {
		list = append(list, Expectation{Why: WhyRequired, Job: name})
	}
	reached := func(from time.Time) bool { return !from.IsZero() && !seenAt.Before(from) }
	for _, j := range jobs {
		notNeutral := reached(j.BlockingFrom) && slices.ContainsFunc(j.BlockingFamilies, blocks)
		switch {
		case j.Optional:
		case reached(j.FailingFrom):
			list = append(list, Expectation{WhyFailing, j.Scorecard, j.Name, j.FailingFamilies, notNeutral})
		case reached(j.RegularFrom):
			list = append(list, Expectation{WhyRegular, j.Scorecard, j.Name, nil, notNeutral})
		}
	}
	for _, family := range gate.RequiredFamilies {
		list = append(list, Expectation{Why: WhyRequired, Families: []grader.Family{family}})
	}
	return list
}

// IsJob reports whether it is a job that is waited for, and not a letter from any.
func (e *Expectation) IsJob() bool { return e.Scorecard != "" || e.Job != "" }

// Title names what is waited for.
func (e *Expectation) Title() string {
	switch {
	case !e.IsJob():
		return "a letter for " + grader.FamilyList(e.Families)
	case e.Scorecard == "":
		return "the job " + e.Job
	}
	return title(e.Scorecard, e.Job)
}

// Reason follows the title after "which".
func (e *Expectation) Reason() string {
	switch {
	case e.Why == WhyRequired:
		return "the test config requires"
	case e.NotNeutral && len(e.Families) == 0:
		return "graded a blocking family on earlier builds, and none on this one"
	case e.Why == WhyRegular:
		return "reported on earlier builds"
	case len(e.Families) > 0:
		return "last failed on " + grader.FamilyList(e.Families)
	}
	return "did not pass when it last reported"
}

// unmet lists the expectations that the results do not meet, each job once. If the build is on the
// default branch, a result from another branch does not stand in for a job.
func (b *Build) unmet(results []Result) (list []Expectation) {
	onDefault := func(r Result) bool { return grader.OnDefaultBranch(r.branch, b.DefaultBranch) }
	needsDefault := slices.ContainsFunc(results, onDefault)
	byJob := map[string][]Result{}
	for _, r := range results {
		if onDefault(r) || !needsDefault {
			byJob[r.Job] = append(byJob[r.Job], r)
		}
	}
	required := map[string]bool{}
	for _, e := range b.Expected {
		given := results
		if e.IsJob() {
			given = slices.DeleteFunc(slices.Clone(byJob[e.Job]), func(r Result) bool { return e.Scorecard != "" && r.Scorecard != e.Scorecard })
		}
		lacks := func(f grader.Family) bool {
			return !slices.ContainsFunc(given, func(r Result) bool { return r.Counts == grader.StillGrading || slices.Contains(r.families, f) })
		}
		e.NotNeutral = e.NotNeutral && len(given) > 0 && !slices.ContainsFunc(given, func(r Result) bool { return !r.Neutral })
		if (len(given) == 0 || e.NotNeutral || slices.ContainsFunc(e.Families, lacks)) && !required[e.Job] {
			list = append(list, e)
			required[e.Job] = e.Job != "" && e.Why == WhyRequired
		}
	}
	return list
}
