package compare

import (
	"math"
	"slices"

	"shipgrade/grader"
)

func (d *diff) objects(a, b *value, at location, slot uint64) {
	partners, taken := d.pairMembers(a, b, at)
	for i := range a.items {
		ours := &a.items[i]
		s, inner, name := step{key: ours.key, kind: memberStep}, at, "*"
		if isDataKey(ours.key) {
			s.kind = entryStep
		} else {
			inner.key, name, s.labelled = ours.key, ours.key, labelledSecret(a, ours)
		}
		d.path = append(d.path, s)
		if partners[i] == NoPartner {
			d.reportAbsent(CheckFieldMissing, ours, nil)
		} else {
			if b.items[partners[i]].key != ours.key {
				d.excuse(Generated)
			}
			d.values(ours, &b.items[partners[i]], inner, hash(slot, name))
		}
		d.path = d.path[:len(d.path)-1]
	}
	for j := range b.items {
		if !taken[j] {
			d.added(b, &b.items[j])
		}
	}
}

func (d *diff) added(parent, theirs *value) {
	s, check := step{key: theirs.key, kind: memberStep, labelled: labelledSecret(parent, theirs)}, grader.CheckFieldAdded
	if isDataKey(theirs.key) {
		s.kind = entryStep
	}
	if d.strict {
		check = CheckUnexpectedField
	}
	d.path = append(d.path, s)
	d.reportAbsent(check, nil, theirs)
	d.path = d.path[:len(d.path)-1]
}

func (d *diff) reportAbsent(check string, a, b *value) {
	if d.ignoredHere() {
		d.excuse(Ignored)
	} else {
		d.report(check, a, b)
	}
}

// pairMembers finds each recorded member's partner by its key, which may be a generated value.
func (d *diff) pairMembers(a, b *value, at location) (partners []int, taken []bool) {
	partners, taken = make([]int, len(a.items)), make([]bool, len(b.items))
	var byKey map[string][]int
	var unpaired []int
	for i := range a.items {
		key, j := a.items[i].key, i
		if d.ids.anyDiffers && (len(key) >= minRandomLength || isInteger(key)) {
			key = d.ids.translate(key, idAfter(at.owner))
		}
		if byKey != nil || j >= len(b.items) || b.items[j].key != key {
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
	d.pairNewKeys(a, b, idAfter(at.owner), unpaired, partners, taken)
	return partners, taken
}

func indexMembers(v *value, taken []bool) map[string][]int {
	byKey := make(map[string][]int, len(v.items))
	for j := range v.items {
		if !taken[j] {
			byKey[v.items[j].key] = append(byKey[v.items[j].key], j)
		}
	}
	return byKey
}

// pairNewKeys pairs keys that a rule lets differ, such as ids that are seen here first.
func (d *diff) pairNewKeys(a, b *value, at location, unpaired, partners []int, taken []bool) {
	if len(unpaired) == 0 {
		return
	}
	var free []int
	for j := range b.items {
		if !taken[j] && isDataKey(b.items[j].key) {
			free = append(free, j)
		}
	}
	for _, i := range unpaired {
		k := slices.IndexFunc(free[:min(len(free), maxTrials)], func(j int) bool {
			return !d.scalars(leaf{text: a.items[i].key, at: at, kind: text, part: inBody}, b.items[j].key).fails
		})
		if k >= 0 {
			partners[i], taken[free[k]] = free[k], true
			copy(free[1:], free[:k])
			free = free[1:]
		}
	}
}

func (d *diff) lists(a, b *value, at location, slot uint64) {
	if len(a.items) != len(b.items) {
		d.report(CheckLengthChanged, a, b)
	}
	var partners []int
	if d.anyOrder && max(len(a.items), len(b.items)) > 1 {
		partners = d.pairElements(a, b, at, slot)
	}
	for i := range a.items {
		j := i
		if partners != nil {
			j = partners[i]
		}
		if j != NoPartner && j < len(b.items) {
			d.elements(a, b, i, j, at, slot)
		}
	}
}

func (d *diff) elements(a, b *value, i, j int, at location, slot uint64) {
	d.path = append(d.path, step{index: i, kind: elementStep})
	d.values(&a.items[i], &b.items[j], at, slot)
	d.path = d.path[:len(d.path)-1]
}

// pairElements pairs two lists whose order does not count: first the elements that agree, then
// each of the others with the one most like it. Candidates are those that share its rarest value.
func (d *diff) pairElements(a, b *value, at location, slot uint64) []int {
	having := map[uint64][]int{}
	for j := range b.items {
		for _, feature := range d.features(&b.items[j], at, false) {
			having[feature] = append(having[feature], j)
		}
	}
	partners, taken := slices.Repeat([]int{NoPartner}, len(a.items)), make([]bool, len(b.items))
	for _, tolerated := range []int{0, math.MaxInt} {
		for i := range a.items {
			if partners[i] != NoPartner {
				continue
			}
			best, fewest := NoPartner, math.MaxInt
			for _, j := range rarest(d.features(&a.items[i], at, true), having, taken) {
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
func (d *diff) features(v *value, at location, translated bool) []uint64 {
	leaves := bodyLeaves(v, at, 0)
	d.work -= len(leaves)
	features := make([]uint64, 1, len(leaves)+2)
	for _, l := range leaves {
		if translated {
			l.text = d.ids.translate(l.text, l.at)
		}
		h := hash(mix(l.slot, uint64(l.kind)), l.text)
		features[0] += mix(h, 0)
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
func (d *diff) tryElements(a, b *value, i, j int, at location, slot uint64) int {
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
