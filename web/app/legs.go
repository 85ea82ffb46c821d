package app

import (
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/rollout"
)

// maxLegs is how far back a job's results are searched: several runs of the largest matrix.
const maxLegs = 2000

// standingReports returns the reports that count for a build.
func standingReports(ctx context.Context, tx *db.Tx, serviceID, build string) ([]db.Report, error) {
	latest, err := tx.LatestReports(ctx, serviceID, build)
	if err != nil {
		return nil, err
	}
	return withLegs(latest,
		func(r *db.Report) ([]release.Leg, error) {
			return tx.ReportLegs(ctx, serviceID, &r.Labels, legsToSearch(&r.Labels))
		},
		func(id string) (db.Report, error) { return tx.Report(ctx, id) })
}

// standingRollouts returns the rollout results that count for a build.
func standingRollouts(ctx context.Context, tx *db.Tx, serviceID, build string) ([]rollout.Record, error) {
	latest, err := tx.LatestRollouts(ctx, serviceID, build)
	if err != nil {
		return nil, err
	}
	return withLegs(latest,
		func(r *rollout.Record) ([]release.Leg, error) {
			return tx.RolloutLegs(ctx, serviceID, &r.Labels, legsToSearch(&r.Labels))
		},
		func(id string) (rollout.Record, error) {
			row, err := tx.Rollout(ctx, id)
			return row.Record, err
		})
}

// legsToSearch lets a result that came from no CI run replace all before it.
func legsToSearch(latest *grader.Labels) int {
	if latest.JobURL == "" {
		return 1
	}
	return maxLegs
}

// withLegs adds to each job's latest result the earlier ones that it does not replace.
func withLegs[T any](latest []T, legsOf func(*T) ([]release.Leg, error), load func(id string) (T, error)) (list []T, err error) {
	for i := range latest {
		legs, err := legsOf(&latest[i])
		if err != nil {
			return nil, err
		}
		list = append(list, latest[i])
		for _, id := range release.Standing(legs)[1:] {
			earlier, err := load(id)
			if err != nil {
				return nil, err
			}
			list = append(list, earlier)
		}
	}
	return list, nil
}
