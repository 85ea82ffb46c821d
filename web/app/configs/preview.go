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

// loadPreview checks a draft of a config. It returns the saved version, and what load reads of the newest
// results that list finds, for the caller to grade once the connection is given back.
func loadPreview[R, T any](ctx context.Context, wf *Workflows, by app.Actor, name string, draft *config.Config, q PreviewQuery,
	list func(*db.Tx, context.Context, string, int) ([]R, error), load func(tx *db.Tx, results []R) (T, error),
) (*config.Config, T, error) {
	var saved Current
	loaded, err := app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (none T, err error) {
		if err := cmp.Or(fields.Check(q).Err(), draft.Validate()); err != nil {
			return none, err
		}
		if saved, err = findConfig(ctx, tx, name); err != nil {
			return none, err
		}
		n := cmp.Or(q.Limit, defaultPreview)
		results, err := list(tx, ctx, name, n)
		for hops := 0; err == nil && len(results)+len(saved.Services) == 0 && name != db.DefaultConfig && hops < maxCopies; hops++ {
			if name, err = originOf(ctx, tx, name); err == nil {
				results, err = list(tx, ctx, name, n)
			}
		}
		if err != nil {
			return none, err
		}
		return load(tx, results)
	})
	return &saved.Config.Config, loaded, err
}

// readEach reads one thing for each result.
func readEach[R, T any](results []R, read func(*R) (T, error)) (list []T, err error) {
	list = make([]T, len(results))
	for i := 0; err == nil && i < len(results); i++ {
		list[i], err = read(&results[i])
	}
	return list, err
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
	saved, stored, err := loadPreview(ctx, wf, by, name, draft, q, (*db.Tx).ReportsUnder, func(tx *db.Tx, list []db.Report) (*storedReports, error) {
		return wf.loadReports(ctx, tx, list)
	})
	if err != nil {
		return nil, err
	}
	return wf.gradeReports(stored, saved, draft), nil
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
	var cards []grader.Scorecard
	saved, stored, err := loadPreview(ctx, wf, by, name, draft, q, (*db.Tx).ReportsUnder, func(tx *db.Tx, list []db.Report) (_ *storedReports, err error) {
		if cards, err = readEach(list, func(r *db.Report) (grader.Scorecard, error) { return tx.Scorecard(ctx, r) }); err != nil {
			return nil, err
		}
		return wf.loadReports(ctx, tx, list)
	})
	if err != nil {
		return ScorecardPreview{}, err
	}
	rows := wf.gradeReports(stored, saved, draft)
	p := ScorecardPreview{Headline: whatif.PreviewHeadline(rows), Reports: make([]PreviewedReport, len(rows))}
	for i := range rows {
		row := &rows[i]
		p.Reports[i] = PreviewedReport{Header: row.Saved.Header, Saved: cards[i], Draft: row.Draft, ByAcceptance: row.ByAcceptance(), Flips: row.Flips(), Lacks: row.Lacks}
	}
	return p, nil
}

func (wf *Workflows) gradeReports(stored *storedReports, saved, draft *config.Config) []whatif.PreviewRow {
	list, inputs := stored.list, wf.tallied(stored)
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
	return rows
}

// PreviewQuality scores the config's recent iterations under a draft, newest first.
func (wf *Workflows) PreviewQuality(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) ([]quality.PreviewRow, error) {
	var tallies []quality.Tally
	saved, list, err := loadPreview(ctx, wf, by, name, draft, q, (*db.Tx).IterationsUnder, func(tx *db.Tx, list []db.Iteration) (_ []db.Iteration, err error) {
		tallies, err = readEach(list, func(i *db.Iteration) (quality.Tally, error) { return tx.QualityTally(ctx, i.ID) })
		return list, err
	})
	if err != nil {
		return nil, err
	}
	rows, before, settings := make([]quality.PreviewRow, len(list)), quality.Resolve(saved.Quality), quality.Resolve(draft.Quality)
	for i := range list {
		rows[i] = quality.PreviewRow{Saved: list[i].Summary, Before: tallies[i].Grade(before).Outcome, Draft: tallies[i].Grade(settings)}
	}
	return rows, nil
}

// PreviewRollouts grades the config's recent rollout results under a draft, newest first.
func (wf *Workflows) PreviewRollouts(ctx context.Context, by app.Actor, name string, draft *config.Config, q PreviewQuery) ([]rollout.PreviewRow, error) {
	saved, list, err := loadPreview(ctx, wf, by, name, draft, q, (*db.Tx).RolloutsUnder, func(tx *db.Tx, recent []rollout.Brief) ([]db.Rollout, error) {
		return readEach(recent, func(b *rollout.Brief) (db.Rollout, error) { return tx.Rollout(ctx, b.ID) })
	})
	if err != nil {
		return nil, err
	}
	rows := make([]rollout.PreviewRow, len(list))
	for i := range list {
		rows[i] = list[i].Preview(rollout.SettingsOf(draft.Rollout))
		rows[i].Before = rollout.Grade(rollout.SettingsOf(saved.Rollout), &list[i].Evidence).Verdict
	}
	return rows, nil
}
