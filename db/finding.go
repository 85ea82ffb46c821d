package db

import (
	"context"
	"slices"
	"strings"

	"shipgrade/grader"
)

const findingFields = `f.finding_key, f.part, f.check_name, f.endpoint, f.field, f.severity, f.units, f.detail, f.recorded, f.replayed, f.related, f.aliases`

func findingColumns(f *grader.Finding) columns {
	return columns{
		&f.Key, &f.Part, &f.Check, &f.Endpoint, &f.Field, (*string)(&f.Severity), &f.Count, &f.Detail,
		&f.Recorded, &f.Replayed, rarely(&f.Related), rarely(&f.Aliases),
	}
}

// SaveFindings replaces a report's findings. One is marked new if the earlier report, where there
// is one, does not have it.
func (tx *Tx) SaveFindings(ctx context.Context, reportID, earlierID string, m *grader.Measurements, covers map[string]grader.Cover) error {
	before, err := tx.findingKeys(ctx, earlierID)
	if err != nil {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM findings WHERE report_id = $1`, reportID); err != nil {
		return err
	}
	insert := tx.inserter(`findings (report_id, family, place, finding_key, is_new, acceptance_id,
		accepted_count, units, part, check_name, severity, endpoint, field, detail, recorded, replayed, related, aliases)`)
	for _, info := range grader.Families() {
		for i, f := range m.Findings(info.Family) {
			cover := covers[f.Key]
			if err := insert.add(ctx, reportID, string(info.Family), int64(i+1), f.Key, earlierID != "" && !before[f.Key],
				cover.AcceptanceID, cover.Was, f.Count, f.Part, f.Check, string(f.Severity), f.Endpoint, f.Field, f.Detail,
				f.Recorded, f.Replayed, rarely(&f.Related), rarely(&f.Aliases)); err != nil {
				return err
			}
		}
	}
	return insert.flush(ctx)
}

func (tx *Tx) findingKeys(ctx context.Context, reportID string) (map[string]bool, error) {
	if reportID == "" {
		return nil, nil
	}
	keys, err := all(ctx, tx, value[string], `SELECT finding_key FROM findings WHERE report_id = $1`, reportID)
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set, err
}

// SaveCovers records which acceptance covers each of the given findings.
func (tx *Tx) SaveCovers(ctx context.Context, reportID string, covers map[string]grader.Cover) error {
	alike := map[grader.Cover][]string{}
	for key, cover := range covers {
		alike[cover] = append(alike[cover], key)
	}
	for cover, keys := range alike {
		for some := range slices.Chunk(keys, max(tx.batch, shortList)) {
			c := conditions{args: columns{cover.AcceptanceID, cover.Was}}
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
	Search              string // every word of it must occur
	After               int64  // a Finding's Place
}

// Finding is a finding's row.
type Finding struct {
	grader.MarkedFinding
	Place int64 `json:"-"`
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// search adds that every word must occur in a text expression, whatever its case.
func (c *conditions) search(text, words string) {
	for word := range strings.FieldsSeq(words) {
		c.add(`lower(`+text+`) LIKE lower(?) ESCAPE '\'`, "%"+likeEscaper.Replace(word)+"%")
	}
}

func (f *FindingFilter) conditions() *conditions {
	var c conditions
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
	c.equal("f.acceptance_id", f.AcceptanceID)
	c.search(`f.check_name || ' ' || f.endpoint || ' ' || f.field || ' ' || f.severity || ' ' || f.detail`, f.Search)
	if f.After > 0 {
		c.add("f.place > ?", f.After)
	}
	return &c
}

// Findings lists up to n findings, the weightiest first.
func (tx *Tx) Findings(ctx context.Context, f FindingFilter, n int) ([]Finding, error) {
	c := f.conditions()
	return all(ctx, tx, func(f *Finding) columns {
		return append(findingColumns(&f.Finding), &f.Place, &f.New, &f.Cover.AcceptanceID, &f.Cover.Was)
	}, `SELECT `+findingFields+`, f.place, f.is_new, f.acceptance_id, f.accepted_count FROM findings f`+c.where()+` ORDER BY f.place`+limit(n), c.args...)
}

// CountFindings counts a family's findings by state, from the indexes alone.
func (tx *Tx) CountFindings(ctx context.Context, reportID, earlierID string, family grader.Family) (n grader.FindingCounts, err error) {
	const of = `FROM findings WHERE family = $3 AND report_id = `
	var total, before, fresh int64
	_, err = one(ctx, tx, func(*struct{}) columns { return columns{&total, &before, &fresh, &n.New, &n.Accepted} }, `SELECT
		(SELECT coalesce(max(place), 0) `+of+`$1), (SELECT coalesce(max(place), 0) `+of+`$2), (SELECT count(*) `+of+`$1 AND is_new),
		(SELECT count(*) `+of+`$1 AND is_new AND acceptance_id = ''), (SELECT count(*) `+of+`$1 AND acceptance_id <> '')`,
		reportID, earlierID, string(family))
	n.Still = total - n.New - n.Accepted
	if earlierID != "" {
		n.Gone = before - (total - fresh)
	}
	return n, err
}

// CoverCount is how many findings one acceptance covers.
type CoverCount struct {
	AcceptanceID string
	Findings     int64
}

// CoverCounts lists the acceptances that cover a family's findings on a report.
func (tx *Tx) CoverCounts(ctx context.Context, reportID string, family grader.Family) ([]CoverCount, error) {
	return all(ctx, tx, func(c *CoverCount) columns { return columns{&c.AcceptanceID, &c.Findings} },
		`SELECT acceptance_id, count(*) FROM findings WHERE report_id = $1 AND family = $2 AND acceptance_id <> ''
		GROUP BY acceptance_id ORDER BY min(place)`, reportID, string(family))
}
