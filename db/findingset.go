package db

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"shipgrade/grader"
)

// A FindingSet names the rows of a report's findings. A loose set is one that no report has, so
// nothing shows it, and any number of transactions may write or delete it.
type FindingSet string

// FindingsAtOnce is how many findings one transaction may write, and still keep no other waiting.
const FindingsAtOnce = 2000

// FindingSet returns a report's set, which is empty if there is no such report.
func (tx *Tx) FindingSet(ctx context.Context, reportID string) (FindingSet, error) {
	if reportID == "" {
		return "", nil
	}
	set, err := value[string](ctx, tx, `SELECT CASE finding_set WHEN '' THEN id ELSE finding_set END FROM reports WHERE id = $1`, reportID)
	return FindingSet(set), ignoreNotFound(err)
}

// HasManyFindings reports whether a report has more than FindingsAtOnce.
func (tx *Tx) HasManyFindings(ctx context.Context, reportID string) (bool, error) {
	set, err := tx.FindingSet(ctx, reportID)
	if set == "" {
		return false, err
	}
	n, err := value[int64](ctx, tx, `SELECT count(*) FROM (SELECT 1 FROM findings WHERE set_id = $1 ORDER BY family, place`+limit(FindingsAtOnce+1)+`) f`, set)
	return n > FindingsAtOnce, err
}

// FindingKeys returns the keys of a report's findings; for the empty id, nil.
func (tx *Tx) FindingKeys(ctx context.Context, reportID string) (map[string]bool, error) {
	set, err := tx.FindingSet(ctx, reportID)
	if reportID == "" || err != nil {
		return nil, err
	}
	keys, err := values[string](ctx, tx, `SELECT finding_key FROM findings WHERE set_id = $1`, set)
	has := make(map[string]bool, len(keys))
	for _, key := range keys {
		has[key] = true
	}
	return has, err
}

// FindingRows yields the rows of some measurements' findings, up to FindingsAtOnce of a family at a time. Unless the
// earlier report's keys are nil, one is new if it is not among them, or is about the lines that its own change touched.
func FindingRows(m *grader.Measurements, earlier map[string]bool, covers map[string]grader.Cover) iter.Seq2[grader.Family, []Finding] {
	return func(yield func(grader.Family, []Finding) bool) {
		for _, info := range grader.Families() {
			ofChange, place := m.OfChange(info.Family), int64(0)
			for some := range slices.Chunk(m.Findings(info.Family), FindingsAtOnce) {
				rows := make([]Finding, len(some))
				for i, f := range some {
					place++
					rows[i] = Finding{grader.MarkedFinding{Finding: f, New: earlier != nil && (ofChange || !earlier[f.Key]), Cover: covers[f.Key]}, place}
				}
				if !yield(info.Family, rows) {
					return
				}
			}
		}
	}
}

// SaveFindings replaces a report's findings with the FindingRows, where both are few.
func (tx *Tx) SaveFindings(ctx context.Context, reportID string, m *grader.Measurements, earlier map[string]bool, covers map[string]grader.Cover) error {
	set, err := tx.FindingSet(ctx, reportID)
	err = cmp.Or(err, tx.exec(ctx, `DELETE FROM findings WHERE set_id = $1`, set))
	for family, rows := range FindingRows(m, earlier, covers) {
		err = cmp.Or(err, tx.AddFindings(ctx, set, family, rows))
	}
	return err
}

// AddFindings adds rows of one family to a set.
func (tx *Tx) AddFindings(ctx context.Context, set FindingSet, family grader.Family, rows []Finding) error {
	var row Finding
	insert := tx.inserter("findings", findingRowColumns(&row).with(columns{"set_id": string(set), "family": string(family)}))
	for _, row = range rows {
		if err := insert.Add(ctx); err != nil {
			return err
		}
	}
	return insert.Flush(ctx)
}

