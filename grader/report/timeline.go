package report

import (
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// Timeline is a service's graded reports, oldest first, with what happened between them.
type Timeline struct {
	Headline string    `json:"headline"`
	Reports  []Summary `json:"reports"`
	Events   []Event   `json:"events"`
}

// EventKind sorts the numbered marks of a timeline.
type EventKind string

// The kinds of event.
const (
	EventConfig     EventKind = "config"
	EventAcceptance EventKind = "acceptance"
	EventBuild      EventKind = "build"
)

// Event is something that may explain why a report differs from the one before it. The events of
// one report share a number.
type Event struct {
	Number   int       `json:"number"`
	ReportID string    `json:"report_id"`
	Kind     EventKind `json:"kind"`
	Text     string    `json:"text"`
}

// NewTimeline lays out graded reports, given oldest first, with their service's acceptances.
func NewTimeline(reports []Summary, acceptances []grader.Acceptance) Timeline {
	t := Timeline{Reports: reports, Headline: trendHeadline(reports)}
	at := make([][]Event, len(reports))
	for i := 1; i < len(reports); i++ {
		before, r := &reports[i-1], &reports[i]
		if r.Config != before.Config {
			at[i] = append(at[i], Event{Kind: EventConfig, Text: "Graded with " + r.Config.String() + ", after " + before.Config.String() + "."})
		}
		if r.Build != before.Build && r.Build != "" {
			at[i] = append(at[i], Event{Kind: EventBuild, Text: "Build " + grader.ShortCommit(r.Build) + "."})
		}
	}
	for _, a := range acceptances {
		made := slices.IndexFunc(reports, func(r Summary) bool { return r.ID == a.ReportID })
		if made < 0 {
			made = firstAfter(reports, &a, a.CreatedAt)
		}
		note(at, made, a.Author+" accepted "+a.Title+" until "+a.Until+".")
		if a.ReopenedAt.IsZero() || !a.ReopenedAt.Before(a.Ends()) {
			note(at, firstAfter(reports, &a, a.Ends()), "The acceptance of "+a.Title+" ended.")
		} else {
			note(at, firstAfter(reports, &a, a.ReopenedAt), a.ReopenedBy+" reopened "+a.Title+".")
		}
	}
	t.number(at)
	return t
}

func note(at [][]Event, place int, text string) {
	if place >= 0 {
		at[place] = append(at[place], Event{Kind: EventAcceptance, Text: text})
	}
}

// firstAfter returns the place of the first report in an acceptance's scope that was made after a
// moment, or -1 if there is none or the moment is before the timeline.
func firstAfter(reports []Summary, a *grader.Acceptance, moment time.Time) int {
	if !slices.ContainsFunc(reports, func(r Summary) bool { return r.CreatedAt.Before(moment) }) {
		return -1
	}
	return slices.IndexFunc(reports, func(r Summary) bool {
		return !r.CreatedAt.Before(moment) && a.HoldsFor(r.BuildName())
	})
}

func (t *Timeline) number(at [][]Event) {
	number := 0
	for i, events := range at {
		if len(events) > 0 {
			number++
		}
		for _, e := range events {
			e.Number, e.ReportID = number, t.Reports[i].ID
			t.Events = append(t.Events, e)
		}
	}
}

func trendHeadline(reports []Summary) string {
	if len(reports) == 0 {
		return "No graded report is in this range."
	}
	latest := &reports[len(reports)-1]
	var ready, streak int64
	blocked := map[grader.Family]int64{}
	for i := range reports {
		r := &reports[i]
		if r.Job == latest.Job && r.Verdict == latest.Verdict {
			streak++
		} else if r.Job == latest.Job {
			streak = 0
		}
		if r.Verdict == grader.Ready {
			ready++
		}
		for _, mark := range r.Marks {
			if mark.Blocking() {
				blocked[mark.Family]++
			}
		}
	}
	words := "Ready on " + wording.Commas(ready) + " of " + wording.Plural(len(reports), "report") + "; the latest"
	var origin string
	if latest.Job != "" {
		origin = " of the job " + latest.Job
	}
	if latest.Branch != "" && slices.ContainsFunc(reports, func(r Summary) bool { return r.Branch != latest.Branch }) {
		origin += " on " + latest.Branch
	}
	if origin != "" {
		words += "," + origin + ","
	}
	words += " is " + latest.Verdict.Label()
	if streak > 1 {
		words += ", " + wording.Commas(streak) + " in a row"
	}
	if most := mostBlocking(blocked); most != "" {
		words += "; " + most.Name() + " blocked most often (" + wording.Plural(blocked[most], "time") + ")"
	}
	return words + "."
}

func mostBlocking(blocked map[grader.Family]int64) (most grader.Family) {
	for _, info := range grader.Families() {
		if blocked[info.Family] > blocked[most] {
			most = info.Family
		}
	}
	return most
}
