package acceptances

import (
	"context"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app/reports"
)

// A matchCheck finds the acceptances that match nothing any more. It reads each report once.
type matchCheck struct {
	tx       *db.Tx
	applied  map[string][]grader.Acceptance  // by report id
	measured map[string]*grader.Measurements // by report id
}

func newMatchCheck(tx *db.Tx) *matchCheck {
	return &matchCheck{tx: tx, applied: map[string][]grader.Acceptance{}, measured: map[string]*grader.Measurements{}}
}

// unmatchedOn returns the id of the latest report if the acceptance matches nothing on it, else "".
// It looks at the job that the acceptance was made from: another's reports never had its findings.
func (c *matchCheck) unmatchedOn(ctx context.Context, a *db.Acceptance) (string, error) {
	source, err := c.tx.Report(ctx, a.ReportID)
	if err != nil {
		return "", err
	}
	filter := db.ReportFilter{GradedOnly: true}
	if a.ThisBuildOnly {
		filter.Build = &a.Build
	}
	latest, err := reports.OfSameJob(ctx, c.tx, &source, filter, 1)
	if err != nil || len(latest) == 0 || !latest[0].CreatedAt.After(a.CreatedAt) {
		return "", err
	}
	if matched, err := c.matches(ctx, a.ID, &latest[0]); matched || err != nil {
		return "", err
	}
	return latest[0].ID, nil
}

// matches asks the grade first, which is cheap. One that it did not apply may still match: it had
// ended by then, and was extended since.
func (c *matchCheck) matches(ctx context.Context, id string, r *db.Report) (matched bool, err error) {
	if _, loaded := c.applied[r.ID]; !loaded {
		if c.applied[r.ID], err = c.tx.GradeAcceptances(ctx, r.GradeID); err != nil {
			return false, err
		}
	}
	if slices.ContainsFunc(c.applied[r.ID], func(a grader.Acceptance) bool { return a.ID == id }) {
		return true, nil
	}
	if c.measured[r.ID] == nil {
		if c.measured[r.ID], err = c.tx.Measurements(ctx, r.ID); err != nil {
			return false, err
		}
	}
	whole, err := c.tx.WholeAcceptance(ctx, id)
	covered := whole.Covered(c.measured[r.ID])
	return covered.Count() > 0, err
}
