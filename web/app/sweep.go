package app

import (
	"context"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
)

// Sweep ends the running reports that have been silent too long, announces the acceptances that
// are about to end, and drops expired sessions and old deliveries.
func (a *App) Sweep(ctx context.Context) error {
	now := a.Now()
	card := report.Ended(report.Error, "nothing was heard from it for "+strings.TrimSpace(humanize.RelTime(now.Add(-a.options.RunTimeout), now, "", ""))+".")
	return a.store.Update(ctx, func(tx *db.Tx) error {
		if err := a.endSilent(ctx, tx, now.Add(-a.options.RunTimeout), card); err != nil {
			return err
		}
		if err := tx.DropExpired(ctx, now); err != nil {
			return err
		}
		if err := a.announceEndings(ctx, tx); err != nil {
			return err
		}
		return tx.DropDeliveries(ctx, now.Add(-logAge))
	})
}

// endSilent ends the running reports last heard from before a moment, and announces what that changes.
func (a *App) endSilent(ctx context.Context, tx *db.Tx, before time.Time, card grader.Scorecard) error {
	services, err := tx.SilentServices(ctx, before)
	for i := 0; err == nil && i < len(services); i++ {
		_, err = tx.LockService(ctx, services[i].ID, a.Now())
	}
	if err != nil {
		return err
	}
	err = tx.EndSilent(ctx, before, card)
	for i := 0; err == nil && i < len(services); i++ {
		err = a.announceVerdict(ctx, tx, services[i], byReport)
	}
	return err
}
