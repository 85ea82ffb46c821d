package whatif

import (
	"slices"
	"sort"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// Forecast says what a report's results would get if they were sent again, today and as its
// service's acceptances end. It is made only where that differs from the report's own verdict.
type Forecast struct {
	ReportID string         `json:"report_id"`
	Today    grader.Verdict `json:"today"`
	// NotReadyFrom is the first day on which they are Not ready, and Ending the number of
	// acceptances that end just before it. Both are zero unless Today is Ready and will not last.
	NotReadyFrom time.Time `json:"not_ready_from,omitzero"`
	Ending       int       `json:"acceptances_ending,omitzero"`
	Sentence     string    `json:"sentence"`
	// Turning are the ids of those among them whose families then block.
	Turning []string `json:"-"`
}

// Resend is a report's measurements as if they were sent again, under the rules of today.
type Resend struct {
	Measurements *grader.Measurements
	Settings     grader.Settings
	// History is what they would be compared with.
	History  grader.History
	InEffect []grader.Acceptance
}

// ResendHistory returns what a second try of a graded report would be compared with: the same base
// and, for Trend within a build, the report itself.
func ResendHistory(a *grader.Assessment, settings *grader.Settings) grader.History {
	h := grader.History{Base: a.Input.History.Base, Previous: grader.AsPrevious("", &a.Input, &a.Card)}
	if settings.TrendAcrossBuilds {
		h.Previous = a.Input.History.Previous
	}
	return h
}

// Verdict returns what they would get. Measurements that would be refused are NotGraded.
func (r *Resend) Verdict() grader.Verdict {
	card, _ := r.gradeWith(r.InEffect)
	return card.Verdict
}

// gradeWith also returns those of the acceptances that matched a finding.
func (r *Resend) gradeWith(acceptances []grader.Acceptance) (grader.Scorecard, []grader.Acceptance) {
	if r.Settings.CheckGoal(r.Measurements) != nil {
		return grader.Scorecard{Verdict: grader.NotGraded}, nil
	}
	in := grader.Input{Settings: r.Settings, History: r.History}
	_, applied := in.Tally(r.Measurements, acceptances)
	return grader.Grade(&in), applied
}

// NewForecast grades a report's measurements under the settings and acceptances in effect now, and
// again after each end date. It returns nil if there is nothing to add to the report's verdict.
func NewForecast(a *grader.Assessment, m *grader.Measurements, settings grader.Settings, inEffect []grader.Acceptance) *Forecast {
	resend := Resend{Measurements: m, Settings: settings, History: ResendHistory(a, &settings)}
	today, applied := resend.gradeWith(inEffect)
	f := &Forecast{ReportID: a.Input.Report.ID, Today: today.Verdict}
	if f.Today == grader.Ready {
		resend.turn(f, applied)
	}
	f.Sentence = f.word(a.Card.Verdict, a.Input.Report.StartedAt)
	if f.Sentence == "" {
		return nil
	}
	return f
}

// turn notes in f the first end date after which the acceptances that are left do not earn Ready, and
// those that end on it. Losing an acceptance never raises a letter, so it can bisect.
func (r *Resend) turn(f *Forecast, applied []grader.Acceptance) {
	days := make([]string, len(applied))
	for i := range applied {
		days[i] = applied[i].Until
	}
	days = slices.Compact(slices.Sorted(slices.Values(days)))
	var blockers []grader.Shortfall // on the earliest day yet that is not Ready
	turned := func(i int) bool {
		card, _ := r.gradeWith(slices.DeleteFunc(slices.Clone(applied), func(a grader.Acceptance) bool { return a.Until <= days[i] }))
		if card.Verdict != grader.Ready {
			blockers = card.PathToReady
		}
		return card.Verdict != grader.Ready
	}
	first := 0
	if len(days) > 0 && !turned(0) { // where any failure blocks, the first day is the one
		first = 1 + sort.Search(len(days)-1, func(i int) bool { return turned(1 + i) })
	}
	if first == len(days) {
		return
	}
	for i := range applied {
		a := &applied[i]
		if a.Until != days[first] {
			continue
		}
		f.NotReadyFrom, f.Ending = a.Ends(), f.Ending+1
		// Any family can make Trend fall.
		if slices.ContainsFunc(blockers, func(s grader.Shortfall) bool {
			return a.Family == "" || s.Family == a.Family || s.Family == grader.Trend && len(blockers) == 1
		}) {
			f.Turning = append(f.Turning, a.ID)
		}
	}
}

// word leaves the year out of a date that is less than a year after the report.
func (f *Forecast) word(graded grader.Verdict, started time.Time) string {
	layout := "Jan 2"
	if !f.NotReadyFrom.Before(started.AddDate(1, 0, -1)) {
		layout = "Jan 2, 2006"
	}
	turn := "Not ready from " + f.NotReadyFrom.Format(layout) + ", when " + wording.Noun{One: "acceptance ends", Many: "acceptances end"}.Count(int64(f.Ending)) + "."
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
	case f.Today != grader.Ready || other.Today != grader.Ready:
		return other.Today == grader.Ready
	case f.Ending == 0 || other.Ending == 0:
		return f.Ending > 0
	}
	return f.NotReadyFrom.Before(other.NotReadyFrom)
}
