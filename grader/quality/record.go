package quality

import (
	"slices"
	"time"

	"shipgrade/grader"
)

// Header is what is known of a stored iteration apart from its evidence and its scorecard.
type Header struct {
	ID string `json:"id"`
	grader.Labels
	Run RunRef `json:"run,omitzero"`
	// Iteration counts from 1 within the run.
	Iteration   int64             `json:"iteration,omitzero"`
	CreatedAt   time.Time         `json:"created_at,omitzero"`
	SubmittedBy string            `json:"submitted_by,omitempty"`
	Config      grader.ConfigRef  `json:"config,omitzero"`
	Withdrawn   grader.Withdrawal `json:"withdrawn,omitzero"`
}

// IsWithdrawn reports whether the iteration is withdrawn.
func (h *Header) IsWithdrawn() bool { return !h.Withdrawn.At.IsZero() }

// Provenance says where evidence came from.
type Provenance struct {
	Sources []grader.Source `json:"sources"`
	// Notices are things that a reader should know about the evidence. They move no score.
	Notices []string `json:"notices"`
}

// Submission is what a runner hands to grading.
type Submission struct {
	Evidence
	Provenance
}

// Normalize is Evidence.Normalize, and also masks the names of files and the notices.
func (s *Submission) Normalize() error {
	// It cleans the two lists in place.
	if err := (&grader.Evidence{Sources: s.Sources, Notices: s.Notices}).Normalize(); err != nil {
		return err
	}
	return s.Evidence.Normalize()
}

// Result is a graded iteration, of a size that does not grow with its issues.
type Result struct {
	Header
	URL string `json:"url,omitempty"`
	Scorecard
	// Trend is worked out when the iteration is read, since the one before it may be withdrawn.
	Trend    *Trend   `json:"trend,omitzero"`
	Settings Settings `json:"settings"`
	Provenance
}

// Record is a stored iteration with all that it was graded from.
type Record struct {
	Result
	Evidence Evidence `json:"evidence"`
}

// NewRecord grades a normalized submission.
func NewRecord(h Header, in *Submission, s Settings) *Record {
	return &Record{Result{Header: h, Scorecard: Grade(&in.Evidence, s), Settings: s, Provenance: in.Provenance}, in.Evidence}
}

// Regrade grades the record again from its evidence and settings alone. It refuses those that
// no server would have stored.
func (r *Record) Regrade() (Scorecard, error) {
	e := r.Evidence
	e.Issues, e.MissingFiles, e.Scans = slices.Clone(e.Issues), slices.Clone(e.MissingFiles), slices.Clone(e.Scans)
	e.Checked = append([]Dimension{}, e.Checked...)
	if err := r.Settings.check(); err != nil {
		return Scorecard{}, err
	}
	if err := e.Normalize(); err != nil {
		return Scorecard{}, err
	}
	return Grade(&e, r.Settings), nil
}

// Summary is an iteration as lists and timelines show it.
type Summary struct {
	Header
	Outcome
	Scores Scores `json:"dimension_scores"`
	Trend  *Trend `json:"trend,omitzero"`
}

// Scores are the dimensions' unrounded scores in scorecard order; nil is not checked.
type Scores [5]*float64

// Scores returns the scorecard's Scores.
func (c *Scorecard) Scores() (scores Scores) {
	for i := range c.Dimensions {
		if c.Dimensions[i].Checked {
			scores[i] = &c.Dimensions[i].Unrounded
		}
	}
	return scores
}
