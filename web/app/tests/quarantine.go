package tests

import (
	"context"
	"math"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/testhistory"
	"shipgrade/web/app"
)

func isQuarantined(open []grader.Acceptance, failure *grader.Finding) bool {
	return slices.ContainsFunc(open, func(a grader.Acceptance) bool { return !a.ThisBuildOnly && a.Covers(grader.Regression, failure) })
}

// listedAcceptances is how many of a test's acceptances are read.
const listedAcceptances = 20

func (wf *Workflows) addQuarantine(ctx context.Context, windows *Windows, by app.Actor, service db.Service, d *Detail) error {
	tx, failure := windows.tx, grader.TestFinding(grader.CheckTestFailed, d.Name)
	open, err := tx.OpenAcceptances(ctx, service.ID, wf.Now())
	if err != nil {
		return err
	}
	ended, err := tx.Acceptances(ctx, db.AcceptanceFilter{ServiceID: service.ID, EndedAt: wf.Now(), FindingKey: failure.Key}, listedAcceptances)
	if err != nil {
		return err
	}
	for _, a := range slices.Backward(open) {
		if a.Covers(grader.Regression, failure) {
			a.Counts = nil
			d.Acceptances = append(d.Acceptances, a)
		}
	}
	for i := range ended {
		d.Acceptances = append(d.Acceptances, ended[i].Acceptance)
	}
	if isQuarantined(open, failure) {
		d.Steadiness, err = windows.steadiness(ctx, service, d.Job, []testhistory.Name{d.Name})
		return err
	}
	d.Policy, err = app.PolicyOf(ctx, tx, service.Name)
	if err == nil && app.MayAccept(by, d.Policy, grader.AcceptFindings) == nil {
		d.AcceptFrom, err = latestFailure(ctx, tx, d)
	}
	return err
}

// latestFailure finds none for a Go test that failed only with its subtests, which have the findings.
func latestFailure(ctx context.Context, tx *db.Tx, d *Detail) (reportID string, err error) {
	failures := slices.DeleteFunc(slices.Clone(d.Points), func(p testhistory.Point) bool { return p.Outcome != testhistory.Failed })
	for _, p := range failures[:min(len(failures), readFailures)] {
		r, err := tx.Report(ctx, p.ReportID)
		if err != nil {
			return "", err
		}
		found, err := tx.Findings(ctx, db.FindingFilter{ReportID: r.ID, Family: grader.Regression, Key: d.FindingKey}, 1)
		if err != nil || len(found) > 0 && r.GradeID != "" {
			return r.ID, err
		}
	}
	return "", nil
}

// Windows loads each job's window once, within one transaction.
type Windows struct {
	tx     *db.Tx
	loaded map[[2]string]*testhistory.Window // by service id and job
	// services has those that were asked about, by name.
	services map[string]testedService
}

type testedService struct {
	db.Service
	jobs []string
}

// NewWindows returns Windows that has loaded none.
func NewWindows(tx *db.Tx) *Windows {
	return &Windows{tx, map[[2]string]*testhistory.Window{}, map[string]testedService{}}
}

func (w *Windows) service(ctx context.Context, name string) (s testedService, err error) {
	if known, ok := w.services[name]; ok {
		return known, nil
	}
	if s.Service, err = w.tx.Service(ctx, name); err == nil {
		s.jobs, err = w.tx.TestJobs(ctx, s.ID)
	}
	w.services[name] = s
	return s, err
}

func (w *Windows) of(ctx context.Context, service db.Service, job string) (_ *testhistory.Window, err error) {
	key := [2]string{service.ID, job}
	if w.loaded[key] == nil {
		w.loaded[key], err = loadWindow(ctx, w.tx, service, job)
	}
	return w.loaded[key], err
}

// maxQuarantined is the most tests that one acceptance may name and still be followed as a quarantine.
const maxQuarantined = 200

// Steadiness says how far the least steady test of an acceptance has come. It is nil unless the
// acceptance names only failed tests, and all have a history.
func (w *Windows) Steadiness(ctx context.Context, a *db.Acceptance) (*testhistory.Steadiness, error) {
	if a.Kind != grader.AcceptFindings || a.Family != grader.Regression || a.ThisBuildOnly {
		return nil, nil
	}
	service, err := w.service(ctx, a.Service)
	if len(service.jobs) == 0 {
		return nil, err
	}
	found, err := w.tx.Findings(ctx, db.FindingFilter{ReportID: a.ReportID, Family: grader.Regression, AcceptanceID: a.ID}, maxQuarantined+1)
	names := testsOf(found)
	if len(names) == 0 || len(names) < len(found) || len(names) > maxQuarantined {
		return nil, err
	}
	source, err := w.tx.Report(ctx, a.ReportID)
	if err != nil {
		return nil, err
	}
	return w.steadiness(ctx, service.Service, source.Job, names)
}

func testsOf(findings []db.Finding) (names []testhistory.Name) {
	for i := range findings {
		if name, ok := findings[i].Finding.Test(); ok {
			names = append(names, name)
		}
	}
	return names
}

// steadiness goes by one job. Before it calls tests steady it asks the others too, since an acceptance holds in all.
func (w *Windows) steadiness(ctx context.Context, service db.Service, job string, names []testhistory.Name) (*testhistory.Steadiness, error) {
	window, err := w.of(ctx, service, job)
	if err != nil {
		return nil, err
	}
	s := &testhistory.Steadiness{Runs: math.MaxInt, Enough: true}
	for _, test := range window.Find(names...) {
		if test.Runs == 0 {
			return nil, nil
		}
		s.Runs, s.Enough = min(s.Runs, test.SteadyRuns), s.Enough && test.Steady()
	}
	tested, err := w.service(ctx, service.Name)
	for i := 0; err == nil && s.Enough && i < min(len(tested.jobs), listedJobs); i++ {
		if window, err = w.of(ctx, service, tested.jobs[i]); err != nil {
			break
		}
		for _, test := range window.Find(names...) {
			if test.Unsettled() {
				s.Runs, s.Enough = min(s.Runs, test.SteadyRuns), false
			}
		}
	}
	return s, err
}
