package grader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader/exact"
	"shipgrade/grader/testhistory"
	"shipgrade/grader/wording"
)

// Base is a report of the same job on the branch that a report targets, as it was when that one was graded.
type Base struct {
	Ref
	Build   string            `json:"build,omitempty"`
	Branch  string            `json:"branch,omitempty"`
	Letters map[Family]Letter `json:"letters"`
	Parts   map[Family][]Part `json:"parts,omitempty"`
	// Project is the percent of its lines that were covered, if it had a report of that.
	Project *float64 `json:"project,omitzero"`
	// TestsOwed is set if the base itself lacks tests that nobody accepted: the number that it was held to.
	TestsOwed int64 `json:"tests_owed,omitzero"`
	// OwedTo is the id of the report that had them.
	OwedTo string `json:"owed_to,omitempty"`
	// Drops counts the accepted losses of tests in the base, in its own base, and so on.
	Drops int64 `json:"drops,omitzero"`
	// OneOfLegs is whether its pipeline sent other reports of the job, one of which may be the later report's true match.
	OneOfLegs bool `json:"one_of_legs,omitzero"`
	// Lost and Unreached count the tests of a testhistory.Loss, where both reports list theirs. MissingTests names the first few.
	Lost         int64    `json:"lost,omitzero"`
	Unreached    int64    `json:"unreached,omitzero"`
	MissingTests []string `json:"missing_tests,omitempty"`
}

// AsBase returns a graded report as a later one is held to it.
func AsBase(labels *Labels, in *Input, card *Scorecard) *Base {
	b := &Base{Ref: in.Report, Build: labels.BuildName(), Branch: labels.Branch, Letters: map[Family]Letter{}, Parts: map[Family][]Part{}}
	b.Project = in.Tallies[CodeCoverage].projectPercent()
	for _, row := range card.Families {
		if row.Letter.Graded() {
			b.Letters[row.Family] = row.Letter
		}
	}
	for family, t := range in.Tallies {
		for _, part := range t.Parts {
			b.Parts[family] = append(b.Parts[family], Part{Name: part.Name, Passed: part.Passed, Total: part.Total})
		}
	}
	if earlier := in.History.Base; earlier != nil {
		missing := in.Tallies[Regression].capCount(CheckTestsMissing)
		b.Drops = earlier.Drops
		if missing.Open > 0 {
			b.TestsOwed, b.OwedTo = earlier.tests(), earlier.TestsOf()
		} else if missing.Accepted > 0 {
			b.Drops++
		}
	}
	return b
}

// String reads "report 8f3c... of Oct 24, 2026 14:02 UTC (build 1.4.1 on main)".
func (b *Base) String() string {
	if b.Build == "" {
		return b.Ref.String()
	}
	return b.Ref.String() + " (build " + wording.CleanName(strings.TrimSuffix(ShortCommit(b.Build)+" on "+b.Branch, " on ")) + ")"
}

// TestsOf returns the id of the report whose tests a later one is held to.
func (b *Base) TestsOf() string { return cmp.Or(b.OwedTo, b.ID) }

// maxNamed is how many missing tests a finding names.
const maxNamed = 25

// SetLoss records which of those tests the later report lacks. Names decide nothing where the two may be
// different shares of a suite, as the legs of a matrix are.
func (b *Base) SetLoss(loss *testhistory.Loss) {
	if loss.SharesTests && !b.OneOfLegs {
		b.Lost = min(int64(len(loss.Missing)), b.tests())
	}
	if !loss.HasNewSuite || loss.SharesTests && !b.OneOfLegs {
		b.Unreached = int64(len(loss.Unreached))
	}
	for _, name := range loss.Missing[:min(len(loss.Missing), maxNamed)] {
		b.MissingTests = append(b.MissingTests, name.String())
	}
}

// tests is the number of tests that a later report is held to.
func (b *Base) tests() int64 { return cmp.Or(b.TestsOwed, testsIn(b.Parts[Regression])) }

func testsIn(parts []Part) int64 {
	for _, part := range parts {
		if part.Name == PartTests {
			return part.Total
		}
	}
	return 0
}

func (m *Measurements) tests() int64 {
	if m.Regression == nil {
		return 0
	}
	return testsIn(m.Regression.Parts)
}

// Nearest picks, of the legs of one run, the one whose number of tests is nearest to that of some
// measurements. Nothing else says which leg of a matrix they are. The first wins a tie.
func Nearest(legs []*Base, m *Measurements) *Base {
	distance := func(b *Base) int64 { return max(b.tests()-m.tests(), m.tests()-b.tests()) }
	return slices.MinFunc(legs, func(a, b *Base) int { return cmp.Compare(distance(a), distance(b)) })
}

