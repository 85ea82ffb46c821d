package stubs

import (
	"maps"
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/sqlshape"
)

// nearby returns a bounded number of the stubs of a kind, starting with those of the calls under way.
func (s *Set) nearby(kind statementKind, windows []Window) []*stub {
	const mostTried = 1000
	alike := s.sql.ofShape[kind]
	first := (&siblings{stubs: alike}).firstAfter(windows[0].From.Add(-1))
	later := alike[first:min(first+mostTried, len(alike))]
	return slices.Concat(later, alike[max(0, first-mostTried+len(later)):first])
}

// inRecordedOrder returns the leaves with the members of each set in the order of a recorded statement that has
// the same members, or nil. A service that builds a set from a hash map lists it in another order each time.
func (s *Set) inRecordedOrder(kind statementKind, values []sqlshape.Value, leaves []payload.Leaf, windows []Window) []payload.Leaf {
	if len(leaves) != len(values) || !slices.ContainsFunc(values, func(v sqlshape.Value) bool { return v.Set > 0 }) {
		return nil
	}
	membersOf := func(text func(int) string) map[int][]string {
		sets := map[int][]string{}
		for i, v := range values {
			if array, isArray := strings.CutPrefix(text(i), "{"); v.Set > 0 && isArray {
				sets[v.Set] = append(sets[v.Set], strings.Split(strings.TrimSuffix(array, "}"), ",")...)
			} else if v.Set > 0 {
				sets[v.Set] = append(sets[v.Set], text(i))
			}
		}
		for _, members := range sets {
			slices.Sort(members)
		}
		return sets
	}
	live := membersOf(func(i int) string { return leaves[i].Text })
	for _, st := range s.nearby(kind, windows) {
		recorded := func(i int) string { return s.translate(st.leaves[i].Text, nil) }
		if st.used > 0 && st.siblings.usedUp < len(st.siblings.stubs) || len(st.leaves) != len(leaves) || !maps.EqualFunc(live, membersOf(recorded), slices.Equal) {
			continue
		}
		ordered := slices.Clone(leaves)
		for i, v := range values {
			if v.Set > 0 {
				ordered[i].Text, ordered[i].Kind = recorded(i), st.leaves[i].Kind
			}
		}
		return ordered
	}
	return nil
}
