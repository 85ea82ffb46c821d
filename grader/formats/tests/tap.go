package tests

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

var (
	tapStart = regexp.MustCompile(`(?m)^TAP version \d+\s*$|\A(?:\s*#.*\n)*\s*(?:1\.\.\d+\s*(?:#.*)?$|(?:not )?ok (?:1\b|- )|not ok\b|Bail out!)`)
	// A stream after other text is known by its plan and its first test.
	tapAnyPlan  = regexp.MustCompile(`(?m)^1\.\.\d+\s*$`)
	tapAnyFirst = regexp.MustCompile(`(?m)^(?:not )?ok 1\b`)
	tapPlan     = regexp.MustCompile(`^1\.\.(\d+)\s*(?:#.*)?$`)
)

// IsTAP recognizes the Test Anything Protocol.
func IsTAP(head *scan.Head) bool {
	return !head.Prose && head.IsLines() && (tapStart.Match(head.Text) || tapAnyPlan.Match(head.Text) && tapAnyFirst.Match(head.Text))
}

// tapIndent is that of each level of subtests.
const tapIndent = 4

type tapReader struct {
	*results
	mayNest int
	// levels holds the stream and the subtests that are open in it. Their test's line follows them.
	levels []*tapLevel
	// cases, and the parents that passed, wait for the line of their outermost test.
	cases, parents []groupedCase
	// point is the last test's line, to which more may belong.
	point *tapPoint
	// comments are those since that test ended, in which Node says why a file did not load.
	comments trace
	// bailed is whether the stream has given up.
	bailed bool
}

type tapLevel struct {
	group
	// first is the index of its first case.
	first            int
	hasPlan, failed  bool
	planned, reached int64
}

// ReadTAP sends a case for each test without subtests, and for each that failed for a reason of its own.
func ReadTAP(f *scan.Source, sink *evidence.Sink) error {
	sent, err := newResults(f, sink)
	if err != nil {
		return err
	}
	r := &tapReader{results: sent, mayNest: f.Limits.Depth, levels: []*tapLevel{{}}}
	if err := f.EachLine(r.line); err != nil {
		return err
	}
	if err := r.endStream(); err != nil {
		return err
	}
	return r.sendNoTests()
}

func (r *tapReader) line(l scan.Line) error {
	text := strings.TrimLeft(l.Text, " ")
	indent := len(l.Text) - len(text)
	if r.point != nil && r.point.take(text, indent) {
		return nil
	}
	plan, point := tapPlanOf(text), parseTAPPoint(text, indent)
	switch {
	case indent%tapIndent != 0:
	case strings.HasPrefix(text, "#"):
		if err := r.endPoint(); err != nil || strings.HasPrefix(text, "# Subtest") {
			return err
		}
		r.comments.add([]byte(scan.MarkEscapes(strings.TrimPrefix(text[1:], " ")) + "\n"))
	case strings.HasPrefix(l.Text, "TAP version ") && (r.levels[0].hasPlan || r.levels[0].reached > 0): // files joined with cat
		return r.endStream()
	case strings.HasPrefix(strings.ToLower(text[:min(len(text), 9)]), "bail out!") && !r.bailed:
		r.bailed = true
		why := cmp.Or(scan.Excerpt(scan.MarkEscapes(text[9:])), "The run gave up without a reason.")
		return cmp.Or(r.endPoint(), r.send(evidence.TestCase{Name: "Bail out!", Outcome: evidence.SuiteError, Detail: why}))
	case plan >= 0 || point != nil:
		return r.count(indent/tapIndent, plan, point)
	}
	return nil
}

// tapPlanOf is -1 for a line that is no plan.
func tapPlanOf(text string) int64 {
	if !strings.HasPrefix(text, "1..") || !tapPlan.MatchString(text) {
		return -1
	}
	return headerNumber(tapPlan.FindStringSubmatch(text)[1])
}

