package grader_test

import (
	"fmt"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/testkit"
)

const (
	codeBlocks  = "families: {code_coverage: {role: blocks, required: true}}"
	unmeasured  = "{check: file_not_measured, endpoint: b.go}"
	wholeAtHalf = "lines: {of_change: true, project: {passed: 50, total: 100}}"
)

func changedLines(covered, total int) string {
	return fmt.Sprintf("%s\ncode_coverage: {passed: %d, total: %d, findings: [{check: lines_not_covered, endpoint: a.go, count: %d}], %s}",
		passing, covered, total, total-covered, wholeAtHalf)
}

func TestAReportHasCodeCoverageOnlyWithEvidenceOrWhereItsConfigNamesIt(t *testing.T) {
	plain := assess(t, passing, "")
	testkit.Same(t, "rows and settings", []int{len(plain.Card.Families), len(plain.Input.Settings.Families)}, []int{10, 10})
	testkit.Same(t, "named", ledgerRow(t, assess(t, passing, "families: {code_coverage: {}}"), "code_coverage").Letter, grader.NA)
	row := ledgerRow(t, assess(t, changedLines(8, 10), ""), "code_coverage")
	testkit.Same(t, "measured", []string{string(row.Letter), string(row.Role), row.Measured}, []string{"B", "advises", "80% of changed lines covered; whole project 50%"})
}

func TestTrendIgnoresCodeCoverage(t *testing.T) {
	a := assessAfter(t, assess(t, changedLines(99, 100), codeBlocks), changedLines(1, 10), codeBlocks)
	testkit.Same(t, "trend", ledgerRow(t, a, "trend").Letter, "A")
	testkit.Same(t, "verdict", a.Card.Verdict, "not_ready")
}

func TestConfidenceIgnoresCodeCoverage(t *testing.T) {
	in := input(t, "")
	in.History.Reruns = []map[grader.Family]grader.Letter{grader.RecordedLetters(assess(t, changedLines(99, 100), "").Card.Marks())}
	a, err := grader.Assess(in, measurements(t, changedLines(1, 10)), nil)
	testkit.Must(t, err)
	testkit.Same(t, "confidence", a.Card.Confidence.Value, 1)
}

func TestNothingToCoverSatisfiesRequiredUnlessAFileWasNotMeasured(t *testing.T) {
	const nothing = "code_coverage: {total: 0, cause: nothing_to_cover, " + wholeAtHalf
	testkit.Same(t, "nothing to cover", assess(t, nothing+"}", codeBlocks).Card.Verdict, "ready")
	testkit.Same(t, "no report", assess(t, passing, codeBlocks).Card.Verdict, "not_graded")
	a := assess(t, nothing+", findings: ["+unmeasured+"]}", codeBlocks)
	testkit.Same(t, "not measured", []string{string(a.Card.Verdict), string(ledgerRow(t, a, "code_coverage").Letter)}, []string{"not_ready", "C"})
}

func TestAcceptedLinesLeaveTheTotalUntilThereAreMore(t *testing.T) {
	accepted := accepting(t, changedLines(0, 5), "lines_not_covered")
	testkit.Same(t, "all of them", ledgerRow(t, assess(t, changedLines(0, 5), "", accepted), "code_coverage").Letter, "A")
	testkit.Same(t, "some", *ledgerRow(t, assess(t, changedLines(2, 7), "", accepted), "code_coverage").Value, 100)
	testkit.Same(t, "more", ledgerRow(t, assess(t, changedLines(0, 6), "", accepted), "code_coverage").Letter, "F")
}
