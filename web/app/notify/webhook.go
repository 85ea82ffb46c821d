package notify

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
	"shipgrade/web/app"
	"shipgrade/web/webhook"
)

// Workflows manage webhooks, and queue and send their messages.
type Workflows struct {
	*app.Env
	// PublicURL starts the links in messages. Without it they have none.
	PublicURL string
	// Sender posts the messages. Without one they are only logged.
	Sender *webhook.Sender
}

// WebhookInput describes a new webhook. Without a service it is for every service, and an event
// that is left out is on.
type WebhookInput struct {
	Name             string `json:"name" validate:"required,max=100,line"`
	URL              string `json:"url" validate:"required,max=2000,line"`
	Service          string `json:"service" validate:"text"`
	VerdictChanged   *bool  `json:"verdict_changed"`
	AcceptanceEnding *bool  `json:"acceptance_ending"`
}

// NewWebhook is a webhook with its signing secret, which is shown this once.
type NewWebhook struct {
	db.Webhook
	Secret string `json:"secret"`
}

func (in *WebhookInput) webhook(ctx context.Context, tx *db.Tx) (db.Webhook, error) {
	in.Name, in.URL = strings.TrimSpace(in.Name), strings.TrimSpace(in.URL)
	w := db.Webhook{ID: db.NewID(), Name: in.Name, VerdictChanged: true, AcceptanceEnding: true}
	app.SetIfGiven(&w.VerdictChanged, in.VerdictChanged)
	app.SetIfGiven(&w.AcceptanceEnding, in.AcceptanceEnding)
	problems := fields.Check(in)
	if err := webhook.CheckURL(in.URL); err != nil && problems.For("url") == "" {
		problems.Add("url", err.Error())
	}
	if strings.Contains(in.Name, "://") {
		problems.Add("name", "may not be a URL, since it is shown and logged")
	}
	if !w.VerdictChanged && !w.AcceptanceEnding {
		problems.Add("verdict_changed", "at least one of the two events must be on")
	}
	if in.Service == "" || len(problems) > 0 {
		return w, problems.Err()
	}
	service, err := tx.Service(ctx, in.Service)
	if errors.Is(err, app.ErrNotFound) {
		return w, fields.Invalid("service", "must be the name of a service")
	}
	w.Service, w.ServiceID = service.Name, service.ID
	return w, err
}

// Create adds a webhook. It is told of changes from now on, not of the present verdicts.
func (wf *Workflows) Create(ctx context.Context, by app.Actor, in WebhookInput) (NewWebhook, error) {
	return app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (NewWebhook, error) {
		w, err := in.webhook(ctx, tx)
		if err != nil {
			return NewWebhook{}, err
		}
		w.CreatedBy, w.CreatedAt = by.Name, wf.Now()
		to := db.Target{URL: in.URL, Secret: webhook.NewSecret()}
		if err := tx.CreateWebhook(ctx, &w, to); errors.Is(err, app.ErrConflict) {
			return NewWebhook{}, fields.Invalid("name", "is the name of another webhook")
		} else if err != nil {
			return NewWebhook{}, err
		}
		if err := recordVerdicts(ctx, tx, &w); err != nil {
			return NewWebhook{}, err
		}
		return NewWebhook{Webhook: w, Secret: to.Secret}, wf.Audit(ctx, tx, by, "webhook.create", w.Name, describeWebhook(&w))
	})
}

func describeWebhook(w *db.Webhook) string {
	var events []string
	if w.VerdictChanged {
		events = append(events, webhook.VerdictChanged)
	}
	if w.AcceptanceEnding {
		events = append(events, webhook.AcceptanceEnding)
	}
	return "For " + cmp.Or(w.Service, "every service") + ", on " + wording.List(events)
}

func findWebhook(ctx context.Context, tx *db.Tx, id string) (db.Webhook, error) {
	w, err := tx.Webhook(ctx, id)
	return w, app.Explain(err, app.ErrNotFound, "There is no webhook with that id.")
}

// WebhookState is a webhook and how its deliveries are faring.
type WebhookState struct {
	db.Webhook
	// Last is the newest delivery; nil if the log is empty.
	Last *db.Delivery `json:"last_delivery"`
	// Failing is the delivery that holds up the queue, if its last attempt failed.
	Failing *db.Delivery `json:"failing_delivery,omitzero"`
}

// List returns every webhook, without its URL and its secret.
func (wf *Workflows) List(ctx context.Context, by app.Actor) ([]WebhookState, error) {
	return app.View(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) ([]WebhookState, error) {
		hooks, err := tx.Webhooks(ctx)
		list := make([]WebhookState, len(hooks))
		for i := 0; err == nil && i < len(hooks); i++ {
			list[i], err = stateOf(ctx, tx, hooks[i])
		}
		return list, err
	})
}

func stateOf(ctx context.Context, tx *db.Tx, w db.Webhook) (WebhookState, error) {
	state := WebhookState{Webhook: w}
	last, err := tx.Deliveries(ctx, w.ID, 0, 1)
	if len(last) == 0 {
		return state, err
	}
	state.Last = &last[0]
	next, err := tx.NextDelivery(ctx, w.ID)
	if errors.Is(err, db.ErrNotFound) {
		return state, nil
	} else if next.Result != "" {
		state.Failing = &next
	}
	return state, err
}

// Delete deletes a webhook, its log and whatever was still waiting to be sent.
func (wf *Workflows) Delete(ctx context.Context, by app.Actor, id string) (db.Webhook, error) {
	return app.Update(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (db.Webhook, error) {
		w, err := findWebhook(ctx, tx, id)
		if err != nil {
			return w, err
		}
		if err := tx.DeleteWebhook(ctx, id); err != nil {
			return w, err
		}
		return w, wf.Audit(ctx, tx, by, "webhook.delete", w.Name, describeWebhook(&w))
	})
}

// DeliveryLog is a page of a webhook's deliveries.
type DeliveryLog struct {
	Webhook db.Webhook
	app.Page[db.Delivery]
}

// Deliveries lists what a webhook was sent and is yet to be sent, newest first.
func (wf *Workflows) Deliveries(ctx context.Context, by app.Actor, id string, q app.HistoryQuery) (DeliveryLog, error) {
	return app.View(ctx, wf.Env, by, app.MayManage, func(tx *db.Tx) (DeliveryLog, error) {
		w, err := findWebhook(ctx, tx, id)
		if err != nil {
			return DeliveryLog{}, err
		}
		list, err := tx.Deliveries(ctx, id, q.After, app.PageSize+1)
		return DeliveryLog{w, app.PageOf(list, app.PageSize, func(d *db.Delivery) string { return strconv.FormatInt(d.Number, 10) })}, err
	})
}
