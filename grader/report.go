package grader

import (
	"cmp"
	"strconv"
	"time"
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

// Labels say what a report is about.
type Labels struct {
	Service string `json:"service" validate:"required,max=100,name"`
	Build   string `json:"build" validate:"max=200,text"`
	Branch  string `json:"branch" validate:"max=200,text"`
	Commit  string `json:"commit" validate:"max=200,text"`
	Job     string `json:"job" validate:"max=200,text"`
	// JobURL is the page of the CI run that sent the result.
	JobURL string `json:"job_url,omitempty" validate:"omitempty,max=2000,link"`
}

// ConfigRef names a version of a test config.
type ConfigRef struct {
	Name    string `json:"name"`
	Version int64  `json:"version"`
}

// Withdrawal records that an admin took a mistaken report out of every comparison.
type Withdrawal struct {
	At     time.Time `json:"at"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
}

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
	return cmp.Or(p.Stage, "Replaying") + ": " + Commas(p.Done) + " of " + Plural(p.Total, "call")
}

// Header is what is known of a report apart from its evidence and its scorecard.
type Header struct {
	ID string `json:"id"`
	Labels
	Status      Status     `json:"status"`
	StartedAt   time.Time  `json:"started_at,omitzero"`
	CreatedAt   time.Time  `json:"created_at,omitzero"`
	RerunOf     string     `json:"rerun_of,omitempty"`
	SubmittedBy string     `json:"submitted_by,omitempty"`
	Config      ConfigRef  `json:"config,omitzero"`
	Withdrawn   Withdrawal `json:"withdrawn,omitzero"`
}

// Ref returns the report's id and start.
func (h *Header) Ref() Ref { return Ref{ID: h.ID, StartedAt: h.StartedAt} }

// IsWithdrawn reports whether the report is withdrawn.
func (h *Header) IsWithdrawn() bool { return !h.Withdrawn.At.IsZero() }

// Report is one run of a build, with its evidence and its readiness.
type Report struct {
	Header
	URL string `json:"url"`
	// Progress is set only while the report runs.
	Progress Progress `json:"progress,omitzero"`
	Evidence
	Readiness Scorecard `json:"readiness"`
	Shards    Shards    `json:"shards,omitzero"`
	// NewFindings is set only beside the measurements.
	NewFindings NewFindings `json:"new_findings,omitzero"`
}

// Status returns how a report ends that was given this scorecard.
func (s *Scorecard) Status() Status {
	if s.HasLetters() {
		return Completed
	}
	return Error
}

// Pending returns the scorecard of a report that is still running.
func Pending() Scorecard {
	return Ungraded(StillGrading, "The replay is still running. The letters appear when it ends.")
}

// Unanalyzed returns the scorecard of a report that was stored without being graded.
func Unanalyzed() Scorecard {
	return Ungraded(NotGraded, "The report was analyzed before readiness grading existed and needs a reanalysis.")
}

// Ended returns the scorecard of a report that ended in Error or Canceled, with the cause if known.
func Ended(status Status, cause string) Scorecard {
	summary := "The replay ended in Error"
	if status == Canceled {
		summary = "The replay ended in Canceled"
	}
	if cause = CleanName(cause); cause != "" {
		return Ungraded(NotGraded, summary+": "+cause)
	}
	return Ungraded(NotGraded, summary+".")
}

func (r ConfigRef) String() string { return r.Name + " version " + strconv.FormatInt(r.Version, 10) }
