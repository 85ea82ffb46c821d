package db

import (
	"context"
	"slices"
	"time"
)

// A recentPart is one indexed search among a config's results: those graded with it or, if it names
// a service, that service's that were graded with another and are no older than a moment.
type recentPart struct {
	config, serviceID string
	since             time.Time
}

func (p recentPart) conditions(table, moment string) (c conditions) {
	c.add(table + ".withdrawn_at = 0")
	if p.serviceID == "" {
		c.add(table+".config_name = ?", p.config)
	} else {
		c.add(table+".service_id = ? AND "+table+".config_name <> ? AND "+table+"."+moment+" >= ?", p.serviceID, p.config, at(p.since))
	}
	return c
}

// recentUnder lists the newest n results that were graded with a config, or whose service uses it
// now. One query with an OR would read every result of a config that has few.
func recentUnder[T any](ctx context.Context, tx *Tx, config string, n int, place func(*T) Cursor, search func(recentPart) ([]T, error)) ([]T, error) {
	services, err := all(ctx, tx, value[string], `SELECT id FROM services WHERE config_name = $1`, config)
	if err != nil {
		return nil, err
	}
	var list []T
	for _, serviceID := range slices.Insert(services, 0, "") {
		part := recentPart{config: config, serviceID: serviceID}
		if len(list) == n {
			part.since = place(&list[n-1]).moment()
		}
		more, err := search(part)
		if err != nil {
			return nil, err
		}
		list = newestOf(list, more, n, place)
	}
	return list, nil
}

// newestOf returns the first n of two lists that each run newest first.
func newestOf[T any](list, more []T, n int, place func(*T) Cursor) []T {
	if len(list) == 0 {
		return more
	} else if len(more) == 0 {
		return list
	}
	list = append(list, more...)
	slices.SortFunc(list, func(a, b T) int { return place(&b).compare(place(&a)) })
	return list[:min(n, len(list))]
}
