package stubs

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/sqlshape"
	"shipgrade/grader/wording"
)

// NearestSQL returns the recorded statement that is most like a live one which FindSQL missed.
func (s *Set) NearestSQL(c *evidence.SQLCall, windows []Window) *evidence.Nearest {
	outline, values := sqlshape.Split(c.SQL)
	kind := s.kindOf(c.Dependency, outline)
	if s.sql.ofShape[kind] == nil {
		return s.nearestShape(kind)
	}
	leaves := sqlLeaves(values, c.Parameters)
	var nearest *stub
	var least []int
	for _, st := range s.nearby(kind, windows) {
		// One with no difference is another call's write.
		if differing := s.differingValues(st, leaves, c.Start.UnixMicro()); len(least) == 0 || len(differing) > 0 && len(differing) < len(least) {
			nearest, least = st, differing
		}
	}
	return &evidence.Nearest{Call: shownShape(nearest), Differences: s.valueDifferences(nearest, leaves, least, NamesSecret(kind.shape))}
}

func shownShape(st *stub) string { return mask.Text(wording.Clip(sqlshape.Of(st.call.SQL), 1000)) }

// differingValues returns the places of the leaves that differ, which are all if the structures do.
func (s *Set) differingValues(st *stub, leaves []payload.Leaf, start int64) (places []int) {
	if withSlots(0, st.leaves) != withSlots(0, leaves) {
		return make([]int, len(leaves)+1)
	}
	for i := range leaves {
		one := &stub{call: st.call, leaves: st.leaves[i : i+1], templates: st.templates[i : i+1]}
		_, fits := s.trySQL(one, leaves[i:i+1], start)
		if !fits || st.leaves[i].Kind != leaves[i].Kind {
			places = append(places, i)
		}
	}
	return places
}

// valueDifferences shows no value of a statement that deals in secrets, as it cannot tell which of them is one.
func (s *Set) valueDifferences(st *stub, leaves []payload.Leaf, places []int, secret bool) (phrases []string) {
	if len(places) == 0 || len(places) > len(leaves) {
		return []string{"it has another list of values, or JSON with other members"}
	}
	secret = secret || slices.ContainsFunc(st.leaves, func(l payload.Leaf) bool { return evidence.HasPlaceholder(l.Text) })
	for _, i := range places[:min(len(places), shownDifferences)] {
		live, what := leaves[i], fmt.Sprintf("value %d", uint32(leaves[i].Slot)+1)
		if live.At.Key != "" {
			what = mask.Text(wording.Clip(live.At.Key, payload.ShownBytes)) + " in " + what
		}
		if secret || secretLeaf(&live, "", leaves) || evidence.HasPlaceholder(s.recorded[live.Text]) {
			phrases = append(phrases, what+" differs")
			continue
		}
		was, is := payload.Excerpts(shownValue(st.leaves[i]), shownValue(live), false)
		phrases = append(phrases, what+" is "+is+", recorded "+was)
	}
	if len(places) > shownDifferences {
		phrases = append(phrases, wording.Plural(len(places)-shownDifferences, "other difference"))
	}
	return phrases
}

func shownValue(l payload.Leaf) string {
	switch {
	case strings.HasPrefix(l.Text, evidence.RawSQLValue), strings.HasPrefix(l.Text, `\x`), l.Kind == payload.Digested:
		return "binary data"
	case l.Kind != payload.Text || payload.IsInteger(l.Text):
		return l.Text
	}
	return "'" + l.Text + "'"
}

func wordsOf(sql string) []string {
	return strings.FieldsFunc(sql, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// NamesSecret reports whether SQL with no values in it names a column or a function that takes a secret.
func NamesSecret(outline string) bool {
	return slices.ContainsFunc(wordsOf(outline), func(word string) bool {
		return payload.HidesValue(word) || mask.MayBePassword(word) || strings.HasSuffix(strings.ToLower(word), "crypt")
	})
}

// nearestShape returns the shape that has the largest share of its words in common with one that was not recorded.
func (s *Set) nearestShape(kind statementKind) *evidence.Nearest {
	live := map[string]bool{}
	for _, word := range wordsOf(kind.shape) {
		live[word] = true
	}
	var nearest *stub
	most := -1.0
	for _, other := range s.sql.kinds {
		st := s.sql.ofShape[other][0]
		if other.dependency != kind.dependency || st.call.Chatter {
			continue
		}
		words := slices.Compact(slices.Sorted(slices.Values(wordsOf(other.shape))))
		all := len(words) + len(live)
		shared := len(slices.DeleteFunc(words, func(word string) bool { return !live[word] }))
		if share := float64(shared) / float64(all-shared+1); share > most {
			nearest, most = st, share
		}
	}
	if nearest == nil {
		return &evidence.Nearest{Differences: []string{"the recording has no statement"}}
	}
	return &evidence.Nearest{Call: shownShape(nearest), Differences: []string{"the SQL differs"}}
}
