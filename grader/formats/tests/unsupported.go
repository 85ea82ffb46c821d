package tests

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"shipgrade/grader/formats/internal/scan"
)

// unsupportedFormat is a test runner's own format, of which only the failures are counted.
type unsupportedFormat struct {
	name string
	// extension tells that a file which is empty was meant as one.
	extension string
	// start matches the head of a file.
	start string
	// failure matches a failed test, or captures a count of them. broken matches a sign that the run
	// failed as a whole. Neither may span a line, a "<" or a "{".
	failure, broken string
}

const nameTAP = "TAP"

var (
	tapPlan   = regexp.MustCompile(`(?m)^1\.\.(\d+)`)
	tapResult = regexp.MustCompile(`(?m)^(?:not )?ok\b`)
)

// tapProgress tells a TAP stream that stopped early: it has no plan, or fewer results than that.
type tapProgress struct {
	hasPlan          bool
	planned, results int64
}

func (p *tapProgress) add(text []byte) {
	p.hasPlan = p.hasPlan || tapPlan.Match(text)
	p.planned += sumMatches(tapPlan, text)
	p.results += sumMatches(tapResult, text)
}

func (p *tapProgress) stoppedEarly() bool { return !p.hasPlan || p.results < p.planned }

var unsupportedFormats = []unsupportedFormat{
	{"TRX", ".trx", `^(?:<\?xml[^>]*>\s*)?<TestRun\b`,
		`<UnitTestResult\s[^<>]*\boutcome="(?:Failed|Error|Timeout|Aborted)"`, `<ResultSummary\s[^<>]*\boutcome="(?:Failed|Error|Timeout|Aborted)"`},
	{"NUnit XML", "", `^<(?:[^<]*<){0,4}test-(?:run|results)\s`,
		`<test-case\s[^<>]*\bresult="(?:Failed|Failure|Error)"`, `<test-(?:run|suite)\s[^<>]*\bresult="(?:Failed|Failure|Error)`},
	{"xUnit.net XML", "", `^<(?:[^<]*<){0,4}assembly\s[^<>]*\b(?:test-framework|passed)=`,
		`<test\s[^<>]*\bresult="Fail"`, `<assembly\s[^<>]*\b(?:errors|failed)="[1-9]`},
	{"TestNG XML", "", `^<(?:[^<]*<){0,4}testng-results\b`, `<testng-results\s[^<>]*\bfailed="(\d+)"`, ``},
	{"Robot Framework XML", "", `^<(?:[^<]*<){0,4}robot\s`, `<stat\s[^<>]*\bfail="(\d+)"[^<>]*>All Tests`, ``},
	{"Failsafe's summary", "", `^<(?:[^<]*<){0,4}failsafe-summary\b`, `<(?:errors|failures)>(\d+)`, `\b(?:timeout="true"|result="255")|<failureMessage>[^<]`},
	{"go test -json", "", `(?m)^\{(?:"Time":"[^"]*",|"ImportPath":"[^"]*",)?"Action":"`,
		`"Action":"fail","Package":"[^"]*","Test":`, `"Action":"(?:build-)?fail"`},
	{nameTAP, ".tap", `(?m)^TAP version \d|\A(?:#.*\n)*(?:1\.\.\d+\s|(?:not )?ok \d)`,
		`(?m)^not ok\b[^#\n]*(?:$|#\s*(?:[^\sTtSs]|[Tt][^Oo]|[Ss][^Kk]))`, `(?m)^Bail out!`},
	{"Jest or Vitest JSON", "", `^\{\s*"num(?:Failed|Total)TestSuites"`,
		`"numFailedTests":\s*(\d+)`, `"numFailedTestSuites":\s*[1-9]|"wasInterrupted":\s*true`},
	{"Playwright JSON", "", `^\{\s*"config":\s*\{(?s:.*)"(?:forbidOnly|rootDir)"`, `"unexpected":\s*(\d+)`,
		`"status":\s*"interrupted"|\}\s*\],\s*"stats":`}, // the list before its stats holds the errors outside tests,
	{"Playwright's .last-run.json", "", `^\{\s*"status":\s*"(?:failed|interrupted|timedout)",\s*"failedTests"`, ``, `"failedTests"`},
	{"CTRF", "", `^\{(?s:.*)(?:"reportFormat":\s*"CTRF"|"results":\s*\{\s*"tool")`, `"failed":\s*(\d+)`, ``},
	{"Mocha JSON", "", `^\{\s*"stats":\s*\{[^{}]*"passes"`, `"failures":\s*(\d+)`, ``},
	{"RSpec JSON", "", `^\{\s*"version":(?s:.*)"examples":`, `"failure_count":\s*(\d+)`, `"errors_outside_of_examples_count":\s*[1-9]`},
	{"pytest JSON", "", `^\{\s*"created":[^{}]*"exitcode"`, ``, `"exitcode":\s*[1-4]`},
	{"Cucumber JSON", "", `^\[\s*\{(?s:.*)"elements":(?s:.*)"steps":`, ``, `"status":\s*"failed"`},
}

