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
		`\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d\b|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일])`
	halfOfDay    = `(?:` + space + `)?[ap](?:\.m\.|m\b)`
	writtenClock = `\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:` + halfOfDay + `)?|\d\d?` + halfOfDay + `|noon\b|midnight\b`
	writtenAge   = `(\d{1,4}|an?|a few|less than a)` + space + `(sec|min|hour|day|week|month|year)(?:ond|ute)?s?` + space + `ago|(?:just )?now\b`
)

var (
	// The groups are the date, its clock, a clock alone, and the count and the unit of an age.
	writtenTime = regexp.MustCompile(`(?i)\b(?:(` + writtenDate + `)(?:(?:,?` + space + `(?:at |- )?|[T:])(` + writtenClock + `))?|(` + writtenClock + `)|` + writtenAge + `)`)
	ctime       = regexp.MustCompile(`(?i)\b` + weekday + `(` + monthName + ` +\d\d?) (\d\d:\d\d:\d\d) (?:UTC |GMT )?(\d{4})\b`)
	fileStamp   = regexp.MustCompile(`(20\d\d)-?([01]\d)-?([0-3]\d)[T_-]?([0-2]\d)[-.]?([0-5]\d)[-.]?([0-5]\d)`)
	dateStart   = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	monthInText = regexp.MustCompile(`(?i)\b` + monthName)
	digitRun    = regexp.MustCompile(`\d+`)
)

// StartsWithDate reports whether a text starts with a date as ISO 8601 writes it.
func StartsWithDate(s string) bool { return dateStart.MatchString(s) }

// WrittenTimes finds the dates, times of day and ages that are written for people. It leaves out what ParseTimestamp reads.
func WrittenTimes(s string) []Span {
	lower := strings.ToLower(s)
	if !mayHaveDateOrClock(lower) && !slices.ContainsFunc([]string{"ago", "now", "noon", "midnight"}, func(word string) bool { return strings.Contains(lower, word) }) ||
		ReadsAsTime(s, Location{}, 0) {
		return nil
	}
	return slices.DeleteFunc(spansOf(writtenTime, s), func(found Span) bool { return timeStart.MatchString(s[found.Start:]) })
}

// mayHaveDateOrClock spares most texts the slow pattern: each date and clock has one of a few things after a number, or a year.
func mayHaveDateOrClock(lower string) bool {
	for _, number := range runs(lower, isDigit) {
		rest, digits := lower[number.End:], number.End-number.Start
		if number.Start > 0 && IsAlphanumeric(lower[number.Start-1]) {
			continue
		}
		if digits == len("2006") && (rest == "" || !IsAlphanumeric(rest[0]) || rest[0] == 't') && (lower[number.Start] == '1' || lower[number.Start] == '2') {
			return true
		}
		rest = strings.TrimLeft(rest, " \u00a0\u202f")
		if digits <= 2 && slices.ContainsFunc([]string{":", "/", "&", "am", "pm", "a.m", "p.m"}, func(next string) bool { return strings.HasPrefix(rest, next) }) {
			return true
		}
	}
	return false
}

// Stamps finds the times that have the clock before the year, as ctime writes them, or no colons, as in a file name.
func Stamps(s string) []Span {
	if !strings.Contains(s, "20") {
		return nil
	}
	if found := spansOf(ctime, s); found != nil {
		return found
	}
	return slices.DeleteFunc(spansOf(fileStamp, s), func(p Span) bool {
		return p.Start > 0 && isDigit(s[p.Start-1]) || p.End < len(s) && isDigit(s[p.End])
	})
}

// StampAsWritten respells one of Stamps for ParseWrittenTime.
func StampAsWritten(s string) string {
	return fileStamp.ReplaceAllString(ctime.ReplaceAllString(s, "$1 $3 $2"), "$1-$2-$3 $4:$5:$6")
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
		add("ymd"+separator(s), n[0], n[1], n[2])
	case n[2] < 100:
		add("dmyy", 2000+n[2], n[1], n[0])
		add("mdyy", 2000+n[2], n[0], n[1])
	default:
		add("dmy"+separator(s), n[2], n[1], n[0])
		add("mdy"+separator(s), n[2], n[0], n[1])
	}
	return readings
}

// separator returns the byte before the last number of a date.
func separator(date string) string {
	head := strings.TrimRight(date[:strings.LastIndexAny(date, "0123456789")], "0123456789")
	return head[len(head)-1:]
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
