package collect

import (
	"fmt"
	"slices"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// performance measures latency: that of the load tests if they can be graded, else that of inbound traffic.
type performance struct {
	run      *run
	load     *load
	faulted  map[int]bool
	partners map[int]int
	// calls holds the inbound calls of a role by their numbers, and files the files that they came from.
	calls map[role][]timedCall
	files map[role][]*source
	// repeated holds the calls of a replay's later passes.
	repeated timingTable
	// supplied is whether a team's own measurements have the percentile that is graded.
	supplied bool
}

type timedCall struct {
	endpoint          unique.Handle[string]
	millis            float64
	answered, untimed bool
}

// newPerformance returns the collector of Performance. It must measure after those that find the load tests,
// the numbers of the calls that met a fault, and the numbers of their recorded partners.
func newPerformance(r *run, loadTests *load, faulted map[int]bool, partners map[int]int) collector {
	return &performance{run: r, load: loadTests, faulted: faulted, partners: partners, calls: map[role][]timedCall{}, files: map[role][]*source{}, repeated: timingTable{}}
}

func (p *performance) listen(file *source) {
	if file.role != thisRun && file.role != recording {
		return
	}
	file.sink.Measurements.Listen(func(m *grader.Measurements) error {
		if file.role == thisRun && m.Performance != nil && *m.Performance.Latency.At(p.percentile()) != nil {
			p.supplied = true
		}
		return nil
	})
	file.inbound.Listen(func(c *call) error {
		p.files[file.role] = file.appendTo(p.files[file.role])
		if file.role == thisRun && c.isInLaterPass() {
			p.repeated.of(c.endpoint).addRounded(c.Answered(), c.Millis)
			return nil
		}
		p.calls[file.role] = append(p.calls[file.role], timedCall{unique.Make(c.endpoint), c.Millis, c.Answered(), c.Untimed})
		return nil
	})
}

func (p *performance) measure(n *notices) (*grader.Measurements, error) {
	defer p.noteUnusedRecordings(n)
	timing, err := p.chooseTiming(n)
	return &grader.Measurements{Performance: timing}, err
}

func (p *performance) noteUnusedRecordings(n *notices) {
	var unused NameList
	for _, test := range p.load.tests[recording] {
		if !test.file.feeds(grader.Performance) {
			unused.add(test.file.Name)
		}
	}
	n.addAbout(unused, "Left out the recorded load tests of %s: %s. They count only where the same tool gave both runs a p99.")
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
	now, before = callTimings(p.calls[thisRun], p.faulted), callTimings(p.calls[recording], partners)
	for endpoint, more := range p.repeated {
		now.of(endpoint).merge(more)
	}
	return now, before, partners
}

func (p *performance) timeTraffic(n *notices) *grader.Timing {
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
	markFed(p.files[thisRun], grader.Performance)
	switch recorded := before.whole().Latency.P99; {
	case timing.Latency.P99 == nil && timing.NoResponse < timing.Transactions:
		warn(timing, n, "Performance has no percentiles: every answered call either has no time or met an injected fault.")
	case recorded != nil:
		timing.RecordedP99 = recorded
		markFed(p.files[recording], grader.Performance)
		timing.Notes = append(timing.Notes, recordedTrafficNote(len(partners)))
	case len(p.calls[recording]) == 0 && len(p.load.tests[recording]) > 0:
		timing.Notes = append(timing.Notes, "There is no recorded p99: this run is traffic, and the recording holds only load tests.")
	}
	return timing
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
		table.of(c.endpoint.Value()).add(c.answered, c.millis)
	}
	return table
}

func timingOf(whole grader.EndpointTiming) *grader.Timing {
	return &grader.Timing{Transactions: whole.Transactions, NoResponse: whole.NoResponse, Latency: whole.Latency}
}

// warn says on the family's page and beside the verdict why Performance has less than was meant.
func warn(timing *grader.Timing, n *notices, sentence string) {
	timing.Notes = append(timing.Notes, sentence)
	n.add(sentence)
}
