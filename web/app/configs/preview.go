package configs

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
	"shipgrade/grader/whatif"
	"shipgrade/web/app"
)

// How many reports a preview grades.
const (
	defaultPreview = 10
	MaxPreview     = 200
)

// PreviewQuery says how many reports to preview; 0 is defaultPreview.
type PreviewQuery struct {
	Limit int `json:"limit" validate:"gte=0,lte=200"`
}

// preview checks a draft of a config, and has grade try it on the n newest results of one scorecard.
// It writes nothing: it runs on a connection that cannot.
func preview[T any](ctx context.Context, wf *Workflows, by app.Actor, name string, draft *config.Config, q PreviewQuery,
	grade func(tx *db.Tx, n int) (T, error),
) (T, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (rows T, err error) {
		if err := cmp.Or(fields.Check(q).Err(), draft.Validate()); err != nil {
			return rows, err
		}
		if _, err := findConfig(ctx, tx, name); err != nil {
			return rows, err
		}
		return grade(tx, cmp.Or(q.Limit, defaultPreview))
	})
}

// Preview grades the config's recent reports under a draft, newest first.
func (wf *Workflows) Preview(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) ([]whatif.PreviewRow, error) {
	return preview(ctx, wf, by, name, draft, q, func(tx *db.Tx, n int) ([]whatif.PreviewRow, error) {
		_, rows, err := wf.gradeReports(ctx, tx, name, draft, n)
		return rows, err
	})
}

// PreviewedReport is a row of a preview with both of its scorecards whole.
type PreviewedReport struct {
	report.Header
	Saved grader.Scorecard `json:"saved"`
	Draft grader.Scorecard `json:"draft"`
	// ByAcceptance is whether the verdicts differ only because the saved one is frozen.
	ByAcceptance bool `json:"by_acceptance"`
}

// ScorecardPreview is a preview as the API gives it.
type ScorecardPreview struct {
	Headline string            `json:"headline"`
	Reports  []PreviewedReport `json:"reports"`
}

// PreviewScorecards is Preview with each report's saved scorecard.
func (wf *Workflows) PreviewScorecards(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) (ScorecardPreview, error) {
	return preview(ctx, wf, by, name, draft, q, func(tx *db.Tx, n int) (ScorecardPreview, error) {
		reports, rows, err := wf.gradeReports(ctx, tx, name, draft, n)
		p := ScorecardPreview{Headline: whatif.PreviewHeadline(rows), Reports: make([]PreviewedReport, len(rows))}
		for i := 0; err == nil && i < len(rows); i++ {
			p.Reports[i] = PreviewedReport{Header: rows[i].Saved.Header, Draft: rows[i].Draft, ByAcceptance: rows[i].ByAcceptance()}
			p.Reports[i].Saved, err = tx.Scorecard(ctx, &reports[i])
		}
		return p, err
	})
}

func (wf *Workflows) gradeReports(ctx context.Context, tx *db.Tx, name string, draft *config.Config, n int) ([]db.Report, []whatif.PreviewRow, error) {
	reports, err := tx.ReportsUnder(ctx, name, n)
	if err != nil {
		return nil, nil, err
	}
	inputs, err := wf.previewInputs(ctx, tx, reports)
	if err != nil {
		return nil, nil, err
	}
	previewer := whatif.NewPreviewer(draft.Settings(), inputs)
	rows := make([]whatif.PreviewRow, len(reports))
	for i := range slices.Backward(reports) {
		rows[i] = whatif.PreviewRow{Saved: reports[i].Summary, Draft: previewer.Grade(reports[i].GradeID)}
	}
	return reports, rows, nil
}

// previewInputs loads the reports' inputs, then those of their previous reports.
func (wf *Workflows) previewInputs(ctx context.Context, tx *db.Tx, reports []db.Report) (map[string]*grader.Input, error) {
	inputs := make(map[string]*grader.Input, len(reports))
	ids := make([]string, len(reports))
	for i := range reports {
		ids[i] = reports[i].GradeID
	}
	if err := wf.loadInputs(ctx, tx, ids, inputs); err != nil {
		return nil, err
	}
	ids = ids[:0]
	for _, in := range inputs {
		if previous := in.History.Previous; previous != nil && inputs[previous.GradeID] == nil {
			ids = append(ids, previous.GradeID)
		}
	}
	return inputs, wf.loadInputs(ctx, tx, ids, inputs)
}

// loadInputs caches what it decodes. A grade never changes, the editor previews the same ones at each
// edit, and a preview of 200 reports takes 16 ms without the cache and 8 ms with it.
func (wf *Workflows) loadInputs(ctx context.Context, tx *db.Tx, gradeIDs []string, into map[string]*grader.Input) error {
	var missing []string
	for _, id := range gradeIDs {
		if in, ok := wf.inputs.Get(id); ok {
			into[id] = in
		} else {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	loaded, err := tx.Inputs(ctx, missing)
	if err != nil {
		return err
	}
	for id, in := range loaded {
		wf.inputs.Add(id, in)
	}
	maps.Copy(into, loaded)
	return nil
}

// PreviewQuality scores the config's recent iterations under a draft, newest first.
func (wf *Workflows) PreviewQuality(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) ([]quality.PreviewRow, error) {
	return preview(ctx, wf, by, name, draft, q, func(tx *db.Tx, n int) ([]quality.PreviewRow, error) {
		saved, err := tx.IterationsUnder(ctx, name, n)
		rows, settings := make([]quality.PreviewRow, len(saved)), quality.Resolve(draft.Quality)
		for i := range saved {
			tally, err := tx.QualityTally(ctx, saved[i].ID)
			if err != nil {
				return nil, err
			}
			rows[i] = quality.PreviewRow{Saved: saved[i].Summary, Draft: tally.Grade(settings)}
		}
		return rows, err
	})
}

// PreviewRollouts grades the config's recent rollout results under a draft, newest first.
func (wf *Workflows) PreviewRollouts(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) ([]rollout.PreviewRow, error) {
	return preview(ctx, wf, by, name, draft, q, func(tx *db.Tx, n int) ([]rollout.PreviewRow, error) {
		recent, err := tx.RolloutsUnder(ctx, name, n)
		if err != nil {
			return nil, err
		}
		rows := make([]rollout.PreviewRow, len(recent))
		for i := range recent {
			r, err := tx.Rollout(ctx, recent[i].ID)
			if err != nil {
				return nil, err
			}
			rows[i] = r.Preview(rollout.SettingsOf(draft.Rollout))
		}
		return rows, nil
	})
}
