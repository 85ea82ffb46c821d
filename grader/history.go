package grader

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"shipgrade/grader/wording"
)

// Ref names a report.
type Ref struct {
	ID        string    `json:"id"`
	StartedAt time.Time `json:"started_at"`
}

// ShortID is a report's id as sentences print it.
func ShortID(id string) string { return id[:min(len(id), 4)] + "..." }

func (r Ref) String() string {
	return "report " + ShortID(r.ID) + " of " + wording.Timestamp(r.StartedAt)
}

// History is what a grade takes from other reports. It is chosen once and kept with the grade.
type History struct {
	// Previous is the report that Trend and held-since compare with.
	Previous *Previous `json:"previous,omitzero"`
	// Base is the report that new and gone findings, lost evidence and missing tests are found against.
	Base *Base `json:"earlier,omitzero"`
	// Reruns holds the letters without acceptances of the runs that this report repeats.
	Reruns []map[Family]Letter `json:"reruns,omitempty"`
}

// Reports lists the ids of the reports that a history names, some of them more than once.
func (h *History) Reports() (ids []string) {
	if h.Base != nil {
		ids = append(ids, h.Base.ID)
	}
	if h.Previous != nil {
		ids = append(ids, h.Previous.ID)
		for _, held := range h.Previous.Families {
			ids = append(ids, held.Since.ID)
		}
	}
	return ids
}

// Previous is the previous graded report as it stood when this one was graded.
type Previous struct {
	Ref
	GradeID  string            `json:"grade_id"`
	Families map[Family]Streak `json:"families"`
	Latency  Latency           `json:"latency_ms,omitzero"`
}

// Streak is a letter with the streak of reports that have had it.
type Streak struct {
	Letter Letter `json:"letter"`
	For    int    `json:"for"`
	Since  Ref    `json:"since,omitzero"`
}

// AsPrevious returns a graded report as a later one compares with it.
func AsPrevious(gradeID string, in *Input, card *Scorecard) *Previous {
	p := &Previous{Ref: in.Report, GradeID: gradeID, Families: Streaks(card.Families)}
	if t := in.Tallies[Performance]; t != nil && t.Timing.answered() > 0 {
		p.Latency = t.Timing.Latency
	}
	return p
}

// Streaks returns the letter and streak of each row that has a letter.
func Streaks(rows []FamilyGrade) map[Family]Streak {
	held := make(map[Family]Streak, len(rows))
	for i := range rows {
		if row := &rows[i]; row.Letter.Graded() {
			held[row.Family] = Streak{Letter: row.Letter, For: row.HeldFor, Since: row.HeldSince}
		}
	}
	return held
}

func (p *Previous) latency(percentile string) *float64 {
	if p == nil {
		return nil
	}
	return *p.Latency.At(percentile)
}

// heldSince continues the previous report's streak if the letter is the same, else starts one.
func (in *Input) heldSince(family Family, letter Letter) (count int, since Ref) {
	if !letter.Graded() {
		return 0, Ref{}
	}
	streak := in.History.Previous.continued(family, letter, in.Report)
	return streak.For, streak.Since
}

// continued returns the streak of a report that follows p, which may be nil.
func (p *Previous) continued(family Family, letter Letter, next Ref) Streak {
	if p != nil && p.Families[family].Letter == letter {
		return Streak{Letter: letter, For: p.Families[family].For + 1, Since: p.Families[family].Since}
	}
	return Streak{Letter: letter, For: 1, Since: next}
}

// After returns p with its streaks counted as if it came right after another report, or with nil after none.
func (p *Previous) After(before *Previous) *Previous {
	recounted := *p
	recounted.Families = make(map[Family]Streak, len(p.Families))
	for family, streak := range p.Families {
		recounted.Families[family] = before.continued(family, streak.Letter, p.Ref)
	}
	return &recounted
}

const nothingToCompare = "No previous graded report in the trend window to compare with."

// BriefSummary is a scorecard's summary for any place but the Readiness tab: it does not say that there was nothing to compare with.
func BriefSummary(summary string) string { return strings.TrimSuffix(summary, " "+nothingToCompare) }

func (h *History) comparedWith(s *Settings) string {
	switch {
	case h.Previous != nil:
		return "Compared with " + h.Previous.String() + "."
	case h.Base == nil:
		return nothingToCompare
	case s.TrendAcrossBuilds:
		return "Its base, " + h.Base.String() + ", is outside the trend window."
	}
	return "Its base is " + h.Base.String() + "."
}

// TrendWindowStart is the earliest start of a report that Trend compares a report with.
func (s *Settings) TrendWindowStart(startedAt time.Time) time.Time {
	return startedAt.UTC().AddDate(0, 0, -s.TrendWindowDays)
}

// OnDefaultBranch reports whether a branch label is one of DefaultBranches.
func OnDefaultBranch(branch, defaultBranch string) bool {
	return slices.Contains(DefaultBranches(defaultBranch), branch)
}

// DefaultBranches returns the labels that put a report on the default branch: its name, which is
// main unless set, or none.
func DefaultBranches(name string) []string { return []string{cmp.Or(name, "main"), ""} }

// A fall is a family whose letter is worse than on the previous report.
type fall struct {
	name     string
	from, to Letter
	blocks   bool
}

func (f fall) letters() int { return f.from.Points() - f.to.Points() }

// falls compares the families that have a letter on both reports, Trend and Off families aside.
func falls(rows []FamilyGrade, letterOf func(*FamilyGrade) Letter, previous *Previous) (fell []fall) {
	for i := range rows {
		row := &rows[i]
		now, before := letterOf(row), previous.Families[row.Family].Letter
		if row.Family.Kind() != KindComparison && row.Role != Off && now.Below(before) {
			fell = append(fell, fall{name: row.Family.Name(), from: before, to: now, blocks: row.Role == Blocks})
		}
	}
	return fell
}

func trendLetter(fell []fall) Letter {
	for _, f := range fell {
		if f.blocks && f.letters() >= 3 {
			return F
		}
	}
	switch {
	case len(fell) >= 3:
		return F
	case len(fell) == 0:
		return A
	case len(fell) == 1 && !fell[0].blocks:
		return B
	case len(fell) == 1 && fell[0].letters() == 1:
		return C
	}
	return D
}

func (in *Input) gradeTrend(rows []FamilyGrade, letterOf func(*FamilyGrade) Letter) outcome {
	history := &in.History
	switch {
	case history.Previous == nil && history.Base != nil && !in.Settings.TrendAcrossBuilds:
		return notApplicable(OnlyOtherBuilds)
	case history.Previous == nil:
		return notApplicable(NoPrevious)
	}
	fell := falls(rows, letterOf, history.Previous)
	if len(fell) == 0 {
		return outcome{letter: A, measured: "No family fell"}
	}
	words := make([]string, len(fell))
	for i, f := range fell {
		words[i] = f.name + " fell from " + string(f.from) + " to " + string(f.to)
	}
	return outcome{letter: trendLetter(fell), measured: wording.List(words)}
}
