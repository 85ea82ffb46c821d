package grader

import "fmt"

// Explain says, sentence by sentence, how a family came by its letter and what that does.
func (in *Input) Explain(row *FamilyGrade) []string {
	info, t := row.Family.info(), in.Tallies[row.Family]
	if !row.Letter.Graded() {
		return []string{row.Measured + " " + row.Remedy(), "A family that is n/a is left out of the score and never blocks."}
	}
	var lines []string
	switch info.Kind {
	case KindRate:
		lines = info.explainRate(row, t)
	case KindLatency:
		lines = in.explainTiming(info, row, t.Timing)
	case KindWorstFinding:
		lines = []string{fmt.Sprintf("The worst open finding decides. %s earns %s.", row.Measured, info.Threshold(row.Letter, row.Rungs))}
	case KindComparison:
		lines = []string{
			in.History.comparedWith() + " Only families that have a letter on both reports count, Off families aside.",
			fmt.Sprintf("%s, which earns %s.", row.Measured, info.Threshold(row.Letter, row.Rungs)),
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
		return "That is below its floor of " + string(g.Floor) + ", so it blocks."
	}
	return "That meets its floor of " + string(g.Floor) + "."
}

func (i *FamilyInfo) explainRate(row *FamilyGrade, t *Tally) (lines []string) {
	for _, p := range t.Parts {
		part := i.effective(p)
		line := fmt.Sprintf("%s of %s%s", Commas(p.Passed), i.Unit.Count(p.Total), inPart(p.Name))
		if part.Total < p.Total {
			line += ", with " + Commas(p.Accepted) + " accepted and taken out of the total"
		} else if part.Passed > p.Passed {
			line += ", and " + Commas(p.Accepted) + " accepted"
		}
		lines = append(lines, fmt.Sprintf("%s: %s%% %s.", line, Number(cutPercent(part.Passed, part.Total)), i.passWord))
	}
	lowest, subject := i.lowest(t), "That"
	if len(t.Parts) > 1 {
		subject = "The lowest part decides. It"
	}
	byRate := rateLetter(lowest, row.Rungs)
	lines = append(lines, subject+" earns "+i.Threshold(byRate, row.Rungs)+".")
	if best, open := i.ceiling(t); best.Below(byRate) {
		lines = append(lines, fmt.Sprintf("With %s open, the letter is at best %s.", List(open), best))
	}
	return lines
}

func (in *Input) explainTiming(info *FamilyInfo, row *FamilyGrade, t *Timing) []string {
	g := gradeTiming(t, &in.Settings, in.History.Previous)
	if t.answered() == 0 {
		return []string{"None of " + Plural(t.Transactions, "transaction") + " was answered, which earns F."}
	}
	lines := []string{
		fmt.Sprintf("Over %s: %s.", Plural(t.Transactions, "transaction"), row.Measured),
		"That latency earns " + info.Threshold(g.byRung, row.Rungs) + ".",
	}
	if g.crept && g.byRung == A {
		lines = append(lines, fmt.Sprintf("It is more than %d%% above the previous report's %s, so the letter is at best B.",
			creepLimit, milliseconds(*in.History.Previous.latency(g.goal.percentile))))
	}
	if g.byErrors.Below(g.byRung) {
		lines = append(lines, fmt.Sprintf("With %s of transactions unanswered, the letter is at best %s.", t.unansweredShare(), g.byErrors))
	}
	return lines
}
