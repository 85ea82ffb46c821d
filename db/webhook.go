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
