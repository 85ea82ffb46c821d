package testhistory

import (
	"slices"
	"strings"
)

// A Loss is what a run lacks of the tests that an earlier one ran.
type Loss struct {
	// Missing are those that were skipped or deleted, in the catalog's order. One that may have been renamed or moved is not.
	Missing []Name
	// Unreached are those of them that a runner would lack if it stopped at one of the run's failures.
	Unreached []Name
	// SharesTests is whether any test ran in both, and HasNewSuite whether a suite ran only in the later.
	SharesTests, HasNewSuite bool
}

// group is a test's suite, less the test's own name, which jest-junit repeats there.
func (n Name) group() string { return strings.TrimSuffix(n.Suite, n.Name) }

// lastWord outlives the renaming of what encloses a test, which many runners put in front of its name.
func (n Name) lastWord() string { return n.Name[strings.LastIndexAny(n.Name, " /.")+1:] }

// Loss compares suites with earlier results in the catalog.
func (c Catalog) Loss(before *Results, suites []Suite) (loss Loss) {
	all, now := slices.Clip(c).Add(suites)
	var missing []int
	var added []Name
	ranBefore, ranNow := map[string]bool{}, map[string]bool{}
	for i, name := range all {
		was, _ := before.at(i)
		is, _ := now.at(i)
		if was.ran() {
			ranBefore[name.group()] = true
		}
		if is.ran() {
			ranNow[name.group()] = true
		}
		switch {
		case was.ran() && is.ran():
			loss.SharesTests = true
		case was.ran():
			missing = append(missing, i)
		case was == NotRun && is.ran():
			added = append(added, name)
		}
	}
	for group := range ranNow {
		loss.HasNewSuite = loss.HasNewSuite || !ranBefore[group]
	}
	for _, likeness := range []func(Name) string{func(n Name) string { return n.Name }, Name.group, Name.lastWord} {
		missing, added = all.withoutPairs(missing, added, &now, likeness)
	}
	failed, stopped := slices.Contains(now.outcomes, byte(Failed)), all.stoppedGroups(before, &now, suites)
	for _, i := range missing {
		loss.Missing = append(loss.Missing, all[i])
		if group := all[i].group(); failed && !ranNow[group] || stopped[group] {
			loss.Unreached = append(loss.Unreached, all[i])
		}
	}
	return loss
}

// withoutPairs pairs tests that are gone with added ones that are like them, and returns the rest of each.
// A skipped test is still there, so nothing stands for it.
func (c Catalog) withoutPairs(missing []int, added []Name, now *Results, likeness func(Name) string) ([]int, []Name) {
	unpaired := map[string]int{}
	for _, name := range added {
		unpaired[likeness(name)]++
	}
	take := func(name Name) bool {
		unpaired[likeness(name)]--
		return unpaired[likeness(name)] >= 0
	}
	missing = slices.DeleteFunc(missing, func(i int) bool {
		is, _ := now.at(i)
		return is == NotRun && take(c[i])
	})
	return missing, slices.DeleteFunc(added, func(name Name) bool { return !take(name) })
}

// stoppedGroups finds the groups in which nothing follows a failure: it is listed last, or, as some
// runners list failures first, the test that used to follow it did not run.
func (c Catalog) stoppedGroups(before, now *Results, suites []Suite) map[string]bool {
	stopped := map[string]bool{}
	if !slices.Contains(now.outcomes, byte(Failed)) {
		return stopped
	}
	for _, s := range suites {
		for i, test := range s.Tests {
			if outcome := Outcome(s.Outcomes[i]); outcome.ran() {
				stopped[Name{s.Name, test}.group()] = outcome == Failed
			}
		}
	}
	afterFailure := map[string]bool{}
	for i, name := range c {
		if was, _ := before.at(i); was.ran() {
			is, _ := now.at(i)
			group := name.group()
			stopped[group] = stopped[group] || afterFailure[group] && !is.ran()
			afterFailure[group] = is == Failed
		}
	}
	return stopped
}
