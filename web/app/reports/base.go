package reports

import (
	"context"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/release"
)

// baseCandidates is how many of a job's reports are looked through for one with the same kind of evidence.
const baseCandidates = 20

// A gradedReport is a report with its latest grade.
type gradedReport struct {
	db.Report
	*grader.Assessment
	oneOfLegs bool
}

// findBase returns the report that another's measurements are held to, or nil. A second try at the
// same code chooses among the reports that the first try could, so that trying again moves nothing.
func findBase(ctx context.Context, tx *db.Tx, service db.Service, r *db.Report, m *grader.Measurements, firstTry time.Time) (*gradedReport, error) {
	searches, err := baseSearches(ctx, tx, service, r)
	if err != nil {
		return nil, err
	}
	for _, before := range slices.Compact([]time.Time{firstTry, {}}) {
		for _, search := range searches {
			search.GradedBefore = before
			found, err := tx.JobEntries(ctx, search, baseCandidates)
			if err != nil {
				return nil, err
			}
			if found = slices.DeleteFunc(found, func(e db.Entry) bool { return isSameTry(&e, r, service) }); len(found) > 0 {
				return pickBase(ctx, tx, found, m)
			}
		}
	}
	return nil, nil
}

// isSameTry finds what a search cannot leave out: the legs of the report's own pipeline and, in a build
// label that is used again, whatever is not known to be of an earlier commit.
func isSameTry(e *db.Entry, r *db.Report, service db.Service) bool {
	sameBuild := e.Build != "" && e.Build == r.BuildName() && grader.OnDefaultBranch(r.Branch, service.DefaultBranch)
	samePipeline := e.PipelineKey(e.ID) == r.PipelineKey(r.ID) && e.Build == r.BuildName()
	return samePipeline || e.ID == r.RerunOf || sameBuild && (e.Commit == "" || e.CreatedAt.After(r.CreatedAt))
}

// baseSearches lists where a report's base may be, the best place first.
func baseSearches(ctx context.Context, tx *db.Tx, service db.Service, r *db.Report) (searches []db.JobSearch, err error) {
	search := db.JobSearch{
		ServiceID: service.ID, Scorecard: release.Readiness, Job: r.Job, Branches: grader.DefaultBranches(service.DefaultBranch), NotCommit: r.Commit,
		Graded: true,
	}
	if grader.OnDefaultBranch(r.Branch, service.DefaultBranch) {
		own, err := tx.Entry(ctx, r.ID)
		search.SeenBefore = own.SeenAt
		if r.Build != "" && r.Commit != "" { // its label may have been used for earlier commits
			search.SeenBefore = own.SeenAt.Add(time.Millisecond)
		}
		return []db.JobSearch{search}, err
	}
	targets := [][]string{search.Branches}
	if r.BaseBranch != r.Branch && !grader.OnDefaultBranch(r.BaseBranch, service.DefaultBranch) {
		targets = [][]string{{r.BaseBranch}, search.Branches}
	}
	for _, search.Branches = range targets {
		if r.MergeBase != "" && r.MergeBase != r.Commit {
			atMergeBase := search
			atMergeBase.Commit = r.MergeBase
			searches = append(searches, atMergeBase)
		}
		newest := search
		if newest.SeenBefore, err = seenOnBranch(ctx, tx, search, r.Commit); err != nil {
			return nil, err
		}
		searches = append(searches, newest)
	}
	return searches, nil
}

// seenOnBranch returns when the searched branch itself had a commit, as it has that of a tag; else the zero time.
func seenOnBranch(ctx context.Context, tx *db.Tx, search db.JobSearch, commit string) (time.Time, error) {
	if commit == "" {
		return time.Time{}, nil
	}
	search.Commit, search.NotCommit, search.Graded = commit, "", false
	found, err := tx.JobEntries(ctx, search, 1)
	if len(found) == 0 {
		return time.Time{}, err
	}
	return found[0].SeenAt, err
}

// pickBase takes the newest candidate that graded any family which the measurements have, or else the
// newest; and of the legs of its pipeline, the nearest.
func pickBase(ctx context.Context, tx *db.Tx, newestFirst []db.Entry, m *grader.Measurements) (*gradedReport, error) {
	alike := slices.DeleteFunc(slices.Clone(newestFirst), func(e db.Entry) bool { return !sharesFamily(&e, m) })
	if len(alike) == 0 {
		alike = newestFirst[:1]
	}
	var legs []*grader.Base
	graded, first := map[*grader.Base]*gradedReport{}, &alike[0]
	for i := range alike {
		if e := &alike[i]; e.Build == first.Build && e.SamePipeline(&first.Entry) {
			g, err := loadGraded(ctx, tx, e.ID)
			if err != nil {
				return nil, err
			}
			legs = append(legs, g.asBase())
			graded[legs[len(legs)-1]] = g
		}
	}
	nearest := graded[grader.Nearest(legs, m)]
	nearest.oneOfLegs = len(legs) > 1
	return nearest, nil
}

func sharesFamily(e *db.Entry, m *grader.Measurements) bool {
	return slices.ContainsFunc(e.Marks, func(mark grader.Mark) bool { return mark.Letter.Graded() && m.Has(mark.Family) })
}

func loadGraded(ctx context.Context, tx *db.Tx, id string) (*gradedReport, error) {
	row, err := tx.Report(ctx, id)
	if err != nil {
		return nil, err
	}
	grade, err := tx.Grade(ctx, &row)
	return &gradedReport{Report: row, Assessment: grade}, err
}

func (g *gradedReport) asBase() *grader.Base {
	b := grader.AsBase(&g.Labels, &g.Input, &g.Card)
	b.OneOfLegs = g.oneOfLegs
	return b
}

func (g *gradedReport) asPrevious() *grader.Previous {
	return grader.AsPrevious(g.GradeID, &g.Input, &g.Card)
}

// firstTry returns when the report's job first graded the same code, or the zero time. Code with no
// label is known only by the report that this one repeats.
func firstTry(ctx context.Context, tx *db.Tx, r *db.Report, repeated []db.Report) (time.Time, error) {
	if r.BuildName() != "" {
		return tx.FirstGraded(ctx, r.ServiceID, &r.Labels, r.Target)
	} else if len(repeated) == 0 {
		return time.Time{}, nil
	}
	grades, err := tx.GradeHistory(ctx, repeated[len(repeated)-1].ID)
	if len(grades) == 0 {
		return time.Time{}, err
	}
	return grades[0].CreatedAt, err
}
