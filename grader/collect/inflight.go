package collect

import (
	"slices"
	"time"
)

// maxInFlight bounds the calls that are weighed for one moment, the latest to start first.
const maxInFlight = 256

// Timed is an inbound call with a start and an end.
type Timed interface{ Span() (start, end time.Time) }

// InFlight sweeps over calls that are sorted by their start.
type InFlight[Call Timed] struct {
	All []Call
	// Slack widens each call at both ends.
	Slack time.Duration
	// Started is how many had started at the latest moment.
	Started     int
	open, found []Call
}

// At returns the calls in flight at a moment, the latest first, in memory that the next call
// reuses. Moments must not go back.
func (f *InFlight[Call]) At(moment time.Time) []Call {
	for ; f.Started < len(f.All); f.Started++ {
		if start, _ := f.All[f.Started].Span(); start.After(moment.Add(f.Slack)) {
			break
		}
		f.open = append(f.open, f.All[f.Started])
	}
	f.found = f.found[:0]
	for ended := moment.Add(-f.Slack); len(f.open) > 0 && len(f.found) < maxInFlight; f.open = f.open[:len(f.open)-1] {
		call := f.open[len(f.open)-1]
		if _, end := call.Span(); !end.Before(ended) {
			f.found = append(f.found, call)
		}
	}
	for _, call := range slices.Backward(f.found) {
		f.open = append(f.open, call)
	}
	return f.found
}
