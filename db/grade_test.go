package db_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/report"
	"shipgrade/grader/testkit"
)

var epoch = time.Date(2026, 10, 24, 14, 2, 0, 0, time.UTC)

// inUpdate runs a test's body in one transaction on a new database.
func inUpdate(t *testing.T, body func(*db.Tx)) {
	t.Helper()
	testkit.Must(t, dbtest.Open(t, dbtest.New(t)).Update(t.Context(), func(tx *db.Tx) error {
		body(tx)
		return nil
	}))
}

func wantConflict(t *testing.T, what string, err error) {
	t.Helper()
	if !errors.Is(err, db.ErrConflict) {
		t.Errorf("%s: got %v, want a conflict", what, err)
	}
}

func runningReport(t *testing.T, tx *db.Tx) db.Report {
	t.Helper()
	testkit.Must(t, tx.SaveService(t.Context(), db.Service{ID: "s", Name: "orders", Config: db.DefaultConfig}))
	r := db.Report{ServiceID: "s", Summary: report.Summary{Verdict: grader.StillGrading, Header: report.Header{
		ID: db.NewID(), Status: report.Running, StartedAt: epoch, CreatedAt: epoch, Config: grader.ConfigRef{Name: db.DefaultConfig, Version: 1},
	}}}
	testkit.Must(t, tx.CreateReport(t.Context(), &r))
	return r
}

func assessed(t *testing.T, r *db.Report, passed int64) db.EncodedGrade {
	t.Helper()
	var config config.Config
	m := &grader.Measurements{Regression: &grader.Rate{Passed: passed, Total: 300}}
	a, err := grader.Assess(grader.Input{Report: r.Ref(), Settings: config.Settings()}, m, nil)
	testkit.Must(t, err)
	grade, err := db.EncodeGrade(a)
	testkit.Must(t, err)
	return grade
}

func TestAGradeFollowsOnlyTheLatestOne(t *testing.T) {
	inUpdate(t, func(tx *db.Tx) {
		ctx, stale := t.Context(), runningReport(t, tx)
		testkit.Must(t, tx.SaveGrade(ctx, &stale, db.GradeEntry{ID: "first"}, assessed(t, &stale, 200)))
		wantConflict(t, "a second first grade", tx.SaveGrade(ctx, &stale, db.GradeEntry{ID: "retry"}, assessed(t, &stale, 300)))
		wantConflict(t, "ending it ungraded", tx.EndUngraded(ctx, stale.ID, report.Canceled, report.Ended(report.Canceled, "")))
		r, err := tx.Report(ctx, stale.ID)
		testkit.Must(t, err)
		equal(t, "verdict", r.Verdict, grader.NotReady)

		testkit.Must(t, tx.SaveGrade(ctx, &r, db.GradeEntry{ID: "second"}, assessed(t, &r, 250)))
		wantConflict(t, "another second grade", tx.SaveGrade(ctx, &r, db.GradeEntry{ID: "late"}, assessed(t, &r, 300)))
		history, err := tx.GradeHistory(ctx, r.ID)
		testkit.Must(t, err)
		if len(history) != 2 || history[0].ID != "first" || history[1].ID != "second" || history[1].Number != 2 {
			t.Errorf("the history is %+v, want the first and the second grade", history)
		}
	})
}

func TestAStoredGradeHoldsItsWholeInput(t *testing.T) {
	inUpdate(t, func(tx *db.Tx) {
		running := runningReport(t, tx)
		saved := assessed(t, &running, 200)
		testkit.Must(t, tx.SaveGrade(t.Context(), &running, db.GradeEntry{ID: "first"}, saved))
		r, err := tx.Report(t.Context(), running.ID)
		testkit.Must(t, err)
		stored, err := tx.Grade(t.Context(), &r)
		testkit.Must(t, err)
		equal(t, "scorecard", stored.Card, saved.Card)
		equal(t, "marks", r.Marks, saved.Marks())
		equal(t, "the input graded again", grader.Grade(&stored.Input), grader.Grade(&saved.Input))
	})
}

