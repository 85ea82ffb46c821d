package whatif

import (
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
)

// Previewer grades stored reports under draft settings, each with the acceptances it had.
type Previewer struct {
	draft grader.Settings
	// inputs holds, by grade id, the reports to preview and the previous report of each.
	inputs map[string]*grader.Input
	held   map[string]map[grader.Family]grader.Streak
}

// NewPreviewer returns a Previewer over inputs by grade id; a report with no grade may have any other key. It reads their report, tallies and
// history, and changes none of them.
func NewPreviewer(draft grader.Settings, inputs map[string]*grader.Input) *Previewer {
	return &Previewer{draft: draft, inputs: inputs, held: make(map[string]map[grader.Family]grader.Streak, len(inputs))}
}

// Grade returns a report's fresh verdict under the draft. Its previous report is graded under
// the draft too, so that a stricter rung does not read as a fall in Trend. Going oldest first
// grades each report once.
func (p *Previewer) Grade(gradeID string) grader.Scorecard {
	in := p.underDraft(gradeID)
	if stored := in.History.Previous; stored != nil && p.inputs[stored.GradeID] != nil {
		previous := *stored
		previous.Families = p.heldBy(stored.GradeID)
		in.History.Previous = &previous
	}
	card := grader.Grade(in)
	if card.HasLetters() {
		p.held[gradeID] = grader.Streaks(card.Families)
	}
	return card
}

// Refuses reports whether a submit with a report's evidence would be refused, for lack of the goal's percentile.
func (p *Previewer) Refuses(gradeID string) bool {
	t := p.inputs[gradeID].Tallies[grader.Performance]
	return t != nil && p.draft.CheckGoal(&grader.Measurements{Performance: t.Timing}) != nil
}

func (p *Previewer) underDraft(gradeID string) *grader.Input {
	stored := p.inputs[gradeID]
	in := &grader.Input{Report: stored.Report, Settings: p.draft, Tallies: stored.Tallies, History: stored.History}
	in.RecountMissingTests()
	return in
}

func (p *Previewer) heldBy(gradeID string) map[grader.Family]grader.Streak {
	if p.held[gradeID] == nil {
		p.held[gradeID] = grader.Streaks(p.underDraft(gradeID).Rows())
	}
	return p.held[gradeID]
}

// PreviewRow is a report as it was graded, as the config's saved version grades it, and as it would be under a draft.
type PreviewRow struct {
	Saved         report.Summary
	Before, Draft grader.Scorecard
	// Lacks names the percentile for lack of which the draft would refuse the same evidence, if there is one.
	Lacks string
	// RefusedBefore is whether the saved version would refuse it.
	RefusedBefore bool
}

// ByAcceptance reports whether the verdicts differ only because the saved one is frozen: the
// report's acceptances would have made it Ready under the saved config too.
func (r *PreviewRow) ByAcceptance() bool {
	return r.Draft.Verdict == grader.Ready && r.blockersAccepted()
}

// FlipsOnlyIfResent reports whether the draft takes away a Ready that the report never had, and
// that only its acceptances would give the same results now.
func (r *PreviewRow) FlipsOnlyIfResent() bool {
	return r.Flips() && r.Before.Verdict == grader.Ready && r.blockersAccepted()
}

func (r *PreviewRow) blockersAccepted() bool {
	return r.Saved.Verdict == grader.NotReady && !slices.ContainsFunc(r.Saved.Marks, grader.Mark.Blocking)
}

// Flips reports whether the draft itself changes what a submit would get.
func (r *PreviewRow) Flips() bool {
	if r.Lacks != "" || r.RefusedBefore {
		return (r.Lacks != "") != r.RefusedBefore
	}
	return r.Before.Verdict != r.Draft.Verdict
}

// LetterChange is a family whose letter differs between two grades.
type LetterChange struct{ From, To grader.Mark }

// ChangedLetters lists the families whose letter differs between marks and a scorecard.
func ChangedLetters(before []grader.Mark, after *grader.Scorecard) (changes []LetterChange) {
	for _, mark := range before {
		if row := after.Row(mark.Family); row != nil && (row.Letter != mark.Letter || row.Blocking() != mark.Blocking()) {
			changes = append(changes, LetterChange{From: mark, To: row.Mark()})
		}
	}
	return changes
}

// PreviewHeadline counts the flips: "3 of 10 would turn Not ready".
func PreviewHeadline(rows []PreviewRow) string {
	changes := []wording.Change[PreviewRow]{
		{Happens: func(r *PreviewRow) bool { return r.Lacks != "" }},
		{Words: "no longer be refused", Happens: func(r *PreviewRow) bool { return r.Lacks == "" && r.RefusedBefore }},
	}
	if at := slices.IndexFunc(rows, func(r PreviewRow) bool { return r.Lacks != "" }); at >= 0 {
		changes[0].Words = "be refused for lack of a " + rows[at].Lacks
	}
	for _, to := range []grader.Verdict{grader.NotReady, grader.NotGraded, grader.Ready} {
		turns := func(r *PreviewRow) bool {
			return r.Lacks == "" && !r.RefusedBefore && r.Flips() && r.Draft.Verdict == to
		}
		changes = append(changes, wording.Change[PreviewRow]{Words: "turn " + to.Label(), Happens: turns})
	}
	return wording.PreviewHeadline(rows, wording.PreviewNouns{Counted: "report", Missing: "graded report", Judgement: "verdict"}, changes)
}
