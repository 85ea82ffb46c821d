package reports

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app"
)

// StageLife is how long after its last step a stage is taken for that of a dead server.
const StageLife = 10 * time.Minute

// A Stage is where errands write many findings, in steps and out of sight, until the transaction
// that grades them gives them to their report. Close it afterwards.
type Stage struct {
	*app.Env
	set db.FindingSet
}

// Begun reports whether the stage holds anything.
func (s *Stage) Begun() bool { return s.set != "" }

// Fill replaces what the stage holds with db.FindingRows.
func (s *Stage) Fill(ctx context.Context, m *grader.Measurements, earlier map[string]bool, covers map[string]grader.Cover) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	for family, rows := range db.FindingRows(m, earlier, covers) {
		if err := s.step(ctx, func(tx *db.Tx) error { return tx.AddFindings(ctx, s.set, family, rows) }); err != nil {
			return err
		}
	}
	return nil
}

// Copy replaces what the stage holds with a report's findings, some of them under new covers.
func (s *Stage) Copy(ctx context.Context, reportID string, covers map[string]grader.Cover) error {
	err := s.begin(ctx)
	for _, info := range grader.Families() {
		for filter := (db.FindingFilter{ReportID: reportID, Family: info.Family}); err == nil; {
			var rows []db.Finding
			err = app.Read(ctx, s.Env, func(tx *db.Tx) (err error) {
				rows, err = tx.Findings(ctx, filter, db.FindingsAtOnce)
				return err
			})
			if len(rows) == 0 {
				break
			}
			for i := range rows {
				rows[i].Cover = cmp.Or(covers[rows[i].Finding.Key], rows[i].Cover)
			}
			filter.After = rows[len(rows)-1].Place
			err = s.step(ctx, func(tx *db.Tx) error { return tx.AddFindings(ctx, s.set, info.Family, rows) })
		}
	}
	return err
}

// ChangeCovers changes the covers of the findings that the stage holds.
func (s *Stage) ChangeCovers(ctx context.Context, from, to map[string]grader.Cover) error {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	keys = slices.DeleteFunc(keys, func(key string) bool { return from[key] == to[key] })
	for some := range slices.Chunk(keys, db.FindingsAtOnce) {
		covers := make(map[string]grader.Cover, len(some))
		for _, key := range some {
			covers[key] = to[key]
		}
		if err := s.step(ctx, func(tx *db.Tx) error { return tx.SaveCovers(ctx, s.set, covers) }); err != nil {
			return err
		}
	}
	return nil
}

// GiveTo makes what the stage holds a report's findings.
func (s *Stage) GiveTo(ctx context.Context, tx *db.Tx, reportID string) error {
	return stalled(tx.UseLooseSet(ctx, reportID, s.set))
}

// Close leaves to the next sweep what no report was given. Should it fail, that expires.
func (s *Stage) Close(ctx context.Context) {
	if s.Begun() {
		ctx = context.WithoutCancel(ctx)
		_ = app.Write(ctx, s.Env, func(tx *db.Tx) error { return tx.GiveUpLooseSet(ctx, s.set) })
		s.set = ""
	}
}

func (s *Stage) begin(ctx context.Context) error {
	s.Close(ctx)
	s.set = db.FindingSet(db.NewID())
	return app.Write(ctx, s.Env, func(tx *db.Tx) error { return tx.CreateLooseSet(ctx, s.set, s.Now().Add(StageLife)) })
}

func (s *Stage) step(ctx context.Context, write func(*db.Tx) error) error {
	expires := s.Now().Add(StageLife)
	return app.WriteStep(ctx, s.Env, func(tx *db.Tx) error {
		if err := tx.KeepLooseSet(ctx, s.set, expires); err != nil {
			return stalled(err)
		}
		return write(tx)
	})
}

func stalled(err error) error {
	if errors.Is(err, db.ErrNotFound) {
		return app.Errorf(app.ErrBusy, "The server stalled while it wrote the findings, and stored nothing. Try again.")
	}
	return err
}
