package grader

import (
	"slices"

	"shipgrade/grader/fields"
)

// Assessment is a grade with its whole input, from which it can be made again.
type Assessment struct {
	Input Input
	// Acceptances are copies of those that covered a finding.
	Acceptances []Acceptance
	// Covers says, by finding key, which acceptance covered it.
	Covers map[string]Cover
	Card   Scorecard
	// Steps holds what would raise each family to each better letter, the nearest first.
	Steps map[Family][]LetterStep
}

// Assess applies acceptances, given oldest first, to normalized measurements, tallies them into
// in, and grades that. To Grade's scorecard it adds the caveats and the findings to fix.
// Evidence that lacks the percentile of a latency goal is refused with fields.Errors.
func Assess(in Input, m *Measurements, acceptances []Acceptance) (*Assessment, error) {
	if err := in.Settings.CheckGoal(m); err != nil {
		return nil, err
	}
	a := &Assessment{Input: in}
	a.Covers, a.Acceptances = a.Input.Tally(m, acceptances)
	a.Card = Grade(&a.Input)
	if !a.Card.HasLetters() {
		return a, nil
	}
	a.Card.Caveats = a.caveats(m)
	a.Steps = map[Family][]LetterStep{}
	for i := range a.Card.Families {
		if row := &a.Card.Families[i]; row.Letter.Below(A) {
			a.Steps[row.Family] = a.Input.steps(row, a.open(m.Findings(row.Family)))
		}
	}
	for _, list := range [][]Shortfall{a.Card.PathToReady, a.Card.WorthKnowing} {
		for i := range list {
			short := &list[i]
			short.Step = a.Steps[short.Family][short.Floor.Points()-short.Letter.Points()-1].Step
		}
	}
	return a, nil
}

// Tally applies acceptances, given oldest first, to normalized measurements and sets in.Tallies. It
// returns the covers by finding key, and a copy of each acceptance that matched a finding.
// It first gives the measurements their tests_missing finding, which no runner can know of.
func (in *Input) Tally(m *Measurements, acceptances []Acceptance) (map[string]Cover, []Acceptance) {
	in.setMissingTests(m)
	covers, applied := cover(m, acceptances, in.RulesVersion())
	in.Tallies = tally(m, covers, in.RulesVersion())
	return covers, applied
}

// Regrade grades a report again with one more acceptance. Letters may rise; the verdict stays.
func (a *Assessment) Regrade(m *Measurements, added Acceptance) (*Assessment, error) {
	in := a.Input
	in.Frozen = &Frozen{Verdict: a.Card.Verdict, Summary: a.Card.Summary}
	return Assess(in, m, append(slices.Clip(a.Acceptances), added))
}

// CheckGoal refuses measurements that lack the headline percentile: there is a goal or a
// recorded p99 to hold it to, and it cannot be checked.
func (s *Settings) CheckGoal(m *Measurements) error {
	if m.Performance == nil {
		return nil
	}
	g := gradeTiming(&Tally{Timing: m.Performance}, s, nil)
	if g.cause != NoPercentile {
		return nil
	}
	why := "the test config sets a goal for it"
	if g.goal.recorded > 0 {
		why = "there is a recorded p99 to hold it to"
	}
	return fields.Invalid("measurements.performance.latency_ms."+g.goal.percentile, "is missing from the evidence, but "+why)
}

func (a *Assessment) open(findings []Finding) []Finding {
	if len(a.Covers) == 0 {
		return findings
	}
	var open []Finding
	for _, f := range findings {
		if _, accepted := a.Covers[f.Key]; !accepted {
			open = append(open, f)
		}
	}
	return open
}

// partOwn stands in a Mark for every part that a team's own tool measured.
const partOwn = "own"

// Marks returns the scorecard's marks, with Regression's parts.
func (a *Assessment) Marks() []Mark {
	marks, t := a.Card.Marks(), a.Input.Tallies[Regression]
	at := slices.IndexFunc(marks, func(m Mark) bool { return m.Family == Regression })
	if at < 0 || t == nil {
		return marks
	}
	m, crashes := &marks[at], t.capCount(CheckSuiteError)
	for _, p := range t.Parts {
		name, failed := p.Name, p.Total-p.Passed
		if name == "" || !slices.Contains(RegressionParts(), name) {
			name = partOwn
		}
		if !slices.Contains(m.Parts, name) {
			m.Parts = append(m.Parts, name)
		}
		// The crash of any command is counted among the tests, so it does not show that the job has tests.
		if name == PartTests && p.Total <= crashes.Open+crashes.Accepted {
			continue
		}
		if failed > 0 && !slices.Contains(m.FailedParts, name) {
			m.FailedParts = append(m.FailedParts, name)
		}
	}
	return marks
}
