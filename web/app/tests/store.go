package tests

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/testhistory"
	"shipgrade/grader/wording"
)

// Save stores the normalized suites of a report. The caller holds the service's lock.
func Save(ctx context.Context, tx *db.Tx, r *db.Report, suites []testhistory.Suite, now time.Time) error {
	if testhistory.Count(suites) == 0 {
		return nil
	}
	catalog, err := tx.NewestTestCatalog(ctx, r.ServiceID, r.Job)
	if err != nil {
		return err
	}
	names, results := catalog.Names.Add(suites)
	if len(names) > len(catalog.Names) {
		if catalog.Names.Outgrown(suites) {
			catalog.ID = ""
			names, results = testhistory.Catalog{}.Add(suites)
		}
		catalog = db.TestCatalog{ID: cmp.Or(catalog.ID, db.NewID()), Names: names}
		if err := tx.SaveTestCatalog(ctx, r, &catalog, now); err != nil {
			return err
		}
	}
	return tx.SaveTestResults(ctx, r, catalog.ID, &results)
}

func loadWindow(ctx context.Context, tx *db.Tx, service db.Service, job string) (*testhistory.Window, error) {
	rows, err := recentRuns(ctx, tx, service, job)
	runs, catalogs := make([]testhistory.Run, len(rows)), map[string]testhistory.Catalog{}
	newestTries := map[leg]string{}
	for i := 0; err == nil && i < len(rows); i++ {
		runs[i] = asRun(&rows[i], service, newestTries)
		if id := runs[i].CatalogID; catalogs[id] == nil {
			var catalog db.TestCatalog
			catalog, err = tx.TestCatalog(ctx, id)
			catalogs[id] = catalog.Names
		}
	}
	if err != nil {
		return nil, err
	}
	return testhistory.NewWindow(job, service.DefaultBranch, runs, catalogs), nil
}

// recentRuns reaches further back on the default branch, which pull requests would crowd out.
func recentRuns(ctx context.Context, tx *db.Tx, service db.Service, job string) ([]db.TestRun, error) {
	rows, err := tx.TestRuns(ctx, service.ID, job, nil, time.Time{}, testhistory.RecentRuns)
	if len(rows) < testhistory.RecentRuns {
		return rows, err
	}
	wanted := testhistory.DefaultBranchRuns
	for i := range rows {
		if grader.OnDefaultBranch(rows[i].Branch, service.DefaultBranch) {
			wanted--
		}
	}
	var older []db.TestRun
	for _, branch := range grader.DefaultBranches(service.DefaultBranch) {
		if err == nil && wanted > 0 {
			var more []db.TestRun
			more, err = tx.TestRuns(ctx, service.ID, job, &branch, rows[len(rows)-1].CreatedAt, wanted)
			older = append(older, more...)
		}
	}
	slices.SortFunc(older, func(a, b db.TestRun) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return append(rows, older[:min(len(older), max(wanted, 0))]...), err
}

// A leg is a part of a pipeline that the CI system can retry alone.
type leg struct{ pipeline, name string }

// asRun must be given the rows newest first. It keeps the job URL of each leg's newest try, which
// stands with the pipeline's other legs; one that it replaced is a try of its own.
func asRun(row *db.TestRun, service db.Service, newestTries map[leg]string) testhistory.Run {
	run, l := row.Run, &row.Labels
	run.Build, run.OnDefaultBranch, run.Blocked = grader.ShortCommit(l.BuildName()), grader.OnDefaultBranch(run.Branch, service.DefaultBranch), row.Verdict == grader.NotReady
	// A pull request is tested merged into its target, so another merge base makes other code.
	if code := cmp.Or(l.Commit, l.Build); code != "" {
		run.Code = code + " " + row.MergeBase
	}
	if row.MergeBase != "" {
		run.BaseCode = row.MergeBase + " "
	}
	run.Try = l.PipelineKey(run.ReportID)
	part := leg{run.Try, l.Leg}
	newestTries[part] = cmp.Or(newestTries[part], l.JobURL)
	if row.RerunOf != "" {
		run.Try = run.ReportID
	} else if l.Leg != "" && l.JobURL != newestTries[part] {
		run.Try += " " + l.JobURL
	}
	return run
}

// maxLines is how many of a report's failed tests are given a line, the weightiest first.
const maxLines = 2000

// AddLines sets the History of each finding of a report whose tests have been saved.
func AddLines(ctx context.Context, tx *db.Tx, service db.Service, r *db.Report, m *grader.Measurements) error {
	var names []testhistory.Name
	for _, info := range grader.Families() {
		findings := m.Findings(info.Family)
		for i := range findings {
			findings[i].History = "" // whatever the sender wrote
			if name, ok := findings[i].Test(); ok && len(names) < maxLines {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	window, err := loadWindow(ctx, tx, service, r.Job)
	if err != nil {
		return err
	}
	found, findings := window.Find(names...), m.Findings(grader.Regression)
	for i := range findings {
		if name, ok := findings[i].Test(); ok && found[name] != nil && found[name].Runs > 0 {
			findings[i].History = wording.CleanName(found[name].Line(r.ID))
		}
	}
	return addNewReasons(ctx, tx, r, findings, found)
}

// maxCompared is how many flaky tests of a report have their earlier messages read.
const maxCompared = 20

// addNewReasons marks each flaky test that failed unlike it has on the default branch and on the other branches.
func addNewReasons(ctx context.Context, tx *db.Tx, r *db.Report, findings []grader.Finding, tests map[testhistory.Name]*testhistory.Test) error {
	for i, compared := 0, 0; i < len(findings) && compared < maxCompared; i++ {
		f := &findings[i]
		if f.Check != grader.CheckTestFailed || !testhistory.SaysFlaky(f.History) {
			continue
		}
		compared++
		name, _ := f.Test()
		known, err := messages(ctx, tx, name, slices.DeleteFunc(tests[name].Points(), func(p testhistory.Point) bool {
			return p.ReportID == r.ID || p.Branch == r.Branch && !p.OnDefaultBranch
		}))
		if err != nil {
			return err
		}
		if len(known) > 0 && !slices.ContainsFunc(known, func(m Message) bool { return m.Detail == "" || alikeReason(m.Detail, f.Detail) }) {
			f.History += testhistory.NewReason
		}
	}
	return nil
}

// NameMissing tells a base which of its tests some suites lack, if both list theirs.
func NameMissing(ctx context.Context, tx *db.Tx, base *grader.Base, e *grader.Evidence) error {
	if base == nil || len(e.Tests) == 0 && e.Measurements.Has(grader.Regression) {
		return nil
	}
	run, err := tx.TestRun(ctx, base.TestsOf())
	if errors.Is(err, db.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	catalog, err := tx.TestCatalog(ctx, run.CatalogID)
	base.SetLoss(new(catalog.Names.Loss(&run.Results, e.Tests)))
	return err
}
