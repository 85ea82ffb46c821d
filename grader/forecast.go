package grader

import (
	"slices"
	"time"
)

// Forecast says what a report's results would get if they were sent again, today and as its
// service's acceptances end. It is made only where that differs from the report's own verdict.
type Forecast struct {
	ReportID string  `json:"report_id"`
	Today    Verdict `json:"today"`
	// NotReadyFrom is the first day on which they are Not ready, and Ending the number of
	// acceptances that end just before it. Both are zero unless Today is Ready and will not last.
	NotReadyFrom time.Time `json:"not_ready_from,omitzero"`
	Ending       int       `json:"acceptances_ending,omitzero"`
	Sentence     string    `json:"sentence"`
}

// Foresee grades a report's measurements under the settings and acceptances in effect now, and
// again after each end date. It returns nil if there is nothing to add to the report's verdict.
func (a *Assessment) Foresee(m *Measurements, settings Settings, inEffect []Acceptance) *Forecast {
	in := Input{Report: a.Input.Report, Settings: settings, History: History{Previous: AsPrevious("", &a.Input, &a.Card)}}
	covers, applied := cover(m, inEffect)
	in.Tallies = tally(m, covers)
	f := &Forecast{ReportID: in.Report.ID, Today: Grade(&in).Verdict}
	for f.Today == Ready && f.Ending == 0 && len(applied) > 0 {
		first := slices.MinFunc(applied, func(a, b Acceptance) int { return a.Ends().Compare(b.Ends()) })
		before := len(applied)
		applied = slices.DeleteFunc(applied, func(a Acceptance) bool { return a.Until == first.Until })
		covers, _ = cover(m, applied)
		if in.Tallies = tally(m, covers); Grade(&in).Verdict != Ready {
			f.NotReadyFrom, f.Ending = first.Ends(), before-len(applied)
		}
	}
	if f.Sentence = f.word(a.Card.Verdict); f.Sentence == "" {
		return nil
	}
	return f
}

func (f *Forecast) word(graded Verdict) string {
	turn := "Not ready from " + f.NotReadyFrom.Format("2 Jan") + ", when " + Noun{"acceptance ends", "acceptances end"}.Count(int64(f.Ending)) + "."
	switch {
	case f.Today == graded && f.Ending == 0:
		return ""
	case f.Today == graded:
		return "Ready today; the same results are " + turn
	case f.Ending == 0:
		return "Sent again today, the same results would be " + f.Today.Label() + "."
	}
	return "Sent again today, the same results would be Ready, but " + turn
}

// Sooner reports whether f brings bad news before other does.
func (f *Forecast) Sooner(other *Forecast) bool {
	switch {
	case f.Today != Ready || other.Today != Ready:
		return other.Today == Ready
	case f.Ending == 0 || other.Ending == 0:
		return f.Ending > 0
	}
	return f.NotReadyFrom.Before(other.NotReadyFrom)
}
