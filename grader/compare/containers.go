package compare

import (
	"math"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/compare/internal/payload"
)

func (d *diff) objects(a, b *payload.Value, at payload.Location, slot uint64) {
	partners, taken := d.pairMembers(a, b, at)
	for i := range a.Items {
		ours := &a.Items[i]
		s, inner, name := step{key: ours.Key, kind: memberStep}, at, "*"
		if payload.IsDataKey(ours.Key) {
			s.kind = entryStep
		} else {
			inner.Key, name, s.labelled = ours.Key, ours.Key, labelledSecret(a, ours)
		}
		d.path = append(d.path, s)
		if partners[i] == NoPartner {
			d.reportAbsent(CheckFieldMissing, ours, nil)
		} else {
			if b.Items[partners[i]].Key != ours.Key {
				d.excuse(Generated)
			}
			d.values(ours, &b.Items[partners[i]], inner, payload.Hash(slot, name))
		}
		d.path = d.path[:len(d.path)-1]
	}
	for j := range b.Items {
		if !taken[j] {
			d.added(b, &b.Items[j])
		}
	}
}

func (d *diff) added(parent, theirs *payload.Value) {
	s, check := step{key: theirs.Key, kind: memberStep, labelled: labelledSecret(parent, theirs)}, grader.CheckFieldAdded
	if payload.IsDataKey(theirs.Key) {
		s.kind = entryStep
	}
	if d.strict {
		check = CheckUnexpectedField
	}
	d.path = append(d.path, s)
	d.reportAbsent(check, nil, theirs)
	d.path = d.path[:len(d.path)-1]
}

func (d *diff) reportAbsent(check string, a, b *payload.Value) {
	if d.ignoredHere() {
		d.excuse(Ignored)
	} else {
		d.report(check, a, b)
	}
}

// pairMembers finds each recorded member's partner by its key, which may be a generated value.
func (d *diff) pairMembers(a, b *payload.Value, at payload.Location) (partners []int, taken []bool) {
	partners, taken = make([]int, len(a.Items)), make([]bool, len(b.Items))
	var byKey map[string][]int
	var unpaired []int
	for i := range a.Items {
		key, j := a.Items[i].Key, i
		if d.ids.anyDiffers && (len(key) >= payload.MinRandomLength || payload.IsInteger(key) || d.ids.tokens.forward[key] != "") {
			key = d.ids.translate(key, payload.IDAfter(at.Owner))
		}
		if byKey != nil || j >= len(b.Items) || b.Items[j].Key != key {
			if byKey == nil {
				byKey = indexMembers(b, taken)
			}
			j = NoPartner
			if len(byKey[key]) > 0 {
				j, byKey[key] = byKey[key][0], byKey[key][1:]
			}
		}
		partners[i] = j
		if j == NoPartner {
			unpaired = append(unpaired, i)
		} else {
			taken[j] = true
		}
	}
	d.pairNewKeys(a, b, payload.IDAfter(at.Owner), unpaired, partners, taken)
	return partners, taken
}

func indexMembers(v *payload.Value, taken []bool) map[string][]int {
	byKey := make(map[string][]int, len(v.Items))
	for j := range v.Items {
		if !taken[j] {
			byKey[v.Items[j].Key] = append(byKey[v.Items[j].Key], j)
		}
	}
	return byKey
}

// pairNewKeys pairs keys that a rule lets differ, such as ids that are seen here first.
func (d *diff) pairNewKeys(a, b *payload.Value, at payload.Location, unpaired, partners []int, taken []bool) {
	if len(unpaired) == 0 {
		return
	}
	var free []int
	for j := range b.Items {
		if !taken[j] && payload.IsDataKey(b.Items[j].Key) {
			free = append(free, j)
		}
	}
	for _, i := range unpaired {
		k := slices.IndexFunc(free[:min(len(free), maxTrials)], func(j int) bool {
			return !d.scalars(payload.Leaf{Text: a.Items[i].Key, At: at, Kind: payload.Text, Part: payload.InBody}, b.Items[j].Key).fails
		})
		if k >= 0 {
			partners[i], taken[free[k]] = free[k], true
			copy(free[1:], free[:k])
			free = free[1:]
		}
	}
}

