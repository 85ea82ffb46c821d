package resilience

import (
	"fmt"
	"slices"
	"strings"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
)

// Collector measures how the requests that met an injected fault ended.
type Collector struct {
	// Faulted holds, once it has measured, the numbers of this run's inbound calls that met an injected fault.
	Faulted map[int]bool

	run      *collect.Run
	requests []*servedRequest
	calls    []*mockedCall
	// outbound counts every outbound call, mocked or not.
	outbound, faults int64
	// files are those with inbound calls. They feed the family only if there is a fault.
	files []*collect.Source
}

// New returns the collector of Resilience.
func New(r *collect.Run) *Collector { return &Collector{run: r, Faulted: map[int]bool{}} }

// Listen implements collect.Collector.
func (r *Collector) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun {
		return
	}
	served := func(c *collect.Call) error {
		// Requests are kept only to pair faults with, and a live replay injects none without a rule.
		if c.IsInLaterPass() || c.Reused || r.run.Live != nil && len(r.run.Config.Replay.Chaos) == 0 {
			return nil
		}
		r.files = file.AppendTo(r.files)
		r.requests = append(r.requests, &servedRequest{
			number: c.Number, name: unique.Make(c.CallName), endpoint: unique.Make(c.Endpoint), path: strings.Clone(c.URL.EscapedPath()), trace: strings.Clone(c.Trace),
			start: c.Start, end: c.End(), millis: c.Millis, status: c.Status,
		})
		return nil
	}
	made := func(c *collect.Call) error {
		r.outbound++
		if (c.Mock != "" || c.Fault != nil) && r.keeps(c.Replay, c.Fault) {
			name := unique.Make(c.Endpoint)
			r.add(file, &mockedCall{endpoint: name, name: name, id: lastIdentifier(c.URL.EscapedPath()), trace: strings.Clone(c.Trace), start: c.Start, fault: c.Fault})
		}
		return nil
	}
	file.Sink.Statements.Listen(func(s evidence.Statement) error {
		if s.Replay.Pass > 0 && r.keeps(s.Replay, s.Fault) {
			r.outbound++
			r.add(file, &mockedCall{
				endpoint: unique.Make(s.Dependency + " " + sqlshape.Of(s.SQL)), name: unique.Make(s.Dependency), trace: strings.Clone(s.TraceID), start: s.Start, fault: s.Fault,
			})
		}
		return nil
	})
	file.Inbound.Listen(served)
	file.ChaosInbound.Listen(served)
	file.Outbound.Listen(made)
	file.ChaosOutbound.Listen(made)
}

func (r *Collector) add(file *collect.Source, c *mockedCall) {
	if c.fault != nil {
		r.faults++
		file.MarkFed(grader.Resilience)
	}
	r.calls = append(r.calls, c)
}

// keeps bounds what is kept of a replay's mocks to its first pass and its chaos passes. A service may also poll
// them without end. So many unfaulted calls cannot all be those of its requests, and only those tell what is usual.
func (r *Collector) keeps(in evidence.Replay, fault *evidence.Fault) bool {
	const allowance, perRequest = 20_000, 100
	return in.Pass == 0 || in.Chaos || in.Pass == 1 && (fault != nil || len(r.calls) < allowance+perRequest*len(r.requests))
}

// lastIdentifier returns the last segment of a path that is shaped like an identifier, after its slash.
func lastIdentifier(path string) string {
	for path = strings.TrimRight(path, "/"); strings.Contains(path, "/"); {
		slash := strings.LastIndexByte(path, '/')
		if endpoint.Fold(path[slash:]) == "/{id}" {
			return strings.Clone(path[slash:])
		}
		path = path[:slash]
	}
	return ""
}

// Measure implements collect.Collector.
func (r *Collector) Measure(*collect.Notices) (*grader.Measurements, error) {
	rate := &grader.Rate{}
	switch {
	case r.outbound == 0:
		return nil, nil
	case len(r.calls) == 0:
		rate.Cause = grader.NothingMocked
	case r.faults == 0:
		rate.Cause = grader.NoRuleFired
	default:
		if err := r.judge(rate); err != nil {
			return nil, err
		}
	}
	return &grader.Measurements{Resilience: rate}, nil
}

func (r *Collector) judge(rate *grader.Rate) error {
	pairing := pairFaults(r.requests, r.calls)
	collect.LeaveOut(rate, "faults outside any inbound request", pairing.outside)
	faulted := slices.DeleteFunc(slices.Clone(r.requests), func(request *servedRequest) bool { return len(request.faults) == 0 })
	if len(faulted) == 0 {
		rate.Cause = grader.NoFaultInRequest
		return nil
	}
	collect.MarkFed(r.files, grader.Resilience)
	judge := newFaultJudge(r.requests, r.run.Config.Collection.Bounds())
	for _, request := range faulted {
		if request.number != collect.Unnumbered {
			r.Faulted[request.number] = true
		}
		if err := judge.request(request); err != nil {
			return err
		}
	}
	unknown, err := judge.recovery(r.requests)
	rate.Passed, rate.Total = judge.handled, int64(len(faulted))
	rate.Findings, rate.Faults, rate.Notes = judge.findings.Findings(), judge.table(), pairing.notes()
	if unknown.Count > 0 {
		rate.Notes = append(rate.Notes, fmt.Sprintf("Recovery is unknown for %s: no request followed within %d s of the last fault.", unknown, judge.RecoverySeconds))
	}
	return err
}
