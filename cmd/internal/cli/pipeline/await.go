package pipeline

import (
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// pollEvery is how often a command asks again about a running report.
const pollEvery = time.Second

// await calls fetch until the answer is not Still grading or the time is up, and returns the last answer.
func await[T any](c *console.Console, wait time.Duration, fetch func() (T, error), status func(T) (grader.Verdict, string)) (T, error) {
	deadline, lastSummary := time.Now().Add(wait), ""
	for {
		answer, err := fetch()
		if err != nil {
			return answer, err
		}
		verdict, summary := status(answer)
		if verdict != grader.StillGrading || !time.Now().Before(deadline) {
			return answer, nil
		}
		if summary != lastSummary {
			lastSummary = summary
			c.Notef("Waiting: %s", wording.CleanName(lastSummary))
		}
		select {
		case <-time.After(min(pollEvery, time.Until(deadline))):
		case <-c.Ctx.Done():
			return answer, c.Ctx.Err()
		}
	}
}
