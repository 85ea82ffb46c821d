package tests

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
)

// IsJest recognizes the JSON of Jest, and that of Vitest, which imitates it.
func IsJest(head *scan.Head) bool {
	return slices.Contains([]string{"numTotalTestSuites", "numFailedTestSuites", "numTotalTests", "numFailedTests"}, head.JSONKey)
}

const jestLoadFailure = "● Test suite failed to run"

type jestRun struct {
	*results
	tokens *scan.JSON
	// isJest is whether it has a key that Vitest does not write.
	isJest                 bool
	declared               tally
	files, declaredFiles   int64
	succeeded, interrupted bool
	// Vitest counts a describe block as a suite. failedSuites counts the files and blocks that are seen to have failed.
	failedSuites, declaredFailedSuites int64
}

type jestFile struct {
	path, status, message string
	tests                 []jestTest
}

type jestTest struct {
	Ancestors   []string `json:"ancestorTitles"`
	Title       string   `json:"title"`
	Status      string   `json:"status"`
	Millis      float64  `json:"duration"`
	Failures    []string `json:"failureMessages"`
	Invocations int      `json:"invocations"`
	Location    struct {
		Line int `json:"line"`
	} `json:"location"`
}

// ReadJest sends a case for each test, and a suite error for each file that failed outside its tests.
func ReadJest(f *scan.Source, sink *evidence.Sink) error {
	sent, err := newResults(f, sink)
	if err != nil {
		return err
	}
	return f.EachDocument(func(tokens *scan.JSON) error {
		start, r := sent.tally, &jestRun{results: sent, tokens: tokens, succeeded: true}
		if err := tokens.Members(r.member); err != nil {
			return err
		}
		return r.finish(start)
	})
}

func (r *jestRun) member(key string) error {
	switch key {
	case "numRuntimeErrorTestSuites":
		r.isJest = true
	case "numTotalTests":
		return r.tokens.Decode(&r.declared.tests)
	case "numFailedTests":
		return r.tokens.Decode(&r.declared.failed)
	case "numTotalTestSuites":
		return r.tokens.Decode(&r.declaredFiles)
	case "numFailedTestSuites":
		return r.tokens.Decode(&r.declaredFailedSuites)
	case "success":
		return r.tokens.Decode(&r.succeeded)
	case "wasInterrupted":
		return r.tokens.Decode(&r.interrupted)
	case "testResults":
		return r.tokens.List(r.file)
	}
	return r.tokens.Skip()
}

// file takes the keys that a results processor sees, too.
func (r *jestRun) file(tokens *scan.JSON) error {
	var file jestFile
	err := tokens.Members(func(key string) error {
		switch key {
		case "name", "testFilePath":
			return tokens.Decode(&file.path)
		case "status":
			return tokens.Decode(&file.status)
		case "message", "failureMessage":
			return tokens.Decode(&file.message)
		case "assertionResults", "testResults":
			return tokens.List(func(*scan.JSON) error {
				file.tests = append(file.tests, jestTest{})
				test := &file.tests[len(file.tests)-1]
				err := tokens.Decode(test)
				r.isJest = r.isJest || test.Invocations > 0
				return cmp.Or(err, r.checkHeld(len(file.tests)))
			})
		}
		return tokens.Skip()
	})
	if err != nil {
		return err
	}
	r.files++
	return tokens.At(r.sendFile(&file))
}

func (r *jestRun) sendFile(file *jestFile) error {
	start, unfinished := r.tally, false
	var failedBlocks []string // around the last test, from the outermost down
	for i := range file.tests {
		test := &file.tests[i]
		c := r.testCase(file, test)
		shared := 0
		for shared < min(len(failedBlocks), len(test.Ancestors)) && failedBlocks[shared] == test.Ancestors[shared] {
			shared++
		}
		failedBlocks = failedBlocks[:shared]
		if c.Outcome == evidence.Failed {
			r.failedSuites, failedBlocks = r.failedSuites+int64(len(test.Ancestors)-shared), test.Ancestors
		}
		unfinished = unfinished || !r.isJest && test.Status == "pending"
		if err := r.send(c); err != nil {
			return err
		}
	}
	if file.status == "failed" || r.since(start).failed > 0 {
		r.failedSuites++
	}
	c := evidence.TestCase{Suite: file.path, SuiteIsFile: true, Name: file.path, File: file.path, Outcome: evidence.SuiteError}
	_, why, broken := strings.Cut(file.message, jestLoadFailure)
	switch {
	case broken:
		explain(&c, "", why)
	case file.status == "failed" && (r.since(start).failed == 0 || !r.isJest && file.message != ""):
		explain(&c, "", cmp.Or(file.message, "The file failed outside its tests, as in a hook."))
		c.Vague = file.message == ""
	case unfinished:
		c.Name, c.Vague, c.Detail = unfinishedRun, true, "Some of the file's tests never ended, as when its worker died."
	default:
		return nil
	}
	return r.send(c)
}

func (r *jestRun) testCase(file *jestFile, test *jestTest) evidence.TestCase {
	c := evidence.TestCase{SuiteID: int(r.files), File: file.path, Line: test.Location.Line, Duration: durationOf(test.Millis, time.Millisecond)}
	if r.isJest {
		nameJestTest(&c, file.tests[0].Ancestors, test.Ancestors, test.Title)
	} else {
		titles := slices.DeleteFunc(append(slices.Clone(test.Ancestors), test.Title), func(title string) bool { return title == "" })
		c.Suite, c.SuiteIsFile, c.Name = file.path, true, strings.Join(titles, " > ")
	}
	switch test.Status {
	case "passed":
		if test.Invocations > 1 || !r.isJest && len(test.Failures) > 0 {
			c.Outcome = evidence.Flaky
		}
	case "pending", "skipped", "todo", "disabled":
		c.Outcome = evidence.Skipped
	default:
		c.Outcome = evidence.Failed
	}
	for _, failure := range test.Failures[:min(len(test.Failures), maxFailures)] {
		explain(&c, "", failure)
	}
	return c
}

// maxFailures bounds the failures of one test that are looked at.
const maxFailures = 10

// nameJestTest names a test by its file, as Jest prints it. jest-junit's suite, the outermost block of
// the file's first test, would give one name to the tests of several files.
func nameJestTest(c *evidence.TestCase, firstBlocks, blocks []string, title string) {
	c.Suite, c.SuiteIsFile, c.Name = c.File, true, joinTitles(strings.Join(blocks, " › "), title)
	c.JUnitSuite, c.JUnitName = "undefined", strings.Join(blocks, " ")+" "+title
	if len(firstBlocks) > 0 {
		c.JUnitSuite = firstBlocks[0]
	}
}

func (r *jestRun) finish(start tally) error {
	switch {
	case r.interrupted, r.isJest && r.files < r.declaredFiles:
		return r.sendSuiteError("", unfinishedRun, "The run was interrupted or stopped at a failure, so some files never ran.")
	case r.declaredFailedSuites > r.failedSuites && (!r.isJest || r.since(start).faults() == 0):
		return r.sendSuiteError("", failedRun, "A file or describe block failed outside its tests, as in a hook. The runner's own output says more.")
	case !r.succeeded:
		r.declared.failed = max(r.declared.failed, 1)
	}
	return r.checkTotals("", r.declared, start)
}
