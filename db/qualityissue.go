package db

import (
	"context"

	"shipgrade/grader/quality"
)

const issueFields = `dimension, severity, cross_file, resolved, tool, rule, title, location`

func issueColumns(i *quality.Issue) columns {
	return columns{(*string)(&i.Dimension), (*string)(&i.Severity), &i.CrossFile, &i.Resolved, &i.Tool, &i.Rule, &i.Title, &i.Location}
}

func (tx *Tx) saveIssues(ctx context.Context, r *quality.Record) error {
	insert := tx.inserter(`quality_issues (iteration_id, place, number, counted_dimension, counted_severity, ` + issueFields + `)`)
	classOf := r.Settings.Classifier()
	for n := range r.Evidence.Issues {
		i := &r.Evidence.Issues[n]
		class := classOf(i)
		band := class.Severity.Place()
		if i.Resolved {
			band += quality.Minor.Place() + 1
		}
		if err := insert.add(ctx, r.ID, int64(band*quality.MaxIssues+n+1), int64(n), string(class.Dimension), string(class.Severity),
			string(i.Dimension), string(i.Severity), i.CrossFile, i.Resolved, i.Tool, i.Rule, i.Title, i.Location); err != nil {
			return err
		}
	}
	return insert.flush(ctx)
}

// IssueFilter picks issues of one iteration, by the class that they count in.
type IssueFilter struct {
	IterationID string
	quality.Class
	Resolved bool
	Search   string // every word of it must occur
	After    int64  // an Issue's Place
}

// Issue is an issue's row.
type Issue struct {
	quality.Counted
	Place int64 `json:"-"`
}

// Issues lists up to n issues, worst first.
func (tx *Tx) Issues(ctx context.Context, f IssueFilter, n int) ([]Issue, error) {
	var c conditions
	c.add("iteration_id = ? AND place > ? AND resolved = ?", f.IterationID, f.After, f.Resolved)
	c.equal("counted_dimension", string(f.Dimension))
	c.equal("counted_severity", string(f.Severity))
	c.search(`title || ' ' || location || ' ' || tool || ' ' || rule`, f.Search)
	return all(ctx, tx, func(i *Issue) columns {
		return append(issueColumns(&i.Issue), (*string)(&i.CountsAs.Dimension), (*string)(&i.CountsAs.Severity), &i.Place)
	}, `SELECT `+issueFields+`, counted_dimension, counted_severity, place FROM quality_issues`+c.where()+` ORDER BY place`+limit(n), c.args...)
}
