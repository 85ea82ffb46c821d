package db

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/release"
)

// Entry is a result's row in its build. Its Build is the build's name, which may be its commit.
type Entry struct {
	release.Entry
	// SeenAt is when the build was first seen on the entry's kind of branch: the default one, or any other.
	SeenAt time.Time
}

// Place is the entry's build in a service's order of builds.
func (e *Entry) Place() BuildPlace { return BuildPlace{e.SeenAt, e.Build} }

// BuildPlace is a build in the order in which builds were first seen.
type BuildPlace struct {
	SeenAt time.Time
	Build  string
}

// Compare is negative if p was seen first.
func (p BuildPlace) Compare(other BuildPlace) int {
	return cmp.Or(p.SeenAt.Compare(other.SeenAt), cmp.Compare(p.Build, other.Build))
}

func entryColumns(e *Entry) columns {
	return columns{
		"id": &e.ID, "scorecard": &e.Scorecard, "build": &e.Build, "seen_at": millis{&e.SeenAt}, "created_at": millis{&e.CreatedAt},
		"branch": &e.Branch, "commit_id": &e.Commit, "job": &e.Job, "job_url": &e.JobURL, "pipeline": &e.Pipeline, "leg": &e.Leg,
		"run_name": &e.Run, "rerun_of": &e.RerunOf, "replaced_by": &e.ReplacedBy,
		"coalesce(r.verdict, b.verdict)": &e.Verdict, "coalesce(r.marks, '')": markList{&e.Marks},
	}
}

const (
	fromEntries = `build_results b LEFT JOIN reports r ON r.id = b.id`
	// isCurrent must read as it does in the partial indexes.
	isCurrent = `b.replaced_by = '' AND NOT b.withdrawn`
)

// AddEntry puts a new result in its build.
func (tx *Tx) AddEntry(ctx context.Context, serviceID string, e *Entry) error {
	return tx.insert(ctx, "build_results", entryColumns(e).with(columns{"service_id": serviceID, "verdict": e.Verdict, "withdrawn": false}))
}

// Entry returns a result's entry.
func (tx *Tx) Entry(ctx context.Context, id string) (Entry, error) {
	return one(ctx, tx, entryColumns, fromEntries+` WHERE b.id = $1`, id)
}

// ofBuild picks a build's results that are neither withdrawn nor obsolete.
func ofBuild(serviceID, build string) (c conditions) {
	c.add("b.service_id = ? AND b.build = ? AND "+isCurrent, serviceID, build)
	return c
}

func (tx *Tx) entries(ctx context.Context, c conditions) ([]Entry, error) {
	return all(ctx, tx, entryColumns, fromEntries+c.where()+` ORDER BY b.created_at`, c.args...)
}

// Entries lists a build's results that are neither withdrawn nor obsolete, oldest first.
func (tx *Tx) Entries(ctx context.Context, serviceID, build string) ([]Entry, error) {
	return tx.entries(ctx, ofBuild(serviceID, build))
}

// EntriesOfJob is Entries for one job.
func (tx *Tx) EntriesOfJob(ctx context.Context, serviceID, build, job string) ([]Entry, error) {
	c := ofBuild(serviceID, build)
	c.add("b.job = ?", job)
	return tx.entries(ctx, c)
}

// UnnamedEntries is Entries for the build with no name on some branches, by when each result was seen.
func (tx *Tx) UnnamedEntries(ctx context.Context, serviceID string, branches []string) ([]Entry, error) {
	found, err := onEachBranch(branches, func(c conditions) ([]Entry, error) {
		c.add("b.service_id = ? AND b.build = '' AND length(b.build) = 0 AND "+isCurrent, serviceID) // as the index has it
		return tx.entries(ctx, c)
	})
	slices.SortFunc(found, func(a, b Entry) int { return cmp.Or(a.SeenAt.Compare(b.SeenAt), a.CreatedAt.Compare(b.CreatedAt)) })
	return found, err
}

// LastEntry returns the last of Entries on the branches of a search, or ErrNotFound.
func (tx *Tx) LastEntry(ctx context.Context, s BuildSearch, build string) (Entry, error) {
	c := ofBuild(s.ServiceID, build)
	if len(s.On) > 0 {
		c.in("b.branch || ''", s.On) // the concatenation keeps the search on the build's index
	}
	s.leaveOut(&c)
	return first(page(ctx, tx, entryColumns, fromEntries, c, "b.created_at DESC", 1))
}

// ObsoleteEntries lists up to n of a build's obsolete results, newest first.
func (tx *Tx) ObsoleteEntries(ctx context.Context, serviceID, build string, n int) ([]Entry, error) {
	var c conditions
	c.add("b.service_id = ? AND b.build = ? AND b.replaced_by > '' AND NOT b.withdrawn", serviceID, build)
	return page(ctx, tx, entryColumns, fromEntries, c, "b.created_at DESC", n)
}

