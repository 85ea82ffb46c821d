package db

import (
	"context"
	"database/sql/driver"
	"time"

	"shipgrade/grader"
)

// Acceptance is an acceptance's row.
type Acceptance struct {
	grader.Acceptance
	ServiceID string `json:"-"`
	AuthorID  string `json:"-"`
}

const fromAcceptances = `acceptances a JOIN services s ON s.id = a.service_id`

func acceptanceColumns(a *Acceptance) columns {
	return columns{
		"id": &a.ID, "service_id": &a.ServiceID, "s.name": &a.Service, "report_id": &a.ReportID, "covers": asJSON(&a.Match),
		"build": &a.Build, "this_build_only": &a.ThisBuildOnly, "owner": &a.Owner, "reason": &a.Reason, "until_day": &a.Until,
		"author": &a.Author, "author_id": &a.AuthorID, "created_at": millis{&a.CreatedAt},
		"reopened_at": millis{&a.ReopenedAt}, "reopened_by": &a.ReopenedBy,
	}
}

func wholeAcceptanceColumns(a *Acceptance) columns {
	return acceptanceColumns(a).with(columns{"counts": asJSON(&a.Counts)})
}

// OpenAcceptances returns, oldest first and whole, a service's acceptances that are not reopened
// and do not end before today. grader.InEffect decides which of them apply.
func (tx *Tx) OpenAcceptances(ctx context.Context, serviceID string, now time.Time) ([]grader.Acceptance, error) {
	rows, err := all(ctx, tx, wholeAcceptanceColumns, fromAcceptances+`
		WHERE a.service_id = $1 AND a.until_day >= $2 AND a.reopened_at = 0 ORDER BY a.created_at`, serviceID, day(now))
	list := make([]grader.Acceptance, len(rows))
	for i := range rows {
		list[i] = rows[i].Acceptance
	}
	return list, err
}

// AcceptanceTerm is the part of an open acceptance that can change.
type AcceptanceTerm struct{ ID, Until string }

// OpenTerms lists the terms of OpenAcceptances, the soonest to end first.
func (tx *Tx) OpenTerms(ctx context.Context, serviceID string, now time.Time) ([]AcceptanceTerm, error) {
	return all(ctx, tx, func(t *AcceptanceTerm) columns { return columns{"id": &t.ID, "until_day": &t.Until} },
		`acceptances WHERE service_id = $1 AND until_day >= $2 AND reopened_at = 0 ORDER BY until_day, id`, serviceID, day(now))
}

// HasLongAcceptances reports whether the Counts of OpenAcceptances are too long to read while others wait.
func (tx *Tx) HasLongAcceptances(ctx context.Context, serviceID string, now time.Time) (bool, error) {
	const maxBytes = 1 << 20
	bytes, err := value[int64](ctx, tx, `SELECT coalesce(sum(octet_length(counts)), 0) FROM acceptances
		WHERE service_id = $1 AND until_day >= $2 AND reopened_at = 0`, serviceID, day(now))
	return bytes > maxBytes, err
}

// Acceptance returns an acceptance without its Counts.
func (tx *Tx) Acceptance(ctx context.Context, id string) (Acceptance, error) {
	return one(ctx, tx, acceptanceColumns, fromAcceptances+` WHERE a.id = $1`, id)
}

// AcceptancesByID returns those of some acceptances that there are, without their Counts.
func (tx *Tx) AcceptancesByID(ctx context.Context, ids []string) (map[string]*Acceptance, error) {
	return byID(ctx, tx, acceptanceColumns, fromAcceptances, "a.id", ids, acceptanceID)
}

// WholeAcceptancesByID is AcceptancesByID with their Counts.
func (tx *Tx) WholeAcceptancesByID(ctx context.Context, ids []string) (map[string]*Acceptance, error) {
	return byID(ctx, tx, wholeAcceptanceColumns, fromAcceptances, "a.id", ids, acceptanceID)
}

func acceptanceID(a *Acceptance) string { return a.ID }

// AcceptanceFilter picks acceptances.
type AcceptanceFilter struct {
	ServiceID string
	// LiveAt and EndedAt, if set, pick those that are and are not still in effect at that moment.
	LiveAt, EndedAt time.Time
	// Since leaves out those whose end date is before it.
	Since time.Time
	// FindingKey picks those that covered a finding when they were made.
	FindingKey string
	// EndsBy, a day, leaves out those whose end date is after it.
	EndsBy string
	// SoonestFirst sorts by end date, in place of newest first.
	SoonestFirst bool
	// After is an AcceptanceCursor.
	After Cursor
}

// AcceptanceCursor returns an acceptance's place in a list of either order.
func AcceptanceCursor(a *grader.Acceptance) Cursor {
	return Cursor{StartedAt: a.Ends().AddDate(0, 0, -1), CreatedAt: a.CreatedAt, ID: a.ID}
}

// Acceptances lists up to n acceptances, without their Counts.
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
	if f.FindingKey != "" {
		c.add("a.counts LIKE ?", `%"`+f.FindingKey+`"%`)
	}
	if f.EndsBy != "" {
		c.add("a.until_day <= ?", f.EndsBy)
	}
	if !f.SoonestFirst {
		c.after("a.created_at, a.id", f.After)
		return page(ctx, tx, acceptanceColumns, fromAcceptances, c, "a.created_at DESC, a.id DESC", n)
	}
	if f.After.ID != "" {
		c.add("(a.until_day, a.created_at, a.id) > (?, ?, ?)", day(f.After.StartedAt), at(f.After.CreatedAt), f.After.ID)
	}
	return page(ctx, tx, acceptanceColumns, fromAcceptances, c, "a.until_day, a.created_at, a.id", n)
}

// EncodedAcceptance is an acceptance with the text of its Counts, which for a baseline is long in the making.
type EncodedAcceptance struct {
	Acceptance
	counts driver.Value
}

// EncodeAcceptance needs no transaction.
func EncodeAcceptance(a Acceptance) (EncodedAcceptance, error) {
	text, err := asJSON(&a.Counts).Value()
	return EncodedAcceptance{a, text}, err
}

// CreateAcceptance stores a new acceptance. Its Counts go in a column of their own.
func (tx *Tx) CreateAcceptance(ctx context.Context, a *EncodedAcceptance) error {
	match := a.Match
	match.Counts = nil
	return tx.insert(ctx, "acceptances", acceptanceColumns(&a.Acceptance).with(columns{"covers": asJSON(&match), "counts": a.counts}))
}

// UpdateAcceptance stores an acceptance's end date and reopening. It returns ErrConflict for one
// that has been reopened.
func (tx *Tx) UpdateAcceptance(ctx context.Context, a *Acceptance) error {
	return tx.change(ctx, ErrConflict, `UPDATE acceptances SET until_day = $2, reopened_at = $3, reopened_by = $4 WHERE id = $1 AND reopened_at = 0`,
		a.ID, a.Until, at(a.ReopenedAt), a.ReopenedBy)
}
