package demo

import (
	"fmt"
	"time"

	"shipgrade/grader"
	"shipgrade/web/wire"
)

// The commits of catalog's default branch at which something happens to a test.
const (
	quarantinedAt = 9
	slowedAt      = 22
	skippedAt     = 31
	brokenAt      = 33
	lastCommit    = 35
)

// catalog has a test of each kind that the Tests tab lists, one in quarantine that has long been
// steady, and a pull request that fails three tests for three reasons.
func catalog() (events []event) {
	for commit := range lastCommit + 1 {
		ago := time.Duration(lastCommit-commit)*9*time.Hour + 4*time.Hour
		labels := grader.Labels{Service: "catalog", Build: fmt.Sprint("v2.", commit), Commit: commitHash("catalog", commit), Branch: "main", Job: "unit"}
		unlucky := catalogRun{commit: commit, flaky: commit%7 == 5 && commit < brokenAt, quarantined: commit == 3 || commit == quarantinedAt}
		events = append(events, event{ago, submit(labels, unlucky.run())})
		if commit == quarantinedAt {
			events = append(events, event{ago - 10*time.Minute, accept("catalog", grader.Regression, 21, "It races with the cache's warm-up; a fix is in review.")})
		}
		if unlucky.flaky || unlucky.quarantined {
			events = append(events, event{ago - 20*time.Minute, submit(labels, catalogRun{commit: commit}.run())})
		}
	}
	pull := grader.Labels{Service: "catalog", Commit: commitHash("catalog", lastCommit+1), Branch: "feature/bundles", Job: "unit"}
	failing := catalogRun{commit: lastCommit, flaky: true}.run()
	failing.failing = 1
	return append(events, event{time.Hour, submit(pull, failing, func(_ *seeder, in *wire.SubmitInput) {
		in.Target = grader.Target{BaseBranch: "main", MergeBase: commitHash("catalog", lastCommit)}
	})})
}

// A catalogRun is one try of a commit, in which the flaky test or the quarantined one may fail.
type catalogRun struct {
	commit             int
	flaky, quarantined bool
}

func (c catalogRun) run() (r run) {
	add := func(class, name string, millis int, happens bool, outcome string) {
		if !happens {
			outcome = ""
		}
		seconds := float64(millis+millis*(c.commit*37%23)/150) / 1000
		r.suites += fmt.Sprintf(`<testsuite name="catalog.%sTest"><testcase classname="catalog.%[1]sTest" name="%s" time="%.3f">%s</testcase></testsuite>`, class, name, seconds, outcome)
	}
	timeOut := []string{"timed out after 2 s waiting for the index", "expected 12 products but found 11"}[c.commit%2]
	add("Index", "finds a product just added", 640, c.flaky, `<failure message="`+timeOut+`"/>`)
	add("Index", "rebuilds from scratch", 1800+2600*min(c.commit/slowedAt, 1), false, "")
	add("Cache", "serves the new price", 210, c.quarantined, `<failure message="expected 18.50 but was 21.00"/>`)
	add("Image", "resizes a transparent image", 330, c.commit >= skippedAt, `<skipped/>`)
	add("Feed", "exports every variant", 480, c.commit >= brokenAt, `<failure message="expected 3 variants but found 2"/>`)
	return r
}
