package releases

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/grading"
	"shipgrade/web/app/reports"
	"shipgrade/web/wire"
)

// Workflows decide builds. ProgramVersion is the program's, for the bundles that it writes.
type Workflows struct {
	*app.Env
	ProgramVersion string
	Grading        *grading.Workflows
}

// Release is a build with its decision, and the results that no longer count for it.
type Release struct {
	*builds.Decided
	// Replaced holds up to listedReplaced of them, newest first.
	Replaced []release.Entry
	// Findings are set if the query asks for them, without their addresses.
	Findings []release.OpenFindings
}

const (
	listedReplaced = 100
	listedBuilds   = 20
	// A report lists up to findingsPerReport new findings and as many others, until the build has findingsPerBuild.
	findingsPerReport = 20
	findingsPerBuild  = 200
)

// Get decides a build. A service that does not exist has no result, so that a gate on it has no verdict.
// A token may be a gate, so it first has the shards graded that have run again so far.
func (wf *Workflows) Get(ctx context.Context, by app.Actor, name string, q wire.DecisionQuery) (Release, error) {
	r, err := wf.get(ctx, by, name, q)
	if err != nil || by.Person {
		return r, err
	}
	changed := false
	for i := range r.Reports {
		if r.Reports[i].Status == report.Running {
			graded, err := wf.Grading.GradeForGate(ctx, r.Reports[i].ID, q.Gate)
			if err != nil {
				return r, err
			}
			changed = changed || graded
		}
	}
	if changed {
		return wf.get(ctx, by, name, q)
	}
	return r, nil
}

func (wf *Workflows) get(ctx context.Context, by app.Actor, name string, q wire.DecisionQuery) (Release, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (r Release, err error) {
		service, err := serviceOf(ctx, tx, name, q.ReleaseQuery)
		if err != nil {
			return r, err
		}
		d, err := decide(ctx, tx, service, q.ReleaseQuery)
		if err != nil {
			return r, err
		}
		if r, err = withReplaced(ctx, tx, service, d); err == nil && q.Findings {
			r.Findings, err = openFindings(ctx, tx, d)
		}
		return r, err
	})
}

// openFindings goes through a build's reports, the worst first. Their scorecards must be loaded.
func openFindings(ctx context.Context, tx *db.Tx, d *builds.Decided) (list []release.OpenFindings, err error) {
	room := findingsPerBuild
	for _, result := range d.Decision.Results {
		at := slices.IndexFunc(d.Reports, func(r db.Report) bool { return r.ID == result.ID })
		if at < 0 {
			continue
		}
		open, err := reports.OpenFindings(ctx, tx, &d.Reports[at], &d.Readiness[at].Readiness, min(findingsPerReport, room/2))
		if err != nil {
			return nil, err
		}
		list, room = append(list, open), room-len(open.First)
	}
	return list, nil
}

// Unnamed decides the build of a service's results that name neither a build nor a commit.
func (wf *Workflows) Unnamed(ctx context.Context, by app.Actor, name string) (Release, error) {
	return app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (Release, error) {
		d, err := builds.Decide(ctx, tx, service, "")
		if err != nil {
			return Release{}, err
		}
		return withReplaced(ctx, tx, service, d)
	})
}

func withReplaced(ctx context.Context, tx *db.Tx, service db.Service, d *builds.Decided) (Release, error) {
	r := Release{Decided: d}
	if len(r.Members.Entries) == 0 {
		return r, nil
	}
	if err := r.LoadScorecards(ctx, tx); err != nil {
		return r, err
	}
	obsolete, err := tx.ObsoleteEntries(ctx, service.ID, r.Build.Build, listedReplaced)
	r.Replaced = slices.DeleteFunc(slices.Clone(r.Members.Entries), func(e release.Entry) bool { return e.ReplacedBy == "" })
	for i := range obsolete {
		r.Replaced = append(r.Replaced, obsolete[i].Entry)
	}
	for i := range r.Replaced {
		r.Replaced[i].Service = service.Name
	}
	slices.SortFunc(r.Replaced, func(a, b release.Entry) int { return b.CreatedAt.Compare(a.CreatedAt) })
	r.Replaced = r.Replaced[:min(len(r.Replaced), listedReplaced)]
	return r, err
}

