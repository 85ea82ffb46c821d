package progress

import (
	"time"
)

// Every calls do at each interval. When stop returns, it is not running and never will be again.
func Every(interval time.Duration, do func()) (stop func()) {
	ticker, stopping := time.NewTicker(interval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				do()
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		stopping <- struct{}{}
		ticker.Stop()
	}
}
