package callstore

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"shipgrade/grader/compare/internal/payload"
)

// Poll is the repeats of one read, with no write between them, whose answers came to a state and stayed in it.
type Poll struct {
	// Calls are the indexes of the reads.
	Calls []int
	// Slots are those of the answer that hold the state, and Final is what State.At gives for them at the end.
	Slots []uint64
	Final uint64
}

// Polls returns the run's polls, in the order of their first reads. The run must have its index.
func (r *Run) Polls() []Poll {
	if r.polls != nil {
		return r.polls
	}
	r.polls = []Poll{}
	repeats, deleted := map[uint64][]int{}, false
	settle := func() {
		for reads := range maps.Values(repeats) {
			if poll, ok := r.pollOf(reads, deleted); ok {
				r.polls = append(r.polls, poll)
			}
		}
	}
	for i, c := range r.Each() {
		if c.safe {
			repeats[c.read] = append(repeats[c.read], i)
		} else {
			settle()
			repeats, deleted = map[uint64][]int{}, c.deletes
		}
	}
	settle()
	slices.SortFunc(r.polls, func(a, b Poll) int { return cmp.Compare(a.Calls[0], b.Calls[0]) })
	return r.polls
}

// pollOf takes the repeats of a read. They may end in an error only where they wait for a deletion.
func (r *Run) pollOf(reads []int, deleted bool) (Poll, bool) {
	first, last := &r.Calls[reads[0]], &r.Calls[reads[len(reads)-1]]
	gone := deleted && (last.Status == http.StatusNotFound || last.Status == http.StatusGone)
	if first.Body == last.Body && first.Status == last.Status || !first.BodyKnown || !last.BodyKnown || first.Overlaps(last) ||
		!gone && !last.Succeeded() && last.Status != http.StatusSeeOther && last.Status != http.StatusFound {
		return Poll{}, false
	}
	final := r.ResponseLeaves(last)
	poll := Poll{Calls: reads, Slots: payload.StateOf(r.ResponseLeaves(first)).ChangedIn(final)}
	if len(poll.Slots) == 0 && first.Status == last.Status {
		return Poll{}, false
	}
	poll.Final = payload.StateOf(final).At(poll.Slots, int(last.Status))
	reached := false
	for _, i := range reads {
		isFinal := payload.StateOf(r.ResponseLeaves(&r.Calls[i])).At(poll.Slots, int(r.Calls[i].Status)) == poll.Final
		if reached && !isFinal {
			return Poll{}, false
		}
		reached = isFinal
	}
	return poll, true
}

// ResponseLeaves takes a call's response body apart.
func (r *Run) ResponseLeaves(c *Call) []payload.Leaf { return r.response(r.Unpack(c)) }