// SetObsolete leaves a replaced result out of Entries.
func (tx *Tx) SetObsolete(ctx context.Context, e *release.Entry) error {
	return tx.update(ctx, "build_results", e.ID, columns{"replaced_by": e.ReplacedBy})
}

// ClearObsolete undoes SetObsolete for the results of a build, or with nil of every build.
func (tx *Tx) ClearObsolete(ctx context.Context, serviceID string, build *string) error {
	var c conditions
	c.add("service_id = ? AND replaced_by > ''", serviceID)
	c.equalIfSet("build", build)
	return tx.exec(ctx, `UPDATE build_results SET replaced_by = ''`+c.where(), c.args...)
}

// SetEntryWithdrawn takes a result out of its build, or puts it back.
func (tx *Tx) SetEntryWithdrawn(ctx context.Context, id string, withdrawn bool) error {
	return tx.update(ctx, "build_results", id, columns{"withdrawn": withdrawn})
}

// BuildSearch looks for a build among those that have a result which is not withdrawn.
type BuildSearch struct {
	ServiceID string
	// On lists the branches to look on, and NotOn those to leave out. With neither, it is any.
	On, NotOn []string
	// Named leaves out the build with no name. Without On, only such a search has an index.
	Named bool
	// From is where to start, which is left out; zero is the newest end. Newer turns the search that way.
	From  BuildPlace
	Newer bool
}

func (s *BuildSearch) leaveOut(c *conditions) {
	for _, branch := range s.NotOn {
		c.add("b.branch <> ?", branch)
	}
}

// NextBuild returns the nearest build that a search finds, or ErrNotFound.
func (tx *Tx) NextBuild(ctx context.Context, s BuildSearch) (BuildPlace, error) {
	sign, order, pick := "<", "b.seen_at DESC, b.build DESC", slices.MaxFunc[[]BuildPlace]
	if s.Newer {
		sign, order, pick = ">", "b.seen_at, b.build", slices.MinFunc[[]BuildPlace]
	}
	found, err := onEachBranch(s.On, func(c conditions) ([]BuildPlace, error) {
		c.add("b.service_id = ? AND "+isCurrent, s.ServiceID)
		s.leaveOut(&c)
		if s.Named {
			c.add("b.build <> ''")
		}
		if !s.From.SeenAt.IsZero() {
			c.add("(b.seen_at, b.build) "+sign+" (?, ?)", at(s.From.SeenAt), s.From.Build)
		}
		return page(ctx, tx, func(p *BuildPlace) columns { return columns{"seen_at": millis{&p.SeenAt}, "build": &p.Build} }, "build_results b", c, order, 1)
	})
	if len(found) == 0 {
		return BuildPlace{}, cmp.Or(err, ErrNotFound)
	}
	return pick(found, BuildPlace.Compare), err
}

