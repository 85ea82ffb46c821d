package db

import (
	"context"

	"shipgrade/grader"
)

// CountReports counts all reports by their verdict.
func (tx *Tx) CountReports(ctx context.Context) (map[grader.Verdict]int64, error) {
	type count struct {
		verdict string
		n       int64
	}
	rows, err := all(ctx, tx, func(c *count) columns { return columns{&c.verdict, &c.n} }, `SELECT verdict, COUNT(*) FROM reports GROUP BY verdict`)
	counts := map[grader.Verdict]int64{}
	for _, row := range rows {
		counts[grader.Verdict(row.verdict)] = row.n
	}
	return counts, err
}
