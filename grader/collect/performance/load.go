package performance

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
)

// Load measures the parts of Regression that load tests feed.
type Load struct {
	run *collect.Run
	// tests holds those of this run and of the recording; once it has measured, each run of a test once.
	tests  map[collect.Role][]*loadTest
	unused collect.NameList
}

// NewLoad returns the collector of load tests.
func NewLoad(r *collect.Run) *Load { return &Load{run: r, tests: map[collect.Role][]*loadTest{}} }

// Listen implements collect.Collector.
func (l *Load) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun && file.Role != collect.Recording {
		file.Sink.LoadTests.Listen(collect.ListOnFirstFact[evidence.LoadTest](&l.unused, file))
		return
	}
	var test *loadTest
	file.Sink.LoadTests.Listen(func(about evidence.LoadTest) error {
		test = &loadTest{LoadTest: about, file: file, samples: timingTable{}, findings: collect.FindingSet{}, failedRequests: collect.FindingSet{}}
		l.tests[file.Role] = append(l.tests[file.Role], test)
		return nil
	})
	file.Sink.LoadSamples.Listen(func(s evidence.LoadSample) error { return test.addSample(&s, l.run.Endpoints) })
	file.Sink.LoadChecks.Listen(func(c evidence.LoadCheck) error { return test.addCheck(c) })
	file.Sink.LoadSummaries.Listen(func(s evidence.LoadSummary) error {
		test.summarized, test.summary = true, s
		return nil
	})
	file.Sink.LoadOutcomes.Listen(func(o evidence.LoadOutcome) error {
		test.outcome = o
		return nil
	})
}

// Measure implements collect.Collector.
func (l *Load) Measure(n *collect.Notices) (*grader.Measurements, error) {
	shareOutcomes(l.tests[collect.ThisRun])
	for _, test := range slices.Concat(l.tests[collect.Recording], l.tests[collect.ThisRun]) {
		if err := l.checkComplete(test); err != nil {
			return nil, collect.InFile(test.file.Name, err)
		}
	}
	n.AddAbout(l.unused, "Left out the load tests of %s: %s. They count only in this run and in its recording.")
	l.tests = map[collect.Role][]*loadTest{collect.Recording: distinctRuns(l.tests[collect.Recording], n), collect.ThisRun: distinctRuns(l.tests[collect.ThisRun], n)}
	sum := loadRate{findings: collect.FindingSet{}}
	for _, test := range l.tests[collect.ThisRun] {
		if err := sum.add(test, n); err != nil {
			return nil, err
		}
	}
	err := sum.addThrown(l.run.ThrownIterations)
	return &grader.Measurements{Regression: sum.rate()}, err
}

// checkComplete refuses a test that shows nothing, or that may have crossed a threshold unseen.
func (l *Load) checkComplete(t *loadTest) error {
	switch {
	case t.summary.Requests+t.passed+t.failed == 0 && !t.judgedByThreshold():
		return errors.New("the load test holds no request and no check, so it did not run")
	case len(t.outcome.Unstated) > 0 && t.file.Role == collect.ThisRun && !l.run.CommandSucceeded:
		return fmt.Errorf("the file does not say whether the threshold on %s held; add the file of k6's --summary-export. "+
			"Without it, only an exit code of 0 tells, from the command after -- or from --exit-code", collect.WithoutQueries(t.outcome.Unstated[0]))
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
func distinctRuns(tests []*loadTest, n *collect.Notices) (kept []*loadTest) {
	richest := map[fingerprint]*loadTest{}
	for _, test := range tests {
		if rival := richest[test.fingerprint()]; rival == nil || test.hasMoreDetailThan(rival) {
			richest[test.fingerprint()] = test
		}
	}
	var duplicates collect.NameList
	for _, test := range tests {
		if best := richest[test.fingerprint()]; best.Layout == test.Layout {
			kept = append(kept, test)
		} else {
			duplicates.Add(fmt.Sprintf("%s (as %s)", test.file.Name, best.file.Name))
		}
	}
	n.AddAbout(duplicates, "Left out %s with the same load test as another, in another layout: %s.")
	return kept
}

func toolsOf(tests []*loadTest) []string {
	tools := map[string]bool{}
	for _, test := range tests {
		tools[test.Tool] = true
	}
	return slices.Sorted(maps.Keys(tools))
}
