// Package grader turns a run's measurements into a readiness scorecard: a letter for each of ten
// families, a score, a confidence and a verdict. It is pure: the same input gives the same
// scorecard on the command line, on the server, in a preview and a year later.
package grader

import (
	"strings"
)

// RulesVersion is stored with every grade. It goes up when the same Input would grade differently.
const RulesVersion = 1

// Input is everything that a scorecard's letters and verdict depend on.
type Input struct {
	Report   Ref      `json:"report"`
	Settings Settings `json:"settings"`
	Tallies  Tallies  `json:"tallies"`
	History  History  `json:"history"`
	// Frozen is set when a graded report is graded again.
	Frozen *Frozen `json:"frozen,omitzero"`
}

// Frozen is the part of a first grade that no acceptance moves.
type Frozen struct {
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
}

// Grade decides letters, score, confidence and verdict from tallies. Where there is nothing to
// grade, or a required family has nothing, the verdict is NotGraded.
func Grade(in *Input) Scorecard {
	rows := in.rows()
	if why := in.ungradable(rows); why != "" {
		return Ungraded(NotGraded, why)
	}
	card := Scorecard{
		Verdict: Ready, Families: rows, Confidence: confidence(in, rows),
		Score: score(rows, withAcceptances),
	}
	if card.ScoreWithoutAcceptances = card.Score; card.Lifted() {
		card.ScoreWithoutAcceptances = score(rows, withoutAcceptances)
	}
	if in.History.Previous != nil {
		card.Previous = in.History.Previous.Ref
	}
	card.PathToReady, card.WorthKnowing = shortfalls(rows, Blocks), shortfalls(rows, Advises)
	if len(card.PathToReady) > 0 {
		card.Verdict = NotReady
	}
	card.Summary = card.headline() + " " + in.History.comparedWith()
	if in.Frozen != nil {
		card.freeze(in.Frozen)
	}
	return card
}

func withAcceptances(g *FamilyGrade) Letter    { return g.Letter }
func withoutAcceptances(g *FamilyGrade) Letter { return g.LetterWithoutAcceptances }

// rows grades the families in order. Trend is last, so it sees the letters of all the others.
func (in *Input) rows() []FamilyGrade {
	rows := make([]FamilyGrade, 0, len(familyTable))
	for i := range familyTable {
		info := &familyTable[i]
		t := in.Tallies[info.Family]
		o := in.outcome(info, t, rows, withAcceptances)
		recorded := o.letter
		if bare := t.asRecorded(); bare != t || info.Kind == KindComparison {
			recorded = in.outcome(info, bare, rows, withoutAcceptances).letter
		}
		rows = append(rows, in.row(info, o, recorded))
	}
	return rows
}

func (in *Input) outcome(info *FamilyInfo, t *Tally, rows []FamilyGrade, letterOf func(*FamilyGrade) Letter) outcome {
	switch {
	case info.Kind == KindComparison:
		return gradeTrend(rows, letterOf, &in.History)
	case t == nil:
		return notApplicable(info.causes[0].name)
	case t.Cause != "":
		return notApplicable(t.Cause)
	case info.Kind == KindLatency:
		return gradeTiming(t.Timing, &in.Settings, in.History.Previous).outcome
	case info.Kind == KindWorstFinding:
		return info.gradeWorstFinding(t)
	}
	return info.gradeRate(t, in.Settings.Families[info.Family].Rungs)
}

func (in *Input) row(info *FamilyInfo, o outcome, recorded Letter) FamilyGrade {
	s := in.Settings.Families[info.Family]
	row := FamilyGrade{
		Family: info.Family, Letter: o.letter, LetterWithoutAcceptances: recorded,
		Role: s.Role, Floor: s.Floor, Weight: s.Weight, Rungs: s.Rungs,
		Measured: o.measured, Value: o.value, Cause: o.cause,
	}
	switch {
	case s.Role == Blocks && s.Floor == F:
		row.Threshold = "Any letter passes"
	case s.Role == Blocks:
		row.Threshold = info.Threshold(s.Floor, s.Rungs)
	case o.letter.Graded():
		row.Threshold = info.Threshold(o.letter, s.Rungs)
	}
	if !o.letter.Graded() {
		row.Measured = info.cause(o.cause).missing
	}
	if t := in.Tallies[info.Family]; t != nil {
		row.Findings, row.Accepted = t.Findings, t.Accepted
	}
	row.HeldFor, row.HeldSince = in.heldSince(info.Family, o.letter)
	return row
}

