package grader

import (
	"cmp"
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
	if s.Verdict.Graded() {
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

// Summary is a report as lists and trends show it.
type Summary struct {
	Header
	Verdict    Verdict  `json:"verdict"`
	Summary    string   `json:"summary"`
	Frozen     bool     `json:"frozen"` // an acceptance was made from it, and it stays Not ready
	Score      *float64 `json:"score"`
	Confidence float64  `json:"confidence"`
	Marks      []Mark   `json:"families"` // in scorecard order; none without a grade
}

// Mark is the little of a family's grade that lists and trends need.
type Mark struct {
	Family   Family `json:"family"`
	Letter   Letter `json:"letter"`
	Recorded Letter `json:"letter_without_acceptances"`
	Role     Role   `json:"role"`
	Floor    Letter `json:"floor"`
	// Value and Limit are the measure and the floor's rung, for a family that has rungs.
	Value *float64 `json:"value,omitzero"`
	Limit *float64 `json:"floor_value,omitzero"`
}

// Mark returns the row's Mark.
func (g *FamilyGrade) Mark() Mark {
	m := Mark{Family: g.Family, Letter: g.Letter, Recorded: g.LetterWithoutAcceptances, Role: g.Role, Floor: g.Floor, Value: g.Value}
	if g.Value != nil && g.Floor != F {
		m.Limit = new(g.Rungs[g.Floor.rank()])
	}
	return m
}

// Marks returns the Mark of each family.
func (s *Scorecard) Marks() []Mark {
	marks := make([]Mark, len(s.Families))
	for i := range s.Families {
		marks[i] = s.Families[i].Mark()
	}
	return marks
}

// RecordedLetters returns a run's letters without acceptances, as History.Reruns holds them.
func RecordedLetters(marks []Mark) map[Family]Letter {
	letters := map[Family]Letter{}
	for _, mark := range marks {
		letters[mark.Family] = mark.Recorded
	}
	return letters
}

// Lifted reports whether acceptances raised the letter.
func (m Mark) Lifted() bool { return m.Recorded.Below(m.Letter) }

// Blocking reports whether the family blocks and is below its floor.
func (m Mark) Blocking() bool { return m.Role == Blocks && m.Letter.Below(m.Floor) }

// AwaitsAnalysis reports whether the report was stored without being graded.
func (s *Summary) AwaitsAnalysis() bool { return s.Status == Completed && s.Verdict == NotGraded }
