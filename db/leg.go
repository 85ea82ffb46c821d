package db

import (
	"context"

	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/rollout"
)

const legsOfJob = ` WHERE service_id = $1 AND build = $2 AND job = $3 AND commit_id = $4 AND withdrawn_at = 0`

func newestLegs(n int) string { return ` ORDER BY created_at DESC` + limit(n) }

func legColumns(l *release.Leg) columns { return columns{&l.ID, &l.JobURL, &l.RerunOf} }

// ReportLegs lists up to n reports of one build, job and commit, newest first, withdrawn ones aside.
func (tx *Tx) ReportLegs(ctx context.Context, serviceID string, of *grader.Labels, n int) ([]release.Leg, error) {
	return all(ctx, tx, legColumns, `SELECT id, job_url, rerun_of FROM reports`+legsOfJob+newestLegs(n), serviceID, of.Build, of.Job, of.Commit)
}

// BranchLegs is ReportLegs for one branch.
func (tx *Tx) BranchLegs(ctx context.Context, serviceID string, of *grader.Labels, n int) ([]release.Leg, error) {
	return all(ctx, tx, legColumns, `SELECT id, job_url, rerun_of FROM reports`+legsOfJob+` AND branch = $5`+newestLegs(n), serviceID, of.Build, of.Job, of.Commit, of.Branch)
}

// RolloutLegs is ReportLegs for rollout results.
func (tx *Tx) RolloutLegs(ctx context.Context, serviceID string, of *grader.Labels, n int) ([]release.Leg, error) {
	return all(ctx, tx, legColumns, `SELECT id, job_url, '' FROM rollouts`+legsOfJob+newestLegs(n), serviceID, of.Build, of.Job, of.Commit)
}

// MatrixVerdicts lists the verdicts of a build's reports and rollout results, replaced or not, that
// one CI run sent several of under one job name. Withdrawn ones are left out.
func (tx *Tx) MatrixVerdicts(ctx context.Context, serviceID, build string) ([]grader.Verdict, error) {
	of := func(table string) string {
		from := ` FROM ` + table + ` WHERE service_id = $1 AND build = $2 AND job_url <> '' AND withdrawn_at = 0`
		return `SELECT verdict` + from + ` AND (job, job_url) IN (SELECT job, job_url` + from + ` GROUP BY job, job_url HAVING count(*) > 1)`
	}
	verdicts, err := all(ctx, tx, value[grader.Verdict], of("reports"), serviceID, build)
	if err != nil {
		return nil, err
	}
	rollouts, err := all(ctx, tx, value[rollout.Verdict], of("rollouts"), serviceID, build)
	for _, v := range rollouts {
		verdicts = append(verdicts, v.Readiness())
	}
	return verdicts, err
}
