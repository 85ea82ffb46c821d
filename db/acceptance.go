package db

import (
	"context"
	"time"

	"shipgrade/grader"
)

// Acceptance is an acceptance's row.
type Acceptance struct {
	grader.Acceptance
	ServiceID string `json:"-"`
	AuthorID  string `json:"-"`
}

const (
	acceptanceFields = `a.id, s.name, a.service_id, a.report_id, a.build, a.this_build_only, a.owner, a.reason, a.until_day,
		a.author, a.author_id, a.created_at, a.reopened_at, a.reopened_by, a.covers`
	fromAcceptances = ` FROM acceptances a JOIN services s ON s.id = a.service_id`
)

func acceptanceColumns(a *Acceptance) columns {
	return columns{
		&a.ID, &a.Service, &a.ServiceID, &a.ReportID, &a.Build, &a.ThisBuildOnly, &a.Owner, &a.Reason, &a.Until,
		&a.Author, &a.AuthorID, millis{&a.CreatedAt}, millis{&a.ReopenedAt}, &a.ReopenedBy, asJSON(&a.Match),
	}
}

// OpenAcceptances returns, oldest first and whole, a service's acceptances that are not reopened
// and do not end before today. grader.InEffect decides which of them apply.
func (tx *Tx) OpenAcceptances(ctx context.Context, serviceID string, now time.Time) ([]grader.Acceptance, error) {
	rows, err := all(ctx, tx, func(a *Acceptance) columns { return append(acceptanceColumns(a), asJSON(&a.Counts)) },
		`SELECT `+acceptanceFields+`, a.counts`+fromAcceptances+`
		WHERE a.service_id = $1 AND a.until_day >= $2 AND a.reopened_at = 0 ORDER BY a.created_at`, serviceID, day(now))
	list := make([]grader.Acceptance, len(rows))
	for i := range rows {
		list[i] = rows[i].Acceptance
	}
	return list, err
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }
