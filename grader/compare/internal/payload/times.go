package payload

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// TimeSlack is how far the two distances from each call's start may differ.
	TimeSlack = 2 * time.Second
	// A whole minute further back than maxClockAge is a date in someone's life, not a reading of the clock.
	maxClockAge = 400 * 24 * time.Hour
	// clockSkew is how far the service's clock may lag behind that of the capture.
	clockSkew = 500 * time.Millisecond
	century   = 100 * 365 * day
	// ClockTick is how long a coarse clock may give the same reading.
	ClockTick = 16 * time.Millisecond
)

var timeStart = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d(?::|%3A)\d\d(?::|%3A)\d\d(?:[.,]\d{1,9})?(?:Z|(?:[+-]|%2B)\d\d(?:(?::|%3A)?\d\d)?)?`)

const zonelessLayout = "2006-01-02T15:04:05"

var timeLayouts = []string{
	"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", zonelessLayout, time.RFC1123, time.RFC1123Z,
}

// Timestamp is a time as one call shows it.
type Timestamp struct {
	// At is in Unix microseconds, and for a time with no zone as if that were UTC.
	At int64
	// distance is from the call's start, and resolution how much later the time may really be.
	distance, resolution time.Duration
	// notation is the layout or the unit. A change of it is a change.
	notation string
	// Precise is false for whole seconds, and round is true for whole minutes.
	Precise, round bool
	// partial marks a time of day alone, or an age.
	zoneless, partial bool
}

func newTimestamp(t, start time.Time, notation string) Timestamp {
	m := Timestamp{
		At: t.UnixMicro(), distance: t.Sub(start), resolution: time.Millisecond, notation: notation,
		Precise: t.Nanosecond() != 0, round: t.Nanosecond() == 0 && t.Second() == 0, zoneless: notation == zonelessLayout,
	}
	if !m.Precise {
		m.resolution = time.Second
	}
	return m
}

// ParseTimestamp reads a time of day with its date, or a count since 1970. A date alone is no time.
// The start of the call that shows it is in Unix microseconds.
func ParseTimestamp(s string, at Location, callStart int64) (Timestamp, bool) {
	const shortest, longest = len("1700000000"), 48
	if len(s) < shortest || len(s) > longest {
		return Timestamp{}, false
	}
	start := time.UnixMicro(callStart)
	if whole, fraction, _ := strings.Cut(s, "."); IsInteger(whole) && PrefixLength(fraction, isDigit) == len(fraction) {
		t, unit := epoch(s, len(whole))
		m := newTimestamp(t, start, unit)
		// Any large number reads as some time, so it takes nearness or the key to make it one.
		return m, unit != "" && (at.Unkeyed || !at.IsID()) && (m.distance.Abs() < maxClockAge || hasSuffix(at.Key, "at", "time", "timestamp", "exp", "expires", "expiry", "until"))
	}
	if isDigit(s[0]) && s[4] == '-' {
		s = strings.Replace(Unescaped(s, url.PathUnescape), " ", "T", 1)
	} else if s[3] != ',' {
		return Timestamp{}, false
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, s); err == nil {
			return newTimestamp(t, start, layout), true
		}
	}
	return Timestamp{}, false
}

// ReadsAsTime reports whether ParseTimestamp reads a time in s.
func ReadsAsTime(s string, at Location, callStart int64) bool {
	_, ok := ParseTimestamp(s, at, callStart)
	return ok
}

func epoch(s string, digits int) (t time.Time, unit string) {
	var perSecond float64
	switch digits {
	case 10:
		perSecond, unit = 1, "s"
	case 13:
		perSecond, unit = 1e3, "ms"
	case 16:
		perSecond, unit = 1e6, "µs"
	case 19:
		perSecond, unit = 1e9, "ns"
	}
	count, err := strconv.ParseFloat(s, 64)
	if err != nil || unit == "" {
		return t, ""
	}
	return time.UnixMicro(int64(count / perSecond * 1e6)), unit
}

// WrittenLike reports whether both are in one notation.
func (m Timestamp) WrittenLike(other Timestamp) bool { return m.notation == other.notation }

// Agrees reports whether both are readings of the clock, equally far from their calls. Two ages
// agree if they may be those of one moment.
func (m Timestamp) Agrees(other Timestamp) bool {
	// Sub saturates, so two times centuries ahead would seem to agree.
	ofClock := func(m Timestamp) bool { return m.distance.Abs() < century && (m.distance > -maxClockAge || !m.round) }
	apart := (m.distance - other.distance).Abs()
	switch {
	case m.partial:
		return !m.zoneless && m.Interval(0).Overlaps(other.Interval(0)) && m.callsApart(other) >= min(m.resolution, other.resolution)/60
	case m.resolution == day:
		// A stored date that is off by a day would pass against yesterday's recording, so it must be recent or ahead.
		days := func(m Timestamp) time.Duration { return (m.distance + maxClockAge + day - 1).Truncate(day) }
		return ofClock(m) && m.distance > -31*day && days(m) == days(other)
	case m.resolution == time.Minute:
		apart -= time.Minute
	}
	return ofClock(m) && ofClock(other) && apart <= TimeSlack
}

func (m Timestamp) callsApart(other Timestamp) time.Duration {
	return (time.Duration(m.At-other.At)*time.Microsecond - m.distance + other.distance).Abs()
}

// KeepsOffset reports whether live is about as far from its call as m and sample are from theirs. If
// those two differ by as much as a time zone may, any distance will do.
func (m Timestamp) KeepsOffset(sample, live Timestamp) bool {
	const leastZoneError = 30 * time.Minute
	spread := (m.distance - sample.distance).Abs()
	return spread >= leastZoneError/2 || min((live.distance-m.distance).Abs(), (live.distance-sample.distance).Abs()) < leastZoneError/2
}

// IsAhead reports whether a time of day lies after its call, as an expiry does.
func (m Timestamp) IsAhead() bool {
	return m.distance > TimeSlack && m.distance < century && m.resolution <= time.Second && !m.partial
}

// Zones lists the offsets from UTC that a time near its call may be written in.
func (m Timestamp) Zones() []time.Duration {
	const step, furthest = 30 * time.Minute, 14 * time.Hour
	switch zone := m.distance.Round(step); {
	case m.resolution >= day:
		return nil
	case m.zoneless && zone != 0 && zone.Abs() <= furthest:
		return []time.Duration{0, zone}
	}
	return []time.Duration{0}
}

// Interval is a stretch of time in Unix microseconds.
type Interval struct{ From, To int64 }

// Overlaps reports whether both have a moment in common.
func (i Interval) Overlaps(other Interval) bool { return i.From < other.To && other.From < i.To }

// Interval is when the clock was read, if it is that far ahead of UTC.
func (m Timestamp) Interval(zone time.Duration) Interval {
	from := m.At - zone.Microseconds()
	return Interval{from, from + m.resolution.Microseconds()}
}

// BeforeCall reports whether the clock was read before the call.
func (m Timestamp) BeforeCall() bool {
	if m.Precise {
		return m.distance < -clockSkew
	}
	return m.distance < -clockSkew-time.Second
}

// DuringCall reports whether the clock was read after the call began.
func (m Timestamp) DuringCall() bool { return m.distance >= 0 }
