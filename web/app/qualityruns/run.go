package qualityruns

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/grader/release"
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
)

// openRun returns the run of a name that takes iterations. A finished run keeps its label, so
// an iteration under its name starts the next run of that name, for the same team.
func openRun(ctx context.Context, tx *db.Tx, service db.Service, name string, now time.Time) (db.Run, error) {
	last, err := tx.LastRun(ctx, service.ID, name)
	if !errors.Is(err, db.ErrNotFound) && !last.Finished() {
		return last, err
	}
	return db.Run{ServiceID: service.ID, Run: quality.Run{
		RunRef: quality.RunRef{ID: db.NewID(), Name: name, Number: last.Number + 1}, Service: service.Name, Team: cmp.Or(last.Team, service.Team), CreatedAt: now,
	}}, nil
}

// UpdateFinal works out and saves which iteration is a run's final one. That is its last one, unless
// others of the run count for the same build: then the worst of them decides, so that a green job or
// leg cannot hide a red one by ending later.
func UpdateFinal(ctx context.Context, tx *db.Tx, run *db.Run) error {
	last, err := tx.Iterations(ctx, db.IterationFilter{RunID: run.ID}, 1)
	run.FinalID = ""
	if err == nil && len(last) > 0 {
		run.FinalID, err = worstOfBuild(ctx, tx, &last[0])
	}
	if err != nil {
		return err
	}
	return tx.SaveRun(ctx, run)
}

func worstOfBuild(ctx context.Context, tx *db.Tx, last *db.Iteration) (id string, err error) {
	service, err := tx.Service(ctx, last.Service)
	if err != nil {
		return "", err
	}
	members, err := builds.LoadMembers(ctx, tx, service, last.Build)
	var others []quality.Summary
	for _, e := range members.Counted() {
		if err == nil && e.Scorecard == release.Quality && e.ID != last.ID {
			var row db.Iteration
			if row, err = tx.Iteration(ctx, e.ID); row.Run.ID == last.Run.ID {
				others = append(others, row.Summary)
			}
		}
	}
	return quality.Worst(append(others, last.Summary)).ID, err
}

// loadFinal fills in a run's final iteration and its label.
func loadFinal(ctx context.Context, tx *db.Tx, run *db.Run) error {
	if run.FinalID == "" {
		run.SetFinal(nil)
		return nil
	}
	final, err := tx.Iteration(ctx, run.FinalID)
	run.SetFinal(&final.Summary)
	return err
}

func findRun(ctx context.Context, tx *db.Tx, id string) (db.Run, error) {
	run, err := tx.Run(ctx, id)
	if err != nil {
		return run, app.Explain(err, app.ErrNotFound, "There is no run with that id.")
	}
	err = loadFinal(ctx, tx, &run)
	return run, err
}

// lockRun returns a run as it is once its service is locked, and the time of the lock.
func (wf *Workflows) lockRun(ctx context.Context, tx *db.Tx, id string) (run db.Run, now time.Time, err error) {
	if run, err = findRun(ctx, tx, id); err != nil {
		return run, now, err
	}
	if now, err = tx.LockService(ctx, run.ServiceID, wf.Now()); err != nil {
		return run, now, err
	}
	run, err = findRun(ctx, tx, id)
	return run, now, err
}

// FinishRun ends a run and gives it its label. It returns ErrConflict for one that has ended.
func (wf *Workflows) FinishRun(ctx context.Context, by app.Actor, id string) (quality.Run, error) {
	return wf.FinishRunAs(ctx, by, id, FinishInput{})
}

// FinishInput holds the label that a run was promised, or none.
type FinishInput struct {
	Label string `json:"label"`
}

// FinishRunAs is FinishRun, but ErrConflict if the run would by now get another label than was promised.
func (wf *Workflows) FinishRunAs(ctx context.Context, by app.Actor, id string, in FinishInput) (quality.Run, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (quality.Run, error) {
		run, now, err := wf.lockRun(ctx, tx, id)
		if err != nil {
			return run.Run, err
		} else if run.Finished() {
			return run.Run, app.Errorf(app.ErrConflict, "The run has finished already.")
		}
		if err = wf.finish(ctx, tx, by, &run, now); err == nil && in.Label != "" && in.Label != run.Label {
			err = app.Errorf(app.ErrConflict, "The run has changed meanwhile and would now end as “%s”, so it was not finished.", run.Label)
		}
		return run.Run, err
	})
}