// minMissingTests keeps a small suite from being blocked for tidying up.
const minMissingTests = 5

// missingTests returns how many of the base's tests did not run, or 0 if the settings allow that many.
// Short of allowing any drop, they allow none that a failure may have kept from running, since it may be accepted.
// A report that has none of the base's families is other evidence of the same job, and misses none.
func (in *Input) missingTests(ran int64, measured func(Family) bool) int64 {
	base, limit := in.History.Base, in.Settings.MaxMissingTestsPct
	if base == nil || limit == nil || *limit == 100 || !slices.ContainsFunc(slices.Collect(maps.Keys(base.Letters)), measured) {
		return 0
	}
	missing := max(base.tests()-ran, base.Lost)
	if missing < minMissingTests || !exact.Whole(100*missing).Exceeds(exact.Decimal(*limit).Times(exact.Whole(base.tests()))) {
		return base.Unreached
	}
	return missing
}

const fewerTests = " fewer tests"

// dropName is the finding's field. It holds the size of the drop and its place among the job's drops,
// so that accepting one does not accept the next.
func (b *Base) dropName(missing int64) string {
	if b.Drops == 0 {
		return wording.Commas(missing) + fewerTests
	}
	return fmt.Sprintf("drop %d: %s%s", b.Drops+1, wording.Commas(missing), fewerTests)
}

func isMissingTests(f Finding) bool {
	return f.Check == CheckTestsMissing && strings.HasSuffix(f.Field, fewerTests)
}

// CopyForTally returns measurements that Tally and Assess may change while m stays as it is. The two share all else.
func (m *Measurements) CopyForTally() *Measurements {
	c := *m
	if m.Regression != nil {
		c.Regression = new(*m.Regression)
		c.Regression.Findings = slices.Clip(m.Regression.Findings)
		if slices.ContainsFunc(m.Regression.Findings, isMissingTests) {
			c.Regression.Findings = slices.Clone(m.Regression.Findings)
		}
	}
	return &c
}

// setMissingTests adds the tests_missing finding to normalized measurements, in place of any that it added before.
func (in *Input) setMissingTests(m *Measurements) {
	if in.Settings.MaxMissingTestsPct == nil {
		return
	}
	findings := slices.DeleteFunc(m.Findings(Regression), isMissingTests)
	if missing := in.missingTests(m.tests(), m.Has); missing > 0 {
		base, info := in.History.Base, Regression.info()
		why := "deleted or skipped"
		if base.Unreached > 0 {
			why = "deleted, skipped, or not reached because the runner stops at a failure"
		}
		f := Finding{
			Check: CheckTestsMissing, Field: base.dropName(missing), Count: missing,
			Detail: fmt.Sprintf("%s of the base's %s did not run: %s.\nThe base is %s.",
				wording.Commas(missing), wording.Plural(base.tests(), "test"), why, base),
		}
		if len(base.MissingTests) > 0 {
			f.Detail += " Among the missing:\n" + strings.Join(base.MissingTests, "\n")
		}
		f.clean(Regression)
		at, _ := slices.BinarySearchFunc(findings, info.urgency(&f), func(other Finding, urgency int) int { return cmp.Compare(info.urgency(&other), urgency) })
		findings, m.Regression = slices.Insert(findings, at, f), cmp.Or(m.Regression, &Rate{})
	}
	m.SetFindings(Regression, findings)
}

// RecountMissingTests makes tallies that were stored under other settings agree with the input's
// limit on missing tests. An accepted drop stays accepted. It does not change the stored tallies.
func (in *Input) RecountMissingTests() {
	t := *cmp.Or(in.Tallies[Regression], &Tally{Cause: Regression.info().causes[0].name})
	var ran int64
	for _, part := range t.Parts {
		if part.Name == PartTests {
			ran = part.Total
		}
	}
	stored := t.capCount(CheckTestsMissing)
	missing := in.missingTests(ran, func(f Family) bool { return in.Tallies[f] != nil }) > 0
	if stored.Accepted > 0 || missing == (stored.Open > 0) {
		return
	}
	t.Caps = slices.DeleteFunc(slices.Clone(t.Caps), func(c CapCount) bool { return c.Name == CheckTestsMissing })
	if missing {
		t.addCap(CheckTestsMissing, 1, false)
	}
	in.Tallies = maps.Clone(in.Tallies)
	in.Tallies[Regression] = &t
}
