package db

import (
	"context"
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/report"
)

// GradeEntry is a line of a report's grade history.
type GradeEntry struct {
	ID        string        `json:"id"`
	Number    int64         `json:"number"`
	CreatedAt time.Time     `json:"created_at"`
	Author    string        `json:"author"`
	Cause     string        `json:"cause"`
	Score     *float64      `json:"score"`
	Marks     []grader.Mark `json:"families"`
}

// SaveGrade appends a grade to a report's history and makes it the latest. It returns ErrConflict
// unless the latest grade is still the one that r names (none, for a first grade), so a retried
// upload cannot replace a verdict that someone has acted on.
func (tx *Tx) SaveGrade(ctx context.Context, r *Report, entry GradeEntry, a *grader.Assessment) error {
	card, in, marks := &a.Card, &a.Input, markList{new(a.Card.Marks())}
	err := tx.change(ctx, ErrConflict, `UPDATE reports SET grade_id = $3, status = $4, verdict = $5, summary = $6, frozen = $7,
		score = $8, confidence = $9, marks = $10 WHERE id = $1 AND grade_id = $2`,
		r.ID, r.GradeID, entry.ID, report.Completed, card.Verdict, card.Summary, card.FrozenNote != "", card.Score, card.Confidence.Value, marks)
	if err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO grades (id, report_id, number, created_at, author, cause, rules_version, score, marks,
		tallies, history, frozen, settings, scorecard, steps, acceptances)
		VALUES ($1, $2, (SELECT count(*) + 1 FROM grades WHERE report_id = $2), $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`,
		entry.ID, r.ID, at(entry.CreatedAt), entry.Author, entry.Cause, in.RulesVersion(), card.Score, marks,
		asJSON(&in.Tallies), asJSON(&in.History), asJSON(&in.Frozen), asJSON(&in.Settings), asJSON(card), asJSON(&a.Steps), asJSON(&a.Acceptances))
}

// Scorecard returns a report's latest scorecard.
func (tx *Tx) Scorecard(ctx context.Context, r *Report) (grader.Scorecard, error) {
	if r.GradeID == "" {
		return grader.Ungraded(r.Verdict, r.Summary.Summary), nil
	}
	return one(ctx, tx, func(card *grader.Scorecard) columns { return columns{asJSON(card)} },
		`SELECT scorecard FROM grades WHERE id = $1`, r.GradeID)
}

// Grade returns a graded report's latest input, scorecard and steps.
func (tx *Tx) Grade(ctx context.Context, r *Report) (*grader.Assessment, error) {
	a, err := one(ctx, tx, func(a *grader.Assessment) columns {
		in := &a.Input
		return columns{&in.Rules, asJSON(&in.Tallies), asJSON(&in.History), asJSON(&in.Frozen), asJSON(&in.Settings), asJSON(&a.Card), asJSON(&a.Steps)}
	}, `SELECT rules_version, tallies, history, frozen, settings, scorecard, steps FROM grades WHERE id = $1`, r.GradeID)
	a.Input.Report = r.Ref()
	return &a, err
}

// GradeHistory lists a report's grades, oldest first.
func (tx *Tx) GradeHistory(ctx context.Context, reportID string) ([]GradeEntry, error) {
	return all(ctx, tx, func(e *GradeEntry) columns {
		return columns{&e.ID, &e.Number, millis{&e.CreatedAt}, &e.Author, &e.Cause, &e.Score, markList{&e.Marks}}
	}, `SELECT id, number, created_at, author, cause, score, marks FROM grades WHERE report_id = $1 ORDER BY number`, reportID)
}

// GradeAcceptances returns the copies of the acceptances that a grade applied.
func (tx *Tx) GradeAcceptances(ctx context.Context, gradeID string) ([]grader.Acceptance, error) {
	return one(ctx, tx, func(list *[]grader.Acceptance) columns { return columns{asJSON(list)} },
		`SELECT acceptances FROM grades WHERE id = $1`, gradeID)
}

// Inputs returns, by grade id, the report, tallies and history of some grades: what a
// preview needs, and nothing that grows with the number of findings.
func (tx *Tx) Inputs(ctx context.Context, gradeIDs []string) (map[string]*grader.Input, error) {
	type row struct {
		id string
		in grader.Input
	}
	inputs := make(map[string]*grader.Input, len(gradeIDs))
	for ids := range slices.Chunk(gradeIDs, max(tx.batch, shortList)) {
		var c conditions
		c.in("g.id", ids)
		rows, err := all(ctx, tx, func(r *row) columns {
			return columns{&r.id, &r.in.Report.ID, millis{&r.in.Report.StartedAt}, asJSON(&r.in.Tallies), asJSON(&r.in.History)}
		}, `SELECT g.id, r.id, r.started_at, g.tallies, g.history FROM grades g JOIN reports r ON r.id = g.report_id`+c.where(), c.args...)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			inputs[r.id] = &r.in
		}
	}
	return inputs, nil
}
