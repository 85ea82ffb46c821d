package compare

import (
	"net/http"

	"shipgrade/grader/compare/internal/callstore"
)

// Polling is the reason that lets the reads of a poll differ, all but its last.
const Polling Reason = "poll under way"

// heldBack stands among the partners for a call that must not be paired yet.
const heldBack = NoPartner - 1

// earlyReads returns the indexes of the reads of each poll but its last. How many there are, and what they show, is chance.
func earlyReads(r *callstore.Run) map[int]bool {
	early := map[int]bool{}
	for _, poll := range r.Polls() {
		for _, i := range poll.Calls[:len(poll.Calls)-1] {
			early[i] = true
		}
	}
	return early
}

// pairPollsByTheirEnds pairs the calls without the early reads of either run, so that the last reads
// of two polls meet, and then pairs what is left.
func (m *matching) pairPollsByTheirEnds(pair func()) {
	m.early = earlyReads(m.recorded.Run)
	theirs := earlyReads(m.replayed.Run)
	if len(m.early)+len(theirs) > 0 {
		m.recorded.swapPartners(m.early, NoPartner, heldBack)
		m.replayed.swapPartners(theirs, NoPartner, heldBack)
		pair()
		m.recorded.swapPartners(m.early, heldBack, NoPartner)
		m.replayed.swapPartners(theirs, heldBack, NoPartner)
	}
	pair()
}

func (s *side) swapPartners(calls map[int]bool, from, to int32) {
	for i := range calls {
		if s.partners[i] == from {
			s.partners[i] = to
		}
	}
}

// excusedByPoll reports whether recorded call i is an early read of a poll, and its partner, if it has one, met no new error.
func (m *matching) excusedByPoll(i, j int) bool {
	if !m.early[i] || j == NoPartner {
		return m.early[i]
	}
	status := m.replayed.Calls[j].Status
	refused := status == http.StatusUnauthorized || status == http.StatusForbidden
	return status == m.recorded.Calls[i].Status || !refused && status > 0 && status < http.StatusInternalServerError
}
