package payload

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour

	monthName   = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	space       = `(?:[ \x{a0}\x{202f}]|&nbsp;){1,2}`
	weekday     = `(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\.?,?` + space + `)?`
	dayOfMonth  = `\d\d?(?:st|nd|rd|th)?`
	writtenDate = weekday + `(?:` + monthName + `\.?` + space + dayOfMonth + `,?` + space + `\d{4}|` +
		dayOfMonth + `(?:\.?` + space + `|[-/])` + monthName + `(?:\.?,?` + space + `|[-/])\d{4}|` +
		`\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})`
	halfOfDay    = `(?:` + space + `)?[ap](?:\.m\.|m\b)`
	writtenClock = `\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:` + halfOfDay + `)?|\d\d?` + halfOfDay + `|noon\b|midnight\b`
	writtenAge   = `(\d{1,4}|an?|a few|less than a)` + space + `(sec|min|hour|day|week|month|year)(?:ond|ute)?s?` + space + `ago|(?:just )?now\b`
)

var (
	// The groups are the date, its clock, a clock alone, and the count and the unit of an age.
	writtenTime = regexp.MustCompile(`(?i)\b(?:(` + writtenDate + `)(?:(?:,?` + space + `(?:at |- )?|[T:])(` + writtenClock + `))?|(` + writtenClock + `)|` + writtenAge + `)`)
	dateStart   = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	monthInText = regexp.MustCompile(`(?i)\b` + monthName)
	digitRun    = regexp.MustCompile(`\d+`)
)

// StartsWithDate reports whether a text starts with a date as ISO 8601 writes it.
func StartsWithDate(s string) bool { return dateStart.MatchString(s) }

// WrittenTimes finds the dates, times of day and ages that are written for people. It leaves out what ParseTimestamp reads.
func WrittenTimes(s string) []Span {
	if !HasDigit(s) && !slices.ContainsFunc([]string{"ago", "now", "Now", "oon", "idnight"}, func(word string) bool { return strings.Contains(s, word) }) ||
		ReadsAsTime(s, Location{}, 0) {
		return nil
	}
	return slices.DeleteFunc(spansOf(writtenTime, s), func(found Span) bool { return timeStart.MatchString(s[found.Start:]) })
}

// ParseWrittenTime reads one of WrittenTimes. It gives two readings where the day and the month may be either way round.
func ParseWrittenTime(s string, callStart int64) (readings []Timestamp) {
	start, m := time.UnixMicro(callStart).UTC(), writtenTime.FindStringSubmatch(s)
	if m == nil {
		return nil
	}
	date, clock := m[1], m[2]+m[3]
	if date == "" && clock == "" {
		return []Timestamp{age(m[4], m[5], start)}
	}
	sinceMidnight, resolution := parseClock(clock)
	stamp := func(t time.Time, notation string) Timestamp {
		return Timestamp{At: t.UnixMicro(), distance: t.Sub(start), notation: notation + resolution.String(), resolution: resolution, zoneless: true, round: resolution > time.Second}
	}
	if date == "" {
		t := start.Truncate(day).Add(sinceMidnight)
		one := stamp(t.Add(-t.Sub(start).Round(day)), "clock")
		one.partial = true
		return []Timestamp{one}
	}
	for notation, t := range parseDate(date) {
		readings = append(readings, stamp(t.Add(sinceMidnight), notation))
	}
	return readings
}

func numbersIn(s string) (all []int) {
	for _, digits := range digitRun.FindAllString(s, -1) {
		n, _ := strconv.Atoi(digits) // one too large is no part of a date, and neither is what Atoi makes of it
		all = append(all, n)
	}
	return all
}

// parseDate returns each reading by its notation.
func parseDate(s string) map[string]time.Time {
	readings, n := map[string]time.Time{}, numbersIn(s)
	add := func(notation string, year, month, dayOfMonth int) {
		if t := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC); t.Day() == dayOfMonth && t.Year() == year {
			readings[notation] = t
		}
	}
	switch name := monthInText.FindStringIndex(s); {
	case name != nil:
		month := 1 + strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", strings.ToLower(s[name[0]:name[0]+3]))/4
		add("named"+strconv.FormatBool(HasDigit(s[:name[0]])), n[1], month, n[0])
	case n[0] > 31:
		add("ymd"+s[strings.LastIndexAny(s, "-/."):][:1], n[0], n[1], n[2])
	default:
		add("dmy"+s[strings.LastIndexAny(s, "-/."):][:1], n[2], n[1], n[0])
		add("mdy"+s[strings.LastIndexAny(s, "-/."):][:1], n[2], n[0], n[1])
	}
	return readings
}

func parseClock(s string) (sinceMidnight, resolution time.Duration) {
	s = strings.ReplaceAll(strings.ToLower(s), "&nbsp;", "")
	switch s {
	case "":
		return 0, day
	case "midnight":
		return 0, time.Minute
	case "noon":
		return day / 2, time.Minute
	}
	n, resolution := append(numbersIn(s), 0, 0), time.Minute
	if strings.Count(s, ":") > 1 {
		resolution = time.Second
	}
	if strings.Contains(s, "m") {
		n[0] = n[0]%12 + 12*strings.Count(s, "p")
	}
	return time.Duration(n[0])*time.Hour + time.Duration(n[1])*time.Minute + time.Duration(n[2])*time.Second, resolution
}

// age reads "3 minutes ago", which may be rounded either way. Anything under a minute is one age.
func age(count, unit string, start time.Time) Timestamp {
	length := map[string]time.Duration{"min": time.Minute, "hour": time.Hour, "day": day, "week": 7 * day, "month": 30 * day, "year": 365 * day}[strings.ToLower(unit)]
	n := min(append(numbersIn(count), 1)[0], 200)
	length = cmp.Or(length, time.Minute)
	back := time.Duration(n+1) * length
	if unit == "" || strings.EqualFold(unit, "sec") {
		back = length
	}
	return Timestamp{At: start.Add(-back).UnixMicro(), distance: -back, notation: "age", resolution: length * 3 / 2, partial: true}
}
