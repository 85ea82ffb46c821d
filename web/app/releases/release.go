package releases

import (
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/reports"
)

// Workflows decide builds. ProgramVersion is the program's, for the bundles that it writes.
type Workflows struct {
	*app.Env
	ProgramVersion string
}

// How far back a service's recent builds are looked for, and how many are listed.
const (
	searchedForBuilds = 200
	listedBuilds      = 10
)

// Query names a build.
type Query struct {
	Build string `json:"build" validate:"required,max=200,text"`
}

// Get returns the latest result of each of a build's jobs, without their measurements and
// issues. A service that does not exist has none, so that a gate on it has no verdict.
func (wf *Workflows) Get(ctx context.Context, by app.Actor, name string, q Query) (release.Build, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (release.Build, error) { return loadBuild(ctx, tx, name, q) })
}

// Bundle returns a build's decision with everything that it was made from.
func (wf *Workflows) Bundle(ctx context.Context, by app.Actor, name string, q Query) (*release.Bundle, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (*release.Bundle, error) {
		b, err := loadBuild(ctx, tx, name, q)
		for i := 0; err == nil && i < len(b.Readiness); i++ {
			b.Readiness[i], err = reportWithBasis(ctx, tx, b.Readiness[i].ID)
		}
		for i := 0; err == nil && i < len(b.Quality); i++ {
			b.Quality[i].Evidence, err = tx.QualityEvidence(ctx, b.Quality[i].ID)
		}
		return release.NewBundle(b, wf.ProgramVersion, wf.Now()), err
	})
}

// Recent is one of a service's recent builds.
type Recent struct {
	Build    string           `json:"build"`
	Decision release.Decision `json:"decision"`
}

// Recent decides the builds of a service's latest reports, newest first.
func (wf *Workflows) Recent(ctx context.Context, by app.Actor, name string) ([]Recent, error) {
	return app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (list []Recent, err error) {
		reports, err := tx.Reports(ctx, db.ReportFilter{ServiceID: service.ID}, searchedForBuilds)
		for i := 0; err == nil && i < len(reports) && len(list) < listedBuilds; i++ {
			build := reports[i].Build
			if build == "" || slices.ContainsFunc(list, func(r Recent) bool { return r.Build == build }) {
				continue
			}
			var b release.Build
			b, err = builds.Load(ctx, tx, service, build)
			list = append(list, Recent{Build: build, Decision: b.Decide()})
		}
		return list, err
	})
}

func reportWithBasis(ctx context.Context, tx *db.Tx, id string) (r release.Report, err error) {
	row, err := tx.Report(ctx, id)
	if err != nil {
		return r, err
	}
	light, err := reports.WithoutMeasurements(ctx, tx, &row)
	if err != nil {
		return r, err
	}
	r.Report = *light
	if r.Measurements, err = tx.Measurements(ctx, row.ID); err != nil || row.GradeID == "" {
		return r, err
	}
	grade, err := tx.Grade(ctx, &row)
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

func loadBuild(ctx context.Context, tx *db.Tx, name string, q Query) (release.Build, error) {
	if problems := append(fields.Check(grader.Labels{Service: name}), fields.Check(q)...); len(problems) > 0 {
		return release.Build{}, problems
	}
	service, _, err := app.ServiceOrNew(ctx, tx, name)
	if err != nil {
		return release.Build{}, err
	}
	return builds.Load(ctx, tx, service, q.Build)
}
