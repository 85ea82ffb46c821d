package retention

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
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/reports"
)

// A group is what retention keeps or drops as one: all results of a build, or a report that names none.
type group struct {
	build   string
	results []*db.Result // oldest first
	reason  reason
}

// A reason is why a group is kept.
type reason int

const (
	notKept reason = iota
	// referredTo keeps a group for another's sake. What it was compared with may go, or else each
	// report would keep its predecessor and nothing would ever be dropped.
	referredTo
	// wanted keeps a group for its own sake, and with it all that its results refer to.
	wanted
)

// A plan works out which of a service's old results must be kept. It only ever keeps more,
// and forgets no work that failed, so it may be brought up to date in a transaction that runs twice.
type plan struct {
	service      db.Service
	cutoff       time.Time // what was received before it is old
	checkedUntil time.Time // refresh has seen what was received before it
	groups       []*group  // by their last result, oldest first
	byBuild      map[string]*group
	byID         map[string]*group
	reruns       map[string][]string // by the id of the report that they repeat
	oldRuns      map[string]bool
	// settings are those of the config versions met so far.
	settings map[grader.ConfigRef]*grader.Settings
	todo     []keptResult
}

type keptResult struct {
	*db.Result
	reason reason
}

func newPlan(ctx context.Context, tx *db.Tx, service db.Service, cutoff time.Time) (*plan, error) {
	p := &plan{
		service: service, cutoff: cutoff, checkedUntil: cutoff, byBuild: map[string]*group{}, byID: map[string]*group{},
		reruns: map[string][]string{}, oldRuns: map[string]bool{}, settings: map[grader.ConfigRef]*grader.Settings{},
	}
	old, err := tx.Results(ctx, service.ID, time.Time{}, cutoff)
	if len(old) == 0 {
		return p, err
	}
	for i := range old {
		p.add(&old[i])
	}
	slices.SortFunc(p.groups, func(a, b *group) int { return a.lastReceived().Compare(b.lastReceived()) })
	return p, p.refresh(ctx, tx)
}

func (g *group) lastReceived() time.Time { return g.results[len(g.results)-1].CreatedAt }

func (p *plan) add(r *db.Result) {
	g := p.byBuild[r.Build]
	if g == nil {
		g = &group{build: r.Build}
		p.groups = append(p.groups, g)
	}
	if r.Build != "" {
		p.byBuild[r.Build] = g
	}
	if r.RerunOf != "" {
		p.reruns[r.RerunOf] = append(p.reruns[r.RerunOf], r.ID)
	}
	g.results, p.byID[r.ID], p.oldRuns[r.RunID] = append(g.results, r), g, true
}

func (p *plan) keep(g *group, why reason) {
	if g == nil || g.reason >= why {
		return
	}
	g.reason = why
	for _, r := range g.results {
		p.todo = append(p.todo, keptResult{r, why})
	}
}

func (p *plan) keepAll(ids []string, why reason) {
	for _, id := range ids {
		p.keep(p.byID[id], why)
	}
}

// refresh keeps what is wanted now, at a cost that follows what was received since it last ran.
func (p *plan) refresh(ctx context.Context, tx *db.Tx) error {
	last, err := tx.LastLocked(ctx, p.service.ID)
	if err != nil {
		return err
	}
	recent, errRecent := tx.Results(ctx, p.service.ID, p.checkedUntil, last.Add(time.Millisecond))
	inUse, errInUse := tx.InUse(ctx, p.service.ID, p.checkedUntil)
	latest, errLatest := latestResults(ctx, tx, p.service)
	if err := cmp.Or(errRecent, errInUse, errLatest); err != nil {
		return err
	}
	for i := range recent {
		p.keep(p.byBuild[recent[i].Build], wanted)
		p.todo = append(p.todo, keptResult{&recent[i], wanted})
	}
	p.keepAll(append(inUse, latest...), wanted)
	if last.After(p.checkedUntil) {
		p.checkedUntil = last.Add(time.Millisecond)
	}
	for ; len(p.todo) > 0; p.todo = p.todo[1:] {
		ids, err := p.references(ctx, tx, p.todo[0])
		if err != nil && !errors.Is(err, app.ErrNotFound) { // which another server has dropped
			return err
		}
		p.keepAll(ids, referredTo)
	}
	return nil
}

// latestResults lists the ids of a service's last results of each kind, and of all that Home
// shows of it, or would if the newest reports were withdrawn.
func latestResults(ctx context.Context, tx *db.Tx, service db.Service) (ids []string, err error) {
	shown, errShown := builds.OnDefaultBranch(ctx, tx, service, builds.RecentReports)
	anywhere, errAnywhere := tx.Reports(ctx, db.ReportFilter{ServiceID: service.ID}, 1)
	runs, errRuns := tx.Runs(ctx, db.RunFilter{ServiceID: service.ID}, 1)
	rollouts, errRollouts := tx.Rollouts(ctx, db.RolloutFilter{ServiceID: service.ID}, 1)
	current, errCurrent := builds.Current(ctx, tx, service)
	err = cmp.Or(errShown, errAnywhere, errRuns, errRollouts, errCurrent)
	for i := 0; current != nil && i < len(current.Decision.Results); i++ {
		ids = append(ids, current.Decision.Results[i].ID)
	}
	for i := range shown {
		ids = append(ids, shown[i].ID)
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
func (p *plan) references(ctx context.Context, tx *db.Tx, r keptResult) ([]string, error) {
	switch {
	case r.Scorecard == release.Readiness:
		h, err := p.comparedWith(ctx, tx, r)
		// A rerun holds the shards of the report that it repeats, so they stay together.
		return slices.Concat(h.Reports(), p.reruns[r.ID], []string{r.RerunOf}), err
	case r.Scorecard == release.Quality && p.oldRuns[r.RunID]:
		return iterationReferences(ctx, tx, r)
	}
	return nil, nil
}

// comparedWith returns the history of a wanted report, or that which an ungraded one is yet to get.
func (p *plan) comparedWith(ctx context.Context, tx *db.Tx, r keptResult) (h grader.History, err error) {
	if p.settings[r.Config] == nil {
		config, err := tx.ConfigVersion(ctx, r.Config)
		if err != nil {
			return h, err
		}
		p.settings[r.Config] = new(config.Settings())
	}
	switch settings := p.settings[r.Config]; {
	case !settings.TrendWindowStart(r.StartedAt).Before(p.cutoff): // nothing old is within its reach
		return h, nil
	case r.GradeID == "":
		row, err := tx.Report(ctx, r.ID)
		if err != nil || row.Status != report.Running && !row.AwaitsAnalysis() {
			return h, err
		}
		return reports.History(ctx, tx, p.service, &row, &grader.Measurements{}, settings)
	case r.reason == wanted:
		return tx.History(ctx, r.GradeID)
	}
	return h, nil
}

func iterationReferences(ctx context.Context, tx *db.Tx, r keptResult) ([]string, error) {
	run, err := tx.Run(ctx, r.RunID)
	ids := []string{run.FinalID}
	if err != nil || r.reason != wanted {
		return ids, err
	}
	row, err := tx.Iteration(ctx, r.ID)
	if err != nil {
		return ids, err
	}
	before, err := qualityruns.PreviousIteration(ctx, tx, &row)
	if before != nil {
		ids = append(ids, before.ID)
	}
	return ids, err
}
