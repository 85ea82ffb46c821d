package admin

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"shipgrade/web/app/retention"
	"shipgrade/web/app/workflows"
)

// repeat calls do at once, and then at each interval until the context ends.
func repeat(ctx context.Context, interval time.Duration, do func()) {
	for tick := time.Tick(interval); ctx.Err() == nil; {
		do()
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
}

func sweep(ctx context.Context, a *workflows.Set, interval time.Duration, log *slog.Logger) {
	repeat(ctx, interval, func() {
		if err := a.Sweep(ctx); err != nil && ctx.Err() == nil {
			log.Error("ending silent reports failed", "error", err)
		}
	})
}

// deliver sends webhooks' messages until the context ends. Each round runs apart, so a receiver
// that is slow to answer holds up no other.
func deliver(ctx context.Context, a *workflows.Set, log *slog.Logger) {
	var rounds sync.WaitGroup
	defer rounds.Wait()
	round := func() {
		if err := a.Webhooks.Deliver(ctx); err != nil && ctx.Err() == nil {
			log.Error("delivering webhooks failed", "error", err)
		}
	}
	repeat(ctx, time.Second, func() { rounds.Go(round) })
}

// retainEvery is the time between two passes of retention.
const retainEvery = 24 * time.Hour

type retentionFlags struct {
	KeepDays int `help:"Drop results that are older than this many days, at least 30, and no longer needed. By default everything is kept." placeholder:"N"`
}

func (f *retentionFlags) checkRetention() error {
	if f.KeepDays != 0 && (f.KeepDays < retention.MinKeepDays || f.KeepDays > retention.MaxKeepDays) {
		return fmt.Errorf("--keep-days must be from %d to %d, or 0 to keep everything", retention.MinKeepDays, retention.MaxKeepDays)
	}
	return nil
}

// retain, if it was asked for, drops old results in the background, now and then daily, until stop.
func (f *retentionFlags) retain(ctx context.Context, a *workflows.Set, log *slog.Logger) (stop func()) {
	if f.KeepDays == 0 {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var passes sync.WaitGroup
	passes.Go(func() {
		repeat(ctx, retainEvery, func() {
			dropped, err := a.Retention.Retain(ctx, f.KeepDays)
			log.Info("retention ran", "keep_days", f.KeepDays, "dropped", dropped.String())
			if err != nil && ctx.Err() == nil {
				log.Error("retention failed", "error", err)
			}
		})
	})
	return func() {
		cancel()
		passes.Wait()
	}
}
