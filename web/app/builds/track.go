package builds

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/release"
)

// NoBuild is the verdict of a service whose default branch has no build.
const NoBuild grader.Verdict = "none"

// historyAge is how long after its start a report must arrive to count as imported history.
const historyAge = 24 * time.Hour

// IsHistory reports whether a result is imported history. Its build takes its place by that start,
// teaches nothing about jobs, and is not announced.
func IsHistory(startedAt, createdAt time.Time) bool { return createdAt.Sub(startedAt) > historyAge }

// A Tracker keeps what follows from a service's results up to date: the obsolete results, the expected
// jobs and the service's verdict. Its callers hold the service's lock.
type Tracker struct {
	// Announce is given each final decision on the current build, changed or not; nil if there is no build.
	Announce func(ctx context.Context, tx *db.Tx, service db.Service, current *Decided) error
}

// Add puts a new result in its build. Changed must follow, once the result has the verdict that it is stored with.
func Add(ctx context.Context, tx *db.Tx, service db.Service, e release.Entry, startedAt time.Time) error {
	row := db.Entry{Entry: e, SeenAt: e.CreatedAt}
	row.Build = e.BuildName()
	if IsHistory(startedAt, e.CreatedAt) {
		row.SeenAt = startedAt
	}
	if row.Build != "" {
		other, err := tx.LastEntry(ctx, buildsOf(service, grader.OnDefaultBranch(e.Branch, service.DefaultBranch)), row.Build)
		if err == nil {
			row.SeenAt = other.SeenAt
		} else if !errors.Is(err, db.ErrNotFound) {
			return err
		}
	}
	return tx.AddEntry(ctx, service.ID, &row)
}

// Added is Add and Changed, for a result that comes with its verdict.
func (t *Tracker) Added(ctx context.Context, tx *db.Tx, service db.Service, e release.Entry) error {
	if err := Add(ctx, tx, service, e, e.CreatedAt); err != nil {
		return err
	}
	return t.Changed(ctx, tx, service, e.ID, false)
}

// Changed takes in a result that is new or has ended.
func (t *Tracker) Changed(ctx context.Context, tx *db.Tx, service db.Service, id string, history bool) error {
	e, err := tx.Entry(ctx, id)
	if err != nil {
		return err
	}
	members, err := dropObsolete(ctx, tx, service, &e.Labels)
	if err == nil && !history {
		err = learnJob(ctx, tx, service, &e, &members, false)
	}
	if err != nil || !members.OnDefaultBranch && service.Verdict != "" {
		return err
	}
	return t.decide(ctx, tx, service, occasion{quiet: history, byResult: true, members: &members})
}

// Recount takes in a result that was withdrawn or restored. What it had replaced may count again.
func Recount(ctx context.Context, tx *db.Tx, service db.Service, id string) error {
	e, err := tx.Entry(ctx, id)
	if err = cmp.Or(err, tx.ClearObsolete(ctx, service.ID, &e.Build)); err != nil {
		return err
	}
	members, err := dropObsolete(ctx, tx, service, &e.Labels)
	if err != nil {
		return err
	}
	return learnJob(ctx, tx, service, &e, &members, true)
}

// dropObsolete returns the members that a result's build is left with.
func dropObsolete(ctx context.Context, tx *db.Tx, service db.Service, of *grader.Labels) (Members, error) {
	members, err := membersOf(ctx, tx, service, of)
	obsolete := release.Obsolete(members.Entries)
	for _, e := range obsolete {
		err = cmp.Or(err, tx.SetObsolete(ctx, e))
	}
	if err != nil || len(obsolete) == 0 {
		return members, err
	}
	return membersOf(ctx, tx, service, of)
}

// ForgetBranch forgets all that was worked out under a service's earlier default branch. The next
// decision learns it afresh.
func ForgetBranch(ctx context.Context, tx *db.Tx, service *db.Service) error {
	jobs, err := tx.Jobs(ctx, service.ID)
	for _, j := range jobs {
		j = release.Job{JobKey: j.JobKey, Optional: j.Optional, RetiredAt: j.RetiredAt, DecidedBy: j.DecidedBy}
		err = cmp.Or(err, tx.SaveJob(ctx, service.ID, &j))
	}
	service.Verdict = ""
	return cmp.Or(err, tx.ClearObsolete(ctx, service.ID, nil), tx.SetVerdicts(ctx, service))
}

// Decide works out a service's verdict again, after a change of what is asked of its builds.
func (t *Tracker) Decide(ctx context.Context, tx *db.Tx, service db.Service) error {
	return t.decide(ctx, tx, service, occasion{})
}

// Sweep decides the services that have never been, and takes as final each wait for a job that no
// result has ended since a moment.
func (t *Tracker) Sweep(ctx context.Context, tx *db.Tx, silentSince time.Time) error {
	services, err := tx.Services(ctx)
	for _, s := range services {
		if err == nil && (s.Verdict == "" || s.Verdict == grader.NotGraded && s.FinalVerdict != s.Verdict && !s.Archived) {
			err = cmp.Or(tx.HoldService(ctx, s.ID), t.decide(ctx, tx, s, occasion{byResult: true, silentSince: silentSince}))
		}
	}
	return err
}

// An occasion says which decisions are announced.
type occasion struct {
	quiet bool
	// byResult leaves out a build that waits to be analyzed. Where an admin uncovers one, the verdict before has lost its ground.
	byResult    bool
	silentSince time.Time
	// members, unless nil, are those of the result's build.
	members *Members
}

func (o occasion) isFinal(d *Decided) bool {
	if d == nil {
		return true
	}
	if shown := d.Summary(); o.byResult && shown.ID != "" && shown.AwaitsAnalysis() {
		return false
	}
	heardSince := slices.ContainsFunc(d.Members.Entries, func(e release.Entry) bool { return !e.CreatedAt.Before(o.silentSince) })
	return !d.Decision.Pending() || d.Decision.Verdict == grader.NotGraded && !heardSince
}

func (t *Tracker) decide(ctx context.Context, tx *db.Tx, given db.Service, o occasion) error {
	// The caller may have read the service before it had the lock.
	service, err := tx.Service(ctx, given.Name)
	if service.Verdict == "" || service.DefaultBranch != given.DefaultBranch {
		o.members = nil
	}
	if err == nil && service.Verdict == "" {
		err = learnRecentJobs(ctx, tx, service)
	}
	if err != nil {
		return err
	}
	current, err := currentKnown(ctx, tx, service, o.members)
	if err != nil {
		return err
	}
	before, final := service, o.isFinal(current)
	service.Verdict = current.Verdict()
	if final {
		service.FinalVerdict = service.Verdict
	}
	if service != before {
		err = tx.SetVerdicts(ctx, &service)
	}
	if err != nil || !final || o.quiet || service.Archived {
		return err
	}
	return t.Announce(ctx, tx, service, current)
}
