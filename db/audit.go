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

func eventColumns(e *Event) columns {
	return columns{"number": &e.Number, "at": millis{&e.At}, "actor": &e.Actor, "action": &e.Action, "subject": &e.Subject, "detail": &e.Detail}
}

// AddEvent appends to the audit log and numbers the event itself.
func (tx *Tx) AddEvent(ctx context.Context, e Event) error {
	last, err := tx.LastEvent(ctx)
	if err != nil {
		return err
	}
	e.Number = last + 1
	return tx.insert(ctx, "audit", eventColumns(&e))
}

// LastEvent returns the number of the newest event, or 0.
func (tx *Tx) LastEvent(ctx context.Context) (int64, error) {
	return value[int64](ctx, tx, `SELECT coalesce(max(number), 0) FROM audit`)
}

// Events lists up to n events, newest first, from below a number or, with 0, from the top.
func (tx *Tx) Events(ctx context.Context, below int64, n int) ([]Event, error) {
	var c conditions
	c.below("number", below)
	return page(ctx, tx, eventColumns, "audit", c, "number DESC", n)
}
