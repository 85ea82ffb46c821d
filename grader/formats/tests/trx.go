package tests

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"strings"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

var trxSign = regexp.MustCompile(`TeamTest|<(?:Results|ResultSummary|UnitTestResult)\b`)

// IsTRX recognizes Visual Studio's test results.
func IsTRX(head *scan.Head) bool { return head.XMLRoot == "TestRun" && trxSign.Match(head.Text) }

// trxRun holds a run's results until the definitions, which may follow them, give their classes.
type trxRun struct {
	*dotnetReader
	cases   []trxCase
	methods map[string]trxMethod
	// parents counts the results that are not sent since they only sum up others. The totals count them.
	parents, declared tally
	outcome           string
	// trouble is the first error of the run itself.
	trouble    *trace
	unfinished bool
}

type trxCase struct {
	evidence.TestCase
	testID string
}

type trxMethod struct{ assembly, class string }

// ReadTRX sends a case for each innermost result.
func ReadTRX(f *scan.Source, sink *evidence.Sink) error {
	return readDotnet(f, sink, func(r *dotnetReader, _ xml.StartElement) error {
		run := &trxRun{dotnetReader: r, methods: map[string]trxMethod{}}
		if err := r.elements(run.element); err != nil {
			return err
		}
		return run.finish()
	}, "TestRun")
}

func isTRXResult(e xml.StartElement) bool {
	return strings.HasSuffix(e.Name.Local, "TestResult") || e.Name.Local == "TestResultAggregation"
}

func (r *trxRun) element(e xml.StartElement) error {
	switch e.Name.Local {
	case "UnitTest":
		return r.definition(e)
	case "ResultSummary":
		r.outcome = scan.Attr(e, "outcome")
	case "Counters":
		r.declared = tally{tests: count(e, "total"), failed: count(e, "failed") + count(e, "error") + count(e, "timeout") + count(e, "aborted")}
	case "RunInfo":
		return r.runInfo(e)
	}
	if !isTRXResult(e) {
		return nil
	}
	_, err := r.result(e)
	return err
}

func (r *trxRun) definition(test xml.StartElement) error {
	return r.elements(func(e xml.StartElement) error {
		if e.Name.Local == "TestMethod" {
			class := scan.Attr(e, "className")
			if !strings.Contains(class, "(") {
				class, _, _ = strings.Cut(class, ", ") // the assembly's full name follows
			}
			r.methods[scan.Attr(test, "id")] = trxMethod{cmp.Or(scan.Attr(e, "codeBase"), scan.Attr(test, "storage")), class}
		}
		return r.checkHeld(len(r.methods))
	})
}

// xunitLogLine matches what xUnit.net logs as an error of the run for every failed test, and xunitTrouble what it means as one.
var (
	xunitLogLine = regexp.MustCompile(`^\s*\[xUnit\.net |\[FAIL\]\s*$`)
	xunitTrouble = regexp.MustCompile(`Cleanup Failure|Catastrophic|FATAL ERROR`)
)

func (r *trxRun) runInfo(e xml.StartElement) error {
	var text trace
	err := r.text(&text)
	if isFailedStatus(scan.Attr(e, "outcome")) && (!xunitLogLine.Match(text.head) || xunitTrouble.Match(text.head)) {
		r.trouble = cmp.Or(r.trouble, &text)
	}
	return err
}

// result reports whether it, or one inside it, failed.
func (r *trxRun) result(e xml.StartElement) (failed bool, err error) {
	c := trxCase{testID: scan.Attr(e, "testId")}
	c.Name, c.Duration = scan.Attr(e, "testName"), trxDuration(scan.Attr(e, "duration"))
	switch scan.Attr(e, "outcome") {
	case "Passed", "PassedButRunAborted", "Warning", "Completed":
	case "NotExecuted", "Inconclusive":
		c.Outcome = evidence.Skipped
	case "Pending", "InProgress":
		c.Outcome, r.unfinished = evidence.Skipped, true
	default: // Error is written by leaving the outcome out
		c.Outcome = evidence.Failed
	}
	before := len(r.cases)
	err = r.elements(func(inner xml.StartElement) error {
		if inner.Name.Local == "ErrorInfo" {
			return r.failure(&c.TestCase)
		}
		if !isTRXResult(inner) {
			return nil
		}
		innerFailed, err := r.result(inner)
		failed = failed || innerFailed
		return err
	})
	switch {
	case len(r.cases) == before, c.Outcome == evidence.Failed && !failed:
		r.cases = append(r.cases, c)
	case c.Outcome == evidence.Failed:
		r.parents.failed++
		fallthrough
	default:
		r.parents.tests++
	}
	return failed || c.Outcome == evidence.Failed, cmp.Or(err, r.checkHeld(len(r.cases)))
}

// trxDuration reads 00:01:02.5.
func trxDuration(text string) (sum time.Duration) {
	if parts := strings.Split(text, ":"); len(parts) == 3 {
		sum = parseDuration(parts[0], time.Hour) + parseDuration(parts[1], time.Minute) + parseDuration(parts[2], time.Second)
	}
	return sum
}

func (r *trxRun) finish() error {
	start, assembly := r.tally, ""
	for _, c := range r.cases {
		method := r.methods[c.testID]
		nameDotnetTest(&c.TestCase, method.assembly, method.class)
		assembly = cmp.Or(assembly, c.Suite)
		if err := r.send(c.TestCase); err != nil {
			return err
		}
	}
	// A crash may show only as a summary that failed, with its cause in the user's language.
	explained := r.outcome == "Failed" && r.since(start).failed > 0 && r.trouble == nil
	if r.unfinished || r.outcome == "InProgress" || r.outcome == "Disconnected" || isFailedStatus(r.outcome) && !explained {
		c := evidence.TestCase{Suite: assembly, Name: failedRun, Outcome: evidence.SuiteError}
		explainBy(&c, "", cmp.Or(r.trouble, &trace{}))
		c.Detail = cmp.Or(c.Detail, "The run did not end well, and no test shows why. The runner's own output says more.")
		return r.send(c)
	}
	return r.checkTotals(assembly, r.declared.since(r.parents), start)
}