// unsupportedStarts is slow to compile, and only a folder with a stray file needs it.
var unsupportedStarts = sync.OnceValue(func() (starts []*regexp.Regexp) {
	for _, format := range unsupportedFormats {
		starts = append(starts, regexp.MustCompile(format.start))
	}
	return starts
})

// CountUnsupported names the format of a test runner's results that no reader takes, and counts the
// failures in their text. The name is empty for any other file.
func CountUnsupported(name string, head *scan.Head, text io.Reader) (runner string, failures int64, err error) {
	const showsWithin = 8 << 10
	first := head.Text[:min(len(head.Text), showsWithin)]
	if bytes.IndexByte(first, 0) >= 0 {
		return "", 0, nil
	}
	for i, start := range unsupportedStarts() {
		if format := &unsupportedFormats[i]; start.Match(first) || len(first) == 0 && format.extension != "" && format.extension == scan.Extension(name) {
			failures, err = format.countFailures(text)
			return format.name, failures, err
		}
	}
	return "", 0, nil
}

// countFailures gives at least 1 for a run that failed as a whole, or wrote nothing.
func (r *unsupportedFormat) countFailures(text io.Reader) (int64, error) {
	failure, broken := regexp.MustCompile(r.failure), regexp.MustCompile(r.broken)
	var count int64
	var tap tapProgress
	empty, failedWhole := true, false
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, 2*pieceBytes)
	scanner.Split(splitPieces)
	for scanner.Scan() {
		empty, failedWhole = false, failedWhole || r.broken != "" && broken.Match(scanner.Bytes())
		if r.name == nameTAP {
			tap.add(scanner.Bytes())
		}
		if r.failure != "" {
			count += sumMatches(failure, scanner.Bytes())
		}
	}
	if empty || failedWhole || r.name == nameTAP && tap.stoppedEarly() {
		count = max(count, 1)
	}
	return count, scanner.Err()
}

func sumMatches(pattern *regexp.Regexp, text []byte) (sum int64) {
	for _, found := range pattern.FindAllSubmatch(text, -1) {
		count := int64(1)
		if len(found) > 1 {
			count, _ = strconv.ParseInt(string(found[1]), 10, 32) // one that is too large gives the largest
		}
		sum += count
	}
	return sum
}

const pieceBytes = 1 << 20

// splitPieces cuts a text of any size after a line, or else where a tag or an object starts.
func splitPieces(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) == 0 || !atEOF && len(data) < pieceBytes {
		return 0, nil, nil
	}
	ends := []int{bytes.LastIndexByte(data, '\n') + 1, bytes.LastIndexAny(data, "<{"), len(data)}
	end := ends[slices.IndexFunc(ends, func(end int) bool { return end > 0 })]
	if atEOF {
		end = len(data)
	}
	return end, data[:end], nil
}
