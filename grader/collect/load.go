package collect

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// load measures the part of Regression that load tests feed, and fills run.loadTests.
type load struct {
	run    *run
	tests  map[role][]*loadTest
	unused fileList
}

func newLoad(r *run) collector { return &load{run: r, tests: map[role][]*loadTest{}} }

func (l *load) listen(file *source) {
	if file.role != thisRun && file.role != recording {
		file.sink.LoadTests.Listen(listOnce[evidence.LoadTest](&l.unused, file))
		return
	}
	var test *loadTest
	file.sink.LoadTests.Listen(func(about evidence.LoadTest) error {
		test = &loadTest{LoadTest: about, file: file, samples: timingTable{}, findings: findingSet{}}
		l.tests[file.role] = append(l.tests[file.role], test)
		return nil
	})
	file.sink.LoadSamples.Listen(func(s evidence.LoadSample) error { return test.addSample(&s, l.run.endpoints) })
	file.sink.LoadChecks.Listen(func(c evidence.LoadCheck) error { return test.addCheck(c) })
	file.sink.LoadSummaries.Listen(func(s evidence.LoadSummary) error {
		test.summarized, test.summary = true, s
		return nil
	})
}

func (l *load) measure(n *notices) (*grader.Measurements, error) {
	for _, test := range slices.Concat(l.tests[recording], l.tests[thisRun]) {
		if test.summary.Requests+test.passed+test.failed == 0 {
			return nil, &fileError{test.file.Name, errors.New("the load test holds no request and no check, so it did not run")}
		}
	}
	n.addAbout(l.unused, "Left out the load tests of %s: %s. They count only in this run and in its recording.")
	noteThresholds(l.tests[thisRun], n)
	l.run.loadTests = map[role][]*loadTest{recording: distinctRuns(l.tests[recording], n), thisRun: distinctRuns(l.tests[thisRun], n)}
	part, findings := grader.Part{Name: grader.PartLoad}, findingSet{}
	for _, test := range l.run.loadTests[thisRun] {
		if err := test.addTo(&part, findings, n); err != nil {
			return nil, err
		}
	}
	if part.Total == 0 {
		return &grader.Measurements{}, nil
	}
	rate := &grader.Rate{Passed: part.Passed, Total: part.Total, Parts: []grader.Part{part}, Findings: findings.list()}
	for i := range rate.Findings {
		rate.Findings[i].Detail = withoutQueries(rate.Findings[i].Detail)
	}
	return &grader.Measurements{Regression: rate}, nil
}

// addTo adds the test's assertions to the part. One that has none still fails if the service
// gave nothing but errors.
func (t *loadTest) addTo(part *grader.Part, findings findingSet, n *notices) error {
	requests := t.summary.Requests
	switch {
	case t.passed+t.failed > 0:
	case t.summary.Failed < requests:
		n.add(t.file.Name, fmt.Sprintf("The load test has no checks, so it does not feed Regression; %s of its %s failed.",
			grader.Commas(t.summary.Failed), grader.Plural(requests, "request")))
		return nil
	default:
		t.file.fed(grader.Regression)
		part.Total += requests
		return findings.addUnits(grader.Finding{
			Part: grader.PartLoad, Check: checkLoadAllFailed,
			Detail: "The load test has no checks, and every one of its requests failed.",
		}, requests, "")
	}
	t.file.fed(grader.Regression)
	part.Passed, part.Total = part.Passed+t.passed, part.Total+t.passed+t.failed
	for _, f := range t.findings {
		if err := findings.addUnits(*f, f.Count, ""); err != nil {
			return err
		}
	}
	return nil
}

func noteThresholds(tests []*loadTest, n *notices) {
	type crossing struct {
		run       fingerprint
		threshold string
	}
	noted := map[crossing]bool{}
	for _, test := range tests {
		for _, threshold := range test.summary.Crossed {
			if c := (crossing{test.fingerprint(), threshold}); !noted[c] {
				noted[c] = true
				n.add(test.file.Name, "The load test crossed its threshold "+withoutQueries(threshold)+".")
			}
		}
	}
}

// distinctRuns keeps one layout of each run. Two files of the same layout are two runs.
func distinctRuns(tests []*loadTest, n *notices) (kept []*loadTest) {
	richest := map[fingerprint]*loadTest{}
	for _, test := range tests {
		if rival := richest[test.fingerprint()]; rival == nil || test.richerThan(rival) {
			richest[test.fingerprint()] = test
		}
	}
	var twins fileList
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
