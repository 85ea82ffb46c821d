package grader

import (
	"fmt"

	"shipgrade/grader/exact"
	"shipgrade/grader/wording"
)

// Explain says, sentence by sentence, how a family came by its letter and what that does.
func (in *Input) Explain(row *FamilyGrade) []string {
	info, t := row.Family.info(), in.Tallies[row.Family]
	if !row.Letter.Graded() {
		return []string{row.Measured + " " + row.Remedy(), "A family that is n/a is left out of the score and never blocks."}
	}
	var lines []string
	switch info.Kind {
	case KindRate:
		if t.Cause != "" && info.ofChange {
			_, open := info.ceiling(t)
			lines = []string{"No changed line is in a report. With " + wording.List(open) + ", the letter is " + string(row.Letter) + "."}
			break
		}
		if t.Cause != "" {
			lines = []string{"No test ran, though the base had some, so the letter is " + string(row.Letter) + "."}
			break
		}
		lines = info.explainRate(row, t, in.Settings.Of(row.Family))
	case KindLatency:
		lines = in.explainTiming(info, row, t)
	case KindWorstFinding:
		lines = info.explainWorstFinding(row, t)
	case KindComparison:
		lines = []string{
			in.History.comparedWith(&in.Settings) + " Only families that have a letter on both reports count, Off families aside.",
			row.Measured + ". " + info.earned(row.Letter),
		}
	}
	if row.Lifted() {
		lines = append(lines, fmt.Sprintf("Acceptances lifted the letter: without them it is %s.", row.LetterWithoutAcceptances))
	}
	return append(lines, row.effect())
}

func (g *FamilyGrade) effect() string {
	switch {
	case g.Role == Off:
		return "Its role is Off, so it moves neither the verdict nor the score."
	case g.Role == Advises:
		return "It advises: it counts in the score and never moves the verdict."
	case g.BelowFloor():
		return fmt.Sprintf("At %s it is below its floor of %s, so it blocks.", g.Letter, g.Floor)
	}
	return fmt.Sprintf("At %s it meets its floor of %s.", g.Letter, g.Floor)
}

// earned words a letter on a fixed scale. An A needs no rung: it would repeat the measure.
func (i *FamilyInfo) earned(letter Letter) string {
	if letter == A {
		return "That earns A."
	}
	return fmt.Sprintf("That earns %s (%s).", letter, wording.LowerFirst(i.Scale[letter.rank()]))
}

func (i *FamilyInfo) explainWorstFinding(row *FamilyGrade, t *Tally) []string {
	if _, open := i.ceiling(t); len(open) > 0 {
		return []string{"Open: " + wording.List(open) + ".", "The worst open finding decides. " + i.earned(row.Letter)}
	}
	return []string{"No finding is open. " + i.earned(A)}
}

func (i *FamilyInfo) explainRate(row *FamilyGrade, t *Tally, s FamilySettings) (lines []string) {
	for _, p := range t.Parts {
		part := i.effective(p)
		line := fmt.Sprintf("%s of %s%s", wording.Commas(p.Passed), i.Unit.Count(p.Total), inPart(p.Name))
		switch {
		case part.Total < p.Total:
			line += ", with " + wording.Commas(p.Accepted) + " accepted and taken out of the total"
		case part.Passed > p.Passed:
			line += ", and " + wording.Commas(p.Accepted) + " accepted"
		case p.Accepted > 0:
			line += ", as recorded, since taking out the accepted ones would leave none"
		}
		lines = append(lines, fmt.Sprintf("%s: %s%% %s.", line, wording.Number(exact.CutPercent(part.Passed, part.Total)), i.passWord))
	}
	lowest, subject := i.lowest(t), "That"
	if len(t.Parts) > 1 {
		subject = "The lowest part decides. It"
	}
	byRate := rateLetter(lowest, row.Rungs)
	lines = append(lines, subject+" earns "+i.Threshold(byRate, row.Rungs)+".")
	if best, open := i.rateCeiling(t, &s); best.Below(byRate) {
		lines = append(lines, fmt.Sprintf("With %s open, the letter is at best %s.", wording.List(open), best))
	}
	return lines
}

func (in *Input) explainTiming(info *FamilyInfo, row *FamilyGrade, tally *Tally) []string {
	t, g := tally.Timing, gradeTiming(tally, &in.Settings, in.History.Previous)
	if t.answered() == 0 {
		return []string{"None of " + wording.Plural(t.Transactions, "transaction") + " was answered, which earns F."}
	}
	lines := []string{
		fmt.Sprintf("Over %s: %s.", wording.Plural(t.Transactions, "transaction"), row.Measured),
		"That latency earns " + info.Threshold(g.byRung, row.Rungs) + ".",
	}
	if g.crept && g.byRung == A {
		lines = append(lines, fmt.Sprintf("It is more than %d%% above the previous report's %s, so the letter is at best B.",
			creepLimit, milliseconds(*in.History.Previous.latency(g.goal.percentile))))
	}
	if best, open := info.ceiling(in.Tallies[Performance]); best.Below(g.byRung) {
		lines = append(lines, fmt.Sprintf("With %s open, the letter is at best %s.", wording.List(open), best))
	}
	if g.byErrors.Below(g.byRung) {
		lines = append(lines, fmt.Sprintf("With %s of transactions unanswered, the letter is at best %s.", t.unansweredShare(), g.byErrors))
	}
	return lines
}
