package testhistory

import (
	"cmp"
	"slices"
	"strings"

	"shipgrade/grader/wording"
)

// Test is what a window shows of one test.
type Test struct {
	Name
	Job string `json:"job"`
	// Runs counts the reports in which it ran, on any branch, and Failures those in which it failed.
	Runs     int `json:"runs"`
	Failures int `json:"failures"`
	// FlakyRuns counts its passes on a retry, and its failures on code that it also passed on.
	// BuildsBlocked counts the commits that such a failure made Not ready.
	FlakyRuns     int `json:"flaky_runs"`
	BuildsBlocked int `json:"builds_blocked"`
	// SteadyRuns counts its latest runs in a row that passed at once.
	SteadyRuns int `json:"steady_runs"`
	// OnDefaultBranch is its outcome on the newest build of the default branch, and how long that has held.
	OnDefaultBranch Streak `json:"on_default_branch"`
	// Millis is the median of its latest durations there, and EarlierMillis that of its oldest; 0 is not known.
	Millis        int64 `json:"ms"`
	EarlierMillis int64 `json:"earlier_ms"`

	window *Window
	index  int
}

// Streak is an outcome, with the builds in a row that have had it.
type Streak struct {
	Outcome Outcome `json:"outcome"`
	Builds  int     `json:"builds"`
	// Since is the first of them, and Before the outcome of the build before it: NotRun if the window has none.
	Since  *Run    `json:"since,omitzero"`
	Before Outcome `json:"before"`
	// Cut is whether it began before the window does.
	Cut bool `json:"-"`
}

func (w *Window) test(i int) *Test {
	t := &Test{Name: w.names[i], Job: w.Job, window: w, index: i, OnDefaultBranch: w.streak(i, nil)}
	steady := true
	for j := range w.runs {
		outcome, _ := w.runs[j].of(i)
		if !outcome.ran() {
			continue
		}
		t.Runs++
		steady = steady && outcome == Passed
		switch {
		case steady:
			t.SteadyRuns++
		case outcome == Failed:
			t.Failures++
		case outcome == Retried:
			t.FlakyRuns++
		}
	}
	for j := 0; t.Failures > 0 && j < len(w.repeats); j++ {
		t.addFlakyFailures(w.repeats[j])
	}
	t.Millis, t.EarlierMillis = w.durations(i)
	return t
}

// addFlakyFailures looks at the runs of one code. A test that fails on one leg of a matrix and passes on
// another is not flaky, so a try passes only if it passed on as many legs as any other ran it on.
func (t *Test) addFlakyFailures(runs []*windowRun) {
	ran, failed := map[string]int{}, map[string]int{}
	failures, legs, blocked := 0, 0, false
	for _, r := range runs {
		outcome, _ := r.of(t.index)
		if outcome.ran() {
			ran[r.Try]++
			legs = max(legs, ran[r.Try])
		}
		if outcome == Failed {
			failed[r.Try]++
			failures, blocked = failures+1, blocked || r.Blocked
		}
	}
	for try := range ran {
		if ran[try] == legs && failed[try] == 0 {
			t.FlakyRuns += failures
			if blocked {
				t.BuildsBlocked++
			}
			return
		}
	}
}

// outcomeOf returns the worst outcome of a build's latest try that has the test. A pass on a retry is a pass.
func outcomeOf(build []*windowRun, test int) (outcome Outcome, latest *windowRun) {
	for _, r := range build {
		if o, _ := r.of(test); o != NotRun && (latest == nil || r.Try == latest.Try) {
			outcome, latest = worse(outcome, o), cmp.Or(latest, r)
		}
	}
	if outcome == Retried {
		outcome = Passed
	}
	return outcome, latest
}

// streak passes over the builds that did not run the test. It leaves out those from a run's own on, if that is given.
func (w *Window) streak(test int, before *Run) (s Streak) {
	for i, build := range w.builds {
		outcome, run := outcomeOf(build, test)
		switch {
		case outcome == NotRun || before != nil && !build[0].SeenAt.Before(before.SeenAt) && (build[0].Code == before.Code || build[0].SeenAt.After(before.SeenAt)):
		case s.Builds > 0 && outcome != s.Outcome:
			s.Before = outcome
			return s
		default:
			s.Outcome, s.Builds, s.Since = outcome, s.Builds+1, run.Run
			s.Cut = i == len(w.builds)-1 && len(w.runs) >= RecentRuns
		}
	}
	return s
}

// timedRuns is how many runs each median of durations is taken of.
const timedRuns = 5

// durations goes by the default branch, unless the window has no build of it. The two medians share no run.
func (w *Window) durations(test int) (latest, earlier int64) {
	var ends [2][timedRuns]byte
	var counts [2]int
	take := func(end, run int) bool {
		r := &w.runs[run]
		if outcome, duration := r.of(test); outcome == Passed && (r.OnDefaultBranch || len(w.builds) == 0) {
			ends[end][counts[end]] = duration
			counts[end]++
		}
		return counts[end] < timedRuns
	}
	next := 0
	for next < len(w.runs) && take(0, next) {
		next++
	}
	last := len(w.runs) - 1
	for last > next && take(1, last) {
		last--
	}
	median := func(end int) int64 {
		slices.Sort(ends[end][:counts[end]])
		return unpackMillis(ends[end][counts[end]/2])
	}
	if counts[1] < timedRuns {
		return median(0), 0
	}
	return median(0), median(1)
}

