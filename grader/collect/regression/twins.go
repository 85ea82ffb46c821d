package regression

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
)

// maxHeldBytes bounds the cases that wait for the last file.
const maxHeldBytes = 512 << 20

// twins makes one run that was saved in several formats count once. A twin is the same case in another format.
// JUnit's cases are counted as they come, and so keep their names. Those in a runner's own format wait for them all.
type twins struct {
	seed      maphash.Seed
	counted   []countedCase
	heldBytes int
	// fromJUnit is how many of the counted cases, from the first, are JUnit's.
	fromJUnit int
}

// A countedCase is what it takes to know a case again. Hashes spare the memory of its names.
type countedCase struct {
	// whole is of the suite and the name, and title of the name's last part.
	whole, title uint64
	failure      *failure
	outcome      evidence.Outcome
	file         int
}

// A failure tells apart the tests of one title.
type failure struct{ place, reason string }

func failureOf(c *evidence.TestCase) *failure {
	if c.Outcome < evidence.Failed {
		return nil
	}
	f := &failure{}
	f.reason, _, _ = strings.Cut(c.Detail, "\n")
	if c.Line > 0 {
		f.place = fmt.Sprint(path.Base(c.File), ":", c.Line)
	}
	return f
}

func (f *failure) isSame(other *failure) bool {
	if f.place != "" && other.place != "" {
		return f.place == other.place
	}
	return f.reason == other.reason
}

func (w *twins) note(c *evidence.TestCase, file int) {
	if len(w.counted) == cap(w.counted) {
		w.counted = slices.Grow(w.counted, len(w.counted)) // append alone would copy a long list five times over
	}
	w.counted = append(w.counted, countedCase{w.wholeOf(c), w.titleOf(c, c.Name), failureOf(c), c.Outcome, file})
}

func (w *twins) wholeOf(c *evidence.TestCase) uint64 {
	c = asJUnit(c)
	class := c.Class
	if class == c.Suite {
		class = ""
	}
	return maphash.Comparable(w.seed, [3]string{c.Suite, class, c.Name})
}

// titleOf is the same for all suite errors, which each reporter names in its own way.
func (w *twins) titleOf(c *evidence.TestCase, name string) uint64 {
	if c.Outcome == evidence.SuiteError {
		return 0
	}
	for _, separator := range []string{" > ", " › ", "::"} {
		if strings.Contains(name, separator) { // which is far quicker than LastIndex
			name = name[strings.LastIndex(name, separator)+len(separator):]
		}
	}
	return maphash.String(w.seed, strings.TrimSpace(name))
}

func (w *twins) hold(file *testFile, c *evidence.TestCase) error {
	const caseBytes = 200
	file.held = append(file.held, *c)
	w.heldBytes += caseBytes + len(c.Suite) + len(c.Name) + len(c.JUnitName) + len(c.Detail)
	if w.heldBytes > maxHeldBytes {
		return fmt.Errorf("the names and messages of the tests take more than the limit of %d MiB", maxHeldBytes>>20)
	}
	return nil
}

// addHeld counts the cases that waited, one format after another.
func (t *tests) addHeld(n *collect.Notices) error {
	var repeating collect.NameList
	t.twins.fromJUnit = len(t.twins.counted)
	for _, kind := range formats.TestKindNames() {
		var earlier *earlierCases
		for _, file := range t.files {
			if len(file.held) == 0 || !strings.HasPrefix(file.Kind, kind) {
				continue
			}
			if earlier == nil {
				earlier = newEarlierCases(&t.twins)
			}
			found := earlier.match(file.held)
			if err := t.addUnlessCounted(file, found); err != nil {
				return collect.InFile(file.Name, err)
			}
			if slices.ContainsFunc(found, func(at int) bool { return at >= 0 }) {
				repeating.Add(file.Name)
			}
		}
	}
	n.AddAbout(repeating, "Counted once the tests that another format has too, in %s: %s.")
	return nil
}

// addUnlessCounted takes each case's place among the counted ones, or -1. Of two outcomes, a failure or a retry holds.
func (t *tests) addUnlessCounted(file *testFile, found []int) error {
	t.startFile()
	for i, at := range found {
		c := &file.held[i]
		if at < 0 {
			if err := t.count(c); err != nil {
				return err
			}
			continue
		}
		twin := &t.twins.counted[at]
		switch {
		case c.Outcome == evidence.Failed && twin.outcome == evidence.Skipped:
			t.skipped = max(t.skipped-1, 0)
		case c.Outcome == evidence.Failed && twin.outcome <= evidence.Flaky, c.Outcome == evidence.Flaky && twin.outcome == evidence.Passed:
			withdrawn := min(t.passed, 1)
			t.passed, t.total = t.passed-withdrawn, t.total-withdrawn
		default:
			continue
		}
		twin.outcome, twin.failure = c.Outcome, failureOf(c)
		if twin.whole != t.twins.wholeOf(c) {
			t.list.add(c)
		} else if at < t.twins.fromJUnit {
			c = asJUnit(c)
		}
		t.add(c)
	}
	file.held = nil
	return nil
}

