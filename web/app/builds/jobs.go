package builds

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/release"
)

// learnJob notes what a result shows of its job. After a withdrawal the job's failures are found afresh.
func learnJob(ctx context.Context, tx *db.Tx, service db.Service, e *db.Entry, ofBuild *Members, afresh bool) error {
	key := release.JobKey{Scorecard: e.Scorecard, Name: e.Job, OnDefaultBranch: grader.OnDefaultBranch(e.Branch, service.DefaultBranch)}
	before, err := tx.Job(ctx, service.ID, key)
	if err != nil {
		return err
	}
	job := before
	job.FailingFamilies = slices.Clone(job.FailingFamilies)
	if afresh {
		job.FailingFamilies = nil
	} else if job.MayLearnFrom(&e.Entry) && e.Build != "" {
		err = noteNeighbours(ctx, tx, service, &job, e)
	}
	if err == nil && key.OnDefaultBranch {
		err = noteLatest(ctx, tx, service, &job, ofBuild)
	}
	if err != nil || reflect.DeepEqual(job, before) {
		return err
	}
	return tx.SaveJob(ctx, service.ID, &job)
}

func buildsOf(service db.Service, onDefaultBranch bool) db.BuildSearch {
	if onDefaultBranch {
		return db.BuildSearch{ServiceID: service.ID, On: grader.DefaultBranches(service.DefaultBranch)}
	}
	return db.BuildSearch{ServiceID: service.ID, NotOn: grader.DefaultBranches(service.DefaultBranch), Named: true}
}

func isOf(job release.JobKey, e *release.Entry, service db.Service) bool {
	return e.Scorecard == job.Scorecard && e.Job == job.Name && grader.OnDefaultBranch(e.Branch, service.DefaultBranch) == job.OnDefaultBranch
}

// noteNeighbours looks for the job in the builds before and after one that it has reported on. The
// one after matters for a slow job, which may end there first.
func noteNeighbours(ctx context.Context, tx *db.Tx, service db.Service, job *release.Job, own *db.Entry) error {
	place := own.Place()
	for _, newer := range []bool{false, true} {
		search := buildsOf(service, job.OnDefaultBranch)
		search.From, search.Newer = place, newer
		next, err := tx.NextBuild(ctx, search)
		if errors.Is(err, db.ErrNotFound) || err == nil && (next.Build == "" || next.Build == place.Build) {
			continue
		} else if err != nil {
			return err
		}
		entries, err := tx.EntriesOfJob(ctx, service.ID, next.Build, job.Name)
		if err != nil {
			return err
		}
		for i := range entries {
			if e := &entries[i].Entry; isOf(job.JobKey, e, service) {
				job.NoteInARow(slices.MinFunc([]time.Time{place.SeenAt, next.SeenAt}, time.Time.Compare), &own.Entry, e)
			}
		}
	}
	return nil
}

func noteLatest(ctx context.Context, tx *db.Tx, service db.Service, job *release.Job, known *Members) error {
	search := db.JobSearch{ServiceID: service.ID, Scorecard: job.Scorecard, Job: job.Name, Branches: grader.DefaultBranches(service.DefaultBranch)}
	latest, err := tx.JobEntries(ctx, search, 1)
	if len(latest) == 0 || latest[0].CreatedAt.Before(job.RetiredAt) {
		job.NoteLatest(time.Time{}, nil)
		return err
	}
	members, err := known.orLoad(ctx, tx, service, latest[0].Build)
	job.NoteLatest(latest[0].SeenAt, slices.DeleteFunc(members.Counted(), func(e release.Entry) bool { return !isOf(job.JobKey, &e, service) }))
	return err
}

// buildsLearned is how many builds show a service's jobs when nothing is known of them. Going further
// back would expect jobs that were renamed long ago.
const buildsLearned = 3

// learnRecentJobs learns from results that were stored by an earlier release, or under another default branch.
func learnRecentJobs(ctx context.Context, tx *db.Tx, service db.Service) error {
	for _, onDefaultBranch := range []bool{true, false} {
		search := buildsOf(service, onDefaultBranch)
		for range buildsLearned {
			place, err := tx.NextBuild(ctx, search)
			if errors.Is(err, db.ErrNotFound) {
				break
			} else if err != nil {
				return err
			}
			if err := learnJobsOf(ctx, tx, service, place.Build); err != nil {
				return err
			}
			search.From = place
		}
	}
	return nil
}

func learnJobsOf(ctx context.Context, tx *db.Tx, service db.Service, build string) error {
	members, err := dropObsolete(ctx, tx, service, &grader.Labels{Build: build})
	if err != nil {
		return err
	}
	entries, err := tx.Entries(ctx, service.ID, build)
	for i := 0; err == nil && i < len(entries); i++ {
		if e := &entries[i]; !IsHistory(e.SeenAt, e.CreatedAt) {
			err = learnJob(ctx, tx, service, e, &members, false)
		}
	}
	return err
}
