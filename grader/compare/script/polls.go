package script

import (
	"net/http"
	"slices"
	"time"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
)

// Wait is the state that the recorded client waited for with a read.
type Wait struct {
	// Took is for how long it waited.
	Took time.Duration

	slots []uint64
	final uint64
	// errors are the statuses from 400 on that it waited through.
	errors []int
}

// findWaits gives a Wait to the reads of each poll, and to a read that found the work done at once: one that shows
// the state in which a poll of its endpoint ended, or the first read after a 202 if it shows a status.
func (s *Script) findWaits() {
	byCall, byEndpoint := map[*callstore.Call]*Wait{}, map[string]*Wait{}
	for _, poll := range s.run.Polls() {
		first, last := &s.run.Calls[poll.Calls[0]], &s.run.Calls[poll.Calls[len(poll.Calls)-1]]
		wait := &Wait{Took: time.Duration(last.End-first.Start) * time.Microsecond, slots: poll.Slots, final: poll.Final}
		for _, i := range poll.Calls {
			c := &s.run.Calls[i]
			byCall[c] = wait
			if c.Status >= http.StatusBadRequest && !slices.Contains(wait.errors, int(c.Status)) {
				wait.errors = append(wait.errors, int(c.Status))
			}
		}
		// A bare status is no sign that other reads of the endpoint wait for anything.
		if byEndpoint[first.Name] == nil && len(poll.Slots) > 0 && last.Succeeded() {
			byEndpoint[first.Name] = wait
		}
	}
	for i := range s.Steps {
		step := &s.Steps[i]
		switch like := byEndpoint[step.Endpoint]; {
		case byCall[step.call] != nil:
			step.Wait = byCall[step.call]
		case !step.call.Reads() || !step.call.Succeeded():
		case like != nil && step.state(step.Recorded(), like.slots) == like.final:
			step.Wait = like
		case i > 0 && s.Steps[i-1].call.Status == http.StatusAccepted && !s.Steps[i-1].call.Reads():
			if slots := payload.StatusSlots(s.answer(i)); slots != nil {
				step.Wait = &Wait{slots: slots, final: step.state(step.Recorded(), slots)}
			}
		}
	}
}

func (s *Step) state(e *evidence.Exchange, slots []uint64) uint64 {
	return payload.StateOf(s.answer(&e.Response)).At(slots, e.Status)
}

// Pending reports whether a live answer to the step is one that its client would have waited through.
func (s *Step) Pending(live *evidence.Exchange) bool {
	if s.Wait == nil || !live.Answered() || live.Status >= http.StatusBadRequest && !slices.Contains(s.Wait.errors, live.Status) {
		return false
	}
	return s.state(live, s.Wait.slots) != s.Wait.final
}

// Writes reports whether later calls may depend on the step: its method writes, its answer sets or
// clears a cookie, or it waits for some work to end.
func (s *Step) Writes() bool {
	return !IsSafe(s.Method) || s.setsCookie || s.Wait != nil
}
