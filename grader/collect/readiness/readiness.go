package readiness

import (
	"context"
	"errors"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/codecoverage"
	"shipgrade/grader/collect/coverage"
	"shipgrade/grader/collect/datalayer"
	"shipgrade/grader/collect/performance"
	"shipgrade/grader/collect/regression"
	"shipgrade/grader/collect/resilience"
	"shipgrade/grader/collect/runtimehealth"
)

// Run reads the request's files and returns normalized evidence. Its error is the context's,
// or else the fault of the input, and then names the file.
func Run(ctx context.Context, req collect.Request) (grader.Evidence, error) {
	if len(req.Evidence) == 0 && req.Live == nil {
		return grader.Evidence{}, errors.New("no evidence was given")
	}
	reader := collect.NewReader(ctx, &req)
	return reader.Measure(collectors(reader.Run)...)
}

// collectors is the table of collectors. They measure in the order of their rows, which is also that of their notices.
// One that needs another's result takes it as an argument, so its row cannot come first. Any other row may go anywhere.
func collectors(r *collect.Run) (all []collect.Collector) {
	add(&all, &supplied{})
	add(&all, regression.NewTests(r))
	loadTests := add(&all, performance.NewLoad(r))
	ports := add(&all, datalayer.NewPorts())
	add(&all, newMockFidelity(ports.LostWrites))
	faulted := add(&all, resilience.New(r)).Faulted
	partners := add(&all, regression.NewTraffic(r, faulted)).Partners
	add(&all, newAdherence(r))
	add(&all, newSecurityScan(r))
	add(&all, newScanners())
	add(&all, coverage.New(r, r.Config.Settings().Families[grader.Coverage].Role == grader.Blocks))
	add(&all, runtimehealth.New(r))
	add(&all, datalayer.NewLogs(ports))
	add(&all, codecoverage.New(r))
	add(&all, performance.New(r, loadTests, faulted, partners))
	return all
}

func add[C collect.Collector](all *[]collect.Collector, c C) C {
	*all = append(*all, c)
	return c
}
