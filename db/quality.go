package db

import (
	"context"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/quality"
)

// Iteration is an iteration's row: its labels and the summary of its Quality scorecard.
type Iteration struct {
	quality.Summary
	ServiceID, SubmitterID string
}

const fromIterations = `quality_iterations r JOIN quality_runs run ON run.id = r.run_id JOIN services s ON s.id = r.service_id AND NOT r.dropped`

func iterationColumns(i *Iteration) columns {
	return resultColumns(&i.Labels, &i.Config, &i.Withdrawn).with(columns{
		"id": &i.ID, "service_id": &i.ServiceID, "number": &i.Iteration, "run_id": &i.Run.ID, "run.name": &i.Run.Name, "run.number": &i.Run.Number,
		"created_at": millis{&i.CreatedAt}, "submitted_by": &i.SubmittedBy, "submitter_id": &i.SubmitterID,
		"score": &i.Score, "unrounded": &i.Unrounded, "halvings": &i.Halvings,
		"threshold": &i.Threshold, "successful": &i.Successful, "criticals": &i.Criticals,
		"correctness": &i.Scores[0], "completeness": &i.Scores[1], "integrity": &i.Scores[2], "quality": &i.Scores[3], "accessibility": &i.Scores[4],
	})
}

func qualityGradeColumns(r *quality.Result) columns {
	return columns{"settings": asJSON(&r.Settings), "scorecard": asJSON(&r.Scorecard), "provenance": asJSON(&r.Provenance)}
}

// Iteration returns an iteration by id.
func (tx *Tx) Iteration(ctx context.Context, id string) (Iteration, error) {
	return one(ctx, tx, iterationColumns, fromIterations+` WHERE r.id = $1`, id)
}

// IterationFilter picks iterations of one run.
type IterationFilter struct {
	RunID     string
	Job       *string // nil is any
	Before    int64   // an iteration's number; 0 is no bound
	Withdrawn bool    // also pick withdrawn ones
}

// Iterations lists up to n iterations, newest first.
func (tx *Tx) Iterations(ctx context.Context, f IterationFilter, n int) ([]Iteration, error) {
	var c conditions
	c.add("r.run_id = ?", f.RunID)
	c.equalIfSet("r.job", f.Job)
	c.below("r.number", f.Before)
	if !f.Withdrawn {
		c.add("r.withdrawn_at = 0")
	}
	return page(ctx, tx, iterationColumns, fromIterations, c, "r.number DESC", n)
}

// IterationsUnder lists the newest n iterations that were graded with a config, or whose service
// uses it now. Withdrawn ones are left out.
func (tx *Tx) IterationsUnder(ctx context.Context, config string, n int) ([]Iteration, error) {
	cursor := func(i *Iteration) Cursor { return Cursor{CreatedAt: i.CreatedAt, ID: i.ID} }
	return resultsUnder(ctx, tx, config, "r.created_at", n, cursor, func(c conditions) ([]Iteration, error) {
		return page(ctx, tx, iterationColumns, fromIterations, c, newestFirst, n)
	})
}

// QualityResult returns an iteration with its scorecard, at a cost that does not grow with its issues.
func (tx *Tx) QualityResult(ctx context.Context, h quality.Header) (quality.Result, error) {
	result, err := one(ctx, tx, qualityGradeColumns, `quality_grades WHERE iteration_id = $1`, h.ID)
	result.Header = h
	return result, err
}

// QualitySummary returns the sentence that sums up an iteration's scorecard.
func (tx *Tx) QualitySummary(ctx context.Context, id string) (string, error) {
	card, err := jsonValue[struct {
		Summary string `json:"summary"`
	}](ctx, tx, `SELECT scorecard FROM quality_grades WHERE iteration_id = $1`, id)
	return card.Summary, err
}

// QualityTally returns all that is needed to score an iteration again.
func (tx *Tx) QualityTally(ctx context.Context, id string) (quality.Tally, error) {
	return jsonValue[quality.Tally](ctx, tx, `SELECT tally FROM quality_grades WHERE iteration_id = $1`, id)
}

