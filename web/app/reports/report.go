package reports

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
)

// Workflows read reports.
type Workflows struct{ *app.Env }

// listedNewFindings is how many new findings a report names, for a short summary.
const listedNewFindings = 10

// Find returns a report's row. A submitter may see only the reports that it sent.
func Find(ctx context.Context, tx *db.Tx, by app.Actor, id string) (db.Report, error) {
	r, err := tx.Report(ctx, id)
	if err != nil {
		return r, app.Explain(err, app.ErrNotFound, "There is no report with that id.")
	}
	if r.SubmitterID != by.ID {
		return r, by.Need(app.MayRead)
	}
	return r, nil
}

// Get returns a report whole, with every finding.
func (wf *Workflows) Get(ctx context.Context, by app.Actor, id string) (*report.Report, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (*report.Report, error) { return Full(ctx, tx, by, id) })
}

// Full is Get within a transaction.
func Full(ctx context.Context, tx *db.Tx, by app.Actor, id string) (*report.Report, error) {
	row, err := Find(ctx, tx, by, id)
	if err != nil {
		return nil, err
	}
	r, err := WithoutMeasurements(ctx, tx, &row)
	if err != nil {
		return nil, err
	}
	if r.NewFindings, err = tx.NewFindings(ctx, id, listedNewFindings); err != nil {
		return nil, err
	}
	r.Measurements, err = tx.Measurements(ctx, id)
	return r, err
}

// WithoutMeasurements returns a report without its measurements.
func WithoutMeasurements(ctx context.Context, tx *db.Tx, row *db.Report) (r *report.Report, err error) {
	r = &report.Report{Header: row.Header}
	if r.Shards, err = tx.Shards(ctx, row.ID); err != nil {
		return nil, err
	}
	if r.Readiness, err = tx.Scorecard(ctx, row); err != nil {
		return nil, err
	}
	if row.Status == report.Running {
		if r.Progress, err = tx.Progress(ctx, row.ID); err != nil {
			return nil, err
		}
	}
	r.Evidence, err = tx.Sources(ctx, row.ID)
	return r, err
}

// Readiness is what the Readiness tab shows: a report without its measurements, and its grades.
type Readiness struct {
	Report         *report.Report
	AwaitsAnalysis bool
	Grades         []db.GradeEntry
	// LastReady is, for a Not ready report, the id of the last Ready one before it.
	LastReady string
	// Base is what its findings are new against; nil if it has none.
	Base *grader.Base
	// Dropped are the ids of the reports that its scorecard names and that retention has dropped.
	Dropped  []string
	Failures report.Failures
	// MeasuredBefore are the families that recent reports of the same job graded.
	MeasuredBefore []grader.Family
	// Config names the one that the service uses now, for those who may change it.
	Config    string
	MayAccept bool
}

// Readiness returns a report for its Readiness tab, at a cost that does not grow with its findings.
func (wf *Workflows) Readiness(ctx context.Context, by app.Actor, id string) (Readiness, error) {
	return app.View(ctx, wf.Env, by, app.MayLookUp, func(tx *db.Tx) (r Readiness, err error) {
		row, err := Find(ctx, tx, by, id)
		if err != nil {
			return r, err
		}
		r.AwaitsAnalysis = row.AwaitsAnalysis()
		if r.Report, err = WithoutMeasurements(ctx, tx, &row); err != nil {
			return r, err
		}
		if err := NoteEnded(ctx, tx, &row, &r.Report.Readiness, wf.Now()); err != nil {
			return r, err
		}
		if row.Verdict == grader.NotReady && by.Can(app.MayRead) {
			if r.LastReady, err = lastReady(ctx, tx, &row); err != nil {
				return r, err
			}
		}
		if r.Base, err = baseOf(ctx, tx, &row); err != nil {
			return r, err
		}
		if r.Dropped, err = droppedAmong(ctx, tx, namedBy(&r.Report.Readiness, r.Base)...); err != nil {
			return r, err
		}
		if row.HasLetters() {
			if err := r.loadLetters(ctx, tx, by, &row); err != nil {
				return r, err
			}
		}
		r.Grades, err = tx.GradeHistory(ctx, id)
		return r, err
	})
}

// NoteEnded brings a frozen scorecard's advice up to date for a page. The stored one never changes.
func NoteEnded(ctx context.Context, tx *db.Tx, row *db.Report, card *grader.Scorecard, now time.Time) error {
	if card.FrozenNote == "" {
		return nil
	}
	applied, errApplied := tx.GradeAcceptances(ctx, row.GradeID)
	open, errOpen := tx.OpenTerms(ctx, row.ServiceID, now)
	card.NoteEnded(CountEnded(applied, open))
	return cmp.Or(errApplied, errOpen)
}

// CountEnded counts those of a grade's acceptances that are no longer open.
func CountEnded(applied []grader.Acceptance, open []db.AcceptanceTerm) int64 {
	ended := idsOf(applied)
	for _, term := range open {
		delete(ended, term.ID)
	}
	return int64(len(ended))
}

func baseOf(ctx context.Context, tx *db.Tx, row *db.Report) (*grader.Base, error) {
	if row.GradeID == "" {
		return nil, nil
	}
	history, err := tx.History(ctx, row.GradeID)
	return history.Base, err
}

// namedBy lists the ids of a base and of the earlier reports that a scorecard names.
func namedBy(card *grader.Scorecard, base *grader.Base) (ids []string) {
	if base != nil {
		ids = append(ids, base.ID)
	}
	if card.Previous.ID != "" {
		ids = append(ids, card.Previous.ID)
	}
	for i := range card.Families {
		if row := &card.Families[i]; row.HeldFor > 1 {
			ids = append(ids, row.HeldSince.ID)
		}
	}
	return ids
}

// droppedAmong returns which of some reports are no longer there, so that no page links to them.
func droppedAmong(ctx context.Context, tx *db.Tx, ids ...string) (dropped []string, err error) {
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if _, err := tx.Report(ctx, id); errors.Is(err, app.ErrNotFound) {
			dropped = append(dropped, id)
		} else if err != nil {
			return nil, err
		}
	}
	return dropped, nil
}
