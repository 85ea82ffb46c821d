package grader

import (
	"cmp"
	"slices"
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
	// Earlier is chosen like Previous but from any build. Marks on findings and warnings about
	// lost evidence compare with it.
	Earlier *Earlier `json:"earlier,omitzero"`
	// Reruns holds the letters without acceptances of the runs that this report repeats.
	Reruns []map[Family]Letter `json:"reruns,omitempty"`
}

// Reports lists the ids of the reports that a history names, some of them more than once.
func (h *History) Reports() (ids []string) {
	if h.Earlier != nil {
		ids = append(ids, h.Earlier.ID)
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

// Earlier is how much evidence an earlier report had.
type Earlier struct {
	Ref
	Letters map[Family]Letter `json:"letters"`
	Parts   map[Family][]Part `json:"parts,omitempty"`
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

// AsEarlier returns a graded report as the warnings about lost evidence compare with it.
func AsEarlier(in *Input, card *Scorecard) *Earlier {
	e := &Earlier{Ref: in.Report, Letters: map[Family]Letter{}, Parts: map[Family][]Part{}}
	for _, row := range card.Families {
		if row.Letter.Graded() {
			e.Letters[row.Family] = row.Letter
		}
	}
	for family, t := range in.Tallies {
		for _, part := range t.Parts {
			e.Parts[family] = append(e.Parts[family], Part{Name: part.Name, Passed: part.Passed, Total: part.Total})
		}
	}
	return e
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
	if p := in.History.Previous; p != nil {
		if before := p.Families[family]; before.Letter == letter {
			return before.For + 1, before.Since
		}
	}
	return 1, in.Report
}

func (h *History) comparedWith() string {
	if h.Previous == nil {
		return "No previous graded report in the trend window to compare with."
	}
	return "Compared with " + h.Previous.String() + "."
}

// PreviousSearch describes where to look for a report's previous one: among the graded reports of its
// service and job that started in [From, Before).
type PreviousSearch struct {
	From, Before time.Time
	// Branches are tried in turn; the first that has a report gives its newest.
	Branches [][]string
	// SameBuild is whether Trend needs a report of the same build.
	SameBuild bool
}

// SearchFor returns where the previous report of one on the given branch is to be found.
func (s *Settings) SearchFor(startedAt time.Time, branch, defaultBranch string) PreviousSearch {
	search := PreviousSearch{
		From: startedAt.UTC().AddDate(0, 0, -s.TrendWindowDays), Before: startedAt,
		Branches: [][]string{DefaultBranches(defaultBranch)}, SameBuild: !s.TrendAcrossBuilds,
	}
	if !slices.Contains(search.Branches[0], branch) {
		search.Branches = [][]string{{branch}, search.Branches[0]}
	}
	return search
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

func gradeTrend(rows []FamilyGrade, letterOf func(*FamilyGrade) Letter, history *History) outcome {
	switch {
	case history.Previous == nil && history.Earlier != nil:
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
