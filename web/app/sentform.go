package app

import (
	"context"
	"time"

	"shipgrade/db"
)

// FormLife is how long a form that took effect is remembered: as long as a session can last.
const FormLife = 14 * 24 * time.Hour

// ErrSentAlready refuses a form that has taken effect before.
var ErrSentAlready error = refusal{ErrConflict, "This form was sent already, and took effect then."}

// A SentForm is a request that must take effect once, however often it arrives. The first Update under
// it notes that in its own transaction, so the effect and the note are never without each other.
type SentForm struct {
	// ID is called as the form is about to take effect. It returns what is the same for every
	// sending of it, or "" if they cannot be told apart.
	ID func() string
	// TookEffect is whether this sending is the one that did.
	TookEffect bool
}

type sentFormKey struct{}

// WithSentForm returns a context whose workflows run for that form.
func WithSentForm(ctx context.Context, form *SentForm) context.Context {
	return context.WithValue(ctx, sentFormKey{}, form)
}

// updateOnce is the store's Update, but ErrSentAlready for a form that has taken effect.
func (e *Env) updateOnce(ctx context.Context, fn func(*db.Tx) error) error {
	var id string
	form, _ := ctx.Value(sentFormKey{}).(*SentForm)
	if form != nil && !form.TookEffect {
		id = form.ID()
	}
	if id == "" {
		return e.store.Update(ctx, fn)
	}
	err := e.store.Update(ctx, func(tx *db.Tx) error {
		if err := tx.AddSentForm(ctx, id, e.Now().Add(FormLife)); err != nil {
			return Explain(err, ErrConflict, "%v", ErrSentAlready)
		}
		return fn(tx)
	})
	form.TookEffect = err == nil
	return err
}

// Forms keeps the replies to the forms that took effect.
type Forms struct{ *Env }

// Reply returns the reply to a form: empty while it is being made, and ErrNotFound if the form took no effect.
func (f Forms) Reply(ctx context.Context, id string) (string, error) {
	return View(ctx, f.Env, Actor{}, MayAnyone, func(tx *db.Tx) (string, error) { return tx.SentFormReply(ctx, id) })
}

// SaveReply stores the reply to a form, and remembers the form for a time from now.
func (f Forms) SaveReply(ctx context.Context, id, reply string, life time.Duration) error {
	return Write(ctx, f.Env, func(tx *db.Tx) error { return tx.SetSentFormReply(ctx, id, reply, f.Now().Add(life)) })
}
