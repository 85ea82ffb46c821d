package db

import (
	"context"
	"time"
)

// Webhook is a webhook, less its URL and its secret.
type Webhook struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Service and ServiceID are empty for a webhook of every service.
	Service          string    `json:"service"`
	ServiceID        string    `json:"-"`
	VerdictChanged   bool      `json:"verdict_changed"`
	AcceptanceEnding bool      `json:"acceptance_ending"`
	CreatedBy        string    `json:"created_by"`
	CreatedAt        time.Time `json:"created_at"`
}

// Target holds a webhook's two secrets. Only Tx.Target reads them.
type Target struct{ URL, Secret string }

const fromWebhooks = `webhooks w LEFT JOIN services s ON s.id = w.service_id`

func webhookColumns(w *Webhook) columns {
	return columns{
		"id": &w.ID, "name": &w.Name, "service_id": &w.ServiceID, "coalesce(s.name, '')": &w.Service,
		"on_verdict": &w.VerdictChanged, "on_acceptance": &w.AcceptanceEnding, "created_by": &w.CreatedBy, "created_at": millis{&w.CreatedAt},
	}
}

func targetColumns(t *Target) columns { return columns{"url": &t.URL, "secret": &t.Secret} }

// CreateWebhook stores a webhook. It returns ErrConflict if the name is taken.
func (tx *Tx) CreateWebhook(ctx context.Context, w *Webhook, to Target) error {
	return tx.insertUnique(ctx, "webhooks", webhookColumns(w).with(targetColumns(&to)).with(columns{"last_number": 0}))
}

// Webhook returns a webhook by id.
func (tx *Tx) Webhook(ctx context.Context, id string) (Webhook, error) {
	return one(ctx, tx, webhookColumns, fromWebhooks+` WHERE w.id = $1`, id)
}

// Webhooks lists every webhook by name.
func (tx *Tx) Webhooks(ctx context.Context) ([]Webhook, error) {
	return all(ctx, tx, webhookColumns, fromWebhooks+` ORDER BY w.name`)
}

// VerdictWebhooks lists, in the order of Webhooks, the ids of those that follow a service's verdict.
func (tx *Tx) VerdictWebhooks(ctx context.Context, serviceID string) ([]string, error) {
	return values[string](ctx, tx, `SELECT id FROM webhooks WHERE on_verdict AND service_id IN ('', $1) ORDER BY name`, serviceID)
}

// Target returns where a webhook's messages go and what signs them.
func (tx *Tx) Target(ctx context.Context, webhookID string) (Target, error) {
	return one(ctx, tx, targetColumns, `webhooks WHERE id = $1`, webhookID)
}

// DeleteWebhook deletes a webhook with its deliveries.
func (tx *Tx) DeleteWebhook(ctx context.Context, id string) error {
	return tx.exec(ctx, `DELETE FROM webhooks WHERE id = $1`, id)
}

// LastNotified returns the verdict of a service, or the end date of an acceptance, that a webhook last knew; empty if none.
func (tx *Tx) LastNotified(ctx context.Context, webhookID, subjectID string) (string, error) {
	fact, err := value[string](ctx, tx, `SELECT fact FROM webhook_facts WHERE webhook_id = $1 AND subject_id = $2`, webhookID, subjectID)
	return fact, ignoreNotFound(err)
}

// SetLastNotified notes what a webhook knows. It returns ErrConflict if it knew that already, so of two
// servers that find the same news, one passes it on.
func (tx *Tx) SetLastNotified(ctx context.Context, webhookID, subjectID, fact string) error {
	return tx.change(ctx, ErrConflict, `INSERT INTO webhook_facts (webhook_id, subject_id, fact) VALUES ($1, $2, $3)
		ON CONFLICT (webhook_id, subject_id) DO UPDATE SET fact = $3 WHERE webhook_facts.fact <> $3`, webhookID, subjectID, fact)
}

// UnnotifiedEndings lists, soonest first, the open acceptances of a webhook's services whose end date
// lies between two days, both included, and is not one that the webhook knows. Archived services are left out.
func (tx *Tx) UnnotifiedEndings(ctx context.Context, w *Webhook, from, to time.Time) ([]Acceptance, error) {
	var c conditions
	c.equal("a.service_id", w.ServiceID)
	c.add("a.reopened_at = 0 AND NOT s.archived AND a.until_day BETWEEN ? AND ?", day(from), day(to))
	c.add("NOT EXISTS (SELECT 1 FROM webhook_facts f WHERE f.webhook_id = ? AND f.subject_id = a.id AND f.fact = a.until_day)", w.ID)
	return all(ctx, tx, acceptanceColumns, fromAcceptances+c.where()+` ORDER BY a.until_day, a.created_at`, c.args...)
}

// The states of a delivery.
const (
	Waiting   = "waiting"
	Delivered = "delivered"
	Failed    = "failed"
)

// Delivery is one message for one webhook, and what has become of it.
type Delivery struct {
	ID        string    `json:"id"`
	WebhookID string    `json:"-"`
	Number    int64     `json:"number"`
	Event     string    `json:"event"`
	Headline  string    `json:"headline"`
	CreatedAt time.Time `json:"created_at"`
	State     string    `json:"state"`
	Attempts  int       `json:"attempts"`
	TriedAt   time.Time `json:"tried_at,omitzero"`
	// DueAt is the earliest moment of the next attempt; zero unless it is waiting.
	DueAt  time.Time `json:"due_at,omitzero"`
	Result string    `json:"result"` // of the last attempt
	Body   string    `json:"body"`
}

