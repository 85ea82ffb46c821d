package db

import (
	"context"
	"database/sql/driver"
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

func gradeEntryColumns(e *GradeEntry) columns {
	return columns{
		"id": &e.ID, "number": &e.Number, "created_at": millis{&e.CreatedAt}, "author": &e.Author, "cause": &e.Cause,
		"score": &e.Score, "marks": markList{&e.Marks},
	}
}

func assessmentColumns(a *grader.Assessment) columns {
	in := &a.Input
	return columns{
		"rules_version": &in.Rules, "tallies": asJSON(&in.Tallies), "history": asJSON(&in.History), "frozen": asJSON(&in.Frozen),
		"settings": asJSON(&in.Settings), "scorecard": asJSON(&a.Card), "steps": asJSON(&a.Steps),
	}
}

// EncodedGrade is an assessment with the text of its acceptances, which for a baseline is long in the making.
type EncodedGrade struct {
	*grader.Assessment
	acceptances driver.Value
}

// EncodeGrade needs no transaction.
func EncodeGrade(a *grader.Assessment) (EncodedGrade, error) {
	text, err := asJSON(&a.Acceptances).Value()
	return EncodedGrade{a, text}, err
}

// SaveGrade appends a grade to a report's history and makes it the latest. It returns ErrConflict
// unless the latest grade is still the one that r names (none, for a first grade), so a retried
// upload cannot replace a verdict that someone has acted on.
func (tx *Tx) SaveGrade(ctx context.Context, r *Report, entry GradeEntry, a EncodedGrade) error {
	card := &a.Card
	entry.Score, entry.Marks = card.Score, a.Marks()
	err := tx.updateWhere(ctx, ErrConflict, "reports", columns{
		"grade_id": entry.ID, "status": report.Completed, "verdict": card.Verdict, "summary": card.Summary, "frozen": card.FrozenNote != "",
		"score": card.Score, "confidence": card.Confidence.Value, "marks": markList{&entry.Marks},
	}, "id = ? AND grade_id = ?", r.ID, r.GradeID)
	if err != nil {
		return err
	}
	entry.Number, err = value[int64](ctx, tx, `SELECT count(*) + 1 FROM grades WHERE report_id = $1`, r.ID)
	if err != nil {
		return err
	}
	return tx.insert(ctx, "grades", gradeEntryColumns(&entry).with(assessmentColumns(a.Assessment)).with(columns{
		"report_id": r.ID, "rules_version": a.Input.RulesVersion(), "acceptances": a.acceptances,
	}))
}

// Scorecard returns a report's latest scorecard.
func (tx *Tx) Scorecard(ctx context.Context, r *Report) (grader.Scorecard, error) {
	if r.GradeID == "" {
		return grader.Ungraded(r.Verdict, r.Summary.Summary), nil
	}
	return jsonValue[grader.Scorecard](ctx, tx, `SELECT scorecard FROM grades WHERE id = $1`, r.GradeID)
}

// Grade returns a graded report's latest input, scorecard and steps.
func (tx *Tx) Grade(ctx context.Context, r *Report) (*grader.Assessment, error) {
	a, err := one(ctx, tx, assessmentColumns, `grades WHERE id = $1`, r.GradeID)
	a.Input.Report = r.Ref()
	return &a, err
}

// GradeHistory lists a report's grades, oldest first.
func (tx *Tx) GradeHistory(ctx context.Context, reportID string) ([]GradeEntry, error) {
	return all(ctx, tx, gradeEntryColumns, `grades WHERE report_id = $1 ORDER BY number`, reportID)
}

// GradeAcceptances returns the copies of the acceptances that a grade applied.
func (tx *Tx) GradeAcceptances(ctx context.Context, gradeID string) ([]grader.Acceptance, error) {
	return jsonValue[[]grader.Acceptance](ctx, tx, `SELECT acceptances FROM grades WHERE id = $1`, gradeID)
}

// Inputs returns, by grade id, the report, tallies and history of some grades: what a
// preview needs, and nothing that grows with the number of findings.
func (tx *Tx) Inputs(ctx context.Context, gradeIDs []string) (map[string]*grader.Input, error) {
	type row struct {
		id string
		in grader.Input
	}
	inputs := make(map[string]*grader.Input, len(gradeIDs))
	for ids := range slices.Chunk(gradeIDs, tx.maxInList()) {
		var c conditions
		c.in("g.id", ids)
		rows, err := all(ctx, tx, func(r *row) columns {
			return columns{
				"id": &r.id, "report_id": &r.in.Report.ID, "r.started_at": millis{&r.in.Report.StartedAt},
				"tallies": asJSON(&r.in.Tallies), "history": asJSON(&r.in.History),
			}
		}, `grades g JOIN reports r ON r.id = g.report_id`+c.where(), c.args...)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			inputs[r.id] = &r.in
		}
	}
	return inputs, nil
}

// History returns what a grade compared its report with.
func (tx *Tx) History(ctx context.Context, gradeID string) (grader.History, error) {
	return jsonValue[grader.History](ctx, tx, `SELECT history FROM grades WHERE id = $1`, gradeID)
}
