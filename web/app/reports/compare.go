package reports

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/grader/whatif"
	"shipgrade/web/app"
)

// CompareQuery names the report to compare with. Without one it is the last Ready report.
type CompareQuery struct {
	With string `json:"with" validate:"max=100,line"`
	// Family is one whose changed findings are listed in full.
	Family grader.Family `json:"family" validate:"max=100,line"`
	// InOrder makes From the earlier of the two, whichever was asked about.
	InOrder bool `json:"-"`
}

// A side is a report with everything that its verdict was decided on.
type side struct {
	whatif.Side
	report   *report.Report
	config   config.Config
	place    db.Cursor
	gradedAt time.Time
	copies   []grader.Acceptance
}

// A pair is the two sides of a comparison, and every acceptance that either applied, as it is now.
type pair struct {
	from, to *side
	applied  []grader.Acceptance
}

// Compare sets a graded report beside another, and says why their verdicts differ.
func (wf *Workflows) Compare(ctx context.Context, by app.Actor, id string, q CompareQuery) (*whatif.Comparison, error) {
	p, err := app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (pair, error) { return loadPair(ctx, tx, by, id, q) })
	if err != nil {
		return nil, err
	}
	from, to := p.from, p.to
	from.takeAcceptances(p.applied)
	to.takeAcceptances(p.applied)
	earlier, later := from, to
	if from.place.Compare(to.place) > 0 {
		earlier, later = to, from
	}
	if q.InOrder {
		from, to = earlier, later
	}
	return &whatif.Comparison{
		From: from.report, To: to.report, Why: whatif.WhyChanged(&earlier.Side, &later.Side),
		ConfigChanges: configChanges(from, to), Findings: whatif.ChangedFindings(&from.Side, &to.Side, q.Family),
		Started: without(to.Acceptances, from.Acceptances), Stopped: without(from.Acceptances, to.Acceptances),
	}, nil
}

func loadPair(ctx context.Context, tx *db.Tx, by app.Actor, id string, q CompareQuery) (p pair, err error) {
	toRow, err := Find(ctx, tx, by, id)
	if err != nil {
		return p, err
	}
	fromRow, err := otherReport(ctx, tx, &toRow, q)
	if err != nil {
		return p, err
	}
	if p.from, err = loadSide(ctx, tx, &fromRow); err != nil {
		return p, err
	}
	if p.to, err = loadSide(ctx, tx, &toRow); err != nil {
		return p, err
	}
	var ids []string
	for _, used := range slices.Concat(p.from.copies, p.to.copies) {
		ids = append(ids, used.ID)
	}
	rows, err := tx.WholeAcceptancesByID(ctx, ids)
	for _, id := range ids {
		if row := rows[id]; row != nil {
			p.applied = append(p.applied, row.Acceptance)
			delete(rows, id)
		}
	}
	return p, err
}

func configChanges(from, to *side) []config.Change {
	changes := config.Changes(&from.config, &to.config)
	if before, after := from.Input.Rules, to.Input.Rules; before != after {
		changes = append(changes, config.Change{Setting: "Shipgrade's rules", From: "version " + strconv.Itoa(before), To: "version " + strconv.Itoa(after)})
	}
	return changes
}

func otherReport(ctx context.Context, tx *db.Tx, r *db.Report, q CompareQuery) (other db.Report, err error) {
	if r.GradeID == "" {
		return other, app.Errorf(app.ErrConflict, "A report that has no grade cannot be compared.")
	}
	if problems := fields.Check(q); problems != nil {
		return other, problems
	}
	if q.With == "" {
		if q.With, err = lastReady(ctx, tx, r); err != nil {
			return other, err
		} else if q.With == "" {
			return other, fields.Invalid("with", "is required: this job has no earlier Ready report")
		}
	}
	if other, err = tx.Report(ctx, q.With); errors.Is(err, app.ErrNotFound) || err == nil && other.GradeID == "" {
		return other, fields.Invalid("with", "must be the id of a graded report")
	}
	return other, err
}

func loadSide(ctx context.Context, tx *db.Tx, row *db.Report) (*side, error) {
	s := &side{Side: whatif.Side{Verdict: row.Verdict}, place: row.Cursor()}
	grade, err := tx.Grade(ctx, row)
	if err != nil {
		return nil, err
	}
	config, err := tx.ConfigVersion(ctx, row.Config)
	if err != nil {
		return nil, err
	}
	grades, err := tx.GradeHistory(ctx, row.ID)
	if err != nil {
		return nil, err
	}
	// The first grade decided the verdict; acceptances made from the report since had no part in it.
	s.Input, s.config, s.gradedAt = &grade.Input, config.Config, grades[0].CreatedAt
	s.report = &report.Report{Header: row.Header, Readiness: grade.Card}
	if s.copies, err = tx.GradeAcceptances(ctx, grades[0].ID); err != nil {
		return nil, err
	}
	s.Measurements, err = tx.Measurements(ctx, row.ID)
	return s, err
}

// takeAcceptances gives the side every acceptance that was in effect for it and that matters to
// either. A grade keeps only those that matched, so one that was there all along would otherwise
// look as if it had started when its finding first appeared.
func (s *side) takeAcceptances(ofEither []grader.Acceptance) {
	own, findings := idsOf(s.copies), sync.OnceValue(func() *grader.FindingIndex { return grader.IndexFindings(s.Measurements) })
	for _, a := range ofEither {
		// One that covers something here and is not among the copies had lapsed, and was extended later.
		if own[a.ID] || s.hadInEffect(a) && !findings().HasCovered(&a.Match) {
			s.Acceptances = append(s.Acceptances, a)
		}
	}
}

func (s *side) hadInEffect(a grader.Acceptance) bool {
	if a.ReopenedAt.After(s.gradedAt) {
		a.ReopenedAt = time.Time{}
	}
	return a.Service == s.report.Service && len(grader.InEffect([]grader.Acceptance{a}, s.report.BuildName(), s.gradedAt)) > 0
}

func without(list, others []grader.Acceptance) (rest []grader.Acceptance) {
	shared := idsOf(others)
	for _, a := range list {
		if !shared[a.ID] {
			a.Counts = nil
			rest = append(rest, a)
		}
	}
	return rest
}

func idsOf(list []grader.Acceptance) map[string]bool {
	ids := make(map[string]bool, len(list))
	for i := range list {
		ids[list[i].ID] = true
	}
	return ids
}
