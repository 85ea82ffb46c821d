package performance

import (
	"fmt"
	"slices"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/wording"
)

// performance measures latency: that of the load tests if they can be graded, else that of inbound traffic.
type performance struct {
	run      *collect.Run
	load     *Load
	faulted  map[int]bool
	partners map[int]int
	// calls holds the inbound calls of a role by their numbers, and files the files that they came from.
	calls map[collect.Role][]timedCall
	files map[collect.Role][]*collect.Source
	// repeated holds the calls of a replay's later passes.
	repeated timingTable
	// supplied is whether a team's own measurements have the percentile that is graded.
	supplied bool
}

type timedCall struct {
	name   unique.Handle[collect.CallName]
	millis float64
	// start is in Unix microseconds, or 0.
	start int64
	// replays is the number of the recorded call that a replayer repeated with it, from 1, or 0.
	replays           int32
	status            int16
	answered, untimed bool
}

func newTimedCall(c *collect.Call) timedCall {
	timed := timedCall{name: unique.Make(c.CallName), millis: c.Millis, status: int16(c.Status), answered: c.Answered(), untimed: c.Untimed}
	if !c.Start.IsZero() {
		timed.start = c.Start.UnixMicro()
	}
	if c.Replay.Pass > 0 {
		timed.replays = int32(c.Replay.Of + 1)
	}
	return timed
}

func (c *timedCall) isTimed() bool { return c.answered && !c.untimed }

func (c *timedCall) end() int64 { return c.start + int64(c.millis*1000) }

// New returns the collector of Performance. It must measure after those that find the load tests,
// the numbers of the calls that met a fault, and the numbers of their recorded partners.
func New(r *collect.Run, loadTests *Load, faulted map[int]bool, partners map[int]int) collect.Collector {
	return &performance{run: r, load: loadTests, faulted: faulted, partners: partners, calls: map[collect.Role][]timedCall{}, files: map[collect.Role][]*collect.Source{}, repeated: timingTable{}}
}

func (p *performance) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun && file.Role != collect.Recording {
		return
	}
	file.Sink.Measurements.Listen(func(m *grader.Measurements) error {
		if file.Role == collect.ThisRun && m.Performance != nil && *m.Performance.Latency.At(p.percentile()) != nil {
			p.supplied = true
		}
		return nil
	})
	file.Inbound.Listen(func(c *collect.Call) error {
		p.files[file.Role] = file.AppendTo(p.files[file.Role])
		if file.Role == collect.ThisRun && c.IsInLaterPass() {
			p.repeated.of(c.Endpoint).addRounded(c.Answered(), c.Millis)
			return nil
		}
		p.calls[file.Role] = append(p.calls[file.Role], newTimedCall(c))
		return nil
	})
}

func (p *performance) Measure(n *collect.Notices) (*grader.Measurements, error) {
	defer p.noteUnusedRecordings(n)
	timing, err := p.chooseTiming(n)
	return &grader.Measurements{Performance: timing}, err
}

func (p *performance) noteUnusedRecordings(n *collect.Notices) {
	var unused collect.NameList
	for _, test := range p.load.tests[collect.Recording] {
		if !test.file.Feeds(grader.Performance) {
			unused.Add(test.file.Name)
		}
	}
	n.AddAbout(unused, "Left out the recorded load tests of %s: %s. They count only where the same tool gave both runs a p99.")
}

// trafficTimings returns the inbound calls of this run and of the recording, and the recorded
// calls that stay out of the percentiles as partners of faulted requests.
func (p *performance) trafficTimings() (now, before timingTable, partners map[int]bool) {
	partners = map[int]bool{}
	for number := range p.faulted {
		if partner, paired := p.partners[number]; paired {
			partners[partner] = true
		}
	}
	now, before = callTimings(p.calls[collect.ThisRun], p.faulted), callTimings(p.calls[collect.Recording], partners)
	for endpoint, more := range p.repeated {
		now.of(endpoint).merge(more)
	}
	return now, before, partners
}

func (p *performance) timeTraffic(n *collect.Notices) (_ *grader.Timing, err error) {
	now, before, partners := p.trafficTimings()
	timing := timingOf(now.whole())
	timing.Endpoints = now.rows(before)
	timing.Notes = []string{"Percentiles are of the answered inbound calls, by nearest rank."}
	if len(p.repeated) > 0 {
		timing.Notes = append(timing.Notes, "After the first pass, each time is rounded up to three digits.")
	}
	if len(p.faulted) > 0 {
		timing.Notes = append(timing.Notes, fmt.Sprintf("They leave out %s that met an injected fault.", wording.Plural(len(p.faulted), "request")))
	}
	collect.MarkFed(p.files[collect.ThisRun], grader.Performance)
	switch recorded := before.whole().Latency.P99; {
	case timing.Latency.P99 == nil && timing.NoResponse < timing.Transactions:
		warn(timing, n, "Performance has no percentiles: every answered call either has no time or met an injected fault.")
	case recorded != nil:
		paired := p.pairedCalls()
		timing.RecordedP99, timing.Allowance = recorded, allowance(paired, *recorded)
		timing.Findings, err = slowerEndpoints(paired)
		timing.SlowerAllowance = slowerAllowance(paired, timing.Findings, *recorded)
		collect.MarkFed(p.files[collect.Recording], grader.Performance)
		timing.Notes = append(timing.Notes, recordedTrafficNote(len(partners)))
	case len(p.calls[collect.Recording]) == 0 && len(p.load.tests[collect.Recording]) > 0:
		timing.Notes = append(timing.Notes, "There is no recorded p99: this run is traffic, and the recording holds only load tests.")
	}
	return timing, err
}

func recordedTrafficNote(partners int) string {
	const note = "The recorded p99 is of the recording's answered inbound calls"
	if partners == 0 {
		return note + "."
	}
	return fmt.Sprintf("%s, without the %s of the faulted requests.", note, wording.Plural(partners, "partner"))
}

// callTimings sorts calls by endpoint. A capture in which every call took 0 ms did not time them.
func callTimings(calls []timedCall, leftOut map[int]bool) timingTable {
	timed := slices.ContainsFunc(calls, func(c timedCall) bool { return c.millis > 0 })
	table := timingTable{}
	for number, c := range calls {
		if !timed || c.untimed || leftOut[number] {
			c.millis = -1
		}
		table.of(c.name.Value().Endpoint).add(c.answered, c.millis)
	}
	return table
}

func timingOf(whole grader.EndpointTiming) *grader.Timing {
	return &grader.Timing{Transactions: whole.Transactions, NoResponse: whole.NoResponse, Latency: whole.Latency}
}

// warn says on the family's page and beside the verdict why Performance has less than was meant.
func warn(timing *grader.Timing, n *collect.Notices, sentence string) {
	timing.Notes = append(timing.Notes, sentence)
	n.Add(sentence)
}