// ungradable says why the rows earn no verdict, or returns "".
func (in *Input) ungradable(rows []FamilyGrade) string {
	var missing []string
	anyLetter := false
	for i := range rows {
		row := &rows[i]
		anyLetter = anyLetter || row.Family != Trend && row.Letter.Graded()
		if in.Settings.Families[row.Family].Required && !row.Letter.Graded() {
			missing = append(missing, row.Family.Name()+" is required, but is n/a. "+row.Measured+" "+row.Remedy())
		}
	}
	if !anyLetter {
		missing = append([]string{"There is nothing to grade: the evidence gives no family a letter."}, missing...)
	}
	if len(missing) == 0 {
		return ""
	}
	return "The report ended in Error. " + strings.Join(missing, " ")
}

func score(rows []FamilyGrade, letterOf func(*FamilyGrade) Letter) *float64 {
	pointsByWeight, countByWeight := map[float64]int64{}, map[float64]int64{}
	for i := range rows {
		if row := &rows[i]; row.Role != Off && letterOf(row).Graded() {
			pointsByWeight[row.Weight] += int64(letterOf(row).Points())
			countByWeight[row.Weight]++
		}
	}
	if len(countByWeight) == 0 {
		return nil
	}
	return new(twoDecimals(weighted(pointsByWeight).over(weighted(countByWeight)), halfUp))
}

func weighted(byWeight map[float64]int64) ratio {
	sum := whole(0)
	for weight, n := range byWeight {
		sum = sum.plus(exact(weight).times(whole(n)))
	}
	return sum
}

func shortfalls(rows []FamilyGrade, role Role) (short []Shortfall) {
	for i := range rows {
		if row := &rows[i]; row.Role == role && row.BelowFloor() {
			short = append(short, Shortfall{
				Family: row.Family, Letter: row.Letter, Floor: row.Floor, Measured: row.Measured,
				Needs: row.Family.info().Threshold(row.Floor, row.Rungs),
			})
		}
	}
	return short
}

// Standing words a shortfall: "Regression at C (needs B)".
func (s *Shortfall) Standing() string {
	return s.Family.Name() + " at " + string(s.Letter) + " (needs " + string(s.Floor) + ")"
}

func (s *Scorecard) blockers() string {
	words := make([]string, len(s.PathToReady))
	for i := range s.PathToReady {
		words[i] = s.PathToReady[i].Standing()
	}
	return List(words)
}

func (s *Scorecard) headline() string {
	if len(s.PathToReady) > 0 {
		return "Blocked by " + s.blockers() + "."
	}
	for i := range s.Families {
		if row := &s.Families[i]; row.Role == Blocks && row.Letter.Graded() {
			return "Every blocking family that was graded is at or above its floor."
		}
	}
	return "No blocking family was graded, so nothing blocks."
}

func (s *Scorecard) freeze(frozen *Frozen) {
	s.Verdict, s.Summary = frozen.Verdict, frozen.Summary
	if s.Verdict != NotReady {
		return
	}
	s.FrozenNote = "The verdict does not move: an acceptance never changes a graded report's verdict, " +
		"so it stays Not ready until the next replay grades with the acceptance in effect. "
	if len(s.PathToReady) > 0 {
		s.FrozenNote += "Still blocking on its own: " + s.blockers() + "."
	} else {
		s.FrozenNote += "Nothing else blocks: run the job again, or send the same results with shipgrade submit."
	}
}
