package app

import (
	"cmp"
	"context"
	"strconv"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
)

// IssueQuery filters an iteration's issues, by the dimension and severity that they count in.
type IssueQuery struct {
	Dimension quality.Dimension `json:"dimension" validate:"omitempty,oneof=correctness completeness integrity quality accessibility"`
	Severity  quality.Severity  `json:"severity" validate:"omitempty,oneof=critical major minor"`
	State     string            `json:"state" validate:"omitempty,oneof=open resolved"`
	Search    string            `json:"q" validate:"max=200,text"`
	After     int64             `json:"after" validate:"gte=0"`
	Limit     int               `json:"limit" validate:"gte=0,lte=200"`
}

// Issues lists an iteration's issues, worst first: the open ones, unless the query says otherwise.
func (a *App) Issues(ctx context.Context, by Actor, id string, q IssueQuery) (Page[db.Issue], error) {
	return view(ctx, a, by, MayLookUp, func(tx *db.Tx) (Page[db.Issue], error) {
		_, err := findIteration(ctx, tx, by, id)
		if err = cmp.Or(err, fields.Check(q).Err()); err != nil {
			return Page[db.Issue]{}, err
		}
		size := cmp.Or(q.Limit, defaultPageSize)
		rows, err := tx.Issues(ctx, db.IssueFilter{
			IterationID: id, Class: quality.Class{Dimension: q.Dimension, Severity: q.Severity}, Resolved: q.State == "resolved", Search: q.Search, After: q.After,
		}, size+1)
		return pageOf(rows, size, func(i *db.Issue) string { return strconv.FormatInt(i.Place, 10) }), err
	})
}
