package grader

import (
	"cmp"
	"slices"
)

// Add merges other into m, for a report that has several sources. Counts add up part by part,
// findings are kept side by side for Normalize to merge, and each latency percentile is the
// worse of the two. Normalize each source first, since a sum can hide one that does not add up.
// Other must not be used afterwards.
func (m *Measurements) Add(other *Measurements) {
	for _, info := range familyTable {
		if other.Has(info.Family) {
			info.slot.add(m, other)
		}
	}
}

// A measurementSlot reaches one family's field of Measurements, whatever its type. All its
// functions but has and rate need the family to be measured.
type measurementSlot struct {
	has, empty func(*Measurements) bool
	findings   func(*Measurements) *[]Finding
	// add merges the family's measurement into another, or copies it there.
	add func(into, more *Measurements)
	// rate is nil unless the family is a rate.
	rate func(*Measurements) *Rate
}

func slotOf(family Family) *measurementSlot {
	if info := family.info(); info != nil {
		return &info.slot
	}
	return &measurementSlot{}
}

func newSlot[T any](field func(*Measurements) **T, findings func(*T) *[]Finding, add func(*T, *T), empty func(*T) bool) measurementSlot {
	return measurementSlot{
		has:      func(m *Measurements) bool { return *field(m) != nil },
		empty:    func(m *Measurements) bool { return empty(*field(m)) },
		findings: func(m *Measurements) *[]Finding { return findings(*field(m)) },
		add:      func(into, more *Measurements) { merge(field(into), new(**field(more)), add) },
	}
}

func rateSlot(field func(*Measurements) **Rate) measurementSlot {
	slot := newSlot(field, func(r *Rate) *[]Finding { return &r.Findings }, (*Rate).add, func(r *Rate) bool { return r.Total == 0 && len(r.Findings) == 0 && r.Cause != NothingToCover })
	slot.rate = func(m *Measurements) *Rate { return *field(m) }
	return slot
}

var (
	timingSlot = newSlot(func(m *Measurements) **Timing { return &m.Performance }, func(t *Timing) *[]Finding { return &t.Findings },
		(*Timing).add, func(t *Timing) bool { return t.Transactions == 0 })
	scanSlot = newSlot(func(m *Measurements) **Scan { return &m.Security }, func(s *Scan) *[]Finding { return &s.Findings },
		(*Scan).add, func(s *Scan) bool { return s.Scanned == 0 && len(s.Findings) == 0 })
	runtimeSlot = newSlot(func(m *Measurements) **Runtime { return &m.RuntimeHealth }, func(r *Runtime) *[]Finding { return &r.Findings },
		(*Runtime).add, func(*Runtime) bool { return false })
)

func (s *Scan) add(more *Scan) {
	s.Scanned, s.Findings = s.Scanned+more.Scanned, append(s.Findings, more.Findings...)
}

func (r *Runtime) add(more *Runtime) { r.Findings = append(r.Findings, more.Findings...) }

func merge[T any](into **T, more *T, add func(*T, *T)) {
	switch {
	case more == nil:
	case *into == nil:
		*into = more
	default:
		add(*into, more)
	}
}

func (r *Rate) add(more *Rate) {
	if len(r.Parts) > 0 || len(more.Parts) > 0 {
		parts := r.AllParts()
		for _, part := range more.AllParts() {
			if i := slices.IndexFunc(parts, func(p Part) bool { return p.Name == part.Name }); i >= 0 {
				parts[i].Passed += part.Passed
				parts[i].Total += part.Total
			} else {
				parts = append(parts, part)
			}
		}
		r.Parts = slices.DeleteFunc(parts, func(p Part) bool { return p == Part{} })
	}
	r.Details.add(&more.Details)
	r.Passed += more.Passed
	r.Total += more.Total
	r.Findings = append(r.Findings, more.Findings...)
	for _, left := range more.LeftOut {
		if i := slices.IndexFunc(r.LeftOut, func(l LeftOut) bool { return l.Reason == left.Reason }); i >= 0 {
			r.LeftOut[i].Count += left.Count
		} else {
			r.LeftOut = append(r.LeftOut, left)
		}
	}
	r.Cause = cmp.Or(r.Cause, more.Cause)
	if r.Total > 0 {
		r.Cause = ""
	}
}

func (t *Timing) add(more *Timing) {
	own := t.Latency
	if more.Latency.AtLeast("p99") > own.AtLeast("p99") {
		t.Allowance, t.SlowerAllowance = more.Allowance, more.SlowerAllowance // they are for the p99 that they were measured with
	}
	t.Findings = append(t.Findings, more.Findings...)
	for _, percentile := range Percentiles() {
		mine, theirs := t.Latency.At(percentile), *more.Latency.At(percentile)
		switch {
		case more.answered() == 0:
		case t.answered() == 0:
			*mine = theirs
		case *mine != nil || theirs != nil:
			*mine = new(max(own.AtLeast(percentile), more.Latency.AtLeast(percentile)))
		}
	}
	merge(&t.RecordedP99, more.RecordedP99, func(mine, theirs *float64) {
		if *mine == 0 || *theirs > 0 && *theirs < *mine { // nothing can be held to 0 ms
			*mine = *theirs
		}
	})
	t.Notes, t.Endpoints = append(t.Notes, more.Notes...), append(t.Endpoints, more.Endpoints...)
	t.Transactions += more.Transactions
	t.NoResponse += more.NoResponse
}

// AtLeast returns a percentile, or if it is not known the next lower one that is, or else 0.
func (l *Latency) AtLeast(percentile string) float64 {
	all := Percentiles()
	for _, lower := range all[slices.Index(all[:], percentile):] {
		if ms := *l.At(lower); ms != nil {
			return *ms
		}
	}
	return 0
}

func (t *Timing) answered() int64 { return t.Transactions - t.NoResponse }
