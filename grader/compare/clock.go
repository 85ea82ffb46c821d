package compare

import (
	"slices"
	"sort"
	"time"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
)

// sameTime is the rule for times.
func (d *diff) sameTime(recorded, replayed string, at payload.Location) bool {
	a, isTime := payload.ParseTimestamp(recorded, at, d.ours.Start)
	if !isTime || !d.ours.HasStart || !d.theirs.HasStart {
		return false
	}
	ours, theirs := payload.Hash(1, recorded), payload.Hash(2, replayed)
	if d.ids.times[payload.Mix(ours, theirs)] {
		return true
	}
	b, isTime := payload.ParseTimestamp(replayed, at, d.theirs.Start)
	if !isTime || !d.sameMoment(a, b) {
		return false
	}
	// Where one side repeats a stored time and the other reads the clock, it is no first sight.
	if seenOurs, seenTheirs := d.ids.times[ours], d.ids.times[theirs]; seenOurs && a.BeforeCall() && !seenTheirs && b.DuringCall() ||
		seenTheirs && b.BeforeCall() && !seenOurs && a.DuringCall() {
		return false
	}
	oursHere, theirsHere := payload.Hash(ours, at.Name()), payload.Hash(theirs, at.Name())
	oursOld, theirsOld := d.repeatsStamp(oursHere, d.ours.Call), d.repeatsStamp(theirsHere, d.theirs.Call)
	if oursOld && (d.ids.stamps[theirsHere] != 0 || b.DuringCall()) || theirsOld && (d.ids.stamps[oursHere] != 0 || a.DuringCall()) {
		return false
	}
	if d.purpose != trying {
		d.ids.times[ours], d.ids.times[theirs], d.ids.times[payload.Mix(ours, theirs)] = true, true, true
		d.ids.shifts[secondsBetween(a, b)] = true
		if a.Precise && b.Precise && !a.BeforeCall() && !b.BeforeCall() && !d.ours.Reads() && !oursOld && !theirsOld {
			d.ids.stamps[oursHere], d.ids.stamps[theirsHere] = d.ours.End, d.theirs.End
		}
	}
	return true
}

// repeatsStamp reports whether an earlier call wrote this very time to this location. It has a counterpart
// then. Whole seconds prove nothing, since two things made in one second may be made in two next time.
func (d *diff) repeatsStamp(timeAtPlace uint64, c *callstore.Call) bool {
	written, ok := d.ids.stamps[timeAtPlace]
	return ok && c.Start-written > payload.ClockTick.Microseconds()
}

// sameWrittenTime is the rule for a date, a time of day or an age that is written for people.
func (d *diff) sameWrittenTime(recorded, replayed string) bool {
	theirs := payload.ParseWrittenTime(replayed, d.theirs.Start)
	return d.ours.HasStart && d.theirs.HasStart && slices.ContainsFunc(payload.ParseWrittenTime(recorded, d.ours.Start), func(a payload.Timestamp) bool {
		return slices.ContainsFunc(theirs, func(b payload.Timestamp) bool { return d.sameMoment(a, b) })
	})
}

// sameMoment reports whether two times mark the same event of their runs: they are equally far from
// their calls, lie at the same earlier call, or lie ahead and as far apart as two times that passed.
func (d *diff) sameMoment(a, b payload.Timestamp) bool {
	if !a.WrittenLike(b) {
		return false
	}
	shift := secondsBetween(a, b)
	return a.Agrees(b) || a.IsAhead() && b.IsAhead() && (d.ids.shifts[shift-1] || d.ids.shifts[shift] || d.ids.shifts[shift+1]) ||
		slices.ContainsFunc(a.Zones(), func(zone time.Duration) bool { return d.atSameCall(a.Interval(zone), b.Interval(zone)) })
}

func secondsBetween(a, b payload.Timestamp) int64 { return (b.At - a.At) / time.Second.Microseconds() }

// fixtureAge is how long before a run its fixtures may be made. It is less than any error of time zone.
const fixtureAge = 30 * time.Minute

// atSameCall finds the recorded calls around a time, and asks whether the other lies around their
// partners. A replay keeps no pauses, so a stored time is seldom as far from the call that shows it.
func (d *diff) atSameCall(a, b payload.Interval) bool {
	calls, slack := d.recorded.Calls[:d.index+1], payload.TimeSlack.Microseconds()
	before := func(start int64) payload.Interval {
		return payload.Interval{From: start - fixtureAge.Microseconds() + slack, To: start}
	}
	if a.Overlaps(before(calls[0].Start)) && b.Overlaps(before(d.replayStart())) {
		return true
	}
	first := sort.Search(len(calls), func(i int) bool { return calls[i].Start >= a.From-slack })
	last := sort.Search(len(calls), func(i int) bool { return calls[i].Start > a.To }) - 1
	if last < 0 || a.From > d.ours.End+slack {
		return false
	}
	from, found := d.partnerInterval(min(first, d.index))
	to, foundToo := d.partnerInterval(last)
	return found && foundToo && b.Overlaps(payload.Interval{From: min(from.From, to.From), To: max(from.To, to.To) + slack})
}

