package app

import (
	"context"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
)

// listedNewFindings is how many new findings a report names, for a short summary.
const listedNewFindings = 10

// findReport lets a submitter see only the reports that it sent.
func findReport(ctx context.Context, tx *db.Tx, by Actor, id string) (db.Report, error) {
	r, err := tx.Report(ctx, id)
	if err != nil {
		return r, reword(err, ErrNotFound, "There is no report with that id.")
	}
	if r.SubmitterID != by.ID {
		return r, by.Need(MayRead)
	}
	return r, nil
}

// Report returns a report whole, with every finding.
func (a *App) Report(ctx context.Context, by Actor, id string) (*report.Report, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (*report.Report, error) { return wholeReport(ctx, tx, by, id) })
}

func wholeReport(ctx context.Context, tx *db.Tx, by Actor, id string) (*report.Report, error) {
	row, err := findReport(ctx, tx, by, id)
	if err != nil {
		return nil, err
	}
	r, err := lightReport(ctx, tx, &row)
	if err != nil {
		return nil, err
	}
	if r.NewFindings, err = tx.NewFindings(ctx, id, listedNewFindings); err != nil {
		return nil, err
	}
	r.Measurements, err = tx.Measurements(ctx, id)
	return r, err
}

// lightReport is a report without its measurements.
func lightReport(ctx context.Context, tx *db.Tx, row *db.Report) (r *report.Report, err error) {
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
	// Dropped are the ids of the reports that its scorecard names and that retention has dropped.
	Dropped []string
}

// Readiness returns a report for its Readiness tab, at a cost that does not grow with its findings.
func (a *App) Readiness(ctx context.Context, by Actor, id string) (Readiness, error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (r Readiness, err error) {
		row, err := findReport(ctx, tx, by, id)
		if err != nil {
			return r, err
		}
		r.AwaitsAnalysis = row.AwaitsAnalysis()
		if r.Report, err = lightReport(ctx, tx, &row); err != nil {
			return r, err
		}
		if row.Verdict == grader.NotReady && by.Can(MayRead) {
			if r.LastReady, err = lastReady(ctx, tx, &row); err != nil {
				return r, err
			}
		}
		if r.Dropped, err = droppedAmong(ctx, tx, namedBy(&r.Report.Readiness)...); err != nil {
			return r, err
		}
		r.Grades, err = tx.GradeHistory(ctx, id)
		return r, err
	})
}

// namedBy lists the ids of the earlier reports that a scorecard names.
func namedBy(card *grader.Scorecard) (ids []string) {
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
