package db

import (
	"context"
	"time"
)

// Event is a line of the audit log.
type Event struct {
	Number  int64     `json:"number"`
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
	Detail  string    `json:"detail"`
}

// AddEvent appends to the audit log and numbers the event itself.
func (tx *Tx) AddEvent(ctx context.Context, e Event) error {
	return tx.exec(ctx, `INSERT INTO audit (number, at, actor, action, subject, detail)
		VALUES ((SELECT coalesce(max(number), 0) + 1 FROM audit), $1, $2, $3, $4, $5)`, at(e.At), e.Actor, e.Action, e.Subject, e.Detail)
}

// LastEvent returns the number of the newest event, or 0.
func (tx *Tx) LastEvent(ctx context.Context) (int64, error) {
	return one(ctx, tx, value[int64], `SELECT coalesce(max(number), 0) FROM audit`)
}

// Events lists up to n events, newest first, from below a number or, with 0, from the top.
func (tx *Tx) Events(ctx context.Context, below int64, n int) ([]Event, error) {
	var c conditions
	if below > 0 {
		c.add("number < ?", below)
	}
	return all(ctx, tx, func(e *Event) columns {
		return columns{&e.Number, millis{&e.At}, &e.Actor, &e.Action, &e.Subject, &e.Detail}
	}, `SELECT number, at, actor, action, subject, detail FROM audit`+c.where()+` ORDER BY number DESC`+limit(n), c.args...)
}