// onEachBranch searches each branch apart, since an index gives the order within one only. With no
// branch it searches once, on any.
func onEachBranch[T any](branches []string, search func(conditions) ([]T, error)) (found []T, err error) {
	if len(branches) == 0 {
		return search(conditions{})
	}
	for _, branch := range branches {
		var c conditions
		c.add("b.branch = ?", branch)
		more, err := search(c)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// HasResultOn reports whether a service has any result on some branches, even a withdrawn one.
func (tx *Tx) HasResultOn(ctx context.Context, serviceID string, branches ...string) (bool, error) {
	var c conditions
	c.add("service_id = ?", serviceID)
	c.in("branch", branches)
	found, err := values[string](ctx, tx, `SELECT id FROM build_results`+c.where()+limit(1), c.args...)
	return len(found) > 0, err
}

// EntriesOfCommit lists the results of a commit that are neither withdrawn nor obsolete, on any branch.
func (tx *Tx) EntriesOfCommit(ctx context.Context, serviceID, commit string) ([]Entry, error) {
	return all(ctx, tx, entryColumns, fromEntries+` WHERE b.service_id = $1 AND b.commit_id = $2 AND b.replaced_by || '' = '' AND NOT b.withdrawn`, serviceID, commit)
}

// JobSearch looks for the results of one job on some branches, withdrawn ones aside. Any other field may be zero.
type JobSearch struct {
	ServiceID string
	Scorecard release.Scorecard
	Job       string
	Branches  []string
	// Graded picks the reports that have a grade, and GradedBefore those that got their first before it.
	Graded       bool
	GradedBefore time.Time
	// SeenBefore picks the builds that were first seen before it.
	SeenBefore        time.Time
	Commit, NotCommit string
}

// JobEntries lists up to n results: those of the newest build first, and within a build the newest.
func (tx *Tx) JobEntries(ctx context.Context, s JobSearch, n int) ([]Entry, error) {
	found, err := onEachBranch(s.Branches, func(c conditions) ([]Entry, error) {
		c.add("b.service_id = ? AND b.job = ? AND NOT b.withdrawn", s.ServiceID, s.Job)
		order := "b.seen_at DESC, b.created_at DESC"
		if s.Commit == "" {
			c.add("b.scorecard = ?", s.Scorecard)
		} else { // the concatenation keeps the search on the commit's index
			c.add("b.commit_id = ? AND b.scorecard || '' = ?", s.Commit, s.Scorecard)
			order = "b.created_at DESC"
		}
		if s.NotCommit != "" {
			c.add("b.commit_id <> ?", s.NotCommit)
		}
		if !s.SeenBefore.IsZero() {
			c.add("b.seen_at < ?", at(s.SeenBefore))
		}
		if !s.GradedBefore.IsZero() {
			c.add("EXISTS (SELECT 1 FROM grades g WHERE g.report_id = b.id AND g.number = 1 AND g.created_at < ?)", at(s.GradedBefore))
		} else if s.Graded {
			c.add("EXISTS (SELECT 1 FROM grades g WHERE g.report_id = b.id AND g.number = 1)")
		}
		return page(ctx, tx, entryColumns, fromEntries, c, order, n)
	})
	slices.SortFunc(found, func(a, b Entry) int { return cmp.Or(b.SeenAt.Compare(a.SeenAt), b.CreatedAt.Compare(a.CreatedAt)) })
	return found[:min(n, len(found))], err
}

// FirstGraded returns when a job first got a grade for some code on a branch, or the zero time. The
// code is known by its commit, or without one by its build label. Withdrawn reports are left out.
func (tx *Tx) FirstGraded(ctx context.Context, serviceID string, of *grader.Labels, target grader.Target) (time.Time, error) {
	var c conditions
	c.add("r.service_id = ? AND r.job = ? AND r.branch = ? AND r.commit_id = ?", serviceID, of.Job, of.Branch, of.Commit)
	c.add("r.base_branch = ? AND r.merge_base = ? AND r.withdrawn_at = 0", target.BaseBranch, target.MergeBase)
	from, order := `reports r`, `r.started_at`
	if of.Commit == "" {
		c.add("r.build = ?", of.Build)
	} else {
		from, order = `build_results b CROSS JOIN reports r`, `b.created_at`
		c.add("b.service_id = ? AND b.commit_id = ? AND b.job = ? AND r.id = b.id", serviceID, of.Commit, of.Job)
	}
	first, err := timeValue(ctx, tx, `SELECT g.created_at FROM `+from+` CROSS JOIN grades g`+c.where()+` AND g.report_id = r.id AND g.number = 1 ORDER BY `+order+limit(1), c.args...)
	return first, ignoreNotFound(err)
}

func jobColumns(j *release.Job) columns {
	return columns{
		"on_default_branch": &j.OnDefaultBranch, "job": &j.Name, "scorecard": &j.Scorecard,
		"regular_from": millis{&j.RegularFrom}, "failing_from": millis{&j.FailingFrom}, "failing_families": asJSONOrEmpty(&j.FailingFamilies),
		"blocking_from": millis{&j.BlockingFrom}, "blocking_families": asJSONOrEmpty(&j.BlockingFamilies),
		"is_optional": &j.Optional, "retired_at": millis{&j.RetiredAt}, "decided_by": &j.DecidedBy,
	}
}

// Jobs lists what is known of a service's jobs, those of the default branch first.
func (tx *Tx) Jobs(ctx context.Context, serviceID string) ([]release.Job, error) {
	return all(ctx, tx, jobColumns, `jobs WHERE service_id = $1 ORDER BY on_default_branch DESC, job, scorecard`, serviceID)
}

// Job returns what is known of a job, which may be nothing.
func (tx *Tx) Job(ctx context.Context, serviceID string, key release.JobKey) (release.Job, error) {
	job, err := one(ctx, tx, jobColumns, `jobs WHERE service_id = $1 AND on_default_branch = $2 AND job = $3 AND scorecard = $4`,
		serviceID, key.OnDefaultBranch, key.Name, key.Scorecard)
	job.JobKey = key
	return job, ignoreNotFound(err)
}

// SaveJob creates or updates a job.
func (tx *Tx) SaveJob(ctx context.Context, serviceID string, j *release.Job) error {
	return tx.upsert(ctx, "jobs", jobColumns(j).with(columns{"service_id": serviceID}), "service_id, on_default_branch, job, scorecard",
		"regular_from", "blocking_from", "blocking_families", "failing_from", "failing_families", "is_optional", "retired_at", "decided_by")
}
