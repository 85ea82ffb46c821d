package db

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/rollout"
)

// resultColumns are those that the tables of reports, iterations and rollout results share. Queries
// name each of those tables r, and join it to its service as s.
func resultColumns(l *grader.Labels, config *grader.ConfigRef, w *grader.Withdrawal) columns {
	return withdrawalColumns(w).with(columns{
		"s.name": &l.Service, "build": &l.Build, "branch": &l.Branch, "commit_id": &l.Commit, "job": &l.Job, "job_url": &l.JobURL,
		"config_name": &config.Name, "config_version": &config.Version,
	})
}

func withdrawalColumns(w *grader.Withdrawal) columns {
	return columns{"withdrawn_at": millis{&w.At}, "withdrawn_by": &w.By, "withdrawn_reason": &w.Reason}
}

const newestFirst = `r.created_at DESC, r.id DESC`

// latestOfEachJob picks, by job, the latest results of service $1 and build $2 among those that are
// not withdrawn and meet the further terms. No two results of a service share their created_at.
func latestOfEachJob(table, terms string) string {
	return ` WHERE r.service_id = $1 AND r.build = $2 AND (r.job, r.created_at) IN (SELECT job, max(created_at) FROM ` + table + `
		WHERE service_id = $1 AND build = $2 AND withdrawn_at = 0` + terms + ` GROUP BY job) ORDER BY r.job`
}

// resultsUnder lists the newest n results that were graded with a config, or whose service uses it
// now. It searches once for the config and once for each service, since one query with an OR would
// read every result of a config that has few. Search lists up to n, newest first by timeColumn.
func resultsUnder[T any](ctx context.Context, tx *Tx, config, timeColumn string, n int, cursor func(*T) Cursor, search func(conditions) ([]T, error)) ([]T, error) {
	services, err := values[string](ctx, tx, `SELECT id FROM services WHERE config_name = $1`, config)
	if err != nil {
		return nil, err
	}
	var c conditions
	c.add("r.withdrawn_at = 0 AND r.config_name = ?", config)
	list, err := search(c)
	if err != nil {
		return nil, err
	}
	for _, serviceID := range services {
		var since time.Time
		if len(list) == n {
			last := cursor(&list[n-1])
			since = cmp.Or(last.StartedAt, last.CreatedAt)
		}
		c = conditions{}
		c.add("r.withdrawn_at = 0 AND r.service_id = ? AND r.config_name <> ? AND "+timeColumn+" >= ?", serviceID, config, at(since))
		more, err := search(c)
		if err != nil {
			return nil, err
		}
		list = newestOf(list, more, n, cursor)
	}
	return list, nil
}

// newestOf returns the first n of two lists that each run newest first.
func newestOf[T any](list, more []T, n int, cursor func(*T) Cursor) []T {
	list = append(list, more...)
	slices.SortFunc(list, func(a, b T) int { return cursor(&b).compare(cursor(&a)) })
	return list[:min(n, len(list))]
}

// legs lists up to n of a table's results of one build, job and commit, and of one branch if that is given.
func (tx *Tx) legs(ctx context.Context, table, serviceID string, of *grader.Labels, branch *string, n int) ([]release.Leg, error) {
	var c conditions
	c.add("service_id = ? AND build = ? AND job = ? AND commit_id = ? AND withdrawn_at = 0", serviceID, of.Build, of.Job, of.Commit)
	c.equalIfSet("branch", branch)
	return page(ctx, tx, func(l *release.Leg) columns {
		if table == "rollouts" {
			return columns{"id": &l.ID, "job_url": &l.JobURL}
		}
		return columns{"id": &l.ID, "job_url": &l.JobURL, "rerun_of": &l.RerunOf}
	}, table, c, "created_at DESC", n)
}

// ReportLegs lists up to n reports of one build, job and commit, newest first, withdrawn ones aside.
func (tx *Tx) ReportLegs(ctx context.Context, serviceID string, of *grader.Labels, n int) ([]release.Leg, error) {
	return tx.legs(ctx, "reports", serviceID, of, nil, n)
}

// BranchLegs is ReportLegs for one branch.
func (tx *Tx) BranchLegs(ctx context.Context, serviceID string, of *grader.Labels, n int) ([]release.Leg, error) {
	return tx.legs(ctx, "reports", serviceID, of, &of.Branch, n)
}

// RolloutLegs is ReportLegs for rollout results.
func (tx *Tx) RolloutLegs(ctx context.Context, serviceID string, of *grader.Labels, n int) ([]release.Leg, error) {
	return tx.legs(ctx, "rollouts", serviceID, of, nil, n)
}

// MatrixVerdicts lists the verdicts of a build's reports and rollout results, replaced or not, that
// one CI run sent several of under one job name. Withdrawn ones are left out.
func (tx *Tx) MatrixVerdicts(ctx context.Context, serviceID, build string) ([]grader.Verdict, error) {
	of := func(table string) string {
		from := ` FROM ` + table + ` WHERE service_id = $1 AND build = $2 AND job_url <> '' AND withdrawn_at = 0`
		return `SELECT verdict` + from + ` AND (job, job_url) IN (SELECT job, job_url` + from + ` GROUP BY job, job_url HAVING count(*) > 1)`
	}
	verdicts, err := values[grader.Verdict](ctx, tx, of("reports"), serviceID, build)
	if err != nil {
		return nil, err
	}
	rollouts, err := values[rollout.Verdict](ctx, tx, of("rollouts"), serviceID, build)
	for _, v := range rollouts {
		verdicts = append(verdicts, v.Readiness())
	}
	return verdicts, err
}