// partnerInterval is when the partner of a recorded call ran.
func (d *diff) partnerInterval(i int) (payload.Interval, bool) {
	switch j := d.recorded.partners[i]; {
	case i == d.index:
		return payload.Interval{From: d.theirs.Start, To: d.theirs.End}, true
	case j != NoPartner:
		return payload.Interval{From: d.replayed.Calls[j].Start, To: d.replayed.Calls[j].End}, true
	case d.settled != nil && d.settled[i].is:
		return d.settled[i].Interval, true
	}
	return payload.Interval{}, false
}

func (d *diff) replayStart() int64 {
	if first, found := d.partnerInterval(0); found {
		return min(first.From, d.replayed.Calls[0].Start)
	}
	return d.replayed.Calls[0].Start
}

// sinceStart is how long each run had lasted at the end of this call.
func (d *diff) sinceStart() (ours, theirs time.Duration) {
	return time.Duration(d.ours.End-d.recorded.Calls[0].Start) * time.Microsecond, time.Duration(d.theirs.End-d.replayStart()) * time.Microsecond
}

// sameLength is the rule for a whole value that its key calls a duration or a countdown.
func (d *diff) sameLength(l payload.Leaf, replayed string) bool {
	if !payload.HasDigit(l.Text) || l.Kind == payload.Document {
		return false
	}
	measure, unit := l.At.Measure(), time.Second
	switch measure {
	case payload.Unnamed, payload.Setting:
		return false
	case payload.Elapsed:
		unit = time.Millisecond
	}
	a, isLength := payload.ParseLength(l.Text, l.At, unit)
	b, isLengthToo := payload.ParseLength(replayed, l.At, unit)
	if !isLength || !isLengthToo || a.Notation != b.Notation {
		return false
	}
	switch measure {
	case payload.Elapsed:
		// A bare "duration": 30 is as likely the minutes of a meeting.
		vague := a.Guessed && l.At.MayBeStoredLength() && max(len(l.Text), len(replayed)) < len("0.001")
		ours, theirs := d.longestWork()
		return !vague && !areChosen(a, b, 50*time.Millisecond) && a.Duration <= ours && b.Duration <= theirs
	case payload.Timed:
		// With no unit, only a fine fraction tells a measured time from a chosen one.
		measured := !a.Guessed || max(a.Duration, b.Duration) < time.Second && (a.Duration%(10*time.Millisecond) != 0 || b.Duration%(10*time.Millisecond) != 0)
		return measured && !areChosen(a, b, 50*time.Millisecond) && fitsCall(a, d.ours) && fitsCall(b, d.theirs)
	case payload.Countdown:
		ours, theirs := d.sinceStart()
		between := time.Duration(d.theirs.Start-d.ours.Start) * time.Microsecond
		drift := min((ours - theirs).Abs(), max(a.Duration, b.Duration)/4)
		toOneDeadline := (a.Duration - b.Duration - between).Abs() <= payload.TimeSlack
		return a.Duration > 0 && b.Duration > 0 && (toOneDeadline || !areChosen(a, b, time.Minute) && (a.Duration-b.Duration).Abs() <= drift+payload.TimeSlack)
	}
	return measure == payload.Uptime
}

// longestWork is how long the work that a call reports can have taken: the call itself, or what a write
// before it set off. A longer time was stored before the run, as that of a song or a lap is.
func (d *diff) longestWork() (ours, theirs time.Duration) {
	if d.recorded.WroteBy(d.ours.Start) {
		ours, theirs = d.sinceStart()
		return ours + payload.TimeSlack, theirs + payload.TimeSlack
	}
	return took(d.ours) + time.Second, took(d.theirs) + time.Second
}

func took(c *callstore.FullCall) time.Duration {
	return time.Duration(c.End-c.Start) * time.Microsecond
}

func fitsCall(l payload.Length, c *callstore.FullCall) bool {
	return l.Duration <= took(c)+time.Millisecond
}

// areChosen reports whether both lengths are too round to have been measured.
func areChosen(a, b payload.Length, step time.Duration) bool {
	return a.Duration > 0 && b.Duration > 0 && a.Duration%step == 0 && b.Duration%step == 0
}

// fitCalls is the rule for a duration with its unit, under any name: each call took at least that long.
func (d *diff) fitCalls(recorded, replayed string, at payload.Location) bool {
	a, isLength := payload.ParseLength(recorded, at, 0)
	b, isLengthToo := payload.ParseLength(replayed, at, 0)
	return isLength && isLengthToo && a.Notation == b.Notation && at.Measure() != payload.Setting && !areChosen(a, b, 50*time.Millisecond) && fitsCall(a, d.ours) && fitsCall(b, d.theirs)
}
