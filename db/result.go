package db

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shipgrade/grader"
)

// resultColumns are those that the tables of reports, iterations and rollout results share. Queries
// name each of those tables r, and join it to its service as s.
func resultColumns(l *grader.Labels, config *grader.ConfigRef, w *grader.Withdrawal) columns {
	return withdrawalColumns(w).with(columns{
		"s.name": &l.Service, "build": &l.Build, "branch": &l.Branch, "commit_id": &l.Commit, "job": &l.Job, "job_url": &l.JobURL,
		"pipeline": &l.Pipeline, "leg": &l.Leg,
		"config_name": &config.Name, "config_version": &config.Version,
	})
}

func withdrawalColumns(w *grader.Withdrawal) columns {
	return columns{"withdrawn_at": millis{&w.At}, "withdrawn_by": &w.By, "withdrawn_reason": &w.Reason}
}

const newestFirst = `r.created_at DESC, r.id DESC`

// resultsUnder lists the newest n results that were graded with a config, or whose service uses it
// now. It searches once for the config and once for each service, since one query with an OR would
// read every result of a config that has few. Search lists up to n, newest first by timeColumn.
func resultsUnder[T any](ctx context.Context, tx *Tx, config, timeColumn string, n int, cursor func(*T) Cursor, search func(conditions) ([]T, error)) ([]T, error) {
	services, err := values[string](ctx, tx, `SELECT id FROM services WHERE config_name = $1`, config)
	if err != nil {
		return nil, err
	}
	var c conditions
	c.add("r.withdrawn_at = 0 AND r.config_name = ?", config)
	list, err := search(c)
	if err != nil {
		return nil, err
	}
	for _, serviceID := range services {
		var since time.Time
		if len(list) == n {
			last := cursor(&list[n-1])
			since = cmp.Or(last.StartedAt, last.CreatedAt)
		}
		c = conditions{}
		c.add("r.withdrawn_at = 0 AND r.service_id = ? AND r.config_name <> ? AND "+timeColumn+" >= ?", serviceID, config, at(since))
		more, err := search(c)
		if err != nil {
			return nil, err
		}
		list = newestOf(list, more, n, cursor)
	}
	return list, nil
}

// newestOf returns the first n of two lists that each run newest first.
func newestOf[T any](list, more []T, n int, cursor func(*T) Cursor) []T {
	list = append(list, more...)
	slices.SortFunc(list, func(a, b T) int { return cursor(&b).Compare(cursor(&a)) })
	return list[:min(n, len(list))]
}