func (d *diff) lists(a, b *payload.Value, at payload.Location, slot uint64) {
	if len(a.Items) != len(b.Items) {
		d.report(CheckLengthChanged, a, b)
	}
	var partners []int
	if d.anyOrder && max(len(a.Items), len(b.Items)) > 1 {
		partners = d.pairElements(a, b, at, slot)
	}
	for i := range a.Items {
		j := i
		if partners != nil {
			j = partners[i]
		}
		if j != NoPartner && j < len(b.Items) {
			d.elements(a, b, i, j, at, slot)
		}
	}
}

func (d *diff) elements(a, b *payload.Value, i, j int, at payload.Location, slot uint64) {
	d.path = append(d.path, step{index: i, kind: elementStep})
	d.values(&a.Items[i], &b.Items[j], at, slot)
	d.path = d.path[:len(d.path)-1]
}

// pairElements pairs two lists whose order does not count: first the elements that agree, then
// each of the others with the one most like it. Candidates are those that share its rarest value.
func (d *diff) pairElements(a, b *payload.Value, at payload.Location, slot uint64) []int {
	having := map[uint64][]int{}
	for j := range b.Items {
		for _, feature := range d.features(&b.Items[j], at, false) {
			having[feature] = append(having[feature], j)
		}
	}
	partners, taken := slices.Repeat([]int{NoPartner}, len(a.Items)), make([]bool, len(b.Items))
	for _, tolerated := range []int{0, math.MaxInt} {
		for i := range a.Items {
			if partners[i] != NoPartner {
				continue
			}
			best, fewest := NoPartner, math.MaxInt
			for _, j := range rarest(d.features(&a.Items[i], at, true), having, taken) {
				if count := d.tryElements(a, b, i, j, at, slot); count < fewest {
					best, fewest = j, count
				}
				if fewest == 0 {
					break
				}
			}
			if best != NoPartner && fewest <= tolerated {
				partners[i], taken[best] = best, true
			}
		}
	}
	return partners
}

// features hashes the whole of an element, each value in it, and last, being an element at all.
func (d *diff) features(v *payload.Value, at payload.Location, translated bool) []uint64 {
	leaves := payload.BodyLeaves(v, at, 0)
	d.work -= len(leaves)
	features := make([]uint64, 1, len(leaves)+2)
	for _, l := range leaves {
		if translated {
			l.Text = d.ids.translate(l.Text, l.At)
		}
		h := payload.Hash(payload.Mix(l.Slot, uint64(l.Kind)), l.Text)
		features[0] += payload.Mix(h, 0)
		features = append(features, h)
	}
	return append(features, 0)
}

// rarest returns the first few free elements that have the rarest of the features.
func rarest(features []uint64, having map[uint64][]int, taken []bool) []int {
	var best []int
	for _, feature := range features {
		all := having[feature]
		// The taken among the first few are dropped, so that they are passed over only once.
		kept, seen := 0, 0
		for ; seen < len(all) && kept < maxTrials; seen++ {
			if !taken[all[seen]] {
				all[kept], kept = all[seen], kept+1
			}
		}
		if kept < seen {
			copy(all[seen-kept:], all[:kept])
			all = all[seen-kept:]
			having[feature] = all
		}
		if len(all) > 0 && (best == nil || len(all) < len(best)) {
			best = all
		}
	}
	return best[:min(len(best), maxTrials)]
}

// tryElements counts the differences of two elements. Once the work is spent, which takes lists
// nested many deep, every pair counts as differing and the first candidate is taken.
func (d *diff) tryElements(a, b *payload.Value, i, j int, at payload.Location, slot uint64) int {
	if d.work <= 0 {
		return 1
	}
	purpose, before := d.purpose, d.failures
	d.purpose = trying
	d.elements(a, b, i, j, at, slot)
	count := d.failures - before
	d.purpose, d.failures = purpose, before
	return count
}