func (wf *Workflows) finish(ctx context.Context, tx *db.Tx, by app.Actor, run *db.Run, now time.Time) error {
	run.FinishedAt, run.FinishedBy = now, by.Name
	if err := tx.SaveRun(ctx, run); err != nil {
		return err
	}
	if err := loadFinal(ctx, tx, run); err != nil {
		return err
	}
	return wf.Audit(ctx, tx, by, "run.finish", run.Service, run.Title()+": "+run.Label)
}

// NoteInput is a note on a run.
type NoteInput struct {
	Text string `json:"text" validate:"filled,max=2000,text"`
}

// AddNote puts a note after the run's latest iteration.
func (wf *Workflows) AddNote(ctx context.Context, by app.Actor, id string, in NoteInput) (quality.Note, error) {
	return app.Update(ctx, wf.Env, by, app.MayDecide, func(tx *db.Tx) (quality.Note, error) {
		run, now, err := wf.lockRun(ctx, tx, id)
		if err = cmp.Or(err, fields.Check(in).Err()); err != nil {
			return quality.Note{}, err
		}
		note := quality.Note{ID: db.NewID(), After: run.Iterations, Author: by.Name, Text: strings.TrimSpace(in.Text), CreatedAt: now}
		return note, tx.AddNote(ctx, id, &note)
	})
}

// TimelineQuery asks for the page of a run's timeline that comes after an iteration's number.
type TimelineQuery struct {
	After int64 `json:"after" validate:"gte=0"`
	Limit int   `json:"limit" validate:"gte=0,lte=200"`
}

// Timeline returns a run with a page of its iterations and their notes.
func (wf *Workflows) Timeline(ctx context.Context, by app.Actor, id string, q TimelineQuery) (*quality.Timeline, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (*quality.Timeline, error) {
		run, err := findRun(ctx, tx, id)
		if err = cmp.Or(err, fields.Check(q).Err()); err != nil {
			return nil, err
		}
		size := cmp.Or(q.Limit, app.PageSize)
		rows, err := tx.Iterations(ctx, db.IterationFilter{RunID: id, Before: q.After, Withdrawn: true}, size+1)
		page := app.PageOf(rows, size, func(i *db.Iteration) string { return strconv.FormatInt(i.Iteration, 10) })
		t := &quality.Timeline{Run: run.Run, Next: page.Next}
		if len(rows) == 0 {
			return t, err
		}
		for _, row := range page.Items {
			if before, err := PreviousIteration(ctx, tx, &row); err != nil {
				return nil, err
			} else if before != nil && !row.IsWithdrawn() {
				row.Trend = quality.Compare(&before.Summary, &row.Summary)
			}
			t.Iterations = append(t.Iterations, row.Summary)
		}
		t.Notes, err = tx.Notes(ctx, id, page.Items[len(page.Items)-1].Iteration, rows[0].Iteration)
		return t, err
	})
}

// RunQuery filters the list of runs.
type RunQuery struct {
	Service string `json:"service" validate:"text"`
	Team    string `json:"team" validate:"text"`
	State   string `json:"state" validate:"omitempty,oneof=in_progress finished"`
	After   string `json:"after" validate:"text"`
	Limit   int    `json:"limit" validate:"gte=0,lte=200"`
}

// Runs lists runs, the one with the newest iteration first.
func (wf *Workflows) Runs(ctx context.Context, by app.Actor, q RunQuery) (app.Page[quality.Run], error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (list app.Page[quality.Run], err error) {
		after, err := app.ParseCursor(q.After)
		if err = cmp.Or(fields.Check(q).Err(), err); err != nil {
			return list, err
		}
		serviceID, unknown, err := app.FilteredService(ctx, tx, q.Service)
		if unknown || err != nil {
			return list, err
		}
		filter := db.RunFilter{ServiceID: serviceID, After: after}
		if filter.Team, err = tx.Team(ctx, q.Team); err != nil {
			return list, err
		}
		if q.State != "" {
			filter.Finished = new(q.State == "finished")
		}
		size := cmp.Or(q.Limit, app.PageSize)
		rows, err := tx.Runs(ctx, filter, size+1)
		page := app.PageOf(rows, size, func(r *db.Run) string { return r.Cursor().String() })
		for i := 0; err == nil && i < len(page.Items); i++ {
			err = loadFinal(ctx, tx, &page.Items[i])
			list.Items = append(list.Items, page.Items[i].Run)
		}
		list.Next = page.Next
		return list, err
	})
}
