package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/report"
)

// A unit is what retention keeps or drops as one: all results of a build, or a report that names none.
type unit struct {
	build   string
	results []*db.Result // oldest first
	hold    hold
}

// A hold is why a unit is kept.
type hold int

const (
	unheld hold = iota
	// referredTo keeps a unit for another's sake. What it was compared with may go, or else each
	// report would keep its predecessor and nothing would ever be dropped.
	referredTo
	// wanted keeps a unit for its own sake, and with it all that its results refer to.
	wanted
)

// A survey works out which of a service's old results must be spared. It only ever spares more,
// and forgets no work that failed, so it may be brought up to date in a transaction that runs twice.
type survey struct {
	app     *App
	service db.Service
	cutoff  time.Time // what was received before it is old
	unseen  time.Time // what was received since is yet to be looked at
	units   []*unit   // by their last result, oldest first
	byBuild map[string]*unit
	byID    map[string]*unit
	reruns  map[string][]string // by the id of the report that they repeat
	oldRuns map[string]bool
	// settings are those of the config versions met so far.
	settings map[grader.ConfigRef]*grader.Settings
	todo     []heldResult
}

type heldResult struct {
	*db.Result
	hold hold
}

func (a *App) newSurvey(ctx context.Context, tx *db.Tx, service db.Service, cutoff time.Time) (*survey, error) {
	s := &survey{
		app: a, service: service, cutoff: cutoff, unseen: cutoff, byBuild: map[string]*unit{}, byID: map[string]*unit{},
		reruns: map[string][]string{}, oldRuns: map[string]bool{}, settings: map[grader.ConfigRef]*grader.Settings{},
	}
	old, err := tx.Results(ctx, service.ID, time.Time{}, cutoff)
	if len(old) == 0 {
		return s, err
	}
	for i := range old {
		s.add(&old[i])
	}
	slices.SortFunc(s.units, func(a, b *unit) int { return a.lastReceived().Compare(b.lastReceived()) })
	return s, s.catchUp(ctx, tx)
}

func (u *unit) lastReceived() time.Time { return u.results[len(u.results)-1].CreatedAt }

func (s *survey) add(r *db.Result) {
	u := s.byBuild[r.Build]
	if u == nil {
		u = &unit{build: r.Build}
		s.units = append(s.units, u)
	}
	if r.Build != "" {
		s.byBuild[r.Build] = u
	}
	if r.RerunOf != "" {
		s.reruns[r.RerunOf] = append(s.reruns[r.RerunOf], r.ID)
	}
	u.results, s.byID[r.ID], s.oldRuns[r.RunID] = append(u.results, r), u, true
}

func (s *survey) keep(u *unit, h hold) {
	if u == nil || u.hold >= h {
		return
	}
	u.hold = h
	for _, r := range u.results {
		s.todo = append(s.todo, heldResult{r, h})
	}
}

func (s *survey) keepAll(ids []string, h hold) {
	for _, id := range ids {
		s.keep(s.byID[id], h)
	}
}

// catchUp spares what is wanted now, at a cost that follows what was received since it last ran.
func (s *survey) catchUp(ctx context.Context, tx *db.Tx) error {
	last, err := tx.LastLocked(ctx, s.service.ID)
	if err != nil {
		return err
	}
	recent, errRecent := tx.Results(ctx, s.service.ID, s.unseen, last.Add(time.Millisecond))
	inUse, errInUse := tx.InUse(ctx, s.service.ID, s.unseen)
	latest, errLatest := latestResults(ctx, tx, s.service)
	if err := cmp.Or(errRecent, errInUse, errLatest); err != nil {
		return err
	}
	for i := range recent {
		s.keep(s.byBuild[recent[i].Build], wanted)
		s.todo = append(s.todo, heldResult{&recent[i], wanted})
	}
	s.keepAll(append(inUse, latest...), wanted)
	if last.After(s.unseen) {
		s.unseen = last.Add(time.Millisecond)
	}
	for ; len(s.todo) > 0; s.todo = s.todo[1:] {
		ids, err := s.references(ctx, tx, s.todo[0])
		if err != nil && !errors.Is(err, ErrNotFound) { // which another server has dropped
			return err
		}
		s.keepAll(ids, referredTo)
	}
	return nil
}

