package pipeline

import (
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// pollEvery is how often a command asks again about a running report.
const pollEvery = time.Second

// await asks until the answer is not Still grading or the time is up, and returns the last answer.
func await[T any](c *console.Console, wait time.Duration, ask func() (T, error), standing func(T) (grader.Verdict, string)) (T, error) {
	deadline, told := time.Now().Add(wait), ""
	for {
		answer, err := ask()
		if err != nil {
			return answer, err
		}
		verdict, summary := standing(answer)
		if verdict != grader.StillGrading || !time.Now().Before(deadline) {
			return answer, nil
		}
		if summary != told {
			told = summary
			c.Notef("Waiting: %s", wording.CleanName(told))
		}
		select {
		case <-time.After(min(pollEvery, time.Until(deadline))):
		case <-c.Ctx.Done():
			return answer, c.Ctx.Err()
		}
	}
}
