package grader

import "time"

// Ref names a report.
type Ref struct {
	ID        string    `json:"id"`
	StartedAt time.Time `json:"started_at"`
}

// ShortID is a report's id as sentences print it.
func ShortID(id string) string { return id[:min(len(id), 4)] + "..." }

func (r Ref) String() string { return "report " + ShortID(r.ID) + " of " + Timestamp(r.StartedAt) }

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
	GradeID  string          `json:"grade_id"`
	Families map[Family]Held `json:"families"`
	Latency  Latency         `json:"latency_ms,omitzero"`
}

// Held is a letter with the streak of reports that have had it.
type Held struct {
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
	p := &Previous{Ref: in.Report, GradeID: gradeID, Families: heldLetters(card.Families)}
	if t := in.Tallies[Performance]; t != nil && t.Timing.answered() > 0 {
		p.Latency = t.Timing.Latency
	}
	return p
}

func heldLetters(rows []FamilyGrade) map[Family]Held {
	held := make(map[Family]Held, len(rows))
	for i := range rows {
		if row := &rows[i]; row.Letter.Graded() {
			held[row.Family] = Held{Letter: row.Letter, For: row.HeldFor, Since: row.HeldSince}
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
