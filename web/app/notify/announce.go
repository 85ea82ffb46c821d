package notify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app/builds"
	"shipgrade/web/webhook"
)

// ReminderDays is how many days before its end date an acceptance is announced.
const ReminderDays = 3

func (wf *Workflows) origin() webhook.Origin {
	return webhook.Origin{PublicURL: wf.PublicURL, Now: wf.Now()}
}

// AnnounceVerdict queues a message for each webhook that last knew another verdict than that of a
// service's current build, which is nil if there is none. The caller holds the service's lock.
func (wf *Workflows) AnnounceVerdict(ctx context.Context, tx *db.Tx, service db.Service, current *builds.Decided) error {
	hooks, err := tx.VerdictWebhooks(ctx, service.ID)
	if len(hooks) == 0 {
		return err
	}
	verdict, shown := webhook.NoVerdict, (*report.Summary)(nil)
	if current != nil {
		verdict, shown = current.Decision.Verdict, current.Summary()
	}
	for _, id := range hooks {
		known, err := tx.LastNotified(ctx, id, service.ID)
		if err != nil {
			return err
		}
		if previous := cmp.Or(grader.Verdict(known), webhook.NoVerdict); previous != verdict {
			m := wf.origin().Verdict(service.Name, service.DefaultBranch, previous, shown, current != nil && current.ByOneReport())
			if err := enqueue(ctx, tx, id, service.ID, string(verdict), &m); err != nil {
				return err
			}
		}
	}
	return nil
}

// recordVerdicts gives a new webhook the verdicts that its first messages are compared with: the
// last final ones, since a build may be under way.
func recordVerdicts(ctx context.Context, tx *db.Tx, w *db.Webhook) error {
	services, err := tx.Services(ctx)
	if err != nil || !w.VerdictChanged {
		return err
	}
	for _, service := range services {
		if err == nil && service.FinalVerdict != "" && (w.ServiceID == "" || w.ServiceID == service.ID) {
			err = tx.SetLastNotified(ctx, w.ID, service.ID, string(service.FinalVerdict))
		}
	}
	return err
}

// announceEndings queues a message for each end date that has come near, once for each webhook.
func (wf *Workflows) announceEndings(ctx context.Context, tx *db.Tx) error {
	hooks, err := tx.Webhooks(ctx)
	if err != nil {
		return err
	}
	origin := wf.origin()
	for _, w := range slices.DeleteFunc(hooks, func(w db.Webhook) bool { return !w.AcceptanceEnding }) {
		ending, err := tx.UnnotifiedEndings(ctx, &w, origin.Now, origin.Now.AddDate(0, 0, ReminderDays))
		for i := 0; err == nil && i < len(ending); i++ {
			err = enqueue(ctx, tx, w.ID, ending[i].ID, ending[i].Until, new(origin.Ending(&ending[i].Acceptance)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// enqueue queues a message with a fact about a subject, unless the webhook knows that fact.
func enqueue(ctx context.Context, tx *db.Tx, webhookID, subjectID, fact string, m *webhook.Message) error {
	if err := tx.SetLastNotified(ctx, webhookID, subjectID, fact); errors.Is(err, db.ErrConflict) {
		return nil
	} else if err != nil {
		return err
	}
	d, err := newDelivery(webhookID, m)
	if err != nil {
		return err
	}
	return tx.AddDelivery(ctx, &d)
}
