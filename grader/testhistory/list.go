package testhistory

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// View is a way to pick and order a service's tests.
type View string

// The views.
const (
	All          View = "all"     // by name
	Flakiest     View = "flaky"   // those that blocked the most builds first
	Failing      View = "failing" // on the default branch, the longest first
	Slowest      View = "slow"
	Slowing      View = "slowing"
	NewlySkipped View = "skipped" // on the default branch, the latest first
)

// Views lists them, the most pressing first.
func Views() []View { return []View{Flakiest, Failing, Slowest, Slowing, NewlySkipped, All} }

// A test is slowing once it takes half as long again as it did, and that is long enough to notice.
const noticedMillis = 100

// An entry is a test that a view has picked, with its place in the view's order: highest first.
type entry struct {
	window *Window
	index  int
	order  [2]int64
}

// pick works out only what the view needs, since most of a large suite is on no page.
func (v View) pick(w *Window, i int) (order [2]int64, picked bool) {
	switch v {
	case Flakiest:
		t := w.test(i)
		return [2]int64{int64(t.BuildsBlocked), int64(t.FlakyRuns)}, t.Flaky()
	case Failing, NewlySkipped:
		s := w.streak(i, nil)
		if v == Failing {
			return [2]int64{int64(s.Builds)}, s.Outcome == Failed && w.isCurrent(i)
		}
		return [2]int64{-int64(s.Builds)}, s.Outcome == Skipped && s.Before.ran() && w.isCurrent(i)
	case Slowest:
		latest, _ := w.durations(i)
		return [2]int64{latest}, latest > 0 && w.isCurrent(i)
	case Slowing:
		latest, earlier := w.durations(i)
		return [2]int64{latest - earlier}, earlier > 0 && 2*latest >= 3*earlier && latest-earlier >= noticedMillis && w.isCurrent(i)
	}
	return order, slices.ContainsFunc(w.runs, func(r windowRun) bool { o, _ := r.of(i); return o != NotRun })
}

// currentBuilds is how many of the default branch's newest builds may lack a test, as a run that was
// cut short does, before it counts as deleted.
const currentBuilds = 3

func (w *Window) isCurrent(test int) bool {
	return len(w.builds) == 0 || slices.ContainsFunc(w.builds[:min(len(w.builds), currentBuilds)], func(build []*windowRun) bool {
		outcome, _ := outcomeOf(build, test)
		return outcome != NotRun
	})
}

// candidates returns whether a test may be in the view, by the outcomes that the view is about.
func (v View) candidates(w *Window) func(test int) bool {
	outcomes := map[View][]Outcome{Flakiest: {Failed, Retried}, Failing: {Failed}, NewlySkipped: {Skipped}}[v]
	if outcomes == nil {
		return func(int) bool { return true }
	}
	had := map[Name]bool{}
	for _, r := range w.runs {
		for _, outcome := range outcomes {
			for from := 0; ; from++ {
				next := bytes.IndexByte(r.Results.outcomes[from:], byte(outcome))
				if next < 0 {
					break
				}
				from += next
				had[w.catalogs[r.CatalogID][from]] = true
			}
		}
	}
	return func(test int) bool { return had[w.names[test]] }
}

// List returns up to n of the windows' tests in a view, after skipping some, and how many there are in
// all. Each word of the search must occur in a test's suite or name, whatever its case.
func List(windows []*Window, view View, search string, skip, n int) (page []*Test, total int) {
	var picked []entry
	words := strings.Fields(strings.ToLower(search))
	for _, w := range windows {
		isCandidate := view.candidates(w)
		for i, name := range w.names {
			if !isCandidate(i) || !name.has(words) {
				continue
			}
			if order, ok := view.pick(w, i); ok {
				picked = append(picked, entry{w, i, order})
			}
		}
	}
	if n == 0 {
		return nil, len(picked)
	}
	slices.SortFunc(picked, func(a, b entry) int {
		if order := slices.Compare(b.order[:], a.order[:]); order != 0 {
			return order
		}
		x, y := &a.window.names[a.index], &b.window.names[b.index]
		return cmp.Or(strings.Compare(x.Suite, y.Suite), strings.Compare(x.Name, y.Name), strings.Compare(a.window.Job, b.window.Job))
	})
	for _, e := range picked[min(skip, len(picked)):min(skip+n, len(picked))] {
		page = append(page, e.window.test(e.index))
	}
	return page, len(picked)
}

func (n Name) has(lowerWords []string) bool {
	if len(lowerWords) == 0 {
		return true
	}
	text := strings.ToLower(n.Suite + " " + n.Name)
	return !slices.ContainsFunc(lowerWords, func(word string) bool { return !strings.Contains(text, word) })
}