func deliveryColumns(d *Delivery) columns {
	return columns{
		"id": &d.ID, "webhook_id": &d.WebhookID, "number": &d.Number, "event": &d.Event, "headline": &d.Headline, "body": &d.Body,
		"created_at": millis{&d.CreatedAt}, "state": &d.State, "attempts": &d.Attempts, "tried_at": millis{&d.TriedAt}, "due_at": millis{&d.DueAt}, "result": &d.Result,
	}
}

// AddDelivery numbers a delivery and stores it. Taking the number locks the webhook's row, so
// numbers are in the order of their commits. It returns ErrNotFound if the webhook is gone.
func (tx *Tx) AddDelivery(ctx context.Context, d *Delivery) (err error) {
	d.Number, err = value[int64](ctx, tx, `UPDATE webhooks SET last_number = last_number + 1 WHERE id = $1 RETURNING last_number`, d.WebhookID)
	if err != nil {
		return err
	}
	return tx.insert(ctx, "deliveries", deliveryColumns(d).with(columns{"held_until": 0}))
}

// Deliveries lists up to n of a webhook's deliveries, newest first, from below a number or, with 0, from the top.
func (tx *Tx) Deliveries(ctx context.Context, webhookID string, below int64, n int) ([]Delivery, error) {
	var c conditions
	c.equal("webhook_id", webhookID)
	c.below("number", below)
	return page(ctx, tx, deliveryColumns, "deliveries", c, "number DESC", n)
}

// isNext holds for the first waiting delivery of the webhook w, if at $1 it is due and no server holds it.
const isNext = `webhook_id = w.id AND due_at BETWEEN 1 AND $1 AND held_until <= $1
	AND number = (SELECT min(number) FROM deliveries WHERE webhook_id = w.id AND due_at <> 0)`

// DueWebhooks lists the ids of the webhooks that have a delivery to claim.
func (tx *Tx) DueWebhooks(ctx context.Context, now time.Time) ([]string, error) {
	return values[string](ctx, tx, `SELECT w.id FROM webhooks w WHERE EXISTS (SELECT 1 FROM deliveries WHERE `+isNext+`)`, at(now))
}

// ClaimDelivery counts an attempt at a webhook's next delivery, and keeps every other server from
// it and from those behind it until a moment. It returns ErrNotFound if none is due.
func (tx *Tx) ClaimDelivery(ctx context.Context, webhookID string, now, until time.Time) (Delivery, error) {
	// The outer terms are those that PostgreSQL checks again after it has waited for the row.
	id, err := value[string](ctx, tx, `UPDATE deliveries SET attempts = attempts + 1, tried_at = $1, held_until = $3
		WHERE due_at BETWEEN 1 AND $1 AND held_until <= $1 AND id = (SELECT d.id FROM webhooks w, deliveries d WHERE w.id = $2 AND `+isNext+`)
		RETURNING id`, at(now), webhookID, at(until))
	if err != nil {
		return Delivery{}, err
	}
	return one(ctx, tx, deliveryColumns, `deliveries WHERE id = $1`, id)
}

// SaveDeliveryResult stores what came of a claimed attempt, unless a later one has been claimed.
func (tx *Tx) SaveDeliveryResult(ctx context.Context, d *Delivery) error {
	return tx.exec(ctx, `UPDATE deliveries SET state = $3, due_at = $4, result = $5, held_until = 0 WHERE id = $1 AND attempts = $2`,
		d.ID, d.Attempts, d.State, at(d.DueAt), d.Result)
}

// MakeDeliveriesDue makes a webhook's waiting deliveries due now.
func (tx *Tx) MakeDeliveriesDue(ctx context.Context, webhookID string, now time.Time) error {
	return tx.exec(ctx, `UPDATE deliveries SET due_at = $2 WHERE webhook_id = $1 AND due_at > $2`, webhookID, at(now))
}

// NextDelivery returns the first of a webhook's waiting deliveries, which holds up the others, or ErrNotFound.
func (tx *Tx) NextDelivery(ctx context.Context, webhookID string) (Delivery, error) {
	return one(ctx, tx, deliveryColumns, `deliveries WHERE webhook_id = $1 AND due_at <> 0 ORDER BY number LIMIT 1`, webhookID)
}

// RequeueDelivery makes a webhook's failed delivery wait again. It leaves any other as it is.
func (tx *Tx) RequeueDelivery(ctx context.Context, webhookID, id string, now time.Time) error {
	return tx.exec(ctx, `UPDATE deliveries SET state = $3, due_at = $4 WHERE webhook_id = $1 AND id = $2 AND state = $5`, webhookID, id, Waiting, at(now), Failed)
}

// DropDeliveries deletes the deliveries from before a moment that are no longer waiting.
func (tx *Tx) DropDeliveries(ctx context.Context, before time.Time) error {
	return tx.exec(ctx, `DELETE FROM deliveries WHERE created_at < $1 AND due_at = 0`, at(before))
}
