package tests

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// goPackageTest is what gotestsum calls the failure of a package as a whole.
const goPackageTest = "TestMain"

type goReader struct {
	*results
	packages map[string]*goPackage
	// builds holds the compiler's output by import path, and that in plain text under "".
	builds map[string]*trace
	// broken holds the builds that failed, until a package fails for them.
	broken       map[string]bool
	open, events int
}

// A goPackage has started and not ended.
type goPackage struct {
	name    string
	running map[string]*goTest
	// goTest holds what it printed outside its tests.
	goTest
	// closing is its last line, PASS or FAIL, which a process that died does not print.
	closing string
	// crash is the suite error of a test that panicked.
	crash *evidence.TestCase
}

type goTest struct {
	parent *goTest
	output trace
	signs  goOutput
	// spoke is whether it printed anything but Go's own lines.
	spoke, hasSubtests, subtestFailed bool
	// silent is a subtest that failed without a word. If it panicked, this test will print why.
	silent *evidence.TestCase
}

// ReadGoTest sends a case for each test without subtests, and for each that failed for a reason of its own.
func ReadGoTest(f *scan.Source, sink *evidence.Sink) error {
	sent, err := newResults(f, sink)
	if err != nil {
		return err
	}
	r := &goReader{results: sent, packages: map[string]*goPackage{}, builds: map[string]*trace{}, broken: map[string]bool{}}
	if err := f.EachLine(r.line); err != nil {
		return err
	}
	if r.events == 0 {
		return errors.New("go test's events must be one to a line, as it writes them")
	}
	for _, name := range slices.Sorted(maps.Keys(r.packages)) {
		if err := r.endPackage(r.packages[name], &GoEvent{}); err != nil {
			return err
		}
	}
	for _, build := range slices.Sorted(maps.Keys(r.broken)) {
		name, _, _ := strings.Cut(build, " ")
		if err := r.sendPackageError(name, "It did not build.", r.builds[build]); err != nil {
			return err
		}
	}
	return r.sendNoTests()
}

// goPlainFailure is how Go before 1.24 reports a package that did not build.
var goPlainFailure = regexp.MustCompile(`^FAIL\s+(\S+) \[(?:build|setup) failed\]`)

func (r *goReader) line(l scan.Line) error {
	e, err := ParseGoEvent(l.Text)
	switch {
	case l.Unterminated && e.Action == "" && strings.HasPrefix(l.Text, "{"):
		if len(r.packages) > 0 {
			return nil // each of them is a suite error
		}
		return r.sendSuiteError("", unfinishedRun, "The output is cut short, so more packages may have been due.")
	case err != nil:
		return err
	case e.Action != "":
		r.events++
		return cmp.Or(r.event(&e), r.checkHeld(r.open+len(r.packages)+len(r.builds)+len(r.broken)))
	}
	found := goPlainFailure.FindStringSubmatch(l.Text)
	if found == nil {
		r.addBuildOutput("", l.Text+"\n")
		return nil
	}
	defer delete(r.builds, "")
	return r.sendPackageError(found[1], "It did not build.", r.builds[""])
}

func (r *goReader) addBuildOutput(build, text string) {
	if strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "go: downloading ") {
		return
	}
	r.builds[build] = cmp.Or(r.builds[build], &trace{})
	r.builds[build].add([]byte(scan.MarkEscapes(text)))
}

func (r *goReader) event(e *GoEvent) error {
	switch e.Action {
	case "build-output":
		r.addBuildOutput(e.ImportPath, e.Output)
	case "build-fail":
		r.broken[e.ImportPath] = true
	case "start":
		if earlier := r.packages[e.Package]; earlier != nil { // of a run that was cut short
			return cmp.Or(r.endPackage(earlier, &GoEvent{}), r.event(e))
		}
		r.packageOf(e)
	case "run":
		r.start(r.packageOf(e), e.Test)
	case "output":
		r.packageOf(e).print(e)
	case "pass", "fail", "skip":
		if e.Test == "" {
			return r.endPackage(r.packageOf(e), e)
		}
		return r.endTest(r.packageOf(e), e)
	}
	return nil
}

func (r *goReader) packageOf(e *GoEvent) *goPackage {
	if r.packages[e.Package] == nil {
		r.packages[e.Package] = &goPackage{name: e.Package, running: map[string]*goTest{}}
	}
	return r.packages[e.Package]
}

func (r *goReader) start(p *goPackage, name string) *goTest {
	if test := p.running[name]; test != nil {
		return test
	}
	const mostSlashes = 64 // in one subtest's own name
	test := &goTest{parent: &p.goTest}
	for above, n := name, 0; n < mostSlashes && strings.Contains(above, "/"); n++ {
		above = above[:strings.LastIndexByte(above, '/')]
		if p.running[above] != nil {
			test.parent = p.running[above]
			break
		}
	}
	test.parent.hasSubtests, p.running[name] = true, test
	r.open++
	return test
}

// goPackageFraming matches the lines by which a package only says how it ended.
var goPackageFraming = regexp.MustCompile(`^(?:(?:PASS|FAIL|exit status \d+)\s*$|(?:FAIL|ok |\?  ) ?\t)`)

