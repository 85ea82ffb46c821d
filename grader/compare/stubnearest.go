package compare

import (
	"cmp"
	"slices"
	"strings"

	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

const shownDifferences = 5

// Nearest returns the recorded call that is most like a live one which Find missed, or nil if the
// recording has no outbound call.
func (s *Stubs) Nearest(e *evidence.Exchange) *evidence.Nearest {
	leaves, start := leavesOf(e, true), e.Start.UnixMicro()
	var nearest *stub
	var least int
	for _, st := range s.all {
		distance := 0
		if st.Dependency != e.Dependency {
			distance = 1 << 30
		}
		s.eachMismatch(st, leaves, start, func(recorded, live *leaf) { distance += weightOf(recorded, live) })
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
func weightOf(recorded, live *leaf) int {
	switch l := cmp.Or(live, recorded); {
	case l.part == inBody:
		return 1
	case l.slot == 0:
		return 1 << 12
	case !isSegment(l), recorded != nil && live != nil && endpoint.IsIdentifier(recorded.text) && endpoint.IsIdentifier(live.text):
		return 2
	}
	return 1 << 13
}

func isSegment(l *leaf) bool { return l.part == inTarget && l.at.unkeyed }

// eachMismatch visits the leaves that differ. One that the other request lacks comes with nil.
func (s *Stubs) eachMismatch(st *stub, leaves []leaf, start int64, visit func(recorded, live *leaf)) {
	for i, j := 0, 0; i < len(st.leaves) || j < len(leaves); {
		switch {
		case j == len(leaves) || i < len(st.leaves) && st.leaves[i].slot < leaves[j].slot:
			visit(&st.leaves[i], nil)
			i++
		case i == len(st.leaves) || leaves[j].slot < st.leaves[i].slot:
			if st.Request.BodyKnown || leaves[j].part != inBody {
				visit(nil, &leaves[j])
			}
			j++
		default:
			same := st.leaves[i].text == leaves[j].text
			if !same && st.templates[i] != nil {
				_, same = s.origins.fit(st.templates[i], leaves[j], start, nil)
			}
			if !same || st.leaves[i].kind != leaves[j].kind {
				visit(&st.leaves[i], &leaves[j])
			}
			i, j = i+1, j+1
		}
	}
}

func (s *Stubs) differences(st *stub, e *evidence.Exchange, leaves []leaf) (phrases []string) {
	add := func(what, recorded, live string, secret bool) {
		recorded, live = excerpts(recorded, live, secret)
		phrases = append(phrases, mask.Text(what)+" is "+live+", recorded "+recorded)
	}
	resource := resourceAt(e)
	if st.Dependency != e.Dependency {
		add("the dependency", st.Dependency, e.Dependency, false)
	}
	s.eachMismatch(st, leaves, e.Start.UnixMicro(), func(recorded, live *leaf) {
		switch l := cmp.Or(live, recorded); {
		case l.slot == 0:
			add("the method", st.Method, e.Method, false)
		case isSegment(l):
			add("the path", st.URL.Path, e.URL.Path, false)
		case l.kind == empty && (live == nil || recorded == nil):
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

func labelOf(l *leaf) string {
	part := "the query"
	if l.part == inBody {
		part = "the body"
	}
	if l.at.key == "" {
		return part
	}
	return wording.Clip(strings.ToValidUTF8(l.at.key, "?"), shownBytes) + " in " + part
}

func describeLeaf(l *leaf) string {
	if l == nil {
		return describe(nil, false)
	}
	return describe(&value{kind: l.kind, text: l.text}, true)
}

// secretLeaf reports whether a leaf of a request to a resource is to be masked. A leaf does not know its
// siblings, so a label anywhere in the request counts.
func secretLeaf(l *leaf, resource string, request []leaf) bool {
	return hidesValue(l.at.key) || l.at.owner != resource && hidesValue(l.at.owner) ||
		strings.EqualFold(l.at.key, "value") && slices.ContainsFunc(request, func(label leaf) bool { return labelsSecret(label.at.key, label.text) })
}
