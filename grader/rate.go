package grader

import "strings"

// An outcome is what one family's tally earns under its settings.
type outcome struct {
	letter   Letter
	cause    Cause // when the letter is NA
	measured string
	value    *float64 // the measure in the unit of the rungs, as displayed
}

func notApplicable(cause Cause) outcome { return outcome{letter: NA, cause: cause} }

// effective returns a part with its accepted units taken out of the measure.
func (i *FamilyInfo) effective(p PartTally) Part {
	switch {
	case i.Family != Coverage:
		p.Passed += p.Accepted
	case p.Accepted < p.Total:
		p.Total -= p.Accepted
	}
	return Part{Name: p.Name, Passed: p.Passed, Total: p.Total}
}

// lowest returns the part that decides a rate.
func (i *FamilyInfo) lowest(t *Tally) Part {
	lowest := i.effective(t.Parts[0])
	for _, p := range t.Parts[1:] {
		if part := i.effective(p); lessShare(part, lowest) {
			lowest = part
		}
	}
	return lowest
}

func rateLetter(part Part, rungs Rungs) Letter {
	for n, rung := range rungs {
		if part.Passed >= needed(rung, part.Total) {
			return Letters()[n]
		}
	}
	return F
}

func (i *FamilyInfo) gradeRate(t *Tally, s FamilySettings) outcome {
	part := i.lowest(t)
	percent := CutPercent(part.Passed, part.Total)
	o := outcome{letter: rateLetter(part, s.Rungs), value: &percent, measured: Number(percent) + "% " + i.passWord}
	if best, open := i.rateCeiling(t, &s); len(open) > 0 {
		o.letter = o.letter.capped(best)
		o.measured += ", " + strings.Join(open, ", ")
	}
	return o
}

func (i *FamilyInfo) gradeWorstFinding(t *Tally) outcome {
	best, open := i.ceiling(t)
	switch {
	case len(open) > 0:
		return outcome{letter: best, measured: strings.Join(open, ", ")}
	case t.Accepted > 0:
		return outcome{letter: A, measured: "No open findings"}
	}
	return outcome{letter: A, measured: i.Scale[0]}
}

// Threshold words what a letter takes: "B at >= 98%".
func (i *FamilyInfo) Threshold(letter Letter, rungs Rungs) string {
	name := string(letter)
	switch {
	case i.FixedScale():
		return name + ": " + lowerFirst(i.Scale[letter.rank()])
	case i.Kind == KindLatency && letter == F:
		return "F at > " + Number(rungs[3]) + "% over the goal"
	case i.Kind == KindLatency:
		return name + " at <= " + Number(rungs[letter.rank()]) + "% over the goal"
	case letter == F:
		return "F at < " + Number(rungs[3]) + "%"
	}
	return name + " at >= " + Number(rungs[letter.rank()]) + "%"
}