func (p *goPackage) print(e *GoEvent) {
	test := p.running[e.Test]
	if test == nil || strings.HasPrefix(e.Test, "Benchmark") {
		if line := strings.TrimSpace(e.Output); line == "PASS" || line == "FAIL" {
			p.closing = line
		}
		if goPackageFraming.MatchString(e.Output) {
			return
		}
	}
	text := []byte(scan.MarkEscapes(e.Output))
	if test != nil && strings.HasPrefix(e.Test, "Benchmark") { // one that passes has no end, so the package answers for one that dies
		p.output.add(text)
	}
	test = cmp.Or(test, &p.goTest)
	test.signs.add(text)
	if !strings.HasPrefix(e.Output, "=== RUN ") && !goFraming.MatchString(e.Output) {
		test.spoke = test.spoke || strings.TrimSpace(e.Output) != ""
		test.output.add(text)
	}
}

func (p *goPackage) testCase(name string, outcome evidence.Outcome) evidence.TestCase {
	return evidence.TestCase{Suite: p.name, Class: p.name, Name: name, Outcome: outcome, Repeats: evidence.Reruns}
}

func (r *goReader) endTest(p *goPackage, e *GoEvent) error {
	test, c := r.start(p, e.Test), p.testCase(e.Test, evidence.Passed)
	delete(p.running, e.Test)
	r.open--
	c.Duration = durationOf(e.Elapsed, time.Second)
	if e.Action == "fail" {
		return r.fail(p, test, c)
	}
	if e.Action == "skip" {
		c.Outcome = evidence.Skipped
	}
	switch {
	case strings.HasPrefix(e.Test, "Benchmark") && test.hasSubtests:
		return r.release(test)
	case test.hasSubtests:
		return cmp.Or(r.release(test), r.sink.TestParents.Send(c))
	}
	return r.send(c)
}

func (r *goReader) fail(p *goPackage, test *goTest, c evidence.TestCase) error {
	c.Outcome, c.Nests, c.Silent = evidence.Failed, true, !test.spoke
	explainBy(&c, goMessage, &test.output)
	test.parent.subtestFailed = true
	if test.signs.panicked {
		crash := c
		crash.Outcome, crash.Nests = evidence.SuiteError, false
		p.crash = cmp.Or(p.crash, &crash)
	}
	switch {
	case test.silent != nil && test.signs.panicked:
		test.silent.Detail, test.silent.File, test.silent.Line, test.silent.Silent = c.Detail, c.File, c.Line, false
		return r.release(test)
	case test.spoke:
		return cmp.Or(r.release(test), r.send(c))
	case !test.subtestFailed:
		test.silent = &c
	}
	if test.parent == &p.goTest {
		return r.release(test)
	}
	err := r.release(test.parent)
	test.parent.silent = test.silent
	return err
}

// release sends the subtest that a test was holding.
func (r *goReader) release(test *goTest) error {
	held := test.silent
	if held == nil {
		return nil
	}
	test.silent = nil
	return r.send(*held)
}

// endPackage takes an event with no Action for a package that never ended.
func (r *goReader) endPackage(p *goPackage, e *GoEvent) error {
	delete(r.packages, p.name)
	delete(r.broken, e.FailedBuild)
	unfinished, err := r.endRunning(p, e.Action == "pass" && p.closing == "PASS")
	if err != nil {
		return err
	}
	switch crash := cmp.Or(p.crash, unfinished); {
	case e.FailedBuild != "":
		return r.sendPackageError(p.name, "It did not build.", r.builds[e.FailedBuild])
	case crash != nil && (p.closing == "" || unfinished != nil):
		reason, _ := wording.SplitDetail(crash.Detail)
		if strings.HasPrefix(reason, "panic: test timed out") {
			crash.Name = goPackageTest
		}
		crash.Detail = reason + "\n" + processEnded
		return r.send(*crash)
	case e.Action == "":
		return r.sendPackageError(p.name, "The output ends before the package does, so some of its tests may never have run.", &trace{})
	case e.Action == "fail" && (!p.subtestFailed || p.signs.panicked && p.closing == ""):
		return r.sendPackageError(p.name, "The package failed, and none of its tests did.", &p.output)
	}
	return nil
}

// endRunning fails the tests that have no end, unless the package says that all passed. It returns a suite error for them.
func (r *goReader) endRunning(p *goPackage, passed bool) (unfinished *evidence.TestCase, err error) {
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(p.running))) { // subtests first
		test, e := p.running[name], &GoEvent{Test: name, Action: "pass"}
		switch {
		case strings.HasPrefix(name, "Benchmark"):
			test.hasSubtests = true // it is no test
		case !passed:
			if !test.spoke && !test.subtestFailed {
				test.spoke = true
				test.output.add([]byte("The test started and never ended."))
			}
			if unfinished == nil {
				unfinished = new(p.testCase("", evidence.SuiteError))
				explainBy(unfinished, goMessage, &test.output)
			}
			e.Action, unfinished.Name = "fail", name
		}
		if err := r.endTest(p, e); err != nil {
			return nil, err
		}
	}
	return unfinished, nil
}

// sendPackageError gives the output as the reason, or else why.
func (r *goReader) sendPackageError(name, why string, output *trace) error {
	c := evidence.TestCase{Suite: name, Name: goPackageTest, Outcome: evidence.SuiteError}
	explainBy(&c, "", cmp.Or(output, &trace{}))
	c.Detail = cmp.Or(c.Detail, why)
	return r.send(c)
}
