package callstore

import (
	"iter"
	"net/http"
	"slices"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
	"shipgrade/grader/packed"
)

// Use is how the requests of a run used one value.
type Use struct {
	// Call is the first that sent it, or the first that was accepted. It is NoCall for one added with AlsoSent.
	Call int32
	// Accepted says that such a call got a status below 400, and Names that it had the value in its path or as an id.
	Accepted, Names bool
}

// AlsoSent counts a call among those of the run for UseOf alone.
func (r *Run) AlsoSent(e *evidence.Exchange) { r.alsoSent.add(e) }

// sentCalls packs its calls only where there are many, as most are never read.
type sentCalls struct {
	first []*evidence.Exchange
	later packed.Exchanges
}

func (s *sentCalls) add(e *evidence.Exchange) {
	const few = 2000
	if len(s.first) < few {
		s.first = append(s.first, e)
	} else {
		s.later.Add(&evidence.Exchange{Method: e.Method, URL: e.URL, Status: e.Status, Request: e.Request})
	}
}

// UseOf reports whether any request has the value, whole or as a part of a text. The index for that is
// made at the first question, which a run without unexplained differences never asks.
func (r *Run) UseOf(value string) (Use, bool) {
	if r.uses == nil {
		r.uses = map[uint64]Use{}
		for i, c := range r.Each() {
			r.noteUses(r.Unpack(c).RequestLeaves(), int32(i), int(c.Status))
		}
		for _, calls := range []iter.Seq[*evidence.Exchange]{slices.Values(r.alsoSent.first), r.alsoSent.later.All()} {
			for e := range calls {
				request := payload.RequestOf(e)
				request.Headers = payload.SignificantHeaders(e.Request.Header)
				r.noteUses(request.Leaves(""), NoCall, e.Status)
			}
		}
	}
	use, sent := r.uses[payload.Hash(0, value)]
	return use, sent
}

func (r *Run) noteUses(request []payload.Leaf, call int32, status int) {
	accepted := status > 0 && status < http.StatusBadRequest
	note := func(value string, names bool) {
		h := payload.Hash(0, value)
		use := r.uses[h]
		if !use.Accepted {
			use = Use{Call: call, Accepted: accepted}
		}
		use.Names = use.Names || accepted && names
		r.uses[h] = use
	}
	for _, l := range request {
		names := l.At.IsID() || l.At.NamesIDOrToken()
		note(l.Text, names)
		if payload.PrefixLength(l.Text, payload.IsAlphanumeric) == len(l.Text) {
			continue
		}
		for _, cut := range payload.Cuts()[1:] {
			for _, part := range cut(l.Text) {
				if text := part.In(l.Text); len(text) >= payload.MinOpaqueLength {
					note(text, names && payload.HasDigit(text))
				}
			}
		}
	}
}
