package regression

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

const retryHint = "A later case of the same name passed. If that was a retry, set collection.merge_retries " +
	"in the test config to count them as one flaky pass."

const emptyFileDetail = "The file holds no test case, as when a runner cannot load its tests. If there are none to run, " +
	"give Shipgrade the test command after --, or its --exit-code."

// tests measures the part of Regression that test results feed.
type tests struct {
	mergeRetries, commandSucceeded bool
	passed, total, skipped         int64
	findings                       []grader.Finding
	// failing finds, in the current file, the finding of a test that has failed and not passed since.
	failing map[attempt]int
	// passes holds, in the current file, whether a test that may have another case counts as passed.
	// Its keys are hashes, so that the names of passed tests need no memory.
	passes map[uint64]bool
	seed   maphash.Seed
	// maskedAlike holds the names that masking changes, by what it changes them to.
	maskedAlike map[testName][]string
	goFailures  map[goTest]goFailure
	files       []*testFile
	// fileNumber is that of the file whose cases are being counted.
	fileNumber int
	twins      twins
	checkout   *collect.Checkout
	// list is nil unless the tests are to be listed.
	list *testList
}

type testFile struct {
	*collect.Source
	// hasCases is whether the runner wrote anything of its tests, if only that there are none.
	hasCases bool
	// native is whether it is in a runner's own format, whose cases are held until every file is read.
	native bool
	held   []evidence.TestCase
}

type testName struct{ endpoint, field string }

// attempt is what the retries of one test have in common.
type attempt struct {
	suiteID            int
	suite, class, name string
}

// NewTests returns the collector of test results.
func NewTests(req *collect.Run) collect.Collector {
	return &tests{
		list:         newTestList(req),
		mergeRetries: req.Config.Collection.MergeRetries, commandSucceeded: req.CommandSucceeded,
		seed: maphash.MakeSeed(), maskedAlike: map[testName][]string{}, goFailures: map[goTest]goFailure{},
		twins: twins{seed: maphash.MakeSeed()}, checkout: req.Checkout,
	}
}

func (t *tests) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun {
		return
	}
	results := &testFile{Source: file}
	file.Sink.TestRuns.Listen(func(run evidence.TestRun) error {
		t.files, results.native = append(t.files, results), run.Native
		t.startFile()
		return nil
	})
	// A parent can fail by itself, so its history must have its passes too.
	file.Sink.TestParents.Listen(func(c evidence.TestCase) error {
		t.list.add(&c)
		return nil
	})
	file.Sink.TestCases.Listen(func(c evidence.TestCase) error {
		results.hasCases = true
		if c.Outcome == evidence.NoTests || c.Inferred && t.commandSucceeded {
			return nil
		}
		if c.Outcome != evidence.Skipped {
			file.MarkFed(grader.Regression)
		}
		if !results.native {
			return t.count(&c)
		}
		t.nameSuite(&c, file.Name)
		return t.twins.hold(results, &c)
	})
}

func (t *tests) startFile() {
	t.fileNumber, t.failing, t.passes = t.fileNumber+1, map[attempt]int{}, map[uint64]bool{}
}

// nameSuite gives a suite that is a path the same name on every machine, and a whole run's error that of its file.
func (t *tests) nameSuite(c *evidence.TestCase, file string) {
	switch {
	case c.SuiteIsFile && c.Name == c.Suite:
		c.Name = t.checkout.FromWorkDir(c.Suite)
		c.Suite = c.Name
	case c.SuiteIsFile:
		c.Suite = t.checkout.FromWorkDir(c.Suite)
	case c.Suite == "" && c.Class == "" && c.Outcome == evidence.SuiteError:
		c.Suite = file
	}
}

func (t *tests) count(c *evidence.TestCase) error {
	t.twins.note(c, t.fileNumber)
	t.list.add(c)
	t.add(c)
	if len(t.findings) > grader.MaxFindings {
		return collect.ErrTooManyFindings
	}
	return nil
}

func (t *tests) add(c *evidence.TestCase) {
	if masked := mask.Text(c.Name); masked != c.Name {
		name := testName{endpointOf(c), masked}
		t.maskedAlike[name] = append(t.maskedAlike[name], c.Name)
	}
	id := attempt{c.SuiteID, c.Suite, c.Class, c.Name}
	if earlier, failed := t.failing[id]; failed && c.Outcome == evidence.Failed {
		t.findings[earlier].Detail = wording.JoinReasons(t.findings[earlier].Detail, c.Detail)
	}
	if c.Repeats == evidence.OneTest && t.joinEarlierCase(id, c) {
		return
	}
	if c.Outcome == evidence.Skipped {
		t.skipped++
		return
	}
	t.total++
	earlier, failedBefore := t.failing[id]
	switch {
	case c.Outcome == evidence.SuiteError:
		t.report(grader.CheckSuiteError, c)
	case c.Outcome == evidence.Failed && failedBefore:
		t.findings[earlier].Count++
	case c.Outcome == evidence.Failed:
		t.failing[id] = len(t.findings)
		t.report(grader.CheckTestFailed, c)
	default:
		t.passed++
		if failedBefore {
			delete(t.failing, id)
			t.notePassAfterFailure(&t.findings[earlier], c.Repeats)
		}
		if c.Outcome == evidence.Flaky {
			t.report(grader.CheckFlaky, c)
		}
	}
	if c.Nests && c.Outcome == evidence.Failed {
		t.noteGoFailure(id, !c.Silent)
	}
}

