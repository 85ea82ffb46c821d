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

	selectWholeAcceptances = `SELECT ` + acceptanceFields + `, a.counts` + fromAcceptances
)

func acceptanceColumns(a *Acceptance) columns {
	return columns{
		&a.ID, &a.Service, &a.ServiceID, &a.ReportID, &a.Build, &a.ThisBuildOnly, &a.Owner, &a.Reason, &a.Until,
		&a.Author, &a.AuthorID, millis{&a.CreatedAt}, millis{&a.ReopenedAt}, &a.ReopenedBy, asJSON(&a.Match),
	}
}

func wholeAcceptanceColumns(a *Acceptance) columns {
	return append(acceptanceColumns(a), asJSON(&a.Counts))
}

// OpenAcceptances returns, oldest first and whole, a service's acceptances that are not reopened
// and do not end before today. grader.InEffect decides which of them apply.
func (tx *Tx) OpenAcceptances(ctx context.Context, serviceID string, now time.Time) ([]grader.Acceptance, error) {
	rows, err := all(ctx, tx, wholeAcceptanceColumns, selectWholeAcceptances+`
		WHERE a.service_id = $1 AND a.until_day >= $2 AND a.reopened_at = 0 ORDER BY a.created_at`, serviceID, day(now))
	list := make([]grader.Acceptance, len(rows))
	for i := range rows {
		list[i] = rows[i].Acceptance
	}
	return list, err
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Acceptance returns an acceptance without its Counts.
func (tx *Tx) Acceptance(ctx context.Context, id string) (Acceptance, error) {
	return one(ctx, tx, acceptanceColumns, `SELECT `+acceptanceFields+fromAcceptances+` WHERE a.id = $1`, id)
}

// WholeAcceptance returns an acceptance with its Counts.
func (tx *Tx) WholeAcceptance(ctx context.Context, id string) (Acceptance, error) {
	return one(ctx, tx, wholeAcceptanceColumns, selectWholeAcceptances+` WHERE a.id = $1`, id)
}

// AcceptanceFilter picks acceptances.
type AcceptanceFilter struct {
	ServiceID string
	// LiveAt and EndedAt, if set, pick those that are and are not still in effect at that moment.
	LiveAt, EndedAt time.Time
	// Since leaves out those whose end date is before it.
	Since time.Time
	After Cursor
}

// Acceptances lists up to n acceptances, newest first, without their Counts.
func (tx *Tx) Acceptances(ctx context.Context, f AcceptanceFilter, n int) ([]Acceptance, error) {
	var c conditions
	c.equal("a.service_id", f.ServiceID)
	if !f.LiveAt.IsZero() {
		c.add("a.reopened_at = 0 AND a.until_day >= ?", day(f.LiveAt))
	}
	if !f.EndedAt.IsZero() {
		c.add("(a.reopened_at <> 0 OR a.until_day < ?)", day(f.EndedAt))
	}
	if !f.Since.IsZero() {
		c.add("a.until_day >= ?", day(f.Since))
	}
	if f.After.ID != "" {
		c.add("(a.created_at, a.id) < (?, ?)", at(f.After.CreatedAt), f.After.ID)
	}
	return all(ctx, tx, acceptanceColumns,
		`SELECT `+acceptanceFields+fromAcceptances+c.where()+` ORDER BY a.created_at DESC, a.id DESC`+limit(n), c.args...)
}

// CreateAcceptance stores a new acceptance. Its Counts, which for a baseline can be long, go in
// a column of their own.
func (tx *Tx) CreateAcceptance(ctx context.Context, a *Acceptance) error {
	match := a.Match
	match.Counts = nil
	return tx.exec(ctx, `INSERT INTO acceptances (id, service_id, report_id, build, this_build_only, owner, reason, until_day,
		author, author_id, created_at, reopened_at, reopened_by, covers, counts)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0, '', $12, $13)`,
		a.ID, a.ServiceID, a.ReportID, a.Build, a.ThisBuildOnly, a.Owner, a.Reason, a.Until,
		a.Author, a.AuthorID, at(a.CreatedAt), asJSON(&match), asJSON(&a.Counts))
}

// UpdateAcceptance stores an acceptance's end date and reopening. It returns ErrConflict for one
// that has been reopened.
func (tx *Tx) UpdateAcceptance(ctx context.Context, a *Acceptance) error {
	return tx.change(ctx, ErrConflict, `UPDATE acceptances SET until_day = $2, reopened_at = $3, reopened_by = $4 WHERE id = $1 AND reopened_at = 0`,
		a.ID, a.Until, at(a.ReopenedAt), a.ReopenedBy)
}
