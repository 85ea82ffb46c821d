package builds

import (
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/rollout"
)

// Load returns a build with what its service's config requires of it, and the results that count for it.
func Load(ctx context.Context, tx *db.Tx, service db.Service, build string) (release.Build, error) {
	config, err := tx.Config(ctx, service.Config)
	if err != nil {
		return release.Build{}, err
	}
	b := release.Build{Service: service.Name, Build: build, Config: config.ConfigRef, Required: release.Required(&config.Gate)}
	err = LoadResults(ctx, tx, service.ID, &b)
	return b, err
}

// LoadResults gives a build the results that count for it, without their measurements and issues.
func LoadResults(ctx context.Context, tx *db.Tx, serviceID string, b *release.Build) (err error) {
	if b.Quality, err = tx.LatestQuality(ctx, serviceID, b.Build); err != nil {
		return err
	}
	if b.Rollout, err = countedRollouts(ctx, tx, serviceID, b.Build); err != nil {
		return err
	}
	rows, err := countedReports(ctx, tx, serviceID, b.Build)
	b.Readiness = make([]release.Report, len(rows))
	for i := 0; err == nil && i < len(rows); i++ {
		b.Readiness[i].Header = rows[i].Header
		b.Readiness[i].Readiness, err = tx.Scorecard(ctx, &rows[i])
	}
	return err
}

// maxLegs is how far back a job's results are searched: several runs of the largest matrix.
const maxLegs = 2000

// countedReports returns the reports that count for a build.
func countedReports(ctx context.Context, tx *db.Tx, serviceID, build string) ([]db.Report, error) {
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

// withBranchLegs adds to each report the others of its job and branch that count for its build.
func withBranchLegs(ctx context.Context, tx *db.Tx, latest []*db.Report) ([]*db.Report, error) {
	list := slices.Clone(latest)
	for _, r := range latest {
		if r.JobURL == "" {
			continue
		}
		legs, err := tx.BranchLegs(ctx, r.ServiceID, &r.Labels, maxLegs)
		if err != nil {
			return nil, err
		}
		for _, id := range slices.DeleteFunc(release.Standing(legs), func(id string) bool { return id == r.ID }) {
			leg, err := tx.Report(ctx, id)
			if err != nil {
				return nil, err
			}
			list = append(list, &leg)
		}
	}
	return list, nil
}

// countedRollouts returns the rollout results that count for a build.
func countedRollouts(ctx context.Context, tx *db.Tx, serviceID, build string) ([]rollout.Record, error) {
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