// SaveCovers records which acceptance covers each of the given findings.
func (tx *Tx) SaveCovers(ctx context.Context, set FindingSet, covers map[string]grader.Cover) error {
	keysByCover := map[grader.Cover][]string{}
	for key, cover := range covers {
		keysByCover[cover] = append(keysByCover[cover], key)
	}
	for cover, keys := range keysByCover {
		for some := range slices.Chunk(keys, tx.maxInList()) {
			c := conditions{args: []any{cover.AcceptanceID, cover.Was}}
			c.add("set_id = ?", set)
			c.in("finding_key", some)
			if err := tx.exec(ctx, `UPDATE findings SET acceptance_id = $1, accepted_count = $2`+c.where(), c.args...); err != nil {
				return err
			}
		}
	}
	return nil
}

// CreateLooseSet starts a set, which is given up unless it is kept before it expires.
func (tx *Tx) CreateLooseSet(ctx context.Context, set FindingSet, expires time.Time) error {
	return tx.insert(ctx, "loose_sets", columns{"id": set, "expires_at": at(expires)})
}

// KeepLooseSet moves a set's expiry. It returns ErrNotFound for one that is given up.
func (tx *Tx) KeepLooseSet(ctx context.Context, set FindingSet, expires time.Time) error {
	return tx.change(ctx, ErrNotFound, `UPDATE loose_sets SET expires_at = $2 WHERE id = $1 AND expires_at <> 0`, set, at(expires))
}

// GiveUpLooseSet leaves a set to PurgeLooseSets, unless a report has it.
func (tx *Tx) GiveUpLooseSet(ctx context.Context, set FindingSet) error {
	return tx.exec(ctx, `UPDATE loose_sets SET expires_at = 0 WHERE id = $1`, set)
}

// UseLooseSet gives a report a loose set in place of its own, which is given up. It returns
// ErrNotFound for a set that is given up.
func (tx *Tx) UseLooseSet(ctx context.Context, reportID string, set FindingSet) error {
	if err := tx.change(ctx, ErrNotFound, `DELETE FROM loose_sets WHERE id = $1 AND expires_at <> 0`, set); err != nil {
		return err
	}
	return cmp.Or(tx.giveUpFindings(ctx, reportID), tx.exec(ctx, `UPDATE reports SET finding_set = $2 WHERE id = $1`, reportID, set))
}

func (tx *Tx) giveUpFindings(ctx context.Context, reportID string) error {
	set, err := tx.FindingSet(ctx, reportID)
	return cmp.Or(err, tx.CreateLooseSet(ctx, set, time.Time{}))
}

// GiveUpExpiredSets gives up the sets whose writers have died.
func (tx *Tx) GiveUpExpiredSets(ctx context.Context, now time.Time) error {
	return tx.exec(ctx, `UPDATE loose_sets SET expires_at = 0 WHERE expires_at <> 0 AND expires_at < $1`, at(now))
}

// PurgeLooseSets deletes up to n rows of the sets that are given up, and returns how many: 0 once there is none.
func (tx *Tx) PurgeLooseSets(ctx context.Context, n int64) (deleted int64, err error) {
	sets, err := values[string](ctx, tx, `SELECT id FROM loose_sets WHERE expires_at = 0`+limit(purgeBatch))
	for err == nil && len(sets) > 0 && deleted < n {
		var more int64
		more, err = tx.deleteFirstFindings(ctx, sets[0], n-deleted)
		if errors.Is(err, ErrNotFound) {
			more, err, sets = 1, tx.exec(ctx, `DELETE FROM loose_sets WHERE id = $1`, sets[0]), sets[1:]
		}
		deleted += more
	}
	return deleted, err
}

// deleteFirstFindings takes rows in the order of their writing, in which they share pages. It returns ErrNotFound for an empty set.
func (tx *Tx) deleteFirstFindings(ctx context.Context, set string, n int64) (int64, error) {
	type start struct {
		family string
		place  int64
	}
	from, err := one(ctx, tx, func(s *start) columns { return columns{"family": &s.family, "place": &s.place} },
		`findings WHERE set_id = $1 ORDER BY family, place`+limit(1), set)
	if err != nil {
		return 0, err
	}
	return tx.sql().Exec(ctx, `DELETE FROM findings WHERE set_id = $1 AND family = $2 AND place >= $3 AND place < $4`, set, from.family, from.place, from.place+n)
}
