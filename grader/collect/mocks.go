package collect

import (
	"sync"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// mockFidelity measures how many of the calls that a mock server saw it answered from a mock.
type mockFidelity struct {
	matched, total int64
	// unmocked counts the outbound calls that have no outcome, as in a plain recording.
	unmocked int64
	findings findingSet
	unused   NameList
}

func newMockFidelity() collector { return &mockFidelity{findings: findingSet{}} }

func (m *mockFidelity) listen(file *source) {
	if file.role != thisRun {
		note := sync.OnceFunc(func() { m.unused.add(file.Name) })
		file.outbound.Listen(func(c *call) error {
			if c.Mock != "" {
				note()
			}
			return nil
		})
		return
	}
	file.outbound.Listen(func(c *call) error {
		if c.Mock == "" {
			m.unmocked++
			return nil
		}
		return m.add(file, c.Mock, c.Nearest, c.endpoint, c.trace)
	})
	file.sink.Statements.Listen(func(s evidence.Statement) error {
		if s.Mock == "" {
			return nil
		}
		return m.add(file, s.Mock, nil, "database", s.TraceID)
	})
	file.sink.MockedCalls.Listen(func(c evidence.MockedCall) error { return m.add(file, c.Mock, nil, c.Protocol, "") })
}

func (m *mockFidelity) add(file *source, outcome evidence.MockOutcome, nearest *evidence.Nearest, endpoint, trace string) error {
	file.markFed(grader.MockFidelity)
	m.total++
	detail := nearest.Explain()
	switch outcome {
	case evidence.MockMatched:
		m.matched++
		return nil
	case evidence.MockPassthrough:
		detail = "The mock server passed the call on to a real host."
	}
	return m.findings.add(grader.Finding{Check: string(outcome), Endpoint: endpoint, Detail: detail}, trace)
}

func (m *mockFidelity) measure(n *notices) (*grader.Measurements, error) {
	n.addAbout(m.unused, "Left out the mock outcomes and faults of %s: %s. They count only in this run.")
	if m.total+m.unmocked == 0 {
		return nil, nil
	}
	rate := &grader.Rate{Passed: m.matched, Total: m.total, Findings: m.findings.findings()}
	if m.total == 0 {
		rate.Cause = grader.NothingMocked
	}
	leaveOut(rate, "outbound calls with no mock outcome", m.unmocked)
	return &grader.Measurements{MockFidelity: rate}, nil
}
