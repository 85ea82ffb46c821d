package app

import (
	"context"
	"strconv"

	"shipgrade/db"
)

// audit adds a line to the log in the transaction of the change itself, so neither is without the other.
func (a *App) audit(ctx context.Context, tx *db.Tx, by Actor, action, subject, detail string) error {
	return tx.AddEvent(ctx, db.Event{At: a.Now(), Actor: by.Name, Action: action, Subject: subject, Detail: detail})
}

// AuditLog lists who changed what, newest first.
func (a *App) AuditLog(ctx context.Context, by Actor, q HistoryQuery) (Page[db.Event], error) {
	return view(ctx, a, by, MayManage, func(tx *db.Tx) (Page[db.Event], error) {
		events, err := tx.Events(ctx, q.After, defaultPageSize+1)
		return pageOf(events, defaultPageSize, func(e *db.Event) string { return strconv.FormatInt(e.Number, 10) }), err
	})
}
