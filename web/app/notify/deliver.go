package notify

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
	"shipgrade/web/webhook"
)

const (
	// claimTime outlasts any attempt. After it, a delivery whose server died is taken up again.
	claimTime = 6 * webhook.Timeout
	// The wait between attempts doubles from firstWait to longestWait, until the message is giveUpAge old.
	firstWait   = 5 * time.Second
	longestWait = 30 * time.Minute
	giveUpAge   = 24 * time.Hour
	// logAge is how long the log keeps a delivery.
	logAge = 30 * 24 * time.Hour
)

func newDelivery(webhookID string, m *webhook.Message) (db.Delivery, error) {
	body, err := m.Body()
	return db.Delivery{
		ID: db.NewID(), WebhookID: webhookID, Event: m.Event, Headline: m.Headline, Body: body,
		CreatedAt: m.At, State: db.Waiting, DueAt: m.At,
	}, err
}

// Deliver sends what is due: webhooks side by side, and each one's messages in order. Calls may
// overlap, on one server or several. When ctx ends, an attempt under way is finished and recorded.
func (wf *Workflows) Deliver(ctx context.Context) error {
	due, err := app.View(ctx, wf.Env, app.Actor{}, app.MayAnyone, func(tx *db.Tx) ([]string, error) { return tx.DueWebhooks(ctx, wf.Now()) })
	failures := make([]error, len(due))
	var senders sync.WaitGroup
	for i, id := range due {
		senders.Go(func() {
			for more := true; more && ctx.Err() == nil; {
				more, failures[i] = wf.deliverNext(ctx, id)
			}
		})
	}
	senders.Wait()
	return errors.Join(append(failures, err)...)
}

// deliverNext makes one attempt, outside any transaction, and reports whether the next message may follow.
func (wf *Workflows) deliverNext(ctx context.Context, webhookID string) (more bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), claimTime)
	defer cancel()
	var d db.Delivery
	var to db.Target
	err = app.Write(ctx, wf.Env, func(tx *db.Tx) (err error) {
		if d, err = tx.ClaimDelivery(ctx, webhookID, wf.Now(), wf.Now().Add(claimTime)); err == nil {
			to, err = tx.Target(ctx, webhookID)
		}
		return err
	})
	if errors.Is(err, db.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	outcome := wf.attempt(ctx, &d, to)
	next := wf.Now().Add(max(waitAfter(d.Attempts), outcome.Wait))
	if outcome.Retry && next.Before(d.CreatedAt.Add(giveUpAge)) {
		d.State, d.DueAt = db.Waiting, next
	}
	err = app.Write(ctx, wf.Env, func(tx *db.Tx) error { return tx.SaveDeliveryResult(ctx, &d) })
	return err == nil && d.State != db.Waiting, err
}

func waitAfter(attempts int) time.Duration { return min(firstWait<<min(attempts-1, 16), longestWait) }

// attempt leaves a delivery delivered or failed.
func (wf *Workflows) attempt(ctx context.Context, d *db.Delivery, to db.Target) webhook.Outcome {
	outcome := webhook.Outcome{Description: "Not sent: this server sends no webhooks"}
	if sender := wf.Sender; sender != nil {
		outcome = sender.Send(ctx, webhook.Request{URL: to.URL, Secret: to.Secret, ID: d.ID, Body: d.Body, At: d.TriedAt})
	}
	d.State, d.DueAt, d.Result = db.Failed, time.Time{}, outcome.Description
	if outcome.Delivered {
		d.State = db.Delivered
	}
	return outcome
}

// Test sends a test now, once, past any queue, and logs it. If it arrives, the messages
// that are waiting for a retry wait no longer.
func (wf *Workflows) Test(ctx context.Context, by app.Actor, id string) (db.Delivery, error) {
	var w db.Webhook
	// An Update, so that a form that is sent twice is stopped before its second test.
	to, err := app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (to db.Target, err error) {
		if w, err = findWebhook(ctx, tx, id); err != nil {
			return to, err
		}
		return tx.Target(ctx, id)
	})
	if err != nil {
		return db.Delivery{}, err
	}
	d, err := newDelivery(id, new(wf.origin().Test(w.Name)))
	if err != nil {
		return d, err
	}
	ctx = context.WithoutCancel(ctx) // what was sent is logged, whether or not anyone waits for it
	d.Attempts, d.TriedAt = 1, d.CreatedAt
	wf.attempt(ctx, &d, to)
	return app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (db.Delivery, error) {
		err := tx.AddDelivery(ctx, &d)
		if err == nil && d.State == db.Delivered {
			err = tx.MakeDeliveriesDue(ctx, id, wf.Now())
		}
		if err != nil {
			return d, err
		}
		return d, wf.Audit(ctx, tx, by, "webhook.test", w.Name, d.Result)
	})
}

// ResendInput names, optionally, a failed delivery to put back in the queue.
type ResendInput struct {
	Delivery string `json:"delivery" validate:"max=100,line"`
}

// Resend makes a webhook's waiting messages due, and tries the first at once. What has arrived is not sent again.
func (wf *Workflows) Resend(ctx context.Context, by app.Actor, id string, in ResendInput) (WebhookState, error) {
	w, err := app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (db.Webhook, error) {
		w, err := findWebhook(ctx, tx, id)
		if err = cmp.Or(err, fields.Check(in).Err()); err != nil {
			return w, err
		}
		if err := cmp.Or(tx.RequeueDelivery(ctx, id, in.Delivery, wf.Now()), tx.MakeDeliveriesDue(ctx, id, wf.Now())); err != nil {
			return w, err
		}
		return w, wf.Audit(ctx, tx, by, "webhook.resend", w.Name, "")
	})
	if err != nil {
		return WebhookState{}, err
	}
	if _, err := wf.deliverNext(ctx, id); err != nil {
		return WebhookState{}, err
	}
	return app.View(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (WebhookState, error) { return stateOf(ctx, tx, w) })
}

// Sweep announces the acceptances that are about to end, and drops old deliveries from the log.
func (wf *Workflows) Sweep(ctx context.Context, tx *db.Tx) error {
	if err := wf.announceEndings(ctx, tx); err != nil {
		return err
	}
	return tx.DropDeliveries(ctx, wf.Now().Add(-logAge))
}
