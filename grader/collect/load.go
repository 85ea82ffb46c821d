package collect

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// load measures the parts of Regression that load tests feed.
type load struct {
	run *run
	// tests holds those of this run and of the recording; once it has measured, each run of a test once.
	tests  map[role][]*loadTest
	unused NameList
}

// newLoad returns the collector of load tests.
func newLoad(r *run) *load { return &load{run: r, tests: map[role][]*loadTest{}} }

func (l *load) listen(file *source) {
	if file.role != thisRun && file.role != recording {
		file.sink.LoadTests.Listen(listOnFirstFact[evidence.LoadTest](&l.unused, file))
		return
	}
	var test *loadTest
	file.sink.LoadTests.Listen(func(about evidence.LoadTest) error {
		test = &loadTest{LoadTest: about, file: file, samples: timingTable{}, findings: findingSet{}, failedRequests: findingSet{}}
		l.tests[file.role] = append(l.tests[file.role], test)
		return nil
	})
	file.sink.LoadSamples.Listen(func(s evidence.LoadSample) error { return test.addSample(&s, l.run.endpoints) })
	file.sink.LoadChecks.Listen(func(c evidence.LoadCheck) error { return test.addCheck(c) })
	file.sink.LoadSummaries.Listen(func(s evidence.LoadSummary) error {
		test.summarized, test.summary = true, s
		return nil
	})
	file.sink.LoadOutcomes.Listen(func(o evidence.LoadOutcome) error {
		test.outcome = o
		return nil
	})
}

func (l *load) measure(n *notices) (*grader.Measurements, error) {
	shareOutcomes(l.tests[thisRun])
	for _, test := range slices.Concat(l.tests[recording], l.tests[thisRun]) {
		if err := l.checkComplete(test); err != nil {
			return nil, InFile(test.file.Name, err)
		}
	}
	n.addAbout(l.unused, "Left out the load tests of %s: %s. They count only in this run and in its recording.")
	l.tests = map[role][]*loadTest{recording: distinctRuns(l.tests[recording], n), thisRun: distinctRuns(l.tests[thisRun], n)}
	sum := loadRate{findings: findingSet{}}
	for _, test := range l.tests[thisRun] {
		if err := sum.add(test, n); err != nil {
			return nil, err
		}
	}
	return &grader.Measurements{Regression: sum.rate()}, nil
}

// checkComplete refuses a test that shows nothing, or that may have crossed a threshold unseen.
func (l *load) checkComplete(t *loadTest) error {
	switch {
	case t.summary.Requests+t.passed+t.failed == 0 && !t.judgedByThreshold():
		return errors.New("the load test holds no request and no check, so it did not run")
	case len(t.outcome.Unstated) > 0 && t.file.role == thisRun && !l.run.CommandSucceeded:
		return fmt.Errorf("the file does not say whether the threshold on %s held; add the file of k6's --summary-export. "+
			"Without it, only an exit code of 0 tells, from the command after -- or from --exit-code", withoutQueries(t.outcome.Unstated[0]))
	}
	return nil
}

// shareOutcomes gives a tool's final word on a run to the other layouts of that run. A summary may
// have been told to leave out the slowest time.
func shareOutcomes(tests []*loadTest) {
	finals := slices.DeleteFunc(slices.Clone(tests), func(t *loadTest) bool { return !t.outcome.Final })
	for _, test := range tests {
		if test.outcome.Final {
			continue
		}
		at := slices.IndexFunc(finals, func(final *loadTest) bool {
			mine, theirs := test.fingerprint(), final.fingerprint()
			return mine.loadCounts == theirs.loadCounts && (theirs.slowest == 0 || theirs.slowest == mine.slowest)
		})
		if at >= 0 {
			test.adopt(&finals[at].outcome)
		}
	}
}

// distinctRuns keeps one layout of each run. Two files of the same layout are two runs.
func distinctRuns(tests []*loadTest, n *notices) (kept []*loadTest) {
	richest := map[fingerprint]*loadTest{}
	for _, test := range tests {
		if rival := richest[test.fingerprint()]; rival == nil || test.hasMoreDetailThan(rival) {
			richest[test.fingerprint()] = test
		}
	}
	var twins NameList
	for _, test := range tests {
		if best := richest[test.fingerprint()]; best.Layout == test.Layout {
			kept = append(kept, test)
		} else {
			twins.add(fmt.Sprintf("%s (as %s)", test.file.Name, best.file.Name))
		}
	}
	n.addAbout(twins, "Left out %s with the same load test as another, in another layout: %s.")
	return kept
}

func toolsOf(tests []*loadTest) []string {
	tools := map[string]bool{}
	for _, test := range tests {
		tools[test.Tool] = true
	}
	return slices.Sorted(maps.Keys(tools))
}