// latestResults lists the ids of a service's last results of each kind, and of all that Home
// shows of it, or would if the newest reports were withdrawn.
func latestResults(ctx context.Context, tx *db.Tx, service db.Service) (ids []string, err error) {
	filter := db.ReportFilter{ServiceID: service.ID}
	shown, errShown := tx.ReportsOn(ctx, grader.DefaultBranches(service.DefaultBranch), filter, recentReports)
	anywhere, errAnywhere := tx.Reports(ctx, filter, 1)
	runs, errRuns := tx.Runs(ctx, db.RunFilter{ServiceID: service.ID}, 1)
	rollouts, errRollouts := tx.Rollouts(ctx, db.RolloutFilter{ServiceID: service.ID}, 1)
	err = cmp.Or(errShown, errAnywhere, errRuns, errRollouts)
	for i := 0; err == nil && i < len(shown); i++ {
		jobs := []*db.Report{&shown[i]}
		if shown[i].Build == "" { // a build brings its other jobs along
			jobs, err = latestOfEachJob(ctx, tx, service, &shown[i])
		}
		for _, r := range jobs {
			ids = append(ids, r.ID)
		}
	}
	for i := range anywhere {
		ids = append(ids, anywhere[i].ID)
	}
	for i := range runs {
		ids = append(ids, runs[i].FinalID)
	}
	for i := range rollouts {
		ids = append(ids, rollouts[i].ID)
	}
	return ids, err
}

// references lists the ids of what must stay for as long as a result does.
func (s *survey) references(ctx context.Context, tx *db.Tx, r heldResult) ([]string, error) {
	switch {
	case r.Scorecard == release.Readiness:
		h, err := s.comparedWith(ctx, tx, r)
		// A rerun holds the shards of the report that it repeats, so they stay together.
		return slices.Concat(h.Reports(), s.reruns[r.ID], []string{r.RerunOf}), err
	case r.Scorecard == release.Quality && s.oldRuns[r.RunID]:
		return iterationReferences(ctx, tx, r)
	}
	return nil, nil
}

// comparedWith returns the history of a wanted report, or that which an ungraded one is yet to get.
func (s *survey) comparedWith(ctx context.Context, tx *db.Tx, r heldResult) (h grader.History, err error) {
	if s.settings[r.Config] == nil {
		config, err := tx.ConfigVersion(ctx, r.Config)
		if err != nil {
			return h, err
		}
		s.settings[r.Config] = new(config.Settings())
	}
	switch settings := s.settings[r.Config]; {
	case !settings.SearchFor(r.StartedAt, "", "").From.Before(s.cutoff): // nothing old is within its reach
		return h, nil
	case r.GradeID == "":
		g := grading{app: s.app, tx: tx, service: s.service}
		if g.report, err = tx.Report(ctx, r.ID); err != nil || g.report.Status != report.Running && !g.report.AwaitsAnalysis() {
			return h, err
		}
		return g.history(ctx, settings)
	case r.hold == wanted:
		return tx.History(ctx, r.GradeID)
	}
	return h, nil
}

func iterationReferences(ctx context.Context, tx *db.Tx, r heldResult) ([]string, error) {
	run, err := tx.Run(ctx, r.RunID)
	ids := []string{run.FinalID}
	if err != nil || r.hold != wanted {
		return ids, err
	}
	row, err := tx.Iteration(ctx, r.ID)
	if err != nil {
		return ids, err
	}
	before, err := previousIteration(ctx, tx, &row)
	if before != nil {
		ids = append(ids, before.ID)
	}
	return ids, err
}