func TestMarksSurviveTheirColumn(t *testing.T) {
	for _, marks := range [][]grader.Mark{
		{},
		{
			{Family: grader.Regression, Letter: grader.B, Recorded: grader.F, Role: grader.Blocks, Floor: grader.B, Value: new(200.0 / 3), Limit: new(0.0)},
			{Family: grader.Performance, Letter: grader.A, Recorded: grader.A, Role: grader.Advises, Floor: grader.F, Value: new(-1e-9)},
			{Family: grader.Trend, Letter: grader.NA, Recorded: grader.NA, Role: grader.Off, Floor: grader.A},
		},
	} {
		stored, err := db.MarkList(&marks).Value()
		testkit.Must(t, err)
		var got []grader.Mark
		testkit.Must(t, db.MarkList(&got).Scan(stored))
		equal(t, "marks", got, marks)
	}
	if err := db.MarkList(new([]grader.Mark)).Scan("regression:A:A"); err == nil {
		t.Error("a damaged mark was read")
	}
}

func TestOnlyTheNextVersionOfAConfigIsSaved(t *testing.T) {
	inUpdate(t, func(tx *db.Tx) {
		save := func(name string, version int64, days int) error {
			c := db.Config{ConfigRef: grader.ConfigRef{Name: name, Version: version}}
			c.Readiness.TrendWindowDays = &days
			return tx.SaveConfig(t.Context(), &c)
		}
		testkit.Must(t, save("strict", 1, 7))
		testkit.Must(t, save("strict", 2, 8))
		for _, version := range []int64{1, 2, 4} {
			wantConflict(t, "a version out of turn", save("strict", version, 9))
		}
		current, err := tx.Config(t.Context(), "strict")
		testkit.Must(t, err)
		equal(t, "the current version's window", *current.Readiness.TrendWindowDays, 8)
		first, err := tx.ConfigVersion(t.Context(), grader.ConfigRef{Name: "strict", Version: 1})
		testkit.Must(t, err)
		equal(t, "the first version's window", *first.Readiness.TrendWindowDays, 7)
	})
}

func TestNoTwoGradingsOfAServiceShareAMoment(t *testing.T) {
	inUpdate(t, func(tx *db.Tx) {
		r := runningReport(t, tx)
		for _, c := range []struct{ clock, want time.Duration }{
			{0, 0}, {0, time.Millisecond}, {-time.Hour, 2 * time.Millisecond}, {time.Second, time.Second},
		} {
			got, err := tx.LockService(t.Context(), r.ServiceID, epoch.Add(c.clock))
			testkit.Must(t, err)
			equal(t, "moment", got, epoch.Add(c.want))
		}
	})
}

func TestANewConfigStartsAtVersionOne(t *testing.T) {
	inUpdate(t, func(tx *db.Tx) {
		wantConflict(t, "version 5 of a new name", tx.SaveConfig(t.Context(), &db.Config{ConfigRef: grader.ConfigRef{Name: "new", Version: 5}}))
	})
}

func TestFindingsSurviveAnyNumberOfBatches(t *testing.T) {
	for _, n := range []int{1, 199, 200, 201, 401} {
		inUpdate(t, func(tx *db.Tx) {
			r, findings, covers := runningReport(t, tx), make([]grader.Finding, n), map[string]grader.Cover{}
			for i := range findings {
				findings[i] = grader.Finding{Key: fmt.Sprint("k", i), Check: "restart", Count: int64(i + 1)}
				covers[findings[i].Key] = grader.Cover{AcceptanceID: "a", Was: int64(i % 2)}
			}
			m := &grader.Measurements{RuntimeHealth: &grader.Runtime{Findings: findings}}
			testkit.Must(t, tx.SaveFindings(t.Context(), r.ID, m, nil, nil))
			testkit.Must(t, tx.SaveCovers(t.Context(), db.FindingSet(r.ID), covers))
			rows, err := tx.Findings(t.Context(), db.FindingFilter{ReportID: r.ID, Family: grader.RuntimeHealth}, n+1)
			testkit.Must(t, err)
			equal(t, "rows", len(rows), n)
			for i, row := range rows {
				equal(t, "finding", row.MarkedFinding, grader.MarkedFinding{Finding: findings[i], Cover: covers[findings[i].Key]})
			}
		})
	}
}

// equal tells nil from empty, as what is stored and read back must.
func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