// QualityEvidence returns all that an iteration was graded from.
func (tx *Tx) QualityEvidence(ctx context.Context, id string) (quality.Evidence, error) {
	tally, err := tx.QualityTally(ctx, id)
	if err != nil {
		return quality.Evidence{}, err
	}
	issues, err := all(ctx, tx, issueColumns, `quality_issues WHERE iteration_id = $1 ORDER BY number`, id)
	return quality.Evidence{Facts: tally.Facts, Issues: issues}, err
}

// CreateIteration stores a graded iteration of a run that is stored already.
func (tx *Tx) CreateIteration(ctx context.Context, r *quality.Record, serviceID, submitterID string) error {
	row := Iteration{Summary: quality.Summary{Header: r.Header, Outcome: r.Outcome, Scores: r.Scores()}, ServiceID: serviceID, SubmitterID: submitterID}
	if err := tx.insert(ctx, "quality_iterations", iterationColumns(&row)); err != nil {
		return err
	}
	grade := qualityGradeColumns(&r.Result).with(columns{"iteration_id": r.ID, "tally": asJSON(r.Evidence.Tally())})
	if err := tx.insert(ctx, "quality_grades", grade); err != nil {
		return err
	}
	return tx.saveIssues(ctx, r)
}

// SetIterationWithdrawal withdraws an iteration, or with the zero Withdrawal restores it.
func (tx *Tx) SetIterationWithdrawal(ctx context.Context, id string, w grader.Withdrawal) error {
	return tx.update(ctx, "quality_iterations", id, withdrawalColumns(&w))
}

func issueColumns(i *quality.Issue) columns {
	return columns{
		"dimension": &i.Dimension, "severity": &i.Severity, "cross_file": &i.CrossFile, "resolved": &i.Resolved, "existing": &i.Existing,
		"tool": &i.Tool, "rule": &i.Rule, "title": &i.Title, "location": &i.Location,
	}
}

func issueRowColumns(i *Issue) columns {
	return issueColumns(&i.Issue).with(columns{"counted_dimension": &i.CountsAs.Dimension, "counted_severity": &i.CountsAs.Severity, "place": &i.Place})
}

// An issue's place lies in a band for its state and severity. These are the first of each state but open.
const (
	resolvedBand = 3
	setAsideBand = 6
)

func (tx *Tx) saveIssues(ctx context.Context, r *quality.Record) error {
	var row Issue
	var number int
	insert := tx.inserter("quality_issues", issueRowColumns(&row).with(columns{"iteration_id": r.ID, "number": &number}))
	classOf := r.Settings.Classifier()
	for number, row.Issue = range r.Evidence.Issues {
		row.CountsAs = classOf(&row.Issue)
		band := row.CountsAs.Severity.Index()
		if row.Resolved {
			band += resolvedBand
		} else if r.Settings.SetsAside(row.Kind, row.CountsAs) {
			band += setAsideBand
		}
		row.Place = int64(band*quality.MaxIssues + number + 1)
		if err := insert.Add(ctx); err != nil {
			return err
		}
	}
	return insert.Flush(ctx)
}

// IssueFilter picks issues of one iteration, by the class that they count in.
type IssueFilter struct {
	IterationID string
	quality.Class
	Resolved bool
	SetAside bool   // as existing
	Search   string // every word of it must occur
	After    int64  // an Issue's Place
}

// Issue is an issue's row.
type Issue struct {
	quality.Counted
	Place int64 `json:"-"`
}

// Issues lists up to n issues, worst first.
func (tx *Tx) Issues(ctx context.Context, f IssueFilter, n int) ([]Issue, error) {
	var c conditions
	c.add("iteration_id = ? AND place > ? AND resolved = ?", f.IterationID, f.After, f.Resolved)
	if f.SetAside {
		c.add("place > ?", setAsideBand*quality.MaxIssues)
	} else {
		c.add("place <= ?", setAsideBand*quality.MaxIssues)
	}
	c.equal("counted_dimension", string(f.Dimension))
	c.equal("counted_severity", string(f.Severity))
	c.search(`title || ' ' || location || ' ' || tool || ' ' || rule`, f.Search)
	return page(ctx, tx, issueRowColumns, "quality_issues", c, "place", n)
}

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
