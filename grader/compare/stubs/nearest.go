package stubs

import (
	"cmp"
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

const shownDifferences = 5

// Nearest returns the recorded call that is most like a live one which Find missed, or nil if the
// recording has no outbound call.
func (s *Set) Nearest(e *evidence.Exchange) *evidence.Nearest {
	leaves, start := leavesOf(e, true), e.Start.UnixMicro()
	var nearest *stub
	var least int
	for _, st := range s.all {
		distance := 0
		if st.Dependency != e.Dependency {
			distance = 1 << 30
		}
		s.eachMismatch(st, leaves, start, func(recorded, live *payload.Leaf) { distance += weightOf(recorded, live) })
		if nearest == nil || distance < least {
			nearest, least = st, distance
		}
	}
	if nearest == nil {
		return nil
	}
	return &evidence.Nearest{
		Call:        mask.Text(nearest.Dependency + " " + nearest.Method + " " + endpoint.Fold(nearest.URL.EscapedPath())),
		Differences: s.differences(nearest, e, leaves),
	}
}

// weightOf makes another endpoint further off than any body.
func weightOf(recorded, live *payload.Leaf) int {
	switch l := cmp.Or(live, recorded); {
	case l.Part == payload.InBody:
		return 1
	case l.Slot == 0:
		return 1 << 12
	case !isSegment(l), recorded != nil && live != nil && endpoint.IsIdentifier(recorded.Text) && endpoint.IsIdentifier(live.Text):
		return 2
	}
	return 1 << 13
}

func isSegment(l *payload.Leaf) bool { return l.Part == payload.InTarget && l.At.Unkeyed }

// eachMismatch visits the leaves that differ. One that the other request lacks comes with nil.
func (s *Set) eachMismatch(st *stub, leaves []payload.Leaf, start int64, visit func(recorded, live *payload.Leaf)) {
	for i, j := 0, 0; i < len(st.leaves) || j < len(leaves); {
		switch {
		case j == len(leaves) || i < len(st.leaves) && st.leaves[i].Slot < leaves[j].Slot:
			visit(&st.leaves[i], nil)
			i++
		case i == len(st.leaves) || leaves[j].Slot < st.leaves[i].Slot:
			if st.Request.BodyKnown || leaves[j].Part != payload.InBody {
				visit(nil, &leaves[j])
			}
			j++
		default:
			same := st.leaves[i].Text == leaves[j].Text
			if !same && st.templates[i] != nil {
				_, same = s.origins.fit(st.templates[i], leaves[j], start, nil)
			}
			if !same || st.leaves[i].Kind != leaves[j].Kind {
				visit(&st.leaves[i], &leaves[j])
			}
			i, j = i+1, j+1
		}
	}
}

func (s *Set) differences(st *stub, e *evidence.Exchange, leaves []payload.Leaf) (phrases []string) {
	add := func(what, recorded, live string, secret bool) {
		recorded, live = payload.Excerpts(recorded, live, secret)
		phrases = append(phrases, mask.Text(what)+" is "+live+", recorded "+recorded)
	}
	resource := resourceAt(e)
	if st.Dependency != e.Dependency {
		add("the dependency", st.Dependency, e.Dependency, false)
	}
	s.eachMismatch(st, leaves, e.Start.UnixMicro(), func(recorded, live *payload.Leaf) {
		switch l := cmp.Or(live, recorded); {
		case l.Slot == 0:
			add("the method", st.Method, e.Method, false)
		case isSegment(l):
			add("the path", st.URL.Path, e.URL.Path, false)
		case l.Kind == payload.Empty && (live == nil || recorded == nil):
		default:
			add(labelOf(l), describeLeaf(recorded), describeLeaf(live), secretLeaf(l, resource, leaves))
		}
	})
	slices.Sort(phrases)
	phrases = slices.Compact(phrases)
	if len(phrases) > shownDifferences {
		phrases = append(phrases[:shownDifferences], wording.Plural(len(phrases)-shownDifferences, "other difference"))
	}
	return phrases
}

func labelOf(l *payload.Leaf) string {
	part := "the query"
	if l.Part == payload.InBody {
		part = "the body"
	}
	if l.At.Key == "" {
		return part
	}
	return wording.Clip(strings.ToValidUTF8(l.At.Key, "?"), payload.ShownBytes) + " in " + part
}

func describeLeaf(l *payload.Leaf) string {
	if l == nil {
		return payload.Describe(nil, false)
	}
	return payload.Describe(&payload.Value{Kind: l.Kind, Text: l.Text}, true)
}

// secretLeaf reports whether a leaf of a request to a resource is to be masked. A leaf does not know its
// siblings, so a label anywhere in the request counts.
func secretLeaf(l *payload.Leaf, resource string, request []payload.Leaf) bool {
	return payload.HidesValue(l.At.Key) || l.At.Owner != resource && payload.HidesValue(l.At.Owner) ||
		strings.EqualFold(l.At.Key, "value") && slices.ContainsFunc(request, func(label payload.Leaf) bool { return payload.LabelsSecret(label.At.Key, label.Text) })
}
