package stubs

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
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

// timeKey is a time that is written out, as an instant, since the database gives it back in a notation of its
// own. It is the text of a count since 1970.
type timeKey struct {
	micros int64
	count  string
}

func timeKeyOf(text string) timeKey {
	if t, ok := payload.ParseTimestamp(text, payload.Location{}, 0); ok && !payload.IsInteger(strings.Replace(text, ".", "", 1)) {
		return timeKey{micros: t.At}
	}
	return timeKey{count: text}
}

// timesAgree reports whether a live time may be the recorded one, or as far from its statement, so that "the
// last 7 days" is not answered for "the last 30". The starts of the statements are in Unix microseconds.
func timesAgree(f fill, recordedStart, liveStart int64) bool {
	recorded, wasTime := payload.ParseTimestamp(f.text, payload.Location{}, recordedStart)
	live, isTime := payload.ParseTimestamp(f.live, payload.Location{}, liveStart)
	const minute, weekend = int64(time.Minute / time.Microsecond), int64(50 * time.Hour / time.Microsecond)
	// The first or last second of a minute may be the bound of a week or a year, which is at any distance.
	isBound := func(at int64) bool { return at%minute == 0 || at%minute >= minute-1e6 }
	if !wasTime || !isTime || isBound(recorded.At) && isBound(live.At) {
		return true
	}
	// The slack is for zones, working days and months of other lengths.
	apart := func(a, b int64) int64 { return max(a-b, b-a) }
	slack := weekend + apart(recorded.At, recordedStart)/8
	return min(apart(live.At, recorded.At), apart(live.At-liveStart, recorded.At-recordedStart)) <= slack
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// inQuotes returns a secret as it stands between the quotes of an array's member or a JSON string. One that was only seen there is so already.
func inQuotes(secret string) string {
	if jsontext.Value(`"` + secret + `"`).IsValid() {
		return secret
	}
	return quoteEscaper.Replace(secret)
}

// respells reports whether a text is a known secret as bytea or an array holds it.
func respells(text, secret string) bool {
	return secret != "" && (text == inQuotes(secret) || len(text) == 2*len(secret) && text == hex.EncodeToString([]byte(secret)))
}

// sentTime is a recorded time with the live one that a statement had in its place.
type sentTime struct {
	fill
	by *stub
}

func (s *Set) pairTimes(f fill, by *stub) {
	const mostKept = 1000
	key := timeKeyOf(f.text)
	s.times[key] = append(s.times[key][max(0, len(s.times[key])-mostKept):], sentTime{f, by})
}

// translate puts this run's values where a recorded value of some row repeats those that the service sent.
func (s *Set) translate(text string, row []evidence.SQLValue) string {
	if len(s.live)+len(s.times) == 0 || len(text) < len("1700000000") {
		return text
	}
	if live := s.liveInRow(text); live != "" {
		return live
	}
	if sent := s.times[timeKey{count: text}]; sent != nil {
		return sentWith(row, sent).live
	}
	var out strings.Builder
	copied, at := 0, 0
	for p := range payload.SplitWords(text, nil) {
		at += len(p.Gap) + len(p.Text)
		live := s.liveInRow(p.Text)
		if p.IsTime {
			live = s.translateTime(p.Text, row)
		}
		if live != "" {
			out.WriteString(text[copied:at-len(p.Text)] + live)
			copied = at
		}
	}
	return out.String() + text[copied:]
}

func (s *Set) liveInRow(recorded string) string {
	if s.origins.shownLater[recorded] {
		return ""
	}
	return s.live[recorded]
}

var zoneEnd = regexp.MustCompile(`(?:Z|[+-]\d\d(?::?\d\d)?)$`)

// translateTime returns the live counterpart of a time in the same notation, or "".
func (s *Set) translateTime(text string, row []evidence.SQLValue) string {
	key := timeKeyOf(text)
	if s.times[key] == nil {
		key.micros-- // the database rounds nanoseconds, which the key cuts off
	}
	if s.times[key] == nil {
		return ""
	}
	sent := sentWith(row, s.times[key])
	if sent.text == text {
		return sent.live
	}
	live := timeKeyOf(sent.live)
	if sent.live == sent.text || live.count != "" {
		return ""
	}
	zone := []string{0: "", 1: "Z", 3: "+00", 5: "+0000", 6: "+00:00"}[len(zoneEnd.FindString(text))]
	return time.UnixMicro(live.micros).UTC().Format("2006-01-02"+text[10:11]+"15:04:05.999999") + zone
}

// sentWith chooses among the statements that were recorded with one time, as those within a second may be. The one
// that wrote a row has the most of its values, sent or returned. Of equals it is the last.
func sentWith(row []evidence.SQLValue, sent []sentTime) sentTime {
	best, most := sent[len(sent)-1], 0
	if !slices.ContainsFunc(sent, func(t sentTime) bool { return t.live != best.live }) {
		return best
	}
	for _, t := range sent {
		shared := 0
		for _, value := range row {
			if value != nil && t.by.hasValue(*value) {
				shared++
			}
		}
		if shared >= most {
			best, most = t, shared
		}
	}
	return best
}

func (st *stub) hasValue(text string) bool {
	if results := st.call.Results; len(results) > 0 && len(results[0].Rows) == 1 &&
		slices.ContainsFunc(results[0].Rows[0], func(v evidence.SQLValue) bool { return v != nil && *v == text }) {
		return true
	}
	return slices.ContainsFunc(st.leaves, func(l payload.Leaf) bool { return l.Text == text })
}
