package db

import (
	"context"

	"shipgrade/grader"
)

// NewFindings counts a report's open findings that are new, and lists up to n: the weightiest of
// each family first.
func (tx *Tx) NewFindings(ctx context.Context, reportID string, n int) (news grader.NewFindings, err error) {
	const from = ` FROM findings f WHERE f.report_id = $1 AND f.is_new AND f.acceptance_id = ''`
	if news.Count, err = one(ctx, tx, value[int64], `SELECT count(*)`+from, reportID); err != nil || news.Count == 0 {
		return news, err
	}
	news.First, err = all(ctx, tx, func(f *grader.NewFinding) columns { return append(findingColumns(&f.Finding), (*string)(&f.Family)) },
		`SELECT `+findingFields+`, f.family`+from+` ORDER BY f.place, f.family`+limit(n), reportID)
	return news, err
}
