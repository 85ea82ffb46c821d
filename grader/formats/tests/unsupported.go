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
	// start matches the head of a file.
	start string
	// failure matches a failed test, or captures a count of them. broken matches a sign that the run
	// failed as a whole. Neither may span a line, a "<" or a "{".
	failure, broken string
}

var unsupportedFormats = []unsupportedFormat{
	{"NUnit 2 XML", `^<(?:[^<]*<){0,4}test-results\s`,
		`<test-case\s[^<>]*\bresult="(?:Failure|Error)"`, `<test-suite\s[^<>]*\bresult="(?:Failure|Error)`},
	{"TestNG XML", `^<(?:[^<]*<){0,4}testng-results\b`, `<testng-results\s[^<>]*\bfailed="(\d+)"`, ``},
	{"Robot Framework XML", `^<(?:[^<]*<){0,4}robot\s`, `<stat\s[^<>]*\bfail="(\d+)"[^<>]*>All Tests`, ``},
	{"Failsafe's summary", `^<(?:[^<]*<){0,4}failsafe-summary\b`, `<(?:errors|failures)>(\d+)`, `\b(?:timeout="true"|result="255")|<failureMessage>[^<]`},
	{"Playwright's .last-run.json", `^\{\s*"status":\s*"(?:failed|interrupted|timedout)",\s*"failedTests"`, ``, `"failedTests"`},
	{"Mocha JSON", `^\{\s*"stats":\s*\{[^{}]*"passes"`, `"failures":\s*(\d+)`, ``},
	{"RSpec JSON", `^\{\s*"version":(?s:.*)"examples":`, `"failure_count":\s*(\d+)`, `"errors_outside_of_examples_count":\s*[1-9]`},
	{"pytest JSON", `^\{\s*"created":[^{}]*"exitcode"`, ``, `"exitcode":\s*[1-4]`},
	{"Cucumber JSON", `^\[\s*\{(?s:.*)"elements":(?s:.*)"steps":`, ``, `"status":\s*"failed"`},
}

// unsupportedStarts is slow to compile, and only a folder with a stray file needs it.
var unsupportedStarts = sync.OnceValue(func() (starts []*regexp.Regexp) {
	for _, format := range unsupportedFormats {
		starts = append(starts, regexp.MustCompile(format.start))
	}
	return starts
})

// InspectUnsupported names the format of a test runner's results that no reader takes, and counts their failures.
func InspectUnsupported(head *scan.Head, text io.Reader) (Unsupported, error) {
	const showsWithin = 8 << 10
	first := head.Text[:min(len(head.Text), showsWithin)]
	if bytes.IndexByte(first, 0) >= 0 {
		return Unsupported{}, nil
	}
	for i, start := range unsupportedStarts() {
		if start.Match(first) {
			failures, err := unsupportedFormats[i].countFailures(text)
			return Unsupported{Runner: unsupportedFormats[i].name, Failures: failures}, err
		}
	}
	return inspectJSON(text), nil
}

// countFailures gives at least 1 for a run that failed as a whole.
func (r *unsupportedFormat) countFailures(text io.Reader) (int64, error) {
	failure, broken := regexp.MustCompile(r.failure), regexp.MustCompile(r.broken)
	var count int64
	failedWhole := false
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, 2*pieceBytes)
	scanner.Split(splitPieces)
	for scanner.Scan() {
		failedWhole = failedWhole || r.broken != "" && broken.Match(scanner.Bytes())
		if r.failure != "" {
			count += sumMatches(failure, scanner.Bytes())
		}
	}
	if failedWhole {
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
