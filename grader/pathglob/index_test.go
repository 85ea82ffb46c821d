package pathglob_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader/pathglob"
)

// combinations lists every text of up to n parts.
func combinations(n int, parts ...string) []string {
	all, last := []string{""}, []string{""}
	for range n {
		var longer []string
		for _, start := range last {
			for _, part := range parts {
				longer = append(longer, start+part)
			}
		}
		all, last = append(all, longer...), longer
	}
	return all
}

func TestAnIndexFindsExactlyThePathsThatAGlobMatches(t *testing.T) {
	paths := combinations(5, "a", "b", "/")
	index := pathglob.NewIndex(paths)
	for _, glob := range combinations(5, "a", "b", "/", "*") {
		var want []int
		for place, p := range paths {
			if pathglob.Match(glob, p) {
				want = append(want, place)
			}
		}
		if got := slices.Sorted(slices.Values(index.Matching(glob))); !slices.Equal(got, want) {
			t.Fatalf("%q: got %v, want %v", glob, got, want)
		}
	}
}

func TestAStarStandsForAnyTextWithinASegment(t *testing.T) {
	for _, glob := range combinations(5, "a", "b", "/", "*") {
		for _, p := range combinations(4, "a", "b", "/") {
			if strings.Contains(glob, "**") {
				continue
			}
			if want, _ := path.Match("/x/"+glob+"x", "/x/"+p+"x"); pathglob.Match("/x/"+glob+"x", "/x/"+p+"x") != want {
				t.Fatalf("%q on %q: want %v", glob, p, want)
			}
		}
	}
}
