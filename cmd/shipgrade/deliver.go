package main

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"shipgrade/web/app"
)

// deliver sends webhooks' messages until the context ends. Each round runs apart, so a receiver
// that is slow to answer holds up no other.
func deliver(ctx context.Context, a *app.App, log *slog.Logger) {
	var rounds sync.WaitGroup
	defer rounds.Wait()
	for tick := time.Tick(time.Second); ; {
		rounds.Go(func() {
			if err := a.Deliver(ctx); err != nil && ctx.Err() == nil {
				log.Error("delivering webhooks failed", "error", err)
			}
		})
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