// Flaky reports whether the test has both failed and passed on the same code.
func (t *Test) Flaky() bool { return t.FlakyRuns > 0 }

// Line says what history knows of the test where it failed in a report, or without one as things are.
// It is empty if history knows nothing.
func (t *Test) Line(reportID string) string {
	w, streak, also := t.window, t.OnDefaultBranch, "Fails"
	at := slices.IndexFunc(w.runs, func(r windowRun) bool { return r.ReportID == reportID })
	if at >= 0 && !w.runs[at].OnDefaultBranch {
		also = "Also fails"
	} else if at >= 0 {
		streak = w.streak(t.index, w.runs[at].Run)
	}
	var parts []string
	switch {
	case streak.Outcome == Failed:
		parts = append(parts, also+" on "+w.defaultBranch+" since "+streak.since())
	case t.Flaky():
	case streak.Outcome == Passed && at >= 0 && t.failedAtBaseOf(w.runs[at].Run):
		parts = append(parts, "Also failed on "+w.defaultBranch+" where this branch left it; passes there since "+streak.since())
	case streak.Outcome == Skipped:
		parts = append(parts, "Skipped on "+w.defaultBranch+" since "+streak.since())
	case streak.Outcome == Passed && at >= 0:
		parts = append(parts, "New: passed on the last "+streak.builds()+" of "+w.defaultBranch)
	case streak.Outcome == Passed:
		parts = append(parts, "Passed on the last "+streak.builds()+" of "+w.defaultBranch)
	case at >= 0 && len(w.builds) > 0 && (len(w.builds) > 1 || !w.runs[at].OnDefaultBranch):
		parts = append(parts, "New: this test has not run on "+w.defaultBranch+" before")
	}
	if t.Flaky() {
		parts = append(parts, flakyWord+wording.Commas(int64(t.FlakyRuns))+" of "+wording.Plural(t.Runs, "run"))
	}
	line := strings.Join(parts, ". ")
	if tries := t.failedTries(at); t.Flaky() && streak.Outcome != Failed && tries >= brokenTries {
		line += doubtWord + "failed in the last " + wording.Commas(int64(tries)) + " tries of this branch"
	}
	return line
}

// brokenTries is how many failures in a row make chance a poor explanation.
const brokenTries = 3

// failedTries counts the tries in a row, up to a run, in which the test only failed on that run's branch.
func (t *Test) failedTries(at int) int {
	tries := map[string]bool{}
	for i := at; at >= 0 && i < len(t.window.runs); i++ {
		r := &t.window.runs[i]
		switch outcome, _ := r.of(t.index); {
		case r.Branch != t.window.runs[at].Branch || !outcome.ran():
		case outcome != Failed:
			return len(tries)
		default:
			tries[r.Try] = true
		}
	}
	return len(tries)
}

func (t *Test) failedAtBaseOf(run *Run) bool {
	return !run.OnDefaultBranch && run.BaseCode != "" && slices.ContainsFunc(t.window.builds, func(build []*windowRun) bool {
		outcome, _ := outcomeOf(build, t.index)
		return build[0].Code == run.BaseCode && outcome == Failed
	})
}

// steadyRuns is how many passes in a row show that a quarantined test can be let out.
const steadyRuns = 20

// Steady reports whether the test has passed at once for long enough to be let out of quarantine.
func (t *Test) Steady() bool { return t.SteadyRuns >= steadyRuns }

// Unsettled reports whether it has failed, or needed a retry, too recently for that.
func (t *Test) Unsettled() bool { return !t.Steady() && t.SteadyRuns < t.Runs }

// Steadiness is how far a quarantined test has come.
type Steadiness struct {
	Runs   int  `json:"runs"`
	Enough bool `json:"enough"`
}

func (s Steadiness) String() string {
	if s.Enough {
		return "Steady for " + wording.Plural(s.Runs, "run") + ": it can be let out"
	}
	return "Steady for " + wording.Commas(int64(s.Runs)) + " of " + wording.Plural(steadyRuns, "run")
}

const flakyWord, doubtWord = "Flaky: ", ", but "

// NewReason follows a Line that SaysFlaky, where the test has failed in a way of its own. A change can break a flaky test too.
const NewReason = doubtWord + "not with this message"

// SaysFlaky reports whether a Line puts a failure down to flakiness.
func SaysFlaky(line string) bool {
	_, rest, flaky := strings.Cut(line, flakyWord)
	return flaky && !strings.Contains(rest, doubtWord)
}

func (s *Streak) builds() string {
	if s.Builds == 1 {
		return "build"
	}
	return wording.Plural(s.Builds, "build")
}

func (s *Streak) since() string {
	since := cmp.Or(s.Since.Build, wording.Timestamp(s.Since.CreatedAt))
	if s.Cut {
		return since + " or earlier"
	}
	return since
}

// A job's window holds its newest RecentRuns reports, and its newest DefaultBranchRuns of the default branch.
const (
	RecentRuns        = 100
	DefaultBranchRuns = 50
)

// Point is a test in one run.
type Point struct {
	*Run
	Outcome Outcome `json:"outcome"`
	Millis  int64   `json:"ms"`
}

// Points lists the runs that had the test, newest first.
func (t *Test) Points() (points []Point) {
	for i := 0; t.index >= 0 && i < len(t.window.runs); i++ {
		if outcome, duration := t.window.runs[i].of(t.index); outcome != NotRun {
			points = append(points, Point{t.window.runs[i].Run, outcome, unpackMillis(duration)})
		}
	}
	return points
}
