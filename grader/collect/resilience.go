package collect

import (
	"fmt"
	"slices"
	"strings"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/wording"
)

// resilience measures how the requests that met an injected fault ended, and fills run.faulted.
type resilience struct {
	run      *run
	requests []*servedRequest
	calls    []*mockedCall
	// outbound counts every outbound call, mocked or not.
	outbound, faults int64
	// files are those with inbound calls. They feed the family only if there is a fault.
	files []*source
}

func newResilience(r *run) collector { return &resilience{run: r} }

func (r *resilience) listen(file *source) {
	if file.role != thisRun {
		return
	}
	served := func(c *call) error {
		if repeatsFirstPass(c) || c.Reused {
			return nil
		}
		if len(r.files) == 0 || r.files[len(r.files)-1] != file {
			r.files = append(r.files, file)
		}
		r.requests = append(r.requests, &servedRequest{
			number: c.number, name: unique.Make(c.callName), endpoint: unique.Make(c.endpoint), path: strings.Clone(c.URL.EscapedPath()), trace: strings.Clone(c.trace),
			start: c.Start, end: c.End(), millis: c.Millis, status: c.Status,
		})
		return nil
	}
	made := func(c *call) error {
		r.outbound++
		if c.Mock == "" && c.Fault == nil || repeatsFirstPass(c) || r.isSurplus(c) {
			return nil
		}
		if c.Fault != nil {
			r.faults++
			file.fed(grader.Resilience)
		}
		r.calls = append(r.calls, &mockedCall{
			endpoint: unique.Make(c.endpoint), id: lastIdentifier(c.URL.EscapedPath()), trace: strings.Clone(c.trace), start: c.Start, fault: c.Fault,
		})
		return nil
	}
	file.inbound.Listen(served)
	file.chaosInbound.Listen(served)
	file.outbound.Listen(made)
	file.chaosOutbound.Listen(made)
}

// isSurplus bounds what is kept of a replay's mocks, which a service may poll without end. So many
// unfaulted calls cannot all be those of its requests, and only those tell what is usual.
func (r *resilience) isSurplus(c *call) bool {
	const spare, perRequest = 20_000, 100
	return c.Replay.Pass > 0 && !c.Replay.Chaos && c.Fault == nil && len(r.calls) >= spare+perRequest*len(r.requests)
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

func (r *resilience) measure(*notices) (*grader.Measurements, error) {
	rate := &grader.Rate{}
	switch {
	case r.outbound == 0:
		return &grader.Measurements{}, nil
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

func (r *resilience) judge(rate *grader.Rate) error {
	pairing := pairFaults(r.requests, r.calls)
	if pairing.outside > 0 {
		rate.LeftOut = []grader.LeftOut{{Reason: "faults outside any inbound request", Count: pairing.outside}}
	}
	faulted := slices.DeleteFunc(slices.Clone(r.requests), func(request *servedRequest) bool { return len(request.faults) == 0 })
	if len(faulted) == 0 {
		rate.Cause = grader.NoFaultInRequest
		return nil
	}
	feed(r.files, grader.Resilience)
	judge := newFaultJudge(r.requests, r.run.Config.Collection.Bounds())
	for _, request := range faulted {
		if request.number != uncounted {
			r.run.faulted[request.number] = true
		}
		if err := judge.request(request); err != nil {
			return err
		}
	}
	unknown, err := judge.recovery(r.requests)
	rate.Passed, rate.Total = judge.handled, int64(len(faulted))
	rate.Findings, rate.Faults, rate.Notes = judge.findings.list(), judge.table(), pairing.notes()
	if unknown.count > 0 {
		rate.Notes = append(rate.Notes, fmt.Sprintf("Recovery is unknown for %s: no request followed within %d s of the last fault.", unknown, judge.RecoverySeconds))
	}
	return err
}

func (p *faultPairing) notes() (notes []string) {
	if p.byTrace > 0 {
		notes = append(notes, fmt.Sprintf("Paired %s with inbound requests by trace id.", wording.Plural(p.byTrace, "fault")))
	}
	if byTime := p.byTime + p.guessed; byTime > 0 {
		notes = append(notes, fmt.Sprintf("Paired %s with inbound requests by time, for want of a shared trace id.", wording.Plural(byTime, "fault")))
	}
	if p.guessed > 0 {
		notes = append(notes, fmt.Sprintf("Several requests were in flight at %s, and the likeliest was chosen. "+
			"A W3C or B3 trace id that the service passes on removes the doubt.", wording.Plural(p.guessed, "fault")))
	}
	return notes
}
