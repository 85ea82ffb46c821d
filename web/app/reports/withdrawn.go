package reports

import (
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
)

// recountedReports is how far back in its job a withdrawn report is taken out of a streak.
const recountedReports = 200

// recountStreaks returns the previous report of r with streaks that leave out the reports which were withdrawn after it was graded.
func recountStreaks(ctx context.Context, tx *db.Tx, r *db.Report, previous *grader.Previous) (*grader.Previous, error) {
	withdrawn, err := tx.RecentlyWithdrawn(ctx, r.ServiceID, r.Job, recountedReports)
	// The minute allows for a service's own clock, which may run ahead.
	isNews := func(w db.Report) bool { return w.Withdrawn.At.After(previous.StartedAt.Add(-time.Minute)) }
	if err != nil || !slices.ContainsFunc(withdrawn, isNews) {
		return previous, err
	}
	var standing []*grader.Previous
	oldest := withdrawn[len(withdrawn)-1].StartedAt
	for n := 0; n < recountedReports && previous != nil && !previous.StartedAt.Before(oldest); n++ {
		h, err := tx.History(ctx, previous.GradeID)
		if errors.Is(err, db.ErrNotFound) { // retention has dropped it
			break
		} else if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(withdrawn, func(w db.Report) bool { return w.ID == previous.ID }) {
			standing = append(standing, previous)
		}
		previous = h.Previous
	}
	for _, next := range slices.Backward(standing) {
		previous = next.After(previous)
	}
	return previous, nil
}

// WithoutWithdrawn returns a stored history in which a base or a previous report that has been withdrawn since gives way to its own.
func WithoutWithdrawn(ctx context.Context, tx *db.Tx, h grader.History) (grader.History, error) {
	for n := 0; n < recountedReports && h.Previous != nil; n++ {
		own, err := historyIfWithdrawn(ctx, tx, h.Previous.ID)
		if err != nil {
			return h, err
		} else if own == nil {
			break
		}
		h.Previous = own.Previous
	}
	for n := 0; n < recountedReports && h.Base != nil; n++ {
		own, err := historyIfWithdrawn(ctx, tx, h.Base.ID)
		if err != nil || own == nil {
			return h, err
		}
		h.Base = own.Base
	}
	return h, nil
}

func historyIfWithdrawn(ctx context.Context, tx *db.Tx, id string) (*grader.History, error) {
	row, err := tx.Report(ctx, id)
	if errors.Is(err, db.ErrNotFound) || err == nil && !row.IsWithdrawn() {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	h, err := tx.History(ctx, row.GradeID)
	return &h, err
}
