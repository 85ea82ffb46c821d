package payload

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// timeSlack is how far the two distances from each call's start may differ.
	timeSlack = 2 * time.Second
	// A whole minute further back than maxClockAge is a date in someone's life, not a reading of the clock.
	maxClockAge = 400 * 24 * time.Hour
	// clockSkew is how far the service's clock may lag behind that of the capture.
	clockSkew = 500 * time.Millisecond
	// ClockTick is how long a coarse clock may give the same reading.
	ClockTick = 16 * time.Millisecond
)

var timeStart = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d(?::|%3A)\d\d(?::|%3A)\d\d(?:[.,]\d{1,9})?(?:Z|(?:[+-]|%2B)\d\d(?:(?::|%3A)?\d\d)?)?`)

var timeLayouts = []string{
	"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05", time.RFC1123, time.RFC1123Z,
}

// Timestamp is a time as one call shows it.
type Timestamp struct {
	// distance is from the call's start.
	distance time.Duration
	// notation is the layout or the unit. A change of it is a change.
	notation string
	// Precise is false for whole seconds, and round is true for whole minutes.
	Precise, round bool
}

func newTimestamp(t, start time.Time, notation string) Timestamp {
	return Timestamp{t.Sub(start), notation, t.Nanosecond() != 0, t.Nanosecond() == 0 && t.Second() == 0}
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

// Agrees reports whether both are readings of the clock, in one notation, equally far from their calls.
func (m Timestamp) Agrees(other Timestamp) bool {
	// Sub saturates, so two times centuries ahead would seem to agree.
	const century = 100 * 365 * 24 * time.Hour
	ofClock := func(m Timestamp) bool { return m.distance.Abs() < century && (m.distance > -maxClockAge || !m.round) }
	return ofClock(m) && ofClock(other) && (m.distance-other.distance).Abs() <= timeSlack && m.notation == other.notation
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
