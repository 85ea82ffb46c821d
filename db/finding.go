package db

import (
	"context"
	"slices"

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

// SaveFindings replaces a report's findings. One is marked new if the earlier report, where there
// is one, does not have it, or if it is about the lines that this report's own change touched.
func (tx *Tx) SaveFindings(ctx context.Context, reportID, earlierID string, m *grader.Measurements, covers map[string]grader.Cover) error {
	before, err := tx.findingKeys(ctx, earlierID)
	if err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM findings WHERE report_id = $1`, reportID); err != nil {
		return err
	}
	var row Finding
	var family grader.Family
	insert := tx.inserter("findings", findingRowColumns(&row).with(columns{"report_id": reportID, "family": &family}))
	for _, info := range grader.Families() {
		family = info.Family
		ofChange := m.OfChange(family)
		for i, f := range m.Findings(family) {
			row = Finding{grader.MarkedFinding{Finding: f, New: earlierID != "" && (ofChange || !before[f.Key]), Cover: covers[f.Key]}, int64(i + 1)}
			if err := insert.Add(ctx); err != nil {
				return err
			}
		}
	}
	return insert.Flush(ctx)
}

func (tx *Tx) findingKeys(ctx context.Context, reportID string) (map[string]bool, error) {
	keys, err := values[string](ctx, tx, `SELECT finding_key FROM findings WHERE report_id = $1`, reportID)
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set, err
}

// SaveCovers records which acceptance covers each of the given findings.
func (tx *Tx) SaveCovers(ctx context.Context, reportID string, covers map[string]grader.Cover) error {
	keysByCover := map[grader.Cover][]string{}
	for key, cover := range covers {
		keysByCover[cover] = append(keysByCover[cover], key)
	}
	for cover, keys := range keysByCover {
		for some := range slices.Chunk(keys, tx.maxInList()) {
			c := conditions{args: []any{cover.AcceptanceID, cover.Was}}
			c.add("report_id = ?", reportID)
			c.in("finding_key", some)
			if err := tx.exec(ctx, `UPDATE findings SET acceptance_id = $1, accepted_count = $2`+c.where(), c.args...); err != nil {
				return err
			}
		}
	}
	return nil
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

func (f *FindingFilter) conditions() (c conditions) {
	if f.State == StateGone {
		c.add("f.report_id = ?", f.EarlierID)
		c.add("NOT EXISTS (SELECT 1 FROM findings g WHERE g.report_id = ? AND g.finding_key = f.finding_key)", f.ReportID)
	} else {
		c.add("f.report_id = ?", f.ReportID)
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
	return page(ctx, tx, findingRowColumns, "findings f", f.conditions(), "f.place", n)
}

// CountFindings counts a family's findings by state, from the indexes alone.
func (tx *Tx) CountFindings(ctx context.Context, reportID, earlierID string, family grader.Family) (n grader.FindingCounts, err error) {
	const of = `FROM findings WHERE family = $3 AND report_id = `
	var total, before, fresh int64
	err = tx.sql().Scan(ctx, []any{&total, &before, &fresh, &n.New, &n.Accepted}, func() {}, `SELECT
		(SELECT coalesce(max(place), 0) `+of+`$1), (SELECT coalesce(max(place), 0) `+of+`$2), (SELECT count(*) `+of+`$1 AND is_new),
		(SELECT count(*) `+of+`$1 AND is_new AND acceptance_id = ''), (SELECT count(*) `+of+`$1 AND acceptance_id <> '')`,
		reportID, earlierID, string(family))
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
	return all(ctx, tx, func(c *CoverCount) columns {
		return columns{"acceptance_id": &c.AcceptanceID, "count(*)": &c.Findings, "min(place)": &c.First}
	}, `findings WHERE report_id = $1 AND family = $2 AND acceptance_id <> ''
		GROUP BY acceptance_id HAVING min(place) > $3 ORDER BY min(place)`+limit(n), reportID, string(family), after)
}

// NewFindings counts a report's open findings that are new, and lists up to n: the weightiest of
// each family first.
func (tx *Tx) NewFindings(ctx context.Context, reportID string, n int) (news grader.NewFindings, err error) {
	const from = `findings WHERE report_id = $1 AND is_new AND acceptance_id = ''`
	news.Count, err = value[int64](ctx, tx, `SELECT count(*) FROM `+from, reportID)
	if err != nil || news.Count == 0 {
		return news, err
	}
	news.First, err = all(ctx, tx, func(f *grader.NewFinding) columns {
		return findingColumns(&f.Finding).with(columns{"family": &f.Family, "findings.check_name": &f.Check, "findings.endpoint": &f.Endpoint, "findings.field": &f.Field})
	}, from+` ORDER BY place, family`+limit(n), reportID)
	return news, err
}
