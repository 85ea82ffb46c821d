package configs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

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

// preview checks a draft of a config, and has grade try it and the saved version on the newest results
// that list finds. It writes nothing: it runs on a connection that cannot.
func preview[R, T any](ctx context.Context, wf *Workflows, by app.Actor, name string, draft *config.Config, q PreviewQuery,
	list func(*db.Tx, context.Context, string, int) ([]R, error), grade func(tx *db.Tx, saved *config.Config, results []R) (T, error),
) (T, error) {
	return app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (rows T, err error) {
		if err := cmp.Or(fields.Check(q).Err(), draft.Validate()); err != nil {
			return rows, err
		}
		saved, err := findConfig(ctx, tx, name)
		if err != nil {
			return rows, err
		}
		n := cmp.Or(q.Limit, defaultPreview)
		results, err := list(tx, ctx, name, n)
		for hops := 0; err == nil && len(results)+len(saved.Services) == 0 && name != db.DefaultConfig && hops < maxCopies; hops++ {
			if name, err = originOf(ctx, tx, name); err == nil {
				results, err = list(tx, ctx, name, n)
			}
		}
		if err != nil {
			return rows, err
		}
		return grade(tx, &saved.Config.Config, results)
	})
}

// maxCopies is how many copies of copies lead back to a config that has results.
const maxCopies = 10

// originOf returns the config whose results an unused one borrows: the one that it was copied from, or else the default.
func originOf(ctx context.Context, tx *db.Tx, name string) (string, error) {
	first, err := tx.ConfigVersion(ctx, grader.ConfigRef{Name: name, Version: 1})
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return "", err
	}
	original, isCopy := strings.CutPrefix(first.Note, copiedFrom)
	if !isCopy {
		return db.DefaultConfig, nil
	}
	original, _, _ = strings.Cut(original, " ")
	return original, nil
}

// Preview grades the config's recent reports under a draft, newest first.
func (wf *Workflows) Preview(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) ([]whatif.PreviewRow, error) {
	return preview(ctx, wf, by, name, draft, q, (*db.Tx).ReportsUnder, func(tx *db.Tx, saved *config.Config, list []db.Report) ([]whatif.PreviewRow, error) {
		return wf.gradeReports(ctx, tx, list, saved, draft)
	})
}

// PreviewedReport is a row of a preview with both of its scorecards whole.
type PreviewedReport struct {
	report.Header
	Saved grader.Scorecard `json:"saved"`
	Draft grader.Scorecard `json:"draft"`
	// ByAcceptance is whether the verdicts differ only because the saved one is frozen.
	ByAcceptance bool `json:"by_acceptance"`
	// Flips is whether the draft gives it another outcome than the config's saved version does.
	Flips bool `json:"flips"`
	// Lacks names the percentile for lack of which a submit like it would be refused.
	Lacks string `json:"refused_for_lack_of,omitempty"`
}

// ScorecardPreview is a preview as the API gives it.
type ScorecardPreview struct {
	Headline string            `json:"headline"`
	Reports  []PreviewedReport `json:"reports"`
}

// PreviewScorecards is Preview with each report's saved scorecard.
func (wf *Workflows) PreviewScorecards(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) (ScorecardPreview, error) {
	return preview(ctx, wf, by, name, draft, q, (*db.Tx).ReportsUnder, func(tx *db.Tx, saved *config.Config, list []db.Report) (ScorecardPreview, error) {
		rows, err := wf.gradeReports(ctx, tx, list, saved, draft)
		p := ScorecardPreview{Headline: whatif.PreviewHeadline(rows), Reports: make([]PreviewedReport, len(rows))}
		for i := 0; err == nil && i < len(rows); i++ {
			p.Reports[i] = PreviewedReport{Header: rows[i].Saved.Header, Draft: rows[i].Draft, ByAcceptance: rows[i].ByAcceptance(), Flips: rows[i].Flips(), Lacks: rows[i].Lacks}
			p.Reports[i].Saved, err = tx.Scorecard(ctx, &list[i])
		}
		return p, err
	})
}

func (wf *Workflows) gradeReports(ctx context.Context, tx *db.Tx, list []db.Report, saved, draft *config.Config) ([]whatif.PreviewRow, error) {
	inputs, err := wf.previewInputs(ctx, tx, list)
	if err != nil {
		return nil, err
	}
	settings := draft.Settings()
	before, after := whatif.NewPreviewer(saved.Settings(), inputs), whatif.NewPreviewer(settings, inputs)
	rows := make([]whatif.PreviewRow, len(list))
	for i := range slices.Backward(list) {
		key := inputKey(&list[i])
		rows[i] = whatif.PreviewRow{Saved: list[i].Summary, Before: before.Grade(key), Draft: after.Grade(key), RefusedBefore: before.Refuses(key)}
		if after.Refuses(key) {
			rows[i].Lacks = settings.HeadlinePercentile()
		}
	}
	return rows, nil
}

// PreviewQuality scores the config's recent iterations under a draft, newest first.
func (wf *Workflows) PreviewQuality(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) ([]quality.PreviewRow, error) {
	return preview(ctx, wf, by, name, draft, q, (*db.Tx).IterationsUnder, func(tx *db.Tx, saved *config.Config, list []db.Iteration) ([]quality.PreviewRow, error) {
		rows, before, settings := make([]quality.PreviewRow, len(list)), quality.Resolve(saved.Quality), quality.Resolve(draft.Quality)
		for i := range list {
			tally, err := tx.QualityTally(ctx, list[i].ID)
			if err != nil {
				return nil, err
			}
			rows[i] = quality.PreviewRow{Saved: list[i].Summary, Before: tally.Grade(before).Outcome, Draft: tally.Grade(settings)}
		}
		return rows, nil
	})
}

// PreviewRollouts grades the config's recent rollout results under a draft, newest first.
func (wf *Workflows) PreviewRollouts(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) ([]rollout.PreviewRow, error) {
	return preview(ctx, wf, by, name, draft, q, (*db.Tx).RolloutsUnder, func(tx *db.Tx, saved *config.Config, recent []rollout.Brief) ([]rollout.PreviewRow, error) {
		rows := make([]rollout.PreviewRow, len(recent))
		for i := range recent {
			r, err := tx.Rollout(ctx, recent[i].ID)
			if err != nil {
				return nil, err
			}
			rows[i] = r.Preview(rollout.SettingsOf(draft.Rollout))
			rows[i].Before = rollout.Grade(rollout.SettingsOf(saved.Rollout), &r.Evidence).Verdict
		}
		return rows, nil
	})
}
