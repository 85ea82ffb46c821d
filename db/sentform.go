package db

import (
	"context"
	"time"
)

// AddSentForm notes that a form takes effect. It returns ErrConflict if it has before.
func (tx *Tx) AddSentForm(ctx context.Context, id string, expires time.Time) error {
	return tx.insertUnique(ctx, "sent_forms", columns{"id": id, "reply": "", "expires_at": at(expires)})
}

// SentFormReply returns the reply to a form that took effect; empty while that is not known.
func (tx *Tx) SentFormReply(ctx context.Context, id string) (string, error) {
	return value[string](ctx, tx, `SELECT reply FROM sent_forms WHERE id = $1`, id)
}

// SetSentFormReply stores the reply to a form.
func (tx *Tx) SetSentFormReply(ctx context.Context, id, reply string, expires time.Time) error {
	return tx.update(ctx, "sent_forms", id, columns{"reply": reply, "expires_at": at(expires)})
}
