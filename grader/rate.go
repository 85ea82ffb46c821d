package grader

import (
	"slices"
	"strings"

	"shipgrade/grader/exact"
	"shipgrade/grader/wording"
)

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
	case !i.acceptedLeaveTotal, i.ofChange && p.Accepted == p.Total:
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
		if part.Passed >= exact.UnitsFor(rung, part.Total) {
			return Letters()[n]
		}
	}
	return F
}

func (i *FamilyInfo) gradeRate(t *Tally, s FamilySettings) outcome {
	part := i.lowest(t)
	percent := exact.CutPercent(part.Passed, part.Total)
	o := outcome{letter: rateLetter(part, s.Rungs), value: &percent, measured: wording.Number(percent) + "% " + i.passWord}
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
		return name + ": " + wording.LowerFirst(i.Scale[letter.rank()])
	case i.Kind == KindLatency && letter == F:
		return "F at > " + wording.Number(rungs[3]) + "% over the goal"
	case i.Kind == KindLatency:
		return name + " at <= " + wording.Number(rungs[letter.rank()]) + "% over the goal"
	case letter == F:
		return "F at < " + wording.Number(rungs[3]) + "%"
	}
	return name + " at >= " + wording.Number(rungs[letter.rank()]) + "%"
}

// lessShare reports whether a passed a smaller share of its total than b.
func lessShare(a, b Part) bool {
	return exact.Whole(b.Passed).Over(exact.Whole(b.Total)).Exceeds(exact.Whole(a.Passed).Over(exact.Whole(a.Total)))
}

// failureCap is the best letter of a rate with an open failure in a part where any failure blocks.
const failureCap = C

// RegressionParts returns the parts that evidence feeds, then "" for measurements without parts.
func RegressionParts() []string {
	return []string{PartTests, PartTraffic, PartLoad, PartRequests, PartIterations, ""}
}

// strictParts returns the tally's parts in which any failure blocks.
func (s *FamilySettings) strictParts(t *Tally) (parts []PartTally) {
	for _, p := range t.Parts {
		if slices.Contains(s.AnyFailureBlocks, p.Name) {
			parts = append(parts, p)
		}
	}
	return parts
}

func (p PartTally) open() int64 { return p.Total - p.Passed - p.Accepted }

// openFailures counts a part's open failures, less the suite errors, which are named apart.
func (t *Tally) openFailures(p PartTally) int64 {
	if p.Name != PartTests {
		return p.open()
	}
	return max(p.open()-t.capCount(CheckSuiteError).Open, 0)
}

// unitOf returns what a part of Regression counts.
func unitOf(part string) wording.Noun {
	switch part {
	case PartTests:
		return wording.RegularNoun("test")
	case PartRequests:
		return wording.RegularNoun("request")
	case PartIterations:
		return wording.RegularNoun("iteration")
	}
	return wording.Noun{One: "assertion" + inPart(part), Many: "assertions" + inPart(part)}
}

// rateCeiling is ceiling with the failures that block added.
func (i *FamilyInfo) rateCeiling(t *Tally, s *FamilySettings) (best Letter, open []string) {
	best, open = i.ceiling(t)
	for _, p := range s.strictParts(t) {
		if p.open() > 0 {
			best = best.capped(failureCap)
		}
		if failed, unit := t.openFailures(p), unitOf(p.Name); failed > 0 {
			open = append(open, wording.Noun{One: "failed " + unit.One, Many: "failed " + unit.Many}.Count(failed))
		}
	}
	return best, open
}

// threshold words what a letter takes of this input: "B at >= 98%", or "B: no failed test".
func (in *Input) threshold(info *FamilyInfo, letter Letter) string {
	s, t := in.Settings.Of(info.Family), in.Tallies[info.Family]
	byRung := info.Threshold(letter, s.Rungs)
	if t == nil || !failureCap.Below(letter) {
		return byRung
	}
	var units []string
	for _, p := range s.strictParts(t) {
		units = append(units, unitOf(p.Name).One)
	}
	none := "no failed " + strings.Join(units, " or ")
	switch missing := t.capCount(CheckTestsMissing).Open > 0; {
	case missing && len(units) == len(t.Parts):
		return string(letter) + ": no failed or missing test"
	case len(units) == 0:
		return byRung
	case len(units) == len(t.Parts):
		return string(letter) + ": " + none
	}
	return byRung + ", with " + none
}

// wordFailures says what to do about the parts where any failure blocks, given how many of their
// suite errors and other failures have to go: "3 tests failed. Fix or accept them."
func wordFailures(t *Tally, parts []PartTally, toFix int64) string {
	var failures []string
	var open, suiteErrors int64
	for _, p := range parts {
		failed := t.openFailures(p)
		if failed > 0 {
			failures = append(failures, unitOf(p.Name).Count(failed))
		}
		open, suiteErrors = open+p.open(), suiteErrors+p.open()-failed
	}
	what := wording.List(failures) + " failed"
	switch {
	case len(failures) == 0:
		what = "The run has " + wording.Plural(suiteErrors, "suite error")
	case suiteErrors > 0:
		what += ", and the run has " + wording.Plural(suiteErrors, "suite error")
	}
	switch {
	case toFix < open:
		return what + ". Fix or accept " + wording.Commas(toFix) + " of them."
	case open == 1:
		return what + ". Fix or accept it."
	}
	return what + ". Fix or accept them."
}