// earlierCases are those of the formats before one. Each can be the twin of one of its cases.
type earlierCases struct {
	*twins
	byName map[caseName][]int
	taken  []bool
}

// A caseName is one of the two hashes of a case, with its outcome.
type caseName struct {
	hash    uint64
	outcome evidence.Outcome
}

func newEarlierCases(w *twins) *earlierCases {
	e := &earlierCases{twins: w, byName: map[caseName][]int{}, taken: make([]bool, len(w.counted))}
	for i, c := range w.counted {
		for _, name := range []caseName{{c.whole, c.outcome}, {c.title, c.outcome}} {
			e.byName[name] = append(e.byName[name], i)
		}
	}
	return e
}

// match returns the place of each case's twin, or -1. Reporters can be set to name tests in other
// ways, so titles alone will do, but only if they pair most of the file.
func (e *earlierCases) match(cases []evidence.TestCase) []int {
	found := slices.Repeat([]int{-1}, len(cases))
	if len(e.taken) == 0 {
		return found
	}
	e.pair(cases, found, false)
	exact := slices.Clone(found)
	e.pair(cases, found, true)
	if pairsMost(cases, found) {
		e.pairVague(cases, found)
		return found
	}
	for i, at := range found {
		if at != exact[i] {
			e.taken[at] = false
		}
	}
	return exact
}

// pairVague takes a suite error without a reason for one that the files of the same run explain.
func (e *earlierCases) pairVague(cases []evidence.TestCase, found []int) {
	sameRun := map[int]bool{}
	for _, at := range found {
		if at >= 0 {
			sameRun[e.counted[at].file] = true
		}
	}
	left := slices.DeleteFunc(slices.Clone(e.byName[caseName{0, evidence.SuiteError}]), func(at int) bool { return e.taken[at] || !sameRun[e.counted[at].file] })
	for i := range cases {
		if found[i] < 0 && cases[i].Vague && len(left) > 0 {
			found[i], e.taken[left[0]], left = left[0], true, left[1:]
		}
	}
}

func pairsMost(cases []evidence.TestCase, found []int) bool {
	lead := 0
	for i, at := range found {
		switch {
		case cases[i].Outcome == evidence.SuiteError:
		case at >= 0:
			lead++
		default:
			lead--
		}
	}
	return lead > 0
}

// pair finds twins for the cases that have none, first those of the same outcome.
func (e *earlierCases) pair(cases []evidence.TestCase, found []int, byTitle bool) {
	for _, anyOutcome := range []bool{false, true} {
		for i := range cases {
			c := &cases[i]
			if found[i] >= 0 {
				continue
			}
			hashes, outcomes := []uint64{e.wholeOf(c)}, []evidence.Outcome{c.Outcome}
			if byTitle {
				hashes = []uint64{e.titleOf(c, c.Name), e.titleOf(c, cmp.Or(c.JUnitName, c.Name))}
			}
			if anyOutcome && c.Outcome != evidence.SuiteError {
				outcomes = []evidence.Outcome{evidence.Passed, evidence.Flaky, evidence.Skipped, evidence.Failed}
			}
			found[i] = e.take(c, hashes, outcomes, byTitle)
		}
	}
}

// take never pairs two failures by title unless they are the same failure: accepting one would hide the other.
func (e *earlierCases) take(c *evidence.TestCase, hashes []uint64, outcomes []evidence.Outcome, byTitle bool) int {
	const mostTried = 100
	own := failureOf(c)
	for _, outcome := range outcomes {
		for _, hash := range hashes {
			name := caseName{hash, outcome}
			places := e.byName[name]
			for len(places) > 0 && e.taken[places[0]] {
				places = places[1:]
				e.byName[name] = places
			}
			for _, at := range places[:min(len(places), mostTried)] {
				if other := e.counted[at].failure; !e.taken[at] && (!byTitle || own == nil || other == nil || own.isSame(other)) {
					e.taken[at] = true
					return at
				}
			}
		}
	}
	return -1
}
