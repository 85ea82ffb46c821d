package pathglob

import (
	"slices"
	"sort"
	"strings"
)

// scansPerSort is about how many globs can be tried on every path in the time that it takes to sort them.
const scansPerSort = 16

// An Index finds the paths that each of many globs matches. Only a glob whose every segment starts
// with a star has to be tried on them all.
type Index struct {
	paths []string
	asked int
	// byDepth holds the first segment of every path in order, then the second, and so on.
	byDepth [][]segment
}

// A segment is one of the path at a place.
type segment struct {
	text  string
	place int
}

// NewIndex returns an Index of some paths.
func NewIndex(paths []string) *Index { return &Index{paths: paths} }

// Matching returns, in no order, the places of the paths that a glob matches.
func (x *Index) Matching(glob string) (places []int) {
	candidates, narrowed := x.narrow(glob)
	for _, c := range candidates {
		if Match(glob, x.paths[c.place]) {
			places = append(places, c.place)
		}
	}
	for place := 0; !narrowed && place < len(x.paths); place++ {
		if Match(glob, x.paths[place]) {
			places = append(places, place)
		}
	}
	return places
}

// narrow returns the fewest paths that one segment of the glob leaves, by its text up to a star.
func (x *Index) narrow(glob string) (fewest []segment, narrowed bool) {
	x.asked++
	if x.asked <= scansPerSort {
		return nil, false
	} else if x.byDepth == nil {
		x.sort()
	}
	for depth, pattern := range segments(glob) {
		if pattern == "**" {
			break
		} else if depth >= len(x.byDepth) {
			return nil, true
		}
		start, _, starred := strings.Cut(pattern, "*")
		list := x.byDepth[depth]
		list = list[sort.Search(len(list), func(i int) bool { return list[i].text >= start }):]
		list = list[:sort.Search(len(list), func(i int) bool {
			return !strings.HasPrefix(list[i].text, start) || !starred && list[i].text != start
		})]
		if !narrowed || len(list) < len(fewest) {
			fewest, narrowed = list, true
		}
	}
	return fewest, narrowed
}

func (x *Index) sort() {
	for place, p := range x.paths {
		for depth, text := range segments(p) {
			if depth == len(x.byDepth) {
				x.byDepth = append(x.byDepth, nil)
			}
			x.byDepth[depth] = append(x.byDepth[depth], segment{text, place})
		}
	}
	for _, list := range x.byDepth {
		slices.SortFunc(list, func(a, b segment) int { return strings.Compare(a.text, b.text) })
	}
}
