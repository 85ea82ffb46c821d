package readiness

import (
	"slices"
	"sync"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
)

// mockFidelity measures how many of the calls that a mock server saw it answered from a mock.
type mockFidelity struct {
	// calls and database are the parts. A service sends far more statements than calls, and
	// in one rate they would hide the calls that missed.
	calls, database grader.Part
	// unmocked counts the outbound calls that have no outcome, as in a plain recording.
	unmocked   int64
	findings   collect.FindingSet
	unused     collect.NameList
	lostWrites func() []grader.Finding
}

func newMockFidelity(lostWrites func() []grader.Finding) collect.Collector {
	return &mockFidelity{database: grader.Part{Name: "database"}, findings: collect.FindingSet{}, lostWrites: lostWrites}
}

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
		return m.add(file, &m.calls, c.Mock, c.Trace, func() grader.Finding { return missOn(c.Endpoint, c.Nearest) })
	})
	file.Sink.Statements.Listen(func(s evidence.Statement) error {
		switch {
		case s.Mock == "" || s.Replay.Chaos:
			return nil
		case s.Dependency == "":
			return m.add(file, &m.calls, s.Mock, s.TraceID, func() grader.Finding { return missOn("database", nil) })
		}
		return m.add(file, &m.database, s.Mock, s.TraceID, func() grader.Finding {
			return grader.Finding{Endpoint: s.Dependency, Field: sqlshape.Of(s.SQL), Detail: s.ExplainMiss()}
		})
	})
	file.Sink.MockedCalls.Listen(func(c evidence.MockedCall) error {
		return m.add(file, &m.calls, c.Mock, "", func() grader.Finding { return missOn(c.Protocol, nil) })
	})
}

func missOn(endpoint string, nearest *evidence.Nearest) grader.Finding {
	return grader.Finding{Endpoint: endpoint, Detail: nearest.Explain()}
}

// add counts a call towards a part. Miss is called only if the call did not match.
func (m *mockFidelity) add(file *collect.Source, part *grader.Part, outcome evidence.MockOutcome, trace string, miss func() grader.Finding) error {
	file.MarkFed(grader.MockFidelity)
	part.Total++
	if outcome == evidence.MockMatched {
		part.Passed++
		return nil
	}
	f := miss()
	f.Part, f.Check = part.Name, string(outcome)
	if outcome == evidence.MockPassthrough {
		f.Detail = "The mock server passed the call on to a real host."
	}
	return m.findings.Add(f, trace)
}

func (m *mockFidelity) Measure(n *collect.Notices) (*grader.Measurements, error) {
	n.AddAbout(m.unused, "Left out the mock outcomes and faults of %s: %s. They count only in this run.")
	for _, f := range m.lostWrites() {
		f.Part = m.database.Name
		m.database.Total += f.Count
		if err := m.findings.AddCounted(f, ""); err != nil {
			return nil, err
		}
	}
	rate := &grader.Rate{Passed: m.calls.Passed + m.database.Passed, Total: m.calls.Total + m.database.Total, Findings: m.findings.Findings()}
	switch {
	case rate.Total+m.unmocked == 0:
		return nil, nil
	case rate.Total == 0:
		rate.Cause = grader.NothingMocked
	case m.database.Total > 0:
		rate.Parts = slices.DeleteFunc([]grader.Part{m.database, m.calls}, func(p grader.Part) bool { return p.Total == 0 })
	}
	collect.LeaveOut(rate, "outbound calls with no mock outcome", m.unmocked)
	return &grader.Measurements{MockFidelity: rate}, nil
}
