package db

import (
	"cmp"
	"context"

	"shipgrade/grader"
)

func findingColumns(f *grader.Finding) columns {
	return columns{
		"finding_key": &f.Key, "part": &f.Part, "check_name": &f.Check, "endpoint": &f.Endpoint, "field": &f.Field,
		"severity": &f.Severity, "units": &f.Count, "detail": &f.Detail, "history": &f.History, "recorded": &f.Recorded, "replayed": &f.Replayed,
		"source_file": &f.File, "source_line": &f.Line, "related": asJSONOrEmpty(&f.Related), "aliases": asJSONOrEmpty(&f.Aliases),
	}
}

func findingRowColumns(f *Finding) columns {
	return findingColumns(&f.Finding).with(columns{"place": &f.Place, "is_new": &f.New, "acceptance_id": &f.Cover.AcceptanceID, "accepted_count": &f.Cover.Was})
}

// FindingState picks among a family's findings on a report.
type FindingState string

// The states. The empty one is any finding that the report has.
const (
	StateOpen     FindingState = "open"
	StateNew      FindingState = "new"
	StateStill    FindingState = "still_there"
	StateAccepted FindingState = "accepted"
	StateGone     FindingState = "gone" // the earlier report has it, and this one does not
)

// FindingFilter picks findings of one family on one report.
type FindingFilter struct {
	ReportID, EarlierID string
	Family              grader.Family
	State               FindingState
	Key, AcceptanceID   string
	Keys                []string // if any, one of them
	Search              string   // every word of it must occur
	After               int64    // a Finding's Place
}

// Finding is a finding's row.
type Finding struct {
	grader.MarkedFinding
	Place int64 `json:"-"`
}

func (f *FindingFilter) conditions(own, earlier FindingSet) (c conditions) {
	if f.State == StateGone {
		c.add("f.set_id = ?", earlier)
		c.add("NOT EXISTS (SELECT 1 FROM findings g WHERE g.set_id = ? AND g.finding_key = f.finding_key)", own)
	} else {
		c.add("f.set_id = ?", own)
	}
	c.add("f.family = ?", string(f.Family))
	if term := map[FindingState]string{
		StateOpen: "f.acceptance_id = ''", StateNew: "f.acceptance_id = '' AND f.is_new", StateStill: "f.acceptance_id = '' AND NOT f.is_new",
		StateAccepted: "f.acceptance_id <> ''",
	}[f.State]; term != "" {
		c.add(term)
	}
	c.equal("f.finding_key", f.Key)
	if len(f.Keys) > 0 {
		c.in("f.finding_key", f.Keys)
	}
	c.equal("f.acceptance_id", f.AcceptanceID)
	c.search(`f.check_name || ' ' || f.endpoint || ' ' || f.field || ' ' || f.severity || ' ' || f.detail || ' ' || f.recorded || ' ' || f.replayed`, f.Search)
	if f.After > 0 {
		c.add("f.place > ?", f.After)
	}
	return c
}

// Findings lists up to n findings, the weightiest first.
func (tx *Tx) Findings(ctx context.Context, f FindingFilter, n int) ([]Finding, error) {
	own, errOwn := tx.FindingSet(ctx, f.ReportID)
	earlier, errEarlier := tx.FindingSet(ctx, f.EarlierID)
	if err := cmp.Or(errOwn, errEarlier); err != nil {
		return nil, err
	}
	return page(ctx, tx, findingRowColumns, "findings f", f.conditions(own, earlier), "f.place", n)
}

// CountFindings counts a family's findings by state, from the indexes alone.
func (tx *Tx) CountFindings(ctx context.Context, reportID, earlierID string, family grader.Family) (n grader.FindingCounts, err error) {
	own, errOwn := tx.FindingSet(ctx, reportID)
	earlier, errEarlier := tx.FindingSet(ctx, earlierID)
	if err := cmp.Or(errOwn, errEarlier); err != nil {
		return n, err
	}
	const of = `FROM findings WHERE family = $3 AND set_id = `
	var total, before, fresh int64
	err = tx.sql().Scan(ctx, []any{&total, &before, &fresh, &n.New, &n.Accepted}, func() {}, `SELECT
		(SELECT coalesce(max(place), 0) `+of+`$1), (SELECT coalesce(max(place), 0) `+of+`$2), (SELECT count(*) `+of+`$1 AND is_new),
		(SELECT count(*) `+of+`$1 AND is_new AND acceptance_id = ''), (SELECT count(*) `+of+`$1 AND acceptance_id <> '')`,
		own, earlier, string(family))
	n.Still = total - n.New - n.Accepted
	if earlierID != "" {
		n.Gone = before - (total - fresh)
	}
	return n, err
}

// CoverCount is how many findings one acceptance covers, and the Place of the weightiest.
type CoverCount struct {
	AcceptanceID    string
	Findings, First int64
}

// CoverCounts lists up to n of the acceptances that cover a family's findings on a report, by their First from after a place.
func (tx *Tx) CoverCounts(ctx context.Context, reportID string, family grader.Family, after int64, n int) ([]CoverCount, error) {
	set, err := tx.FindingSet(ctx, reportID)
	if err != nil {
		return nil, err
	}
	return all(ctx, tx, func(c *CoverCount) columns {
		return columns{"acceptance_id": &c.AcceptanceID, "count(*)": &c.Findings, "min(place)": &c.First}
	}, `findings WHERE set_id = $1 AND family = $2 AND acceptance_id <> ''
		GROUP BY acceptance_id HAVING min(place) > $3 ORDER BY min(place)`+limit(n), set, string(family), after)
}

// NewFindings counts a report's open findings that are new, and lists up to n: the weightiest of
// each family first.
func (tx *Tx) NewFindings(ctx context.Context, reportID string, n int) (news grader.NewFindings, err error) {
	set, err := tx.FindingSet(ctx, reportID)
	if err != nil {
		return news, err
	}
	const from = `findings WHERE set_id = $1 AND is_new AND acceptance_id = ''`
	news.Count, err = value[int64](ctx, tx, `SELECT count(*) FROM `+from, set)
	if err != nil || news.Count == 0 {
		return news, err
	}
	news.First, err = all(ctx, tx, func(f *grader.NewFinding) columns {
		return findingColumns(&f.Finding).with(columns{"family": &f.Family, "findings.check_name": &f.Check, "findings.endpoint": &f.Endpoint, "findings.field": &f.Field})
	}, from+` ORDER BY place, family`+limit(n), set)
	return news, err
}
