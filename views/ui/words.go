package ui

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
	"shipgrade/views/links"
)

// Dash stands for a missing value.
const Dash = "–"

// Int writes a whole number without separators.
func Int[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// Ago words the time from t to now.
func Ago(t, now time.Time) string {
	if now.Sub(t) < time.Minute {
		return "just now"
	}
	return humanize.RelTime(t, now, "ago", "from now")
}

// Lifetime words how long a one-time link works: in days if it is more than one, else in hours.
func Lifetime(life time.Duration) string {
	const day = 24 * time.Hour
	if life > day {
		return wording.Plural(int64(life/day), "day")
	}
	return wording.Plural(int64(life/time.Hour), "hour")
}

// Date writes a day in UTC.
func Date(t time.Time) string { return t.UTC().Format("Jan 2, 2006") }

// ShortTime writes a moment in UTC, without its year.
func ShortTime(t time.Time) string { return t.UTC().Format("Jan 2 15:04 MST") }

// ReportName is what a person calls a report: its build or commit if it has one.
func ReportName(h *report.Header) string {
	if h.BuildName() != "" {
		return grader.ShortCommit(h.BuildName())
	}
	return "report " + grader.ShortID(h.ID)
}

// Command is a command line that sends something of a service to this server.
func Command(ctx context.Context, start, service string) string {
	return "shipgrade " + start + " --server " + links.Server(ctx) + " --service " + service
}

// OrDash returns text, or a dash if there is none.
func OrDash(text string) string { return cmp.Or(text, Dash) }
