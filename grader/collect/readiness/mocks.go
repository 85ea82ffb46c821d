package readiness

import (
	"sync"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
)

// mockFidelity measures how many of the calls that a mock server saw it answered from a mock.
type mockFidelity struct {
	matched, total int64
	// unmocked counts the outbound calls that have no outcome, as in a plain recording.
	unmocked int64
	findings collect.FindingSet
	unused   collect.NameList
}

func newMockFidelity() collect.Collector { return &mockFidelity{findings: collect.FindingSet{}} }

func (m *mockFidelity) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun {
		note := sync.OnceFunc(func() { m.unused.Add(file.Name) })
		file.Outbound.Listen(func(c *collect.Call) error {
			if c.Mock != "" {
				note()
			}
			return nil
		})
		return
	}
	file.Outbound.Listen(func(c *collect.Call) error {
		if c.Mock == "" {
			m.unmocked++
			return nil
		}
		return m.add(file, c.Mock, c.Nearest, c.Endpoint, c.Trace)
	})
	file.Sink.Statements.Listen(func(s evidence.Statement) error {
		if s.Mock == "" {
			return nil
		}
		return m.add(file, s.Mock, nil, "database", s.TraceID)
	})
	file.Sink.MockedCalls.Listen(func(c evidence.MockedCall) error { return m.add(file, c.Mock, nil, c.Protocol, "") })
}

func (m *mockFidelity) add(file *collect.Source, outcome evidence.MockOutcome, nearest *evidence.Nearest, endpoint, trace string) error {
	file.MarkFed(grader.MockFidelity)
	m.total++
	detail := nearest.Explain()
	switch outcome {
	case evidence.MockMatched:
		m.matched++
		return nil
	case evidence.MockPassthrough:
		detail = "The mock server passed the call on to a real host."
	}
	return m.findings.Add(grader.Finding{Check: string(outcome), Endpoint: endpoint, Detail: detail}, trace)
}

func (m *mockFidelity) Measure(n *collect.Notices) (*grader.Measurements, error) {
	n.AddAbout(m.unused, "Left out the mock outcomes and faults of %s: %s. They count only in this run.")
	if m.total+m.unmocked == 0 {
		return nil, nil
	}
	rate := &grader.Rate{Passed: m.matched, Total: m.total, Findings: m.findings.Findings()}
	if m.total == 0 {
		rate.Cause = grader.NothingMocked
	}
	collect.LeaveOut(rate, "outbound calls with no mock outcome", m.unmocked)
	return &grader.Measurements{MockFidelity: rate}, nil
}