// count adds a test's line, or else a plan, to the level at a depth.
func (r *tapReader) count(depth int, plan int64, point *tapPoint) error {
	if depth > r.mayNest {
		return scan.LimitError(fmt.Sprintf("subtests nest deeper than the limit of %d levels", r.mayNest))
	}
	if err := r.endPoint(); err != nil {
		return err
	}
	for len(r.levels) <= depth {
		r.levels = append(r.levels, &tapLevel{group: group{parent: &r.levels[len(r.levels)-1].group}, first: len(r.cases)})
	}
	level := r.levels[depth]
	switch {
	case point == nil:
		level.hasPlan, level.planned = true, level.planned+plan
	case point.bare && level.hasPlan && level.reached == level.planned: // prove's own word on a file
	default:
		level.reached++
		point.Name = cmp.Or(point.Name, "test "+strconv.FormatInt(level.reached, 10))
		point.before, r.comments, r.point = r.comments, trace{}, point
	}
	return r.checkHeld(len(r.cases) + len(r.parents))
}

// endPoint settles the last test, and the subtests before it.
func (r *tapReader) endPoint() error {
	point := r.point
	if point == nil {
		return nil
	}
	r.point = nil
	depth := point.indent / tapIndent
	level, c := r.levels[depth], point.testCase()
	counts := !point.isSuite || c.Outcome != evidence.Passed
	if len(r.levels) > depth+1 {
		inner := r.levels[depth+1]
		inner.title, r.levels = c.Name, r.levels[:depth+1]
		counts = r.endSubtests(inner, point) || counts && inner.reached == 0
		level.failed = level.failed || inner.failed && c.Outcome != evidence.Skipped
	}
	if counts {
		level.failed = level.failed || c.Outcome >= evidence.Failed
		r.cases = append(r.cases, groupedCase{c, &level.group})
	} else if c.Outcome == evidence.Passed && !point.isSuite {
		r.parents = append(r.parents, groupedCase{c, &level.group})
	}
	if depth > 0 {
		return nil
	}
	return r.flush()
}

// endSubtests reports whether their test failed for a reason of its own.
func (r *tapReader) endSubtests(inner *tapLevel, test *tapPoint) bool {
	if test.Outcome == evidence.Skipped {
		for i := inner.first; i < len(r.cases); i++ {
			r.cases[i].Outcome = evidence.Skipped
		}
		return false
	}
	if inner.hasPlan && inner.planned != inner.reached && !r.bailed {
		inner.failed = true
		r.cases = append(r.cases, groupedCase{evidence.TestCase{Name: missingTests, Outcome: evidence.SuiteError, Detail: inner.unmetPlan()}, &inner.group})
	}
	return test.Outcome == evidence.Failed && (!inner.failed || test.failedItself)
}

func (l *tapLevel) unmetPlan() string {
	if !l.hasPlan {
		return "The output has no plan, so it may have stopped early."
	}
	return fmt.Sprintf("The plan is for %s, but %s ran.", wording.Plural(l.planned, "test"), wording.Commas(l.reached))
}

func (r *tapReader) flush() error {
	for _, c := range r.cases {
		c.Suite, c.SuiteID = c.group.path(), int(r.tests)
		if err := r.send(c.TestCase); err != nil {
			return err
		}
	}
	for _, c := range r.parents {
		c.Suite = c.group.path()
		if err := r.sink.TestParents.Send(c.TestCase); err != nil {
			return err
		}
	}
	r.cases, r.parents = r.cases[:0], r.parents[:0]
	return nil
}

func (r *tapReader) endStream() error {
	if err := cmp.Or(r.endPoint(), r.flush()); err != nil {
		return err
	}
	top, bailed, open := r.levels[0], r.bailed, len(r.levels) > 1
	r.levels, r.bailed = []*tapLevel{{}}, false
	switch {
	case bailed:
	case !top.hasPlan || top.planned != top.reached:
		return r.sendSuiteError("", missingTests, top.unmetPlan())
	case open:
		return r.sendSuiteError("", missingTests, "The output ends among a test's subtests.")
	}
	return nil
}
