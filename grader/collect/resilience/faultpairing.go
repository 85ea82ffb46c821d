package resilience

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unique"

	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// clockSlack allows for times that were cut to whole milliseconds.
const clockSlack = time.Millisecond

type inFlight = collect.InFlight[*servedRequest]

// servedRequest is an inbound call with the mocked calls that the service made to serve it.
type servedRequest struct {
	number int
	name   unique.Handle[collect.CallName]
	// endpoint is that of the name, to compare by.
	endpoint    unique.Handle[string]
	path, trace string
	start, end  time.Time
	millis      float64
	status      int
	// attempts counts its calls by outbound endpoint.
	attempts []attemptCount
	faults   []*mockedCall
}

type attemptCount struct {
	endpoint unique.Handle[string]
	calls    int
	faulted  bool
}

// mockedCall is an outbound call that a mock server saw, or a statement that passed a replayer's port.
type mockedCall struct {
	// endpoint is what attempts are counted by, and name what findings call it. For a statement the
	// name is the database's, since it is chance which statement a rule hits.
	endpoint, name unique.Handle[string]
	// id is the last segment of its path that is shaped like an identifier.
	id, trace string
	start     time.Time
	fault     *evidence.Fault
}

// Span implements collect.Timed.
func (r *servedRequest) Span() (start, end time.Time) { return r.start, r.end }

func (r *servedRequest) failed() bool { return r.status == 0 || r.status >= 500 }

func (r *servedRequest) attemptsAt(endpoint unique.Handle[string]) *attemptCount {
	for i := range r.attempts {
		if r.attempts[i].endpoint == endpoint {
			return &r.attempts[i]
		}
	}
	return nil
}

func (r *servedRequest) addCall(c *mockedCall) {
	count := r.attemptsAt(c.endpoint)
	if count == nil {
		r.attempts = append(r.attempts, attemptCount{endpoint: c.endpoint})
		count = &r.attempts[len(r.attempts)-1]
	}
	count.calls++
	if c.fault != nil {
		count.faulted, r.faults = true, append(r.faults, c)
	}
}

// faultPairing gives each mocked call to the request that caused it. Its counts are of faults.
type faultPairing struct {
	byTrace, byTime, guessed, outside int64

	// propagated is whether the service passes trace ids on. Then two different ones are two requests.
	propagated bool
	// calls holds the inbound and outbound endpoints that were paired beyond doubt.
	calls map[[2]unique.Handle[string]]bool
	// owners holds the request last given a call of a trace that no request has.
	owners map[string]*servedRequest
}

// pairFaults sorts both lists by time.
func pairFaults(requests []*servedRequest, calls []*mockedCall) *faultPairing {
	slices.SortStableFunc(requests, func(a, b *servedRequest) int {
		return cmp.Or(a.start.Compare(b.start), a.end.Compare(b.end), cmp.Compare(a.path, b.path), cmp.Compare(a.status, b.status))
	})
	slices.SortStableFunc(calls, func(a, b *mockedCall) int {
		return cmp.Or(a.start.Compare(b.start), cmp.Compare(a.endpoint.Value(), b.endpoint.Value()), cmp.Compare(a.id, b.id))
	})
	extendUntimed(requests)
	p := &faultPairing{calls: map[[2]unique.Handle[string]]bool{}, owners: map[string]*servedRequest{}}
	// Calls that leave no doubt go first, as they show which endpoint calls which.
	p.guess(requests, p.pairUnambiguous(requests, p.pairByTrace(requests, calls)))
	return p
}

// extendUntimed lets a request that was never answered, and has no time, last until the next one starts.
func extendUntimed(requests []*servedRequest) {
	for i, r := range requests {
		switch {
		case r.status != 0 || r.millis > 0:
		case i+1 < len(requests):
			r.end = requests[i+1].start
		default:
			r.end = r.start.Add(time.Minute)
		}
	}
}

func (p *faultPairing) pair(r *servedRequest, c *mockedCall, way *int64) {
	r.addCall(c)
	if c.fault != nil {
		*way++
	}
	if c.trace != "" && c.trace != r.trace {
		p.owners[c.trace] = r
	}
}

func (p *faultPairing) pairByTrace(requests []*servedRequest, calls []*mockedCall) (rest []*mockedCall) {
	traces := map[string]*inFlight{}
	for _, r := range requests {
		if r.trace == "" {
			continue
		}
		if traces[r.trace] == nil {
			traces[r.trace] = &inFlight{Slack: clockSlack}
		}
		traces[r.trace].All = append(traces[r.trace].All, r)
	}
	for _, c := range calls {
		trace := traces[c.trace]
		if trace == nil {
			rest = append(rest, c)
			continue
		}
		// A test may send several requests in one trace. Time tells them apart.
		r := p.likeliest(trace.At(c.start), c)
		if r == nil {
			r = trace.All[max(trace.Started-1, 0)]
		}
		p.propagated, p.calls[[2]unique.Handle[string]{r.endpoint, c.endpoint}] = true, true
		p.pair(r, c, &p.byTrace)
	}
	return rest
}

func (p *faultPairing) pairUnambiguous(requests []*servedRequest, calls []*mockedCall) (rest []*mockedCall) {
	sweep := inFlight{All: requests, Slack: clockSlack}
	for _, c := range calls {
		switch candidates := p.candidates(&sweep, c); {
		case len(candidates) > 1:
			rest = append(rest, c)
		case len(candidates) == 1:
			p.calls[[2]unique.Handle[string]{candidates[0].endpoint, c.endpoint}] = true
			p.pair(candidates[0], c, &p.byTime)
		case c.fault != nil:
			p.outside++
		}
	}
	return rest
}

func (p *faultPairing) guess(requests []*servedRequest, calls []*mockedCall) {
	sweep := inFlight{All: requests, Slack: clockSlack}
	for _, c := range calls {
		p.pair(p.likeliest(p.candidates(&sweep, c), c), c, &p.guessed)
	}
}

func (p *faultPairing) candidates(sweep *inFlight, c *mockedCall) []*servedRequest {
	if c.start.IsZero() {
		return nil
	}
	return slices.DeleteFunc(sweep.At(c.start), func(r *servedRequest) bool { return p.propagated && c.trace != "" && r.trace != "" })
}

// likeliest picks among requests that were in flight together. Equals take turns, so that an
// outage under load does not read as one request's retries.
func (p *faultPairing) likeliest(candidates []*servedRequest, c *mockedCall) (best *servedRequest) {
	if len(candidates) == 1 {
		return candidates[0]
	}
	highest, fewest := -1, 0
	for _, r := range candidates {
		var earlier attemptCount
		if count := r.attemptsAt(c.endpoint); count != nil {
			earlier = *count
		}
		if weight := p.likelihood(r, c, earlier); weight > highest || weight == highest && earlier.calls <= fewest {
			best, highest, fewest = r, weight, earlier.calls
		}
	}
	return best
}

// likelihood weighs the signs that a request made a call. Each outweighs all those after it.
func (p *faultPairing) likelihood(r *servedRequest, c *mockedCall, earlier attemptCount) (weight int) {
	for _, sign := range [...]bool{
		p.owners[c.trace] == r,
		c.id != "" && strings.Contains(r.path, c.id),
		p.calls[[2]unique.Handle[string]{r.endpoint, c.endpoint}],
		// In doubt a fault goes to a request that failed, so that a guess never hides a failure.
		c.fault != nil && r.failed(),
		earlier.calls == 0,
		earlier.faulted, // a retry
		!c.start.Before(r.start) && !c.start.After(r.end),
	} {
		weight *= 2
		if sign {
			weight++
		}
	}
	return weight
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
