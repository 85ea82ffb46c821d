// Package release makes one decision of a build's three scorecards, and packs it with all that it
// rests on into a bundle that can be graded again without a server.
package release

import (
	"slices"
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

// Result is the latest result of one job on one scorecard.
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
}

// Title names the result in a sentence.
func (r *Result) Title() string {
	if r.Job == "" {
		return r.Scorecard.Name()
	}
	return r.Scorecard.Name() + " of the job " + r.Job
}

// Build holds the latest result of each of a build's jobs.
type Build struct {
	Service string `json:"service"`
	Build   string `json:"build"`
	// Config is the service's when the decision was made, and Required what it required.
	Config    grader.ConfigRef `json:"config"`
	Required  []Scorecard      `json:"required"`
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
	// Missing are the required scorecards that the build lacks.
	Missing []Scorecard `json:"missing"`
}

// worstFirst puts evidence against a build before missing evidence, and a report that may yet
// turn Not ready before one that has no verdict for good.
var worstFirst = []grader.Verdict{grader.NotReady, grader.StillGrading, grader.NotGraded, grader.Ready}

func (r *Result) rank() int {
	if r.Neutral {
		return len(worstFirst)
	}
	return slices.Index(worstFirst, r.Counts)
}

func (r *Result) holdsBack() bool { return r.Counts != grader.Ready && !r.Neutral }

// Decide lets the worst result decide, so that no job's success can hide another's failure.
// A build that lacks a required scorecard, or has no result at all, is never Ready.
func (b *Build) Decide() Decision {
	d := Decision{Verdict: grader.NotGraded, Results: b.results()}
	slices.SortStableFunc(d.Results, func(a, b Result) int { return a.rank() - b.rank() })
	for _, s := range b.Required {
		if !slices.ContainsFunc(d.Results, func(r Result) bool { return r.Scorecard == s && !r.Neutral }) {
			d.Missing = append(d.Missing, s)
		}
	}
	if len(d.Results) > 0 && (d.Results[0].Counts != grader.Ready || len(d.Missing) == 0) {
		d.Verdict = d.Results[0].Counts
	}
	d.Summary = d.word()
	return d
}

func (b *Build) results() (list []Result) {
	for i := range b.Readiness {
		r := &b.Readiness[i]
		card := &r.Readiness
		list = append(list, Result{Readiness, r.Job, r.ID, r.CreatedAt, card.Verdict.Label(), card.Verdict, card.Summary, card.Verdict == grader.NotGraded && card.HasLetters()})
	}
	for i := range b.Quality {
		r := &b.Quality[i]
		list = append(list, Result{Quality, r.Job, r.ID, r.CreatedAt, r.Label(), r.Verdict(), r.Summary, false})
	}
	for i := range b.Rollout {
		r := &b.Rollout[i]
		card := &r.Scorecard
		list = append(list, Result{Rollout, r.Job, r.ID, r.CreatedAt, card.Verdict.Label(), card.Verdict.Readiness(), card.Reason, false})
	}
	return list
}

func (d *Decision) word() string {
	var sentences []string
	for i := range d.Results {
		if r := &d.Results[i]; r.holdsBack() {
			sentences = append(sentences, r.Title()+" is "+r.Label+".")
		} else if r.Neutral && d.Verdict == grader.NotGraded {
			sentences = append(sentences, r.Title()+" graded no blocking family.")
		}
	}
	if d.sharesJob() {
		sentences = append(sentences, "One CI run sent several results under one job name, so all count until a run sends as many: run them all again, or give each its own --job.")
	}
	for _, s := range d.Missing {
		sentences = append(sentences, s.Name()+" is required, and this build has none.")
	}
	switch {
	case len(sentences) > 0:
		return strings.Join(sentences, " ")
	case len(d.Results) == 0:
		return "This build has no result."
	case d.Results[len(d.Results)-1].Neutral:
		return "The latest result of every job that graded a blocking family passes."
	}
	return "The latest result of every job passes."
}

// Label is the decision's word. "Not graded" would be wrong of a build that has grades and lacks one.
func (d *Decision) Label() string {
	if d.Verdict == grader.NotGraded {
		return "No verdict"
	}
	return d.Verdict.Label()
}
