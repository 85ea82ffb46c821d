package demo

import (
	"crypto/sha256"
	"fmt"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/web/app/releases"
	"shipgrade/web/wire"
)

func commitHash(service string, n int) string {
	return fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, service, n)))
}

// shipping sends several jobs for each commit. It has a retired job, a failure that a second try
// replaced, a pull request that shares a failure with main, and a newest build that waits for a job.
func shipping() []event {
	job := func(ago time.Duration, commit int, branch, name string, r run, adjust ...func(*seeder, *wire.SubmitInput)) event {
		hash := commitHash("shipping", commit)
		return event{ago, submit(grader.Labels{Service: "shipping", Build: hash, Commit: hash, Branch: branch, Job: name}, r, adjust...)}
	}
	var events []event
	for commit := range 3 {
		ago := time.Duration(6-commit) * day
		events = append(events, job(ago, commit, "main", "unit", run{}), job(ago-20*time.Minute, commit, "main", "e2e", run{}))
		if commit < 2 {
			events = append(events, job(ago-5*time.Minute, commit, "main", "contract", run{}))
		}
	}
	branchedAt := func(_ *seeder, in *wire.SubmitInput) {
		in.Target = grader.Target{BaseBranch: "main", MergeBase: commitHash("shipping", 4)}
	}
	return append(events,
		event{4*day - time.Hour, retire("shipping", "contract")},
		job(50*time.Hour, 3, "main", "unit", run{}),
		job(49*time.Hour, 3, "main", "e2e", run{}),
		job(26*time.Hour, 4, "main", "unit", run{failing: 1}),
		job(25*time.Hour, 4, "main", "e2e", run{}),
		job(20*time.Hour, 5, "feature/parcel-lockers", "unit", run{failing: 3}, branchedAt),
		job(19*time.Hour, 5, "feature/parcel-lockers", "e2e", run{}, branchedAt),
		job(25*time.Minute, 6, "main", "unit", run{failing: 2}),
		job(12*time.Minute, 6, "main", "unit", run{}))
}

func retire(service, job string) func(*seeder) error {
	return func(p *seeder) error {
		key := release.JobKey{Scorecard: release.Readiness, Name: job, OnDefaultBranch: true}
		_, err := p.app.Releases.DecideJob(p.ctx, Visitor(), service, releases.JobInput{JobKey: key, Action: releases.Retire})
		return err
	}
}
