package grader

import (
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader/fields"
)

// failureCap is the best letter of a rate with an open failure in a part where any failure blocks.
const failureCap = C

// RegressionParts returns the parts that evidence feeds, then "" for measurements without parts.
func RegressionParts() []string { return []string{PartTests, PartTraffic, PartLoad, PartRequests, ""} }

// AnyFailureParts returns the parts of Regression in which any failure blocks, sorted.
func (r *ReadinessConfig) AnyFailureParts() []string {
	if r.AnyFailureBlocks == nil {
		return []string{PartTests}
	}
	return slices.Compact(slices.Sorted(slices.Values(r.AnyFailureBlocks)))
}

// SetAnyFailureBlocks lists a part or takes it off the list. A list that is the default is left out.
func (r *ReadinessConfig) SetAnyFailureBlocks(part string, on bool) {
	parts := slices.DeleteFunc(r.AnyFailureParts(), func(name string) bool { return name == part })
	if on {
		parts = append(parts, part)
	}
	r.AnyFailureBlocks = append([]string{}, parts...)
	if slices.Equal(parts, new(ReadinessConfig).AnyFailureParts()) {
		r.AnyFailureBlocks = nil
	}
}

// checkAnyFailureBlocks refuses a near miss of a known part, which would switch its blocking off.
// Any other name may be a part of a team's own measurements.
func (r *ReadinessConfig) checkAnyFailureBlocks(problems *fields.Errors) {
	stem := func(name string) string { return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s") }
	for i, name := range r.AnyFailureBlocks {
		for _, known := range RegressionParts() {
			if stem(name) == stem(known) && !slices.Contains(r.AnyFailureBlocks, known) {
				problems.Addf(fmt.Sprintf("readiness.any_failure_blocks.%d", i), "did you mean %q? If %q is a part of your own, list both", known, name)
			}
		}
	}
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
	at := slices.IndexFunc(t.Holds, func(h Hold) bool { return h.Name == CheckSuiteError })
	if at < 0 || p.Name != PartTests {
		return p.open()
	}
	return max(p.open()-t.Holds[at].Open, 0)
}

// unitOf returns what a part of Regression counts.
func unitOf(part string) Noun {
	switch part {
	case PartTests:
		return Noun{"test", "tests"}
	case PartRequests:
		return Noun{"request", "requests"}
	}
	return Noun{"assertion" + inPart(part), "assertions" + inPart(part)}
}

// rateCeiling is ceiling with the failures that block added.
func (i *FamilyInfo) rateCeiling(t *Tally, s *FamilySettings) (best Letter, open []string) {
	best, open = i.ceiling(t)
	for _, p := range s.strictParts(t) {
		if p.open() > 0 {
			best = best.capped(failureCap)
		}
		if failed, unit := t.openFailures(p), unitOf(p.Name); failed > 0 {
			open = append(open, Noun{"failed " + unit.One, "failed " + unit.Many}.Count(failed))
		}
	}
	return best, open
}

// threshold words what a letter takes of this input: "B at >= 98%", or "B: no failed test".
func (in *Input) threshold(info *FamilyInfo, letter Letter) string {
	s, t := in.Settings.Families[info.Family], in.Tallies[info.Family]
	byRung := info.Threshold(letter, s.Rungs)
	if t == nil || !failureCap.Below(letter) {
		return byRung
	}
	var units []string
	for _, p := range s.strictParts(t) {
		units = append(units, unitOf(p.Name).One)
	}
	none := "no failed " + strings.Join(units, " or ")
	switch len(units) {
	case 0:
		return byRung
	case len(t.Parts):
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
	what := List(failures) + " failed"
	switch {
	case len(failures) == 0:
		what = "The run has " + Plural(suiteErrors, "suite error")
	case suiteErrors > 0:
		what += ", and the run has " + Plural(suiteErrors, "suite error")
	}
	switch {
	case toFix < open:
		return what + ". Fix or accept " + Commas(toFix) + " of them."
	case open == 1:
		return what + ". Fix or accept it."
	}
	return what + ". Fix or accept them."
}
