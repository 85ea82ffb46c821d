package app

import (
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
	"shipgrade/grader/report"
)

// How far back a service's recent builds are looked for, and how many are listed.
const (
	searchedForBuilds = 200
	listedBuilds      = 10
)

// ReleaseQuery names a build.
type ReleaseQuery struct {
	Build string `json:"build" validate:"required,max=200,text"`
}

// Release returns the latest result of each of a build's jobs, without their measurements and
// issues. A service that does not exist has none, so that a gate on it has no verdict.
func (a *App) Release(ctx context.Context, by Actor, name string, q ReleaseQuery) (release.Build, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (release.Build, error) { return loadBuild(ctx, tx, name, q, briefReport) })
}

// Bundle returns a build's decision with everything that it was made from.
func (a *App) Bundle(ctx context.Context, by Actor, name string, q ReleaseQuery) (*release.Bundle, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (*release.Bundle, error) {
		b, err := loadBuild(ctx, tx, name, q, reportWithBasis)
		for i := 0; err == nil && i < len(b.Quality); i++ {
			b.Quality[i].Evidence, err = tx.QualityEvidence(ctx, b.Quality[i].ID)
		}
		return release.NewBundle(b, a.options.Version, a.Now()), err
	})
}

// RecentRelease is one of a service's recent builds.
type RecentRelease struct {
	Build    string           `json:"build"`
	Decision release.Decision `json:"decision"`
}

// Releases decides the builds of a service's latest reports, newest first.
func (a *App) Releases(ctx context.Context, by Actor, name string) ([]RecentRelease, error) {
	return view(ctx, a, by, MayRead, func(tx *db.Tx) (list []RecentRelease, err error) {
		service, err := findService(ctx, tx, name)
		if err != nil {
			return nil, err
		}
		reports, err := tx.Reports(ctx, db.ReportFilter{ServiceID: service.ID}, searchedForBuilds)
		for i := 0; err == nil && i < len(reports) && len(list) < listedBuilds; i++ {
			build := reports[i].Build
			if build == "" || slices.ContainsFunc(list, func(r RecentRelease) bool { return r.Build == build }) {
				continue
			}
			var b release.Build
			b, err = loadBuild(ctx, tx, name, ReleaseQuery{Build: build}, briefReport)
			list = append(list, RecentRelease{Build: build, Decision: b.Decide()})
		}
		return list, err
	})
}

type reportLoader func(context.Context, *db.Tx, *db.Report) (release.Report, error)

func loadBuild(ctx context.Context, tx *db.Tx, name string, q ReleaseQuery, load reportLoader) (b release.Build, err error) {
	if problems := append(fields.Check(grader.Labels{Service: name}), fields.Check(q)...); len(problems) > 0 {
		return b, problems
	}
	service, _, err := serviceOrNew(ctx, tx, name)
	if err != nil {
		return b, err
	}
	config, err := tx.Config(ctx, service.Config)
	if err != nil {
		return b, err
	}
	b = release.Build{Service: service.Name, Build: q.Build, Config: config.ConfigRef, Required: release.Required(&config.Gate)}
	err = loadResults(ctx, tx, service.ID, &b, load)
	return b, err
}

// loadResults gives a build the results that count for it.
func loadResults(ctx context.Context, tx *db.Tx, serviceID string, b *release.Build, load reportLoader) (err error) {
	if b.Quality, err = tx.LatestQuality(ctx, serviceID, b.Build); err != nil {
		return err
	}
	if b.Rollout, err = standingRollouts(ctx, tx, serviceID, b.Build); err != nil {
		return err
	}
	rows, err := standingReports(ctx, tx, serviceID, b.Build)
	b.Readiness = make([]release.Report, len(rows))
	for i := 0; err == nil && i < len(rows); i++ {
		b.Readiness[i], err = load(ctx, tx, &rows[i])
	}
	return err
}

func briefReport(ctx context.Context, tx *db.Tx, row *db.Report) (release.Report, error) {
	card, err := tx.Scorecard(ctx, row)
	return release.Report{Report: report.Report{Header: row.Header, Readiness: card}}, err
}

func reportWithBasis(ctx context.Context, tx *db.Tx, row *db.Report) (r release.Report, err error) {
	light, err := lightReport(ctx, tx, row)
	if err != nil {
		return r, err
	}
	r.Report = *light
	if r.Measurements, err = tx.Measurements(ctx, row.ID); err != nil || row.GradeID == "" {
		return r, err
	}
	grade, err := tx.Grade(ctx, row)
	if err != nil {
		return r, err
	}
	grades, err := tx.GradeHistory(ctx, row.ID)
	if err != nil {
		return r, err
	}
	r.Basis = &release.Basis{Rules: grade.Input.Rules, GradedAt: grades[0].CreatedAt, Settings: grade.Input.Settings, History: grade.Input.History}
	r.Basis.Acceptances, err = tx.GradeAcceptances(ctx, row.GradeID)
	return r, err
}
