package admin

import (
	"context"
	"log/slog"
	"sync"
	"time"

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
