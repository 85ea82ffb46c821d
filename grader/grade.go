package grader

import (
	"cmp"
	"slices"
	"strings"

	"shipgrade/grader/exact"
	"shipgrade/grader/wording"
)

// Input is everything that a scorecard's letters and verdict depend on.
type Input struct {
	// Rules is the version of the rules to grade under; 0 is the present one.
	Rules    int      `json:"rules_version,omitzero"`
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
// grade, or a required family has nothing, the verdict is NotGraded. So it is where no blocking
// family has a letter, but then the scorecard keeps the letters of the others.
func Grade(in *Input) Scorecard {
	rows := in.Rows()
	if why := in.ungradable(rows); why != "" {
		return Ungraded(NotGraded, why)
	}
	card := Scorecard{
		Verdict: Ready, Families: rows, Confidence: confidence(in, rows),
		Score: score(rows, withAcceptances),
	}
	card.ScoreWithoutAcceptances = card.Score
	if card.Lifted() {
		card.ScoreWithoutAcceptances = score(rows, withoutAcceptances)
	}
	if in.History.Previous != nil {
		card.Previous = in.History.Previous.Ref
	}
	card.PathToReady, card.WorthKnowing = in.shortfalls(rows, Blocks), in.shortfalls(rows, Advises)
	if len(card.PathToReady) > 0 {
		card.Verdict = NotReady
	}
	card.Summary = card.headline() + " " + in.History.comparedWith(&in.Settings)
	if why := card.nothingBlocks(); why != "" && in.RulesVersion() >= 2 {
		card.Verdict, card.Summary = NotGraded, why
	}
	if in.Frozen != nil {
		card.freeze(in.Frozen)
	}
	return card
}

func withAcceptances(g *FamilyGrade) Letter    { return g.Letter }
func withoutAcceptances(g *FamilyGrade) Letter { return g.LetterWithoutAcceptances }

// Rows grades the families in order. Trend follows those that it compares, so it sees their letters.
// A family that the settings lack has no row, unless it is optional and was measured.
func (in *Input) Rows() []FamilyGrade {
	rows := make([]FamilyGrade, 0, len(familyTable))
	for i := range familyTable {
		info := &familyTable[i]
		t := in.Tallies[info.Family]
		if _, known := in.Settings.Families[info.Family]; !known && (!info.Optional || t == nil || info.Since > in.RulesVersion()) {
			continue
		}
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
		return in.gradeTrend(rows, letterOf)
	case t == nil:
		return notApplicable(info.causes[0].name)
	case t.Cause != "" && t.capCount(CheckTestsMissing).Open+t.capCount(CheckFileNotMeasured).Open+t.capCount(CheckThresholdCrossed).Open > 0:
		return info.gradeWorstFinding(t)
	case t.Cause != "":
		return notApplicable(t.Cause)
	case info.Kind == KindLatency:
		return info.underCeiling(gradeTiming(t, &in.Settings, in.History.Previous).outcome, t)
	case info.Kind == KindWorstFinding:
		return info.gradeWorstFinding(t)
	}
	return info.gradeRate(t, in.Settings.Of(info.Family))
}

func (in *Input) row(info *FamilyInfo, o outcome, recorded Letter) FamilyGrade {
	s := in.Settings.Of(info.Family)
	row := FamilyGrade{
		Family: info.Family, Letter: o.letter, LetterWithoutAcceptances: recorded,
		Role: s.Role, Floor: s.Floor, Weight: s.Weight, Rungs: s.Rungs,
		Measured: o.measured, Value: o.value, Cause: o.cause,
	}
	switch {
	case s.Role == Blocks && s.Floor == F:
		row.Threshold = "Any letter passes"
	case s.Role == Blocks:
		row.Threshold = in.threshold(info, s.Floor)
	case o.letter.Graded():
		row.Threshold = in.threshold(info, o.letter)
	}
	if !o.letter.Graded() {
		row.Measured = info.cause(o.cause).missing
	}
	if t := in.Tallies[info.Family]; t != nil {
		row.Findings, row.Accepted = t.Findings, t.Accepted
		row.Project, row.Measured = t.projectPercent(), in.withProject(row.Measured, t, o.letter)
	}
	row.HeldFor, row.HeldSince = in.heldSince(info.Family, o.letter)
	return row
}

// UngradableLead starts the summary of a report whose evidence is whole, and earns no letters under its settings.
const UngradableLead = "The report ended in Error. "

// ungradable says why the rows earn no verdict, or returns "".
func (in *Input) ungradable(rows []FamilyGrade) string {
	var missing []string
	anyLetter := false
	for i := range rows {
		row := &rows[i]
		anyLetter = anyLetter || row.Family.Kind() != KindComparison && row.Checked()
		if in.Settings.Of(row.Family).Required && !row.Checked() {
			missing = append(missing, row.Family.Name()+" is required, but is n/a. "+row.Measured+" "+row.Remedy())
		}
	}
	if !anyLetter {
		missing = append([]string{"There is nothing to grade: the evidence gives no family a letter."}, missing...)
	}
	if len(missing) == 0 {
		return ""
	}
	return UngradableLead + strings.Join(missing, " ")
}

// nothingBlocks says how to get a verdict if some families block and none of them has a letter, or
// returns "". A Trend that passes vouches for no evidence, so it decides only where it alone blocks.
func (s *Scorecard) nothingBlocks() string {
	var missing, measured []string
	for i := range s.Families {
		switch row := &s.Families[i]; {
		case row.Family.Kind() == KindComparison:
		case row.Role == Blocks && row.Checked():
			return ""
		case row.Role == Blocks:
			missing = append(missing, row.Family.Name())
		case row.Checked():
			measured = append(measured, row.Family.Name())
		}
	}
	if trend := s.Row(Trend); len(missing) == 0 && trend.Role == Blocks && !trend.Letter.Graded() {
		missing = []string{Trend.Name()}
	}
	if len(missing) == 0 || s.Verdict == NotReady {
		return ""
	}
	return "No blocking family was graded. Add evidence for " + strings.Join(missing, " or ") +
		", or set the role of " + strings.Join(measured, " or ") + " to blocks in the test config."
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
	return new(exact.TwoDecimals(weighted(pointsByWeight).Over(weighted(countByWeight)), exact.HalfUp))
}

func weighted(byWeight map[float64]int64) exact.Ratio {
	sum := exact.Whole(0)
	for weight, n := range byWeight {
		sum = sum.Plus(exact.Decimal(weight).Times(exact.Whole(n)))
	}
	return sum
}

func (in *Input) shortfalls(rows []FamilyGrade, role Role) (short []Shortfall) {
	for i := range rows {
		if row := &rows[i]; row.Role == role && row.BelowFloor() {
			short = append(short, Shortfall{
				Family: row.Family, Letter: row.Letter, Floor: row.Floor, Measured: row.Measured,
				Needs: in.threshold(row.Family.info(), row.Floor),
			})
		}
	}
	return short
}

// Headline words a shortfall: "Regression at C (needs B)".
func (s *Shortfall) Headline() string {
	return s.Family.Name() + " at " + string(s.Letter) + " (needs " + string(s.Floor) + ")"
}

// Blockers lists the blocking families that are below their floors, for a sentence.
func (s *Scorecard) Blockers() string {
	words := make([]string, len(s.PathToReady))
	for i := range s.PathToReady {
		words[i] = s.PathToReady[i].Headline()
	}
	return wording.List(words)
}

func (s *Scorecard) headline() string {
	if len(s.PathToReady) > 0 {
		return "Blocked by " + s.Blockers() + "."
	}
	for i := range s.Families {
		if row := &s.Families[i]; row.Role == Blocks && row.Checked() {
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
	s.FrozenNote = verdictStays + ", so it stays Not ready until the next replay grades with the acceptance in effect." +
		cmp.Or(s.stillBlocking(), " Nothing else blocks: run the job again, or send the same results with shipgrade submit.")
}

func (s *Scorecard) stillBlocking() string {
	if len(s.PathToReady) == 0 {
		return ""
	}
	return " Still blocking on its own: " + s.Blockers() + "."
}

const verdictStays = "The verdict does not move: an acceptance never changes a graded report's verdict"

// NoteEnded rewords the frozen note for a day on which n of the grade's acceptances are no longer in effect.
func (s *Scorecard) NoteEnded(n int64) {
	if s.FrozenNote == "" || n == 0 {
		return
	}
	s.FrozenNote = verdictStays + ". The letters here count " + wording.Noun{One: "acceptance that has", Many: "acceptances that have"}.Count(n) +
		" since ended or been reopened, which the next replay will not." + s.stillBlocking()
}

// RulesVersion is stored with every grade. It goes up when the same Input would grade differently.
// A grade is always made again under the version that it was first made under.
//
// Version 2 caps Regression for a crossed threshold, missing tests, a lost refusal or a broken endpoint, gives no
// verdict unless a blocking family has a letter, holds an acceptance of scanner results to its count, names what a
// rate left out, and has Code coverage.
const RulesVersion = 2

// RulesVersion returns the version of the rules that the input is graded under.
func (in *Input) RulesVersion() int { return cmp.Or(in.Rules, RulesVersion) }

// knowsCheck reports whether a version of the rules gives a check its special meaning. Under
// earlier ones it is a name like any other that a team's own measurements may use.
func knowsCheck(rules int, check string) bool {
	return rules >= 2 || !slices.Contains([]string{CheckThresholdCrossed, CheckTestsMissing, CheckRefusalLost, CheckEndpointBroken, CheckWriteLost, CheckFileNotMeasured}, check)
}

// inRate reports whether the finding's count is among its rate's failed units.
func (f *Finding) inRate(rules int) bool { return !f.Informational() || !knowsCheck(rules, f.Check) }
