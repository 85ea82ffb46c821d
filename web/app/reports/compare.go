package reports

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/grader/whatif"
	"shipgrade/web/app"
)

// CompareQuery names the report to compare with. Without one it is the last Ready report.
type CompareQuery struct {
	With string `json:"with" validate:"max=100,line"`
	// Family is one whose changed findings are listed in full.
	Family grader.Family `json:"family" validate:"max=100,line"`
	// InOrder makes From the earlier of the two, whichever was asked about.
	InOrder bool `json:"-"`
}

// A side is a report with everything that its verdict was decided on.
type side struct {
	whatif.Side
	report   *report.Report
	config   config.Config
	gradedAt time.Time
	copies   []grader.Acceptance
}

// Compare sets a graded report beside another, and says why their verdicts differ.
func (wf *Workflows) Compare(ctx context.Context, by app.Actor, id string, q CompareQuery) (*whatif.Comparison, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (*whatif.Comparison, error) {
		toRow, err := Find(ctx, tx, by, id)
		if err != nil {
			return nil, err
		}
		fromRow, err := otherReport(ctx, tx, &toRow, q)
		if err != nil {
			return nil, err
		}
		from, err := loadSide(ctx, tx, &fromRow)
		if err != nil {
			return nil, err
		}
		to, err := loadSide(ctx, tx, &toRow)
		if err != nil {
			return nil, err
		}
		if err := shareAcceptances(ctx, tx, from, to); err != nil {
			return nil, err
		}
		earlier, later := from, to
		if fromRow.Cursor().Compare(toRow.Cursor()) > 0 {
			earlier, later = to, from
		}
		if q.InOrder {
			from, to = earlier, later
		}
		return &whatif.Comparison{
			From: from.report, To: to.report, Why: whatif.WhyChanged(&earlier.Side, &later.Side),
			ConfigChanges: configChanges(from, to), Findings: whatif.ChangedFindings(&from.Side, &to.Side, q.Family),
			Started: without(to.Acceptances, from.Acceptances), Stopped: without(from.Acceptances, to.Acceptances),
		}, nil
	})
}

func configChanges(from, to *side) []config.Change {
	changes := config.Changes(&from.config, &to.config)
	if before, after := from.Input.Rules, to.Input.Rules; before != after {
		changes = append(changes, config.Change{Setting: "Shipgrade's rules", From: "version " + strconv.Itoa(before), To: "version " + strconv.Itoa(after)})
	}
	return changes
}

func otherReport(ctx context.Context, tx *db.Tx, r *db.Report, q CompareQuery) (other db.Report, err error) {
	if r.GradeID == "" {
		return other, app.Errorf(app.ErrConflict, "A report that has no grade cannot be compared.")
	}
	if problems := fields.Check(q); problems != nil {
		return other, problems
	}
	if q.With == "" {
		if q.With, err = lastReady(ctx, tx, r); err != nil {
			return other, err
		} else if q.With == "" {
			return other, fields.Invalid("with", "is required: this job has no earlier Ready report")
		}
	}
	if other, err = tx.Report(ctx, q.With); errors.Is(err, app.ErrNotFound) || err == nil && other.GradeID == "" {
		return other, fields.Invalid("with", "must be the id of a graded report")
	}
	return other, err
}

func loadSide(ctx context.Context, tx *db.Tx, row *db.Report) (*side, error) {
	s := &side{Side: whatif.Side{Verdict: row.Verdict}}
	grade, err := tx.Grade(ctx, row)
	if err != nil {
		return nil, err
	}
	config, err := tx.ConfigVersion(ctx, row.Config)
	if err != nil {
		return nil, err
	}
	grades, err := tx.GradeHistory(ctx, row.ID)
	if err != nil {
		return nil, err
	}
	// The first grade decided the verdict; acceptances made from the report since had no part in it.
	s.Input, s.config, s.gradedAt = &grade.Input, config.Config, grades[0].CreatedAt
	s.report = &report.Report{Header: row.Header, Readiness: grade.Card}
	if s.copies, err = tx.GradeAcceptances(ctx, grades[0].ID); err != nil {
		return nil, err
	}
	s.Measurements, err = tx.Measurements(ctx, row.ID)
	return s, err
}

// shareAcceptances gives each side every acceptance that was in effect for it and that matters to
// either. A grade keeps only those that matched, so one that was there all along would otherwise
// look as if it had started when its finding first appeared.
func shareAcceptances(ctx context.Context, tx *db.Tx, from, to *side) error {
	var pool []grader.Acceptance
	for _, used := range slices.Concat(from.copies, to.copies) {
		if hasID(pool, used.ID) {
			continue
		}
		row, err := tx.WholeAcceptance(ctx, used.ID)
		if err != nil {
			return err
		}
		pool = append(pool, row.Acceptance)
	}
	for _, s := range []*side{from, to} {
		for _, a := range pool {
			if hasID(s.copies, a.ID) || s.hadUnmatched(a) {
				s.Acceptances = append(s.Acceptances, a)
			}
		}
	}
	return nil
}

// hadUnmatched reports whether an acceptance was in effect for the side with nothing to cover.
// One that covers something there and is not among its copies had lapsed, and was extended later.
func (s *side) hadUnmatched(a grader.Acceptance) bool {
	if a.ReopenedAt.After(s.gradedAt) {
		a.ReopenedAt = time.Time{}
	}
	covered := a.Covered(s.Measurements)
	return a.Service == s.report.Service && covered.Count() == 0 && len(grader.InEffect([]grader.Acceptance{a}, s.report.Build, s.gradedAt)) > 0
}

func without(list, others []grader.Acceptance) (rest []grader.Acceptance) {
	for _, a := range list {
		if !hasID(others, a.ID) {
			a.Counts = nil
			rest = append(rest, a)
		}
	}
	return rest
}

func hasID(list []grader.Acceptance, id string) bool {
	return slices.ContainsFunc(list, func(a grader.Acceptance) bool { return a.ID == id })
}
