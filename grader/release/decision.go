package release

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/quality"
	"shipgrade/grader/rollout"
)

// Scorecard names one of the three.
type Scorecard string

// The scorecards.
const (
	Readiness Scorecard = "readiness"
	Quality   Scorecard = "quality"
	Rollout   Scorecard = "rollout"
)

// Name is the scorecard as people read it.
func (s Scorecard) Name() string {
	return map[Scorecard]string{Readiness: "Readiness", Quality: "Quality", Rollout: "Rollout"}[s]
}

// Required lists the scorecards that a config requires of every build.
func Required(gate *config.Gate) []Scorecard {
	needs := map[Scorecard]bool{Readiness: gate.NeedsReadiness(), Quality: gate.RequireQuality, Rollout: gate.RequireRollout}
	return slices.DeleteFunc([]Scorecard{Readiness, Quality, Rollout}, func(s Scorecard) bool { return !needs[s] })
}

// Result is one of the results that count for a build.
type Result struct {
	Scorecard Scorecard `json:"scorecard"`
	Job       string    `json:"job"`
	ID        string    `json:"id"`
	CreatedAt time.Time `json:"created_at"`
	// Label is its verdict in its scorecard's own word, and Counts what that means for the release.
	Label  string         `json:"label"`
	Counts grader.Verdict `json:"counts_as"`
	Reason string         `json:"reason"`
	// Neutral marks a report in which no blocking family has a letter. It neither passes a build nor holds it back.
	Neutral bool `json:"neutral,omitzero"`

	branch, run string
	families    []grader.Family // that have a letter
}

func isNeutral(v grader.Verdict, hasLetters bool) bool { return v == grader.NotGraded && hasLetters }

// Title names the result in a sentence.
func (r *Result) Title() string { return title(r.Scorecard, r.Job) }

func title(s Scorecard, job string) string {
	if job == "" {
		return s.Name()
	}
	return s.Name() + " of the job " + job
}

// Build holds the results that count for a build, and what it must have.
type Build struct {
	Service       string `json:"service"`
	Build         string `json:"build"`
	DefaultBranch string `json:"default_branch,omitempty"`
	// Config is the service's when the decision was made, and Required what it required.
	Config    grader.ConfigRef `json:"config"`
	Required  []Scorecard      `json:"required"`
	Expected  []Expectation    `json:"expected,omitempty"`
	Readiness []Report         `json:"readiness"`
	Quality   []quality.Record `json:"quality"`
	Rollout   []rollout.Record `json:"rollout"`
}

// Decision says whether a build may ship.
type Decision struct {
	Verdict grader.Verdict `json:"verdict"`
	Summary string         `json:"summary"`
	// Results are the worst first.
	Results []Result `json:"results"`
	// Missing are the required scorecards that the build lacks, and WaitingFor the jobs and letters.
	Missing    []Scorecard   `json:"missing"`
	WaitingFor []Expectation `json:"waiting_for,omitempty"`
}

// Pending reports whether the build has no verdict yet, but may get one from a result that is still to come.
func (d *Decision) Pending() bool {
	return d.Verdict == grader.StillGrading || d.Verdict == grader.NotGraded && (d.LacksResults() || len(d.Results) == 0)
}

// LacksResults reports whether something that the build must have has not come.
func (d *Decision) LacksResults() bool { return len(d.Missing)+len(d.WaitingFor) > 0 }

// worstFirst puts evidence against a build before missing evidence, and a report that may yet
// turn Not ready before one that has no verdict for good.
var worstFirst = []grader.Verdict{grader.NotReady, grader.StillGrading, grader.NotGraded, grader.Ready}

func (r *Result) rank() int {
	if r.Neutral {
		return len(worstFirst)
	}
	return slices.Index(worstFirst, r.Counts)
}

// HoldsBack reports whether the result keeps its build from being Ready.
func (r *Result) HoldsBack() bool { return r.Counts != grader.Ready && !r.Neutral }

