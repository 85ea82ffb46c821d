package stubs

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"shipgrade/grader/compare/internal/payload"
)

var (
	// hashScheme is the start of a password hash, such as $2b$12$ or pbkdf2_sha256$600000$, up to its salt.
	hashScheme = regexp.MustCompile(`^(?:(?:[a-z0-9]{0,8}|[a-z0-9]+[_=,:-][a-z0-9_=,:-]*)\$)*`)
	sealedText = regexp.MustCompile(`^[\w+/=.$:!-]+$`)
)

func schemeOf(text string) string { return hashScheme.FindString(text) }

// isSealed reports whether a value is one that the service salted, signed or encrypted and wrote in base64.
// Such a value falls into other words each time, and may change in length.
func (o *origins) isSealed(l payload.Leaf) bool {
	const shortest = 20
	if len(l.Text) < shortest {
		return false
	}
	text, upper, lower := l.Text[len(schemeOf(l.Text)):], 0, 0
	for _, r := range text {
		if unicode.IsUpper(r) {
			upper++
		} else if unicode.IsLower(r) {
			lower++
		}
	}
	return len(text) >= shortest && 8*min(upper, lower) >= len(text) && sealedText.MatchString(text) && payload.LooksRandom(text) &&
		!slices.ContainsFunc(randomValues(l), func(value string) bool { return o.fromOutside[value] })
}

// instantOf reads a time that is written out, as one in UTC if it has no zone.
func instantOf(text string) (micros int64, ok bool) {
	if payload.IsInteger(strings.Replace(text, ".", "", 1)) {
		return 0, false
	}
	t, ok := payload.ParseTimestamp(text, payload.Location{}, 0)
	return t.At, ok
}

// pairTimes pairs by the instant too, since the database gives a time back in a notation of its own.
func (s *Set) pairTimes(recorded, live string) {
	s.live[recorded] = live
	from, known := instantOf(recorded)
	if to, ok := instantOf(live); ok && known {
		s.instants[from] = to
	}
}

// translate puts this run's values where a recorded value repeats those that the service sent.
func (s *Set) translate(text string) string {
	if len(s.live) == 0 || len(text) < len("1700000000") {
		return text
	}
	if live := s.live[text]; live != "" {
		return live
	}
	var out strings.Builder
	copied, at := 0, 0
	for p := range payload.SplitWords(text, nil) {
		at += len(p.Gap) + len(p.Text)
		live := s.live[p.Text]
		if live == "" && p.IsTime {
			live = s.translateTime(p.Text)
		}
		if live != "" {
			out.WriteString(text[copied:at-len(p.Text)] + live)
			copied = at
		}
	}
	return out.String() + text[copied:]
}

var zoneEnd = regexp.MustCompile(`(?:Z|[+-]\d\d(?::\d\d)?)$`)

// translateTime returns the live counterpart of a time in the same notation, or "".
func (s *Set) translateTime(text string) string {
	recorded, ok := instantOf(text)
	live, paired := s.instants[recorded]
	if !paired {
		live, paired = s.instants[recorded-1] // the database rounds nanoseconds, which were cut off here
	}
	if !ok || !paired {
		return ""
	}
	zone := []string{0: "", 1: "Z", 3: "+00", 6: "+00:00"}[len(zoneEnd.FindString(text))]
	return time.UnixMicro(live).UTC().Format("2006-01-02"+text[10:11]+"15:04:05.999999") + zone
}
