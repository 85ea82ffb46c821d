package rollout

import (
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// Header says what a stored result is about.
type Header struct {
	ID  string `json:"id"`
	URL string `json:"url,omitempty"`
	grader.Labels
	CreatedAt   time.Time         `json:"created_at"`
	SubmittedBy string            `json:"submitted_by"`
	Config      grader.ConfigRef  `json:"config"`
	Withdrawn   grader.Withdrawal `json:"withdrawn,omitzero"`
}

// IsWithdrawn reports whether an admin took the result out of every decision.
func (h *Header) IsWithdrawn() bool { return !h.Withdrawn.At.IsZero() }

// Record is a result with its whole input, so that nothing which changes later can move it.
// One that was never stored has a zero Header.
type Record struct {
	Header
	Settings  Settings `json:"settings"`
	Evidence  Evidence `json:"evidence"`
	Scorecard Summary  `json:"scorecard"`
}

// NewRecord grades evidence.
func NewRecord(under Settings, e Evidence) *Record {
	return &Record{Settings: under, Evidence: e, Scorecard: Grade(under, &e)}
}

// Regrade grades the record again from its settings and evidence alone. It refuses, with
// fields.Errors, input that no server would have stored.
func (r *Record) Regrade() (Summary, error) {
	if problems := append(fields.Check(r.Settings), r.Evidence.check()...); len(problems) > 0 {
		return Summary{}, problems
	}
	return Grade(r.Settings, &r.Evidence), nil
}

// Cautions are the scorecard's warnings, then the notices about its evidence.
func (r *Record) Cautions() []string { return slices.Concat(r.Scorecard.Warnings, r.Evidence.Notices) }

// Judged is a scenario with its outcome.
type Judged struct {
	Scenario
	Outcome Outcome `json:"outcome"`
}

// Scenarios returns the scenarios, those that need a look first: the diverged, the empty, and
// those that matched in spite of a differing frame.
func (r *Record) Scenarios() []Judged {
	var diverged, empty, tolerated, clean []Judged
	for _, s := range r.Evidence.Scenarios {
		switch j := (Judged{s, s.Outcome(r.Settings)}); {
		case j.Outcome == Diverged:
			diverged = append(diverged, j)
		case j.Outcome == Empty:
			empty = append(empty, j)
		case j.First != nil:
			tolerated = append(tolerated, j)
		default:
			clean = append(clean, j)
		}
	}
	return slices.Concat(diverged, empty, tolerated, clean)
}

// GateRows returns the gate's rows, the failed first and the passed last.
func (r *Record) GateRows() []Row {
	rows, order := r.Evidence.Gate.Rows(r.Settings), []Status{Fail, Unproven, Pass}
	slices.SortStableFunc(rows, func(a, b Row) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	return rows
}

// Brief is a stored result as a list shows it.
type Brief struct {
	Header
	Verdict      Verdict `json:"verdict"`
	Reason       string  `json:"reason"`
	ResolvedLane string  `json:"resolved_lane"`
}

// LaneCount counts the results that ran in one lane. The lane is empty for those that named none.
type LaneCount struct {
	Lane         string `json:"resolved_lane"`
	Results      int64  `json:"results"`
	Go           int64  `json:"go"`
	NoGo         int64  `json:"no_go"`
	Inconclusive int64  `json:"inconclusive"`
}