// Decide lets the worst result decide, so that no job's success can hide another's failure.
// A build that lacks a required scorecard or an expected job, or has no result at all, is never Ready.
func (b *Build) Decide() Decision {
	d := Decision{Verdict: grader.NotGraded, Results: b.results()}
	slices.SortStableFunc(d.Results, func(a, b Result) int { return a.rank() - b.rank() })
	for _, s := range b.Required {
		if !slices.ContainsFunc(d.Results, func(r Result) bool { return r.Scorecard == s && !r.Neutral }) {
			d.Missing = append(d.Missing, s)
		}
	}
	d.WaitingFor = b.unmet(d.Results)
	if len(d.Results) > 0 && (d.Results[0].Counts != grader.Ready || !d.LacksResults()) {
		d.Verdict = d.Results[0].Counts
	}
	d.Summary = d.word()
	return d
}

func (b *Build) results() (list []Result) {
	result := func(s Scorecard, l *grader.Labels, id string, at time.Time, label string, counts grader.Verdict, reason string) Result {
		return Result{Scorecard: s, Job: l.Job, ID: id, CreatedAt: at, Label: label, Counts: counts, Reason: reason, branch: l.Branch}
	}
	for i := range b.Readiness {
		r := &b.Readiness[i]
		card := &r.Readiness
		next := result(Readiness, &r.Labels, r.ID, r.CreatedAt, card.Verdict.Label(), card.Verdict, card.Summary)
		next.Neutral = isNeutral(card.Verdict, card.HasLetters())
		for _, row := range card.Families {
			if row.Checked() {
				next.families = append(next.families, row.Family)
			}
		}
		list = append(list, next)
	}
	for i := range b.Quality {
		r := &b.Quality[i]
		next := result(Quality, &r.Labels, r.ID, r.CreatedAt, r.Label(), r.Verdict(), r.Summary)
		next.run = r.Run.Name
		list = append(list, next)
	}
	for i := range b.Rollout {
		r := &b.Rollout[i]
		card := &r.Scorecard
		list = append(list, result(Rollout, &r.Labels, r.ID, r.CreatedAt, card.Verdict.Label(), card.Verdict.Readiness(), card.Reason))
	}
	return list
}

// sharesJob reports whether a result that does not pass counts beside a later one of its job that does.
func (d *Decision) sharesJob() bool {
	failedAt := map[[3]string]time.Time{}
	for i := range d.Results { // the worst come first
		r := &d.Results[i]
		job := [3]string{string(r.Scorecard), r.Job, r.run}
		if at, failed := failedAt[job]; r.HoldsBack() && r.Counts != grader.StillGrading && !failed {
			failedAt[job] = r.CreatedAt
		} else if failed && !r.HoldsBack() && r.CreatedAt.After(at) {
			return true
		}
	}
	return false
}

// namedWaits is how many of the things that a build waits for its summary names.
const namedWaits = 5

func (d *Decision) word() string {
	var sentences []string
	for i := range d.Results {
		if r := &d.Results[i]; r.HoldsBack() {
			sentences = append(sentences, r.Title()+" is "+r.Label+".")
		} else if r.Neutral && d.Verdict == grader.NotGraded {
			sentences = append(sentences, r.Title()+" graded no blocking family.")
		}
	}
	if d.sharesJob() {
		sentences = append(sentences, "A later result of the same job does not replace it: that takes the same families, as many legs, and for the default branch that branch. Run all of it again, or give each leg its own --job.")
	}
	sentences = append(sentences, d.Waits()...)
	switch {
	case len(sentences) > 0:
		return strings.Join(slices.Compact(sentences), " ")
	case len(d.Results) == 0:
		return "This build has no result."
	case d.Results[len(d.Results)-1].Neutral:
		return "The latest result of every job that graded a blocking family passes."
	}
	return "The latest result of every job passes."
}

// Waits says in sentences what the build lacks.
func (d *Decision) Waits() (sentences []string) {
	for _, s := range d.Missing {
		sentences = append(sentences, s.Name()+" is required, and this build has none.")
	}
	for _, e := range d.WaitingFor[:min(len(d.WaitingFor), namedWaits)] {
		sentences = append(sentences, "Waiting for "+e.Title()+", which "+e.Reason()+".")
	}
	if more := len(d.WaitingFor) - namedWaits; more > 0 {
		sentences = append(sentences, "Waiting for "+strconv.Itoa(more)+" more.")
	}
	return sentences
}

// Label is the decision's word.
func (d *Decision) Label() string { return Label(d.Verdict) }

// Label is the word for a build's verdict. "Not graded" would be wrong of a build that has grades and lacks one.
func Label(v grader.Verdict) string {
	if v == grader.NotGraded {
		return "No verdict"
	}
	return v.Label()
}
