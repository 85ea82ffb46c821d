package pipeline

import (
	"strings"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/client"
	"shipgrade/grader/wording"
)

// pollEvery is how often a command asks again about a running report.
const pollEvery = time.Second

const maxWaitNote = 2000

// await calls fetch until the answer is not pending or the time is up, and returns the last answer.
// The server may be down for all of that time.
func await[T any](c *console.Console, server *client.Client, wait time.Duration, fetch func() (T, error), status func(T) (pending bool, summary string)) (T, error) {
	deadline, lastSummary := time.Now().Add(wait), ""
	server.RetryUntil(deadline)
	for {
		answer, err := fetch()
		if err != nil {
			return answer, err
		}
		pending, summary := status(answer)
		if !pending || !time.Now().Before(deadline) {
			return answer, nil
		}
		if summary != lastSummary {
			lastSummary = summary
			c.Notef("Waiting: %s", wording.CleanText(strings.ReplaceAll(lastSummary, "\n", " "), maxWaitNote))
		}
		select {
		case <-time.After(min(pollEvery, time.Until(deadline))):
		case <-c.Ctx.Done():
			return answer, c.Ctx.Err()
		}
	}
}
