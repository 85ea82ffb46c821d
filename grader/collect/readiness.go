package collect

import (
	"context"
	"errors"

	"shipgrade/grader"
)

// Run reads the request's files and returns normalized evidence. Its error is the context's,
// or else the fault of the input, and then names the file.
func Run(ctx context.Context, req Request) (grader.Evidence, error) {
	if len(req.Evidence) == 0 && req.Live == nil {
		return grader.Evidence{}, errors.New("no evidence was given")
	}
	reader := NewReader(ctx, &req)
	return reader.measure(collectors(reader.run)...)
}

// collectors is the table of collectors. They measure in the order of their rows, which is also that of their notices.
// One that needs another's result takes it as an argument, so its row cannot come first. Any other row may go anywhere.
func collectors(r *run) (all []collector) {
	add(&all, &supplied{})
	add(&all, newTests(r))
	loadTests := add(&all, newLoad(r))
	add(&all, newMockFidelity())
	faulted := add(&all, newResilience(r)).faulted
	partners := add(&all, newTraffic(r, faulted)).partners
	add(&all, newAdherence(r))
	add(&all, newSecurityScan(r))
	add(&all, newScanners())
	add(&all, newCoverage(r, r.Config.Settings().Families[grader.Coverage].Role == grader.Blocks))
	add(&all, newRuntimeHealth(r))
	add(&all, newDataLayer())
	add(&all, newPerformance(r, loadTests, faulted, partners))
	return all
}

func add[C collector](all *[]collector, c C) C {
	*all = append(*all, c)
	return c
}
