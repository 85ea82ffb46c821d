package grader

import (
	"time"

	"shipgrade/grader/fields"
)

// Policy limits who may accept what, and for how long.
type Policy struct {
	MaxDays    int  `json:"max_days"`
	AdminsOnly bool `json:"admins_only"`
	Wildcards  bool `json:"wildcards"`
	Baselines  bool `json:"baselines"`
}

// LastDay returns the latest end date that an acceptance made now may have.
func (p Policy) LastDay(now time.Time) string {
	return now.UTC().AddDate(0, 0, p.MaxDays).Format(time.DateOnly)
}

// CheckUntil refuses an end date that is past, or further away than the policy allows.
func (p Policy) CheckUntil(until string, now time.Time) fields.Errors {
	var problems fields.Errors
	if today := now.UTC().Format(time.DateOnly); until < today {
		problems.Add("until", "must be today, "+today+" in UTC, or later")
	} else if until > p.LastDay(now) {
		problems.Add("until", "must be "+p.LastDay(now)+" at the latest: the policy allows "+Plural(p.MaxDays, "day"))
	}
	return problems
}

// Allows reports whether the policy has a kind of acceptance switched on.
func (p Policy) Allows(kind AcceptanceKind) bool {
	if kind == AcceptBaseline {
		return p.Baselines
	}
	return p.Wildcards || !kind.Wider()
}
