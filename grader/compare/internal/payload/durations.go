package payload

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Measure is what a key says of the length of time under it.
type Measure byte

// The measures.
const (
	Unnamed Measure = iota
	// Setting is a length that somebody chose, such as a timeout.
	Setting
	// Elapsed is how long some work took.
	Elapsed
	// Countdown is how long something has left, or has lasted.
	Countdown
	// Uptime is how long the service has run.
	Uptime
	// Timed is some length of time, of which the key says no more.
	Timed
)

var (
	keyWord         = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	clockDuration   = regexp.MustCompile(`^(\d\d?):(\d\d):(\d\d\.\d+)$`)
	writtenDuration = regexp.MustCompile(`\bPT[\d.]+S\b|\b\d+(?:\.\d+)?(?:e-\d+)? ?(?:[mµμun]?s|m?secs?|(?:milli|micro|nano)?seconds?)\b`)
)

func keyWords(key string) []string {
	if key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz") == "" {
		return []string{key}
	}
	words := keyWord.FindAllString(key, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

// Measure reads the key, and for one such as "total" under "timings" its owner.
func (p Location) Measure() Measure {
	words := keyWords(p.Key)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	timed := has("time") || unitIn(words) > 0
	switch {
	case has("timeout", "max", "min", "limit", "interval", "delay", "default", "threshold", "cutoff", "period", "window"):
		return Setting
	case has("count", "percent", "percentage", "pct", "ratio", "rate", "price", "cost", "fee", "score") && !has("in", "after"):
		return Unnamed
	case has("uptime"):
		return Uptime
	case has("ttl", "countdown"), has("expires", "expire", "retry", "reset", "resets") && (has("in", "after") || timed), has("remaining", "left", "age") && timed:
		return Countdown
	case has("took", "elapsed", "latency", "duration", "runtime", "qtime"), hasSuffix(p.Owner, "timing", "timings"),
		timed && (has("time") && unitIn(words) > 0 || has("processing", "execution", "exec", "response", "query", "search", "render", "request", "server", "cpu", "taken", "spent")):
		return Elapsed
	case timed:
		return Timed
	}
	return Unnamed
}

// MayBeStoredLength reports whether the key is also what a record calls the length of a meeting or a film.
func (p Location) MayBeStoredLength() bool {
	words := keyWords(p.Key)
	return len(words) == 1 && (words[0] == "duration" || words[0] == "runtime") || slices.Contains(words, "spent")
}

func unitIn(words []string) time.Duration {
	for _, word := range slices.Backward(words) {
		switch word {
		case "day", "days":
			return day
		case "hour", "hours", "hrs":
			return time.Hour
		case "minute", "minutes", "mins":
			return time.Minute
		case "s", "sec", "secs", "second", "seconds":
			return time.Second
		case "ms", "msec", "msecs", "millis", "millisecond", "milliseconds":
			return time.Millisecond
		case "us", "µs", "μs", "micros", "microsecond", "microseconds":
			return time.Microsecond
		case "ns", "nanos", "nanosecond", "nanoseconds":
			return time.Nanosecond
		}
	}
	return 0
}

// WrittenDurations finds the lengths of time in a text that are in seconds or less.
func WrittenDurations(s string) []Span {
	if !HasDigit(s) || !strings.ContainsAny(s, "sS") {
		return nil
	}
	return spansOf(writtenDuration, s)
}

// Length is a length of time as a response shows it.
type Length struct {
	time.Duration
	// Guessed says that neither the value nor its key gave the unit.
	Guessed bool
	// Notation is the same for lengths that are written alike.
	Notation string
}

// ParseLength reads PT0.017S, 1m2.5s, 0:00:00.017, "17 ms", or a number in the unit that its key names or else in the one given.
func ParseLength(s string, at Location, unit time.Duration) (Length, bool) {
	const longest = 40
	if s == "" || len(s) > longest {
		return Length{}, false
	}
	if iso, isISO := strings.CutPrefix(strings.Replace(s, "P0DT", "PT", 1), "PT"); isISO {
		d, err := time.ParseDuration(strings.ToLower(iso))
		return Length{Duration: d, Notation: "ISO"}, err == nil
	}
	if m := clockDuration.FindStringSubmatch(s); m != nil {
		d, err := time.ParseDuration(m[1] + "h" + m[2] + "m" + m[3] + "s")
		return Length{Duration: d, Notation: "clock"}, err == nil
	}
	number := strings.TrimRight(s, "abcdefghijklmnopqrstuvwxyzµμ ")
	length, named := Length{Notation: "text"}, unitIn([]string{strings.TrimSpace(s[len(number):])})
	if number == s {
		named = unitIn(keyWords(at.Key))
		length = Length{Guessed: named == 0, Notation: "number"}
	}
	count, err := strconv.ParseFloat(number, 64)
	if err != nil || named == 0 && number != s {
		length.Duration, err = time.ParseDuration(s)
		return length, err == nil && length.Duration >= 0
	}
	if named > 0 {
		unit = named
	}
	length.Duration = time.Duration(count * float64(unit))
	return length, count >= 0 && count*float64(unit) < float64(century)
}
