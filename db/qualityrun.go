package db

import (
	"context"
	"time"

	"shipgrade/grader/quality"
)

// Run is a Quality run's row. Its final iteration and its label are for the caller to fill in.
type Run struct {
	quality.Run
	ServiceID string
	FinalID   string // empty if every iteration is withdrawn
}

// Cursor returns the run's place in a list.
func (r *Run) Cursor() Cursor { return Cursor{CreatedAt: r.UpdatedAt, ID: r.ID} }

const fromRuns = `quality_runs r JOIN services s ON s.id = r.service_id AND NOT r.dropped`

func runColumns(r *Run) columns {
	return columns{
		"id": &r.ID, "name": &r.Name, "number": &r.Number, "service_id": &r.ServiceID, "s.name": &r.Service, "team": &r.Team,
		"iterations": &r.Iterations, "final_id": &r.FinalID, "created_at": millis{&r.CreatedAt}, "updated_at": millis{&r.UpdatedAt},
		"finished_at": millis{&r.FinishedAt}, "finished_by": &r.FinishedBy,
	}
}

// Run returns a run by id.
func (tx *Tx) Run(ctx context.Context, id string) (Run, error) {
	return one(ctx, tx, runColumns, fromRuns+` WHERE r.id = $1`, id)
}

// LastRun returns the latest of a service's runs of one name.
func (tx *Tx) LastRun(ctx context.Context, serviceID, name string) (Run, error) {
	return one(ctx, tx, runColumns, fromRuns+` WHERE r.service_id = $1 AND r.name = $2 ORDER BY r.number DESC`+limit(1), serviceID, name)
}

// RunFilter picks runs. Its zero value picks all.
type RunFilter struct {
	ServiceID, Team string
	Finished        *bool
	After           Cursor
}

// Runs lists up to n runs, the one with the newest iteration first.
func (tx *Tx) Runs(ctx context.Context, f RunFilter, n int) ([]Run, error) {
	var c conditions
	c.equal("r.service_id", f.ServiceID)
	c.equal("r.team", f.Team)
	if f.Finished != nil {
		c.add("(r.finished_at > 0) = ?", *f.Finished)
	}
	c.after("r.updated_at, r.id", f.After)
	return page(ctx, tx, runColumns, fromRuns, c, "r.updated_at DESC, r.id DESC", n)
}

// SaveRun creates or updates a run.
func (tx *Tx) SaveRun(ctx context.Context, r *Run) error {
	return tx.upsert(ctx, "quality_runs", runColumns(r), "id", "team", "iterations", "updated_at", "finished_at", "finished_by", "final_id")
}

func noteColumns(n *quality.Note) columns {
	return columns{"id": &n.ID, "after_iteration": &n.After, "author": &n.Author, "body": &n.Text, "created_at": millis{&n.CreatedAt}}
}

// AddNote stores a note on a run.
func (tx *Tx) AddNote(ctx context.Context, runID string, n *quality.Note) error {
	return tx.insert(ctx, "quality_notes", noteColumns(n).with(columns{"run_id": runID}))
}

// Notes lists the notes that followed a run's iterations from one number to another, newest first.
func (tx *Tx) Notes(ctx context.Context, runID string, from, to int64) ([]quality.Note, error) {
	return all(ctx, tx, noteColumns, `quality_notes WHERE run_id = $1 AND after_iteration BETWEEN $2 AND $3
		ORDER BY after_iteration DESC, created_at DESC`, runID, from, to)
}

// Leaderboard averages the final Scores of the runs that finished after a moment, by service or
// else by team, in no order. Archived services, and by team the runs without one, are left out.
func (tx *Tx) Leaderboard(ctx context.Context, byTeam bool, since time.Time) ([]quality.LeaderboardRow, error) {
	name := "s.name"
	if byTeam {
		name = "r.team"
	}
	return all(ctx, tx, func(s *quality.LeaderboardRow) columns {
		return columns{
			name: &s.Name, "count(*)": &s.Runs, "sum(CASE WHEN i.successful THEN 1 ELSE 0 END)": &s.Successful,
			"avg(i.unrounded)": &s.Average, "min(i.halvings)": &s.Halvings,
		}
	}, `quality_runs r JOIN quality_iterations i ON i.id = r.final_id JOIN services s ON s.id = r.service_id
		WHERE r.finished_at > $1 AND NOT s.archived AND `+name+` <> '' GROUP BY `+name, at(since))
}
