package report

import (
	"cmp"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// Status is where a report stands in its lifecycle.
type Status string

// The statuses. Only a running report changes its status.
const (
	Running   Status = "running"
	Completed Status = "completed"
	Error     Status = "error"
	Canceled  Status = "canceled"
)

// Progress is how far a running report's replay is. With a Total of 0 the stage has no count.
type Progress struct {
	Stage string `json:"stage" validate:"max=100,line"`
	Done  int64  `json:"done" validate:"gte=0,lte=1000000000000"`
	Total int64  `json:"total" validate:"gte=0,lte=1000000000000"`
}

// String reads "Replaying: 120 of 195 calls".
func (p Progress) String() string {
	if p.Total == 0 {
		return p.Stage
	}
	return cmp.Or(p.Stage, "Replaying") + ": " + wording.Commas(p.Done) + " of " + wording.Plural(p.Total, "call")
}

// Header is what is known of a report apart from its evidence and its scorecard.
type Header struct {
	ID string `json:"id"`
	grader.Labels
	grader.Target
	Status      Status            `json:"status"`
	StartedAt   time.Time         `json:"started_at,omitzero"`
	CreatedAt   time.Time         `json:"created_at,omitzero"`
	RerunOf     string            `json:"rerun_of,omitempty"`
	SubmittedBy string            `json:"submitted_by,omitempty"`
	Config      grader.ConfigRef  `json:"config,omitzero"`
	Withdrawn   grader.Withdrawal `json:"withdrawn,omitzero"`
}

// Ref returns the report's id and start.
func (h *Header) Ref() grader.Ref { return grader.Ref{ID: h.ID, StartedAt: h.StartedAt} }

// IsWithdrawn reports whether the report is withdrawn.
func (h *Header) IsWithdrawn() bool { return !h.Withdrawn.At.IsZero() }

// Report is one run of a build, with its evidence and its readiness.
type Report struct {
	Header
	URL string `json:"url"`
	// Progress is set only while the report runs.
	Progress Progress `json:"progress,omitzero"`
	grader.Evidence
	Readiness grader.Scorecard `json:"readiness"`
	Shards    Shards           `json:"shards,omitzero"`
	// NewFindings is set only beside the measurements.
	NewFindings grader.NewFindings `json:"new_findings,omitzero"`
}

// StatusOf returns how a report ends that was given this scorecard.
func StatusOf(s *grader.Scorecard) Status {
	if s.HasLetters() {
		return Completed
	}
	return Error
}

// Pending returns the scorecard of a report that is still running.
func Pending() grader.Scorecard {
	return grader.Ungraded(grader.StillGrading, "The replay is still running. The letters appear when it ends.")
}

// Unanalyzed returns the scorecard of a report that was stored without being graded.
func Unanalyzed() grader.Scorecard {
	return grader.Ungraded(grader.NotGraded, `The report was sent with "grade": false and needs a reanalysis.`)
}

// Ended returns the scorecard of a report that ended in Error or Canceled, with the cause if known.
func Ended(status Status, cause string) grader.Scorecard {
	summary := "The replay ended in Error"
	if status == Canceled {
		summary = "The replay ended in Canceled"
	}
	cause = wording.CleanName(cause)
	if cause != "" {
		return grader.Ungraded(grader.NotGraded, summary+": "+cause)
	}
	return grader.Ungraded(grader.NotGraded, summary+".")
}