// Bundle returns a build's decision with everything that it was made from.
func (wf *Workflows) Bundle(ctx context.Context, by app.Actor, name string, q wire.ReleaseQuery) (*release.Bundle, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (*release.Bundle, error) {
		service, err := serviceOf(ctx, tx, name, q)
		if err != nil {
			return nil, err
		}
		b, err := decide(ctx, tx, service, q)
		if err != nil {
			return nil, err
		}
		err = b.LoadScorecards(ctx, tx)
		for i := 0; err == nil && i < len(b.Readiness); i++ {
			b.Readiness[i], err = reportWithBasis(ctx, tx, b.Readiness[i].ID)
		}
		for i := 0; err == nil && i < len(b.Quality); i++ {
			b.Quality[i].Evidence, err = tx.QualityEvidence(ctx, b.Quality[i].ID)
		}
		return release.NewBundle(b.Build, wf.ProgramVersion, wf.Now()), err
	})
}

// Brief is a build in a list.
type Brief struct {
	Build string `json:"build"`
	// Branch and Commit are those of its newest result, on the default branch if it has one there.
	Branch   string           `json:"branch"`
	Commit   string           `json:"commit"`
	SeenAt   time.Time        `json:"first_seen_at"`
	Decision release.Decision `json:"decision"`
}

// BriefOf returns a build as lists show it.
func BriefOf(d *builds.Decided) Brief {
	b := Brief{Build: d.Build.Build, SeenAt: d.Members.SeenAt, Decision: d.Decision}
	for _, e := range d.Members.Entries {
		if grader.OnDefaultBranch(e.Branch, d.DefaultBranch) == d.Members.OnDefaultBranch {
			b.Branch, b.Commit = e.Branch, e.Commit
		}
	}
	return b
}

// ListQuery picks a page of a service's builds. The default branch's name also picks results with no branch.
type ListQuery struct {
	Branch string `json:"branch" validate:"max=200,text"`
	After  string `json:"after" validate:"max=300,text"`
}

// List decides a page of a service's named builds, the one first seen last at the top.
func (wf *Workflows) List(ctx context.Context, by app.Actor, name string, q ListQuery) (app.Page[Brief], error) {
	return app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (page app.Page[Brief], err error) {
		search, err := q.search(service)
		var list []Brief
		for err == nil && len(list) <= listedBuilds {
			if search.From, err = tx.NextBuild(ctx, search); err != nil {
				break
			}
			var d *builds.Decided
			// A build that was also seen on another kind of branch is listed once.
			if d, err = builds.Decide(ctx, tx, service, search.From.Build); err == nil && (q.Branch != "" || d.Members.SeenAt.Equal(search.From.SeenAt)) {
				list = append(list, BriefOf(d))
				list[len(list)-1].SeenAt = search.From.SeenAt
			}
		}
		if errors.Is(err, db.ErrNotFound) {
			err = nil
		}
		return app.PageOf(list, listedBuilds, func(b *Brief) string { return strconv.FormatInt(b.SeenAt.UnixMilli(), 10) + "_" + b.Build }), err
	})
}

func (q *ListQuery) search(service db.Service) (db.BuildSearch, error) {
	search, branch := db.BuildSearch{ServiceID: service.ID, Named: true}, strings.TrimSpace(q.Branch)
	if branch == service.DefaultBranch {
		search.On = grader.DefaultBranches(branch)
	} else if branch != "" {
		search.On = []string{branch}
	}
	if q.After != "" {
		at, build, _ := strings.Cut(q.After, "_")
		millis, err := strconv.ParseInt(at, 10, 64)
		if err != nil {
			return search, fields.Invalid("after", "must be the next value of an earlier page")
		}
		search.From = db.BuildPlace{SeenAt: time.UnixMilli(millis), Build: build}
	}
	return search, fields.Check(q).Err()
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

func serviceOf(ctx context.Context, tx *db.Tx, name string, q wire.ReleaseQuery) (db.Service, error) {
	if problems := append(fields.Check(grader.Labels{Service: name}), q.Problems()...); len(problems) > 0 {
		return db.Service{}, problems
	}
	service, _, err := app.ServiceOrNew(ctx, tx, name)
	return service, err
}

// decide goes by the commit only where the query names no build that has a result.
func decide(ctx context.Context, tx *db.Tx, service db.Service, q wire.ReleaseQuery) (*builds.Decided, error) {
	if q.Build != "" {
		if d, err := builds.Decide(ctx, tx, service, q.Build); err != nil || len(d.Members.Entries) > 0 || q.Commit == "" {
			return d, err
		}
	}
	found, err := builds.OfCommit(ctx, tx, service, q.Commit)
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}
	return builds.Decide(ctx, tx, service, cmp.Or(found.Build, q.Build, q.Commit))
}