// joinEarlierCase makes one test of all the cases of one name, and reports whether c has been dealt
// with. A failure holds. What looked like a pass was a failed attempt if another case follows it.
func (t *tests) joinEarlierCase(id attempt, c *evidence.TestCase) bool {
	_, failed := t.failing[id]
	merges := t.mergeRetries && c.Outcome == evidence.Passed
	if failed && !merges && c.Outcome != evidence.SuiteError {
		return true
	}
	hash := maphash.Comparable(t.seed, id)
	if t.passes[hash] {
		t.passed--
		t.total--
	}
	t.passes[hash] = c.Outcome == evidence.Passed
	return false
}

func (t *tests) report(check string, c *evidence.TestCase) {
	finding := grader.Finding{
		Part: grader.PartTests, Check: check, Endpoint: endpointOf(c), Field: c.Name, Count: 1, Detail: c.Detail, File: c.File, Line: c.Line,
	}
	if c.FailedInRules1 {
		finding.Aliases = []grader.Alias{{Check: grader.CheckTestFailed, Count: 1}}
	} else if other := asJUnit(c); other != c {
		finding.Aliases = []grader.Alias{{Endpoint: endpointOf(other), Field: other.Name, Count: 1}}
	}
	t.findings = append(t.findings, finding)
}

// notePassAfterFailure deals with failures that were followed by a pass of the same name. They may be
// different tests, so only the config, or the runner's success, can make retries of them.
func (t *tests) notePassAfterFailure(failure *grader.Finding, repeats evidence.Repeats) {
	retried := t.mergeRetries || t.commandSucceeded && repeats == evidence.Reruns
	if !retried {
		failure.Detail = wording.AfterReason(failure.Detail, retryHint)
		return
	}
	t.total -= failure.Count
	failure.Check, failure.Count = grader.CheckFlaky, 1
}

// asJUnit returns a case as its runner's JUnit names it, which is mostly the case itself.
func asJUnit(c *evidence.TestCase) *evidence.TestCase {
	if c.JUnitName == "" {
		return c
	}
	renamed := *c
	renamed.Suite, renamed.Class, renamed.Name, renamed.JUnitName = c.JUnitSuite, c.JUnitName, c.JUnitName, ""
	return &renamed
}

func endpointOf(c *evidence.TestCase) string {
	switch {
	case c.Class == "" || c.Class == c.Suite:
		return c.Suite
	case c.Suite == "":
		return c.Class
	}
	return c.Suite + " › " + c.Class
}

// numberMaskedAlike keeps tests apart whose names differ only in a secret, such as a card number
// as a parameter. With one key, accepting the failure of one would hide that of the next.
func (t *tests) numberMaskedAlike() {
	if len(t.maskedAlike) == 0 {
		return
	}
	for masked, names := range t.maskedAlike {
		slices.Sort(names)
		t.maskedAlike[masked] = slices.Compact(names)
	}
	for i := range t.findings {
		t.findings[i].Field = t.numbered(t.findings[i].Endpoint, t.findings[i].Field)
	}
}

func (t *tests) numbered(endpoint, name string) string {
	if len(t.maskedAlike) == 0 {
		return name
	}
	masked := mask.Text(name)
	names := t.maskedAlike[testName{endpoint, masked}]
	if rank, found := slices.BinarySearch(names, name); found && len(names) > 1 {
		return fmt.Sprintf("%s (%d of %d)", masked, rank+1, len(names))
	}
	return name
}

func (t *tests) Measure(n *collect.Notices) (*grader.Measurements, error) {
	if len(t.files) == 0 {
		return nil, nil
	}
	if err := t.addHeld(n); err != nil {
		return nil, err
	}
	if t.total == 0 {
		var all collect.NameList
		for _, file := range t.files {
			all.Add(file.Name)
		}
		return nil, collect.InFile(all.String(), t.nothingRan())
	}
	t.addFilesWithoutResults(n)
	t.numberMaskedAlike()
	t.list.finish(t.findings, t.numbered, n)
	t.foldParents()
	rate := &grader.Rate{
		Passed: t.passed, Total: t.total, Findings: t.findings,
		Parts: []grader.Part{{Name: grader.PartTests, Passed: t.passed, Total: t.total}},
	}
	collect.LeaveOut(rate, "skipped tests", t.skipped)
	return &grader.Measurements{Regression: rate}, nil
}

// addFilesWithoutResults makes a suite error of each file that is silent about its tests, as one is
// when they could not be loaded. A command that succeeded vouches for such a file.
func (t *tests) addFilesWithoutResults(n *collect.Notices) {
	var empty collect.NameList
	for _, file := range t.files {
		switch {
		case !file.hasCases && !t.commandSucceeded:
			file.MarkFed(grader.Regression)
			t.add(&evidence.TestCase{Suite: file.Name, Name: "no tests", Outcome: evidence.SuiteError, Detail: emptyFileDetail})
		case !file.Feeds(grader.Regression):
			empty.Add(file.Name)
		}
	}
	n.AddAbout(empty, "No test ran in %s: %s.")
}

func (t *tests) nothingRan() error {
	if t.skipped > 0 {
		return fmt.Errorf("no test ran: the results hold only %s", wording.Plural(t.skipped, "skipped test"))
	}
	return errors.New("no test ran: the results hold no test case")
}
