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

const selectRuns = `SELECT r.id, r.name, r.number, s.name, r.team, r.iterations, r.created_at, r.updated_at, r.finished_at, r.finished_by,
	r.service_id, r.final_id FROM quality_runs r JOIN services s ON s.id = r.service_id AND NOT r.dropped`

func runColumns(r *Run) columns {
	return columns{
		&r.ID, &r.Name, &r.Number, &r.Service, &r.Team, &r.Iterations, millis{&r.CreatedAt}, millis{&r.UpdatedAt}, millis{&r.FinishedAt}, &r.FinishedBy,
		&r.ServiceID, &r.FinalID,
	}
}

// Run returns a run by id.
func (tx *Tx) Run(ctx context.Context, id string) (Run, error) {
	return one(ctx, tx, runColumns, selectRuns+` WHERE r.id = $1`, id)
}

// LastRun returns the latest of a service's runs of one name.
func (tx *Tx) LastRun(ctx context.Context, serviceID, name string) (Run, error) {
	return one(ctx, tx, runColumns, selectRuns+` WHERE r.service_id = $1 AND r.name = $2 ORDER BY r.number DESC`+limit(1), serviceID, name)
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
	if f.After.ID != "" {
		c.add("(r.updated_at, r.id) < (?, ?)", at(f.After.CreatedAt), f.After.ID)
	}
	return all(ctx, tx, runColumns, selectRuns+c.where()+` ORDER BY r.updated_at DESC, r.id DESC`+limit(n), c.args...)
}

// SaveRun creates or updates a run.
func (tx *Tx) SaveRun(ctx context.Context, r *Run) error {
	return tx.exec(ctx, `INSERT INTO quality_runs (id, service_id, name, number, team, iterations, created_at, updated_at, finished_at, finished_by, final_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (id) DO UPDATE SET team = $5, iterations = $6, updated_at = $8, finished_at = $9, finished_by = $10, final_id = $11`,
		r.ID, r.ServiceID, r.Name, r.Number, r.Team, r.Iterations, at(r.CreatedAt), at(r.UpdatedAt), at(r.FinishedAt), r.FinishedBy, r.FinalID)
}

// AddNote stores a note on a run.
func (tx *Tx) AddNote(ctx context.Context, runID string, n *quality.Note) error {
	return tx.exec(ctx, `INSERT INTO quality_notes (id, run_id, after_iteration, author, body, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		n.ID, runID, n.After, n.Author, n.Text, at(n.CreatedAt))
}

// Notes lists the notes that followed a run's iterations from one number to another, newest first.
func (tx *Tx) Notes(ctx context.Context, runID string, from, to int64) ([]quality.Note, error) {
	return all(ctx, tx, func(n *quality.Note) columns {
		return columns{&n.ID, &n.After, &n.Author, &n.Text, millis{&n.CreatedAt}}
	},
		`SELECT id, after_iteration, author, body, created_at FROM quality_notes
		WHERE run_id = $1 AND after_iteration BETWEEN $2 AND $3 ORDER BY after_iteration DESC, created_at DESC`, runID, from, to)
}

// Leaderboard averages the final Scores of the runs that finished after a moment, by service or
// else by team, in no order. Archived services, and by team the runs without one, are left out.
func (tx *Tx) Leaderboard(ctx context.Context, byTeam bool, since time.Time) ([]quality.Standing, error) {
	name := "s.name"
	if byTeam {
		name = "r.team"
	}
	return all(ctx, tx, func(s *quality.Standing) columns {
		return columns{&s.Name, &s.Runs, &s.Successful, &s.Average, &s.Halvings}
	},
		`SELECT `+name+`, count(*), sum(CASE WHEN i.successful THEN 1 ELSE 0 END), avg(i.unrounded), min(i.halvings)
		FROM quality_runs r JOIN quality_iterations i ON i.id = r.final_id JOIN services s ON s.id = r.service_id
		WHERE r.finished_at > $1 AND NOT s.archived AND `+name+` <> '' GROUP BY `+name, at(since))
}
