package release_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"shipgrade/grader"
	"shipgrade/grader/release"
	"shipgrade/grader/testkit"
)

// entries reads results of one job, oldest first, each as words: its outcome, then any of
// pipeline=, leg=, link=, branch=, run= and rerun=. A result's id is its place, from 1.
func entries(lines ...string) (list []release.Entry) {
	mark := func(f grader.Family, l grader.Letter) grader.Mark {
		return grader.Mark{Family: f, Letter: l, Recorded: l, Role: grader.Blocks, Floor: grader.B}
	}
	accepted := mark(grader.Regression, grader.A)
	accepted.Recorded = grader.C
	outcomes := map[string]release.Entry{
		"green":        {Verdict: grader.Ready, Marks: []grader.Mark{mark(grader.Regression, grader.A)}},
		"red":          {Verdict: grader.NotReady, Marks: []grader.Mark{mark(grader.Regression, grader.C)}},
		"scan":         {Verdict: grader.Ready, Marks: []grader.Mark{mark(grader.Security, grader.A)}},
		"red+scan":     {Verdict: grader.NotReady, Marks: []grader.Mark{mark(grader.Regression, grader.C), mark(grader.Security, grader.A)}},
		"accepted":     {Verdict: grader.NotReady, Marks: []grader.Mark{accepted, mark(grader.Security, grader.A)}},
		"neutral":      {Verdict: grader.NotGraded, Marks: []grader.Mark{{Family: grader.Security, Letter: grader.A, Role: grader.Off}}},
		"error":        {Verdict: grader.NotGraded},
		"running":      {Verdict: grader.StillGrading},
		"unsuccessful": {Verdict: grader.NotReady},
	}
	for i, line := range lines {
		words := strings.Fields(line)
		e := outcomes[words[0]]
		e.ID, e.CreatedAt = strconv.Itoa(i+1), time.Unix(int64(i), 0)
		for _, word := range words[1:] {
			key, value, _ := strings.Cut(word, "=")
			*map[string]*string{"pipeline": &e.Pipeline, "leg": &e.Leg, "link": &e.JobURL, "branch": &e.Branch, "run": &e.Run, "rerun": &e.RerunOf}[key] = value
		}
		list = append(list, e)
	}
	return list
}

func counted(list []release.Entry) (ids []string) {
	list = slices.Clone(list)
	release.MarkReplaced(list, "main")
	for _, e := range list {
		if e.ReplacedBy == "" {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func TestWhatMayReplaceAResult(t *testing.T) {
	for name, c := range map[string]struct{ results, counts string }{
		"a later result of the job":           {"red, green", "2"},
		"other evidence":                      {"red, scan", "1 2"},
		"other evidence beside a pass":        {"green, scan", "1 2"},
		"only the family that failed":         {"red+scan, green", "2"},
		"the family that failed, as recorded": {"accepted, green", "2"},
		"an error replaces no failure":        {"red, error", "1 2"},
		"a neutral report for an error":       {"error, neutral", "1 2"},
		"unless it is its rerun":              {"error, neutral rerun=1", "2"},
		"anything else replaces an error":     {"error, scan", "2"},
		"a running report, for now":           {"red, running", "2"},
		"another branch for the default one":  {"red, green branch=fix", "1 2"},
		"the default branch for another":      {"red branch=fix, green branch=main", "2"},
		"legs of a pipeline":                  {"red pipeline=1 link=a, green pipeline=1 link=b", "1 2"},
		"legs known by their link":            {"red link=a, green link=a", "1 2"},
		"a run with fewer legs":               {"red pipeline=1, green pipeline=1, green pipeline=2, green pipeline=3", "1 2 4"},
		"a run with as many":                  {"red pipeline=1, green pipeline=1, green pipeline=2, green pipeline=2", "3 4"},
		"as many, but of other evidence":      {"red pipeline=1, green pipeline=1, green pipeline=2, scan pipeline=2", "1 2 3 4"},
		"a rerun of the green leg":            {"red pipeline=1, green pipeline=1, green pipeline=2 rerun=2", "1 3"},
		"a rerun keeps its leg's company":     {"red pipeline=1, green pipeline=1, red pipeline=2 rerun=1, green pipeline=3", "2 3 4"},
		"a rerun with other evidence":         {"red, scan rerun=1", "1 2"},
		"a rerun past an error":               {"red pipeline=1, error pipeline=1 rerun=1, green pipeline=1 rerun=2", "3"},
		"a new run past a rerun's error":      {"red, error rerun=1, green", "3"},
		"a retry of a named leg":              {"red pipeline=1 leg=a link=x, green pipeline=1 leg=a link=y", "2"},
		"a retry of another named leg":        {"red pipeline=1 leg=a link=x, green pipeline=1 leg=b link=y, green pipeline=1 leg=b link=z", "1 3"},
		"Quality under another run name":      {"unsuccessful run=security, green run=style", "1 2"},
	} {
		testkit.Same(t, name, strings.Join(counted(entries(strings.Split(c.results, ", ")...)), " "), c.counts)
	}
}

func TestLeavingOutObsoleteResultsChangesNothingThatCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		for pipeline := range rapid.IntRange(1, 8).Draw(t, "pipelines") {
			branch := rapid.SampledFrom([]string{"main", "main", "fix"}).Draw(t, "branch")
			for range rapid.IntRange(1, 3).Draw(t, "legs") {
				outcome := rapid.SampledFrom([]string{"green", "red", "scan", "red+scan", "error"}).Draw(t, "outcome")
				lines = append(lines, outcome+" pipeline=p"+strconv.Itoa(pipeline)+" branch="+branch)
			}
		}
		var kept []release.Entry
		all := entries(lines...)
		for i, e := range all {
			kept = append(kept, e)
			if got, want := counted(kept), counted(all[:i+1]); !slices.Equal(got, want) {
				t.Fatalf("%v count without the obsolete results, and %v with them", got, want)
			}
			marked := slices.Clone(kept)
			release.MarkReplaced(marked, "main")
			for _, gone := range release.Obsolete(marked) {
				kept = slices.DeleteFunc(kept, func(e release.Entry) bool { return e.ID == gone.ID })
			}
		}
	})
}

func TestABuildThatIsSentOverAndOverKeepsOnlyItsLastRun(t *testing.T) {
	list := entries("red", "green", "red", "green")
	release.MarkReplaced(list, "main")
	testkit.Same(t, "obsolete results", len(release.Obsolete(list)), 3)
}
