package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/webhook"
)

const (
	// historyAge is how long after its start a report must arrive to count as imported history.
	historyAge = 24 * time.Hour
	// ReminderDays is how many days before its end date an acceptance is announced.
	ReminderDays = 3
)

func (a *App) origin() webhook.Origin {
	return webhook.Origin{PublicURL: a.options.PublicURL, Now: a.Now()}
}

// announce tells webhooks of a verdict that the end of the grading's report has changed.
func (g *grading) announce(ctx context.Context) error {
	if !g.onDefaultBranch() || g.report.CreatedAt.Sub(g.report.StartedAt) > historyAge {
		return nil
	}
	return g.app.announceVerdict(ctx, g.tx, g.service, byReport)
}

func (g *grading) onDefaultBranch() bool {
	return slices.Contains(grader.DefaultBranches(g.service.DefaultBranch), g.report.Branch)
}

// A mover is what may have moved the verdict that a service shows.
type mover int

const (
	byReport mover = iota // one that ended
	byAdmin               // a withdrawal, a restoring or a change of settings
)

// announceVerdict queues a message for each webhook that last knew another verdict than the one
// the service shows now. The caller holds the service's lock. With no webhook it costs one query.
func (a *App) announceVerdict(ctx context.Context, tx *db.Tx, service db.Service, cause mover) error {
	hooks, err := tx.VerdictWebhooks(ctx, service.ID)
	if len(hooks) == 0 || service.Archived {
		return err
	}
	shown, err := shownReport(ctx, tx, service)
	if err != nil {
		return err
	}
	verdict := webhook.NoVerdict
	if shown != nil {
		// Where an admin has uncovered imported history, the verdict before it has lost its ground, and that is news.
		verdict = shown.Verdict
		if verdict == grader.StillGrading || shown.AwaitsAnalysis() && cause == byReport {
			return nil
		}
	}
	for _, id := range hooks {
		known, err := tx.Fact(ctx, id, service.ID)
		if err != nil {
			return err
		}
		if previous := cmp.Or(grader.Verdict(known), webhook.NoVerdict); previous != verdict {
			m := a.origin().Verdict(service.Name, service.DefaultBranch, previous, shown)
			if err := tell(ctx, tx, id, service.ID, string(verdict), &m); err != nil {
				return err
			}
		}
	}
	return nil
}

// learnVerdicts gives a new webhook the verdicts that its first messages are compared with.
func learnVerdicts(ctx context.Context, tx *db.Tx, w *db.Webhook) error {
	services, err := tx.Services(ctx)
	if err != nil || !w.VerdictChanged {
		return err
	}
	for _, service := range services {
		if w.ServiceID != "" && w.ServiceID != service.ID {
			continue
		}
		shown, err := shownReport(ctx, tx, service)
		if shown != nil && shown.Verdict != grader.StillGrading && !shown.AwaitsAnalysis() {
			err = tx.SetFact(ctx, w.ID, service.ID, string(shown.Verdict))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// announceEndings queues a message for each end date that has come near, once for each webhook.
func (a *App) announceEndings(ctx context.Context, tx *db.Tx) error {
	hooks, err := tx.Webhooks(ctx)
	if err != nil {
		return err
	}
	origin := a.origin()
	for _, w := range slices.DeleteFunc(hooks, func(w db.Webhook) bool { return !w.AcceptanceEnding }) {
		ending, err := tx.UntoldEndings(ctx, &w, origin.Now, origin.Now.AddDate(0, 0, ReminderDays))
		for i := 0; err == nil && i < len(ending); i++ {
			err = tell(ctx, tx, w.ID, ending[i].ID, ending[i].Until, new(origin.Ending(&ending[i].Acceptance)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tell queues a message with a fact about a subject, unless the webhook knows that fact.
func tell(ctx context.Context, tx *db.Tx, webhookID, subjectID, fact string, m *webhook.Message) error {
	if err := tx.SetFact(ctx, webhookID, subjectID, fact); errors.Is(err, db.ErrConflict) {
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
