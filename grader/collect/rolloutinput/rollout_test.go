package rolloutinput

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/collect/regression"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/rollout"
	"shipgrade/grader/testkit"
)

func oldAndNew(files fstest.MapFS) Pair {
	return Pair{collect.Input{FS: files, Path: "old", Name: "old"}, collect.Input{FS: files, Path: "new", Name: "new"}}
}

func shadowsOf(pairs ...string) *Request {
	return &Request{Shadows: []Pair{oldAndNew(collecttest.Tree(pairs...))}}
}

func benchmarksOf(before, after string) *Request {
	return &Request{Benchmarks: new(oldAndNew(collecttest.Tree("old", before, "new", after)))}
}

func documentsOf(contents ...string) *Request {
	req := &Request{}
	for i, content := range contents {
		name := fmt.Sprint(i, ".json")
		req.Documents = append(req.Documents, collect.Input{FS: collecttest.Tree(name, content), Path: name, Name: name})
	}
	return req
}

func mustRollOut(t *testing.T, req *Request) *rollout.Record {
	t.Helper()
	e, err := Read(t.Context(), req)
	testkit.Must(t, err)
	return rollout.NewRecord(rollout.SettingsOf(grader.RolloutConfig{}), e)
}

// shadowOutline gives each scenario's counts and first diverging frame.
func shadowOutline(r *rollout.Record) string {
	var lines []string
	for _, s := range r.Scenarios() {
		line := fmt.Sprintf("%s %s %d/%d/%d", s.Name, s.Outcome, s.BaselineFrames, s.CandidateFrames, s.MatchedFrames)
		if d := s.First; d != nil {
			line += fmt.Sprintf(" #%d %s", d.Frame, d.Where)
			for _, side := range []*string{d.Baseline, d.Candidate} {
				line += "|"
				if side != nil {
					line += *side
				}
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestALineIsAFrame(t *testing.T) {
	long, wide := strings.Repeat("line\n", 2*batchLines), strings.Repeat("x", batchBytes)+"\n"
	for _, c := range [][3]string{
		{"a\nb\n", "\ufeffa\r\nb", "new matched 2/2/2"},
		{"a\nb\nc\n", "a\nx\nc\n", "new diverged 3/3/2 #2 |b|x"},
		{"a\n", "", "new diverged 1/0/0 #1 |a|"},
		{"", "", "new empty 0/0/0"},
		{"\n", "\n", "new empty 0/0/0"},
		{"\n", "a\n", "new diverged 1/1/0 #1 ||a"},
		{`{"cut": `, `{"cut": `, "new matched 1/1/1"},
		{long, long + "more\n", "new diverged 8192/8193/8192 #8193 ||more"},
		{"a\n" + wide + long, "b\nshort\n" + long, "new diverged 8194/8194/8192 #1 |a|b"},
	} {
		collecttest.Equal(t, shadowOutline(mustRollOut(t, shadowsOf("old", c[0], "new", c[1]))), c[2])
	}
}

func TestAScenarioInOneFolderOnlyHasDiverged(t *testing.T) {
	r := mustRollOut(t, shadowsOf("old/a/same", "1", "new/a/same", "1", "old/gone", "", "new/added.har", collecttest.Capture("GET /a 200"), "new/.DS_Store", "\x00"))
	collecttest.Equal(t, shadowOutline(r), "added.har diverged 0/1/0 #1 ||GET /a; gone diverged 0/0/0; a/same matched 1/1/1")
	collecttest.Equal(t, r.Evidence.Notices, []string{"Skipped 1 file with no frames in a folder: new/.DS_Store."})
}

func TestACallIsAFrameThatMatchesAsInRegression(t *testing.T) {
	a, b := `GET /a 200 {"n":1}`, `GET /b 200 {"n":2}`
	for want, sides := range map[string][2][]string{
		"matched 2/2/2":                           {{a, b}, {b, `GET /a 200 {"n":1,"added":1}`}},
		"diverged 2/2/1 #2 GET /b $.n|2|3":        {{a, b}, {a, `GET /b 200 {"n":3,"added":1}`}},
		"diverged 1/1/0 #1 GET /a status|200|404": {{a}, {"GET /a 404"}},
		"diverged 1/1/0 #1 GET /a|200|":           {{a}, {b}},
		"diverged 1/2/1 #2 ||GET /b":              {{a}, {b, a}},
		"diverged 1/1/0 #1 GET /a|The service answered 503.|The service answered 503.": {{"GET /a 503"}, {"GET /a 503"}},
	} {
		collecttest.Equal(t, shadowOutline(mustRollOut(t, shadowsOf("old", collecttest.Capture(sides[0]...), "new", collecttest.Capture(sides[1]...)))), "new "+want)
	}
	req := shadowsOf("old", collecttest.Capture(a), "new", collecttest.Capture(`GET /a 200 {"n":5}`))
	req.Config.IgnoredPaths = []string{"$.n"}
	collecttest.Equal(t, mustRollOut(t, req).Scorecard.Verdict, rollout.Go)
	collecttest.Equal(t, mustRollOut(t, shadowsOf("old", collecttest.Capture(a), "new", collecttest.Capture(a))).Evidence.Notices, []string{"new: " + copiedSentence})
}

func TestExchangesAreComparedWithoutFiles(t *testing.T) {
	none := func(*evidence.Sink) error { return nil }
	one := func(sink *evidence.Sink) error {
		return sink.Exchanges.Send(&evidence.Exchange{Method: "GET", URL: &url.URL{Path: "/a"}, Status: 200})
	}
	for want, sides := range map[rollout.Outcome][2]regression.Exchanges{rollout.Matched: {one, one}, rollout.Diverged: {one, none}, rollout.Empty: {none, none}} {
		s, _, err := regression.CompareTraffic("live", config.Collection{}, sides[0], nil, sides[1])
		collecttest.Equal(t, err, nil)
		collecttest.Equal(t, s.Outcome(rollout.SettingsOf(grader.RolloutConfig{})), want)
	}
}

// runsOf writes results that take from nanos to a little longer.
func runsOf(name string, count int, nanos float64) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, "Benchmark%s \t100\t%.1f ns/op\t%d B/op\n", name, nanos+float64(i-count/2)/10, int(nanos))
	}
	return b.String()
}

func TestOnlyASignificantSlowdownFailsTheGate(t *testing.T) {
	packages := func(a, b float64) string { return "pkg: a\n" + runsOf("X", 5, a) + "pkg: b\n" + runsOf("X", 5, b) }
	for _, c := range [][3]string{
		{runsOf("A-8", 5, 100), runsOf("A-4", 5, 105), "A-4 pass [] []"},
		{runsOf("A", 5, 100), runsOf("A-4", 5, 105.1), "A-4 fail [] []"},
		{runsOf("A", 1, 100), runsOf("A", 1, 900), "A too_few_samples [] []"},
		{runsOf("A", 5, 100) + runsOf("B", 5, 1), runsOf("A", 5, 50) + runsOf("C", 5, 1), "A pass [B] [C]"},
		{runsOf("A", 5, 100) + runsOf("A-4", 5, 25), runsOf("A", 5, 100) + runsOf("A-4", 5, 100), "A-4 fail A pass [] []"},
		{runsOf("N-16", 5, 10) + runsOf("N-32", 5, 20), runsOf("N-16-8", 5, 20) + runsOf("N-32-8", 5, 20), "N-16-8 fail N-32-8 pass [] []"},
		{packages(100, 200), packages(200, 100), "a.X fail b.X pass [] []"},
	} {
		r, got := mustRollOut(t, benchmarksOf(c[0], c[1])), ""
		for _, row := range r.GateRows() {
			got += row.Name + " " + string(row.Status) + " "
		}
		collecttest.Equal(t, got+fmt.Sprint(r.Evidence.Gate.OnlyBefore, r.Evidence.Gate.OnlyAfter), c[2])
	}
}

const oneScenario = `{"scenarios": [{"name": "a", "baseline": ["f"], "candidate": ["f"]}]}`

func TestScenariosOfOneFileMayShareAName(t *testing.T) {
	named := func(name, frame string) string {
		return `{"name": "` + name + `", "baseline": ["f"], "candidate": ["` + frame + `"]}`
	}
	r := mustRollOut(t, documentsOf(`{"scenarios": [`+named("a", "f")+","+named("a (2)", "f")+","+named("a", "x")+`]}`))
	collecttest.Equal(t, shadowOutline(r), "a (3) diverged 1/1/0 #1 |f|x; a matched 1/1/1; a (2) matched 1/1/1")
}

func TestEvidenceThatCouldPassForMoreIsRefused(t *testing.T) {
	runs := runsOf("A", 5, 100)
	for want, req := range map[string]*Request{
		"no evidence was given":                             {},
		"0.json: it holds no evidence":                      documentsOf(`{}`),
		"0.json: the JSON is cut short":                     documentsOf(``),
		"1.json: benchmarks: unknown key":                   documentsOf(oneScenario, `{"benchmarks": []}`),
		"0.json: scenarios.0.candidate: is required":        documentsOf(`{"scenarios": [{"name": "a", "baseline": [], "candidate": null}]}`),
		"0.json: scenarios.0.baseline.1: must be text":      documentsOf(`{"scenarios": [{"name": "a", "baseline": ["", null], "candidate": ["", ""]}]}`),
		"0.json: scenarios.0.baseline: must be a list":      documentsOf(`{"scenarios": [{"name": "a", "baseline": "f", "candidate": "f"}]}`),
		"0.json: benchmark.0.budget: is required":           documentsOf(`{"benchmark": [{"metric": "a", "value": 1}]}`),
		"0.json: benchmark.0.value: must be at least 0":     documentsOf(`{"benchmark": [{"metric": "a", "value": -1, "budget": 0}]}`),
		"0.json and 1.json: scenarios.1.name: “a” is given": documentsOf(oneScenario, oneScenario),
		"1.json: runtime: differs":                          documentsOf(`{"runtime": {"resolved_lane": "a"}}`, `{"runtime": {"resolved_lane": "b"}}`),
		"1.json: queue_telemetry: differs":                  documentsOf(`{"queue_telemetry": {"dropped": 1}}`, `{"queue_telemetry": {}}`),
		"old and new: one is a folder":                      shadowsOf("old/a", "1", "new", "1"),
		"old and new: one is recorded traffic":              shadowsOf("old", collecttest.Capture("GET /a 200"), "new", ""),
		"old/a.har: it is empty":                            shadowsOf("old/a.har", "", "new/a.har", ""),
		"new: the JSON is cut short":                        shadowsOf("old", collecttest.Capture("GET /a 200"), "new", strings.TrimSuffix(collecttest.Capture("GET /a 200"), "]}}")),
		"new: line 2: it is not text":                       shadowsOf("old", "a\n", "new", "a\n\x00"),
		"new: it holds no result":                           benchmarksOf(runs, "PASS\nok  \tcart\t0.1s\n"),
		"new: line 6: the run failed":                       benchmarksOf(runs, runs+"--- FAIL: BenchmarkB\n"),
		"new: it lacks benchmarks that ran before":          benchmarksOf(runs+runsOf("B", 5, 1)+"PASS\n", runs),
		"new: line 6: a benchmark's result":                 benchmarksOf(runs, runs+"BenchmarkB 1 slow ns/op\n"),
		"old: line 1: ns/op must be a number":               benchmarksOf("BenchmarkA 1 NaN ns/op\n", runs),
	} {
		if _, err := Read(t.Context(), req); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got error %v, want one that starts %q", err, want)
		}
	}
}

func TestAnEmptyListIsAGateThatFailsAndNullIsNone(t *testing.T) {
	collecttest.Equal(t, mustRollOut(t, documentsOf(`{"benchmark": []}`)).Scorecard.BenchmarkStatus, rollout.Fail)
	collecttest.Equal(t, mustRollOut(t, documentsOf(`{"scenarios": [], "benchmark": null}`)).Scorecard.BenchmarkStatus, rollout.NotAttached)
}

// gradesOrRefuses holds any input to an error or a bundle.
func gradesOrRefuses(t *testing.T, req *Request) {
	if e, err := Read(t.Context(), req); err == nil {
		_, err := rollout.NewRecord(rollout.SettingsOf(grader.RolloutConfig{}), e).Bundle().JSON()
		collecttest.Equal(t, err, nil)
	}
}

func FuzzRolloutJSON(f *testing.F) {
	f.Add(oneScenario)
	f.Add(`{"benchmark": [{"metric": "a", "value": 1e-300, "budget": 1e30, "tolerance_pct": 0.1}], "runtime": {"resolved_lane": "a"}}`)
	f.Fuzz(func(t *testing.T, text string) { gradesOrRefuses(t, documentsOf(text)) })
}

func FuzzGoBenchmarks(f *testing.F) {
	f.Add(runsOf("A-8", 5, 100), "pkg: a\nUnit ns/op assume=exact\n"+runsOf("A", 4, 120))
	f.Fuzz(func(t *testing.T, before, after string) { gradesOrRefuses(t, benchmarksOf(before, after)) })
}

func FuzzShadowFiles(f *testing.F) {
	f.Add("a\r\nb", "a\n\xff")
	f.Add(collecttest.Capture(`GET /a 200 {"n":1}`), collecttest.Capture("GET /a 200 []", "GET /b 500"))
	f.Fuzz(func(t *testing.T, a, b string) { gradesOrRefuses(t, shadowsOf("old", a, "new", b)) })
}

func TestASecondBaselineExcusesOnlyWhatDiffersBetweenTheTwo(t *testing.T) {
	outline := func(pairs ...string) string {
		req := shadowsOf(pairs...)
		req.Noise = []collect.Input{{FS: req.Shadows[0].Baseline.FS, Path: "again", Name: "again"}}
		return shadowOutline(mustRollOut(t, req))
	}
	calls := func(load, total string) string {
		return collecttest.Capture(`GET /health 200 {"load":`+load+`}`, `GET /cart 200 {"total":`+total+`}`)
	}
	testkit.Same(t, "traffic", outline("old", calls("3", "10"), "again", calls("4", "10"), "new", calls("5", "11")), "new diverged 2/2/1 #2 GET /cart $.total|10|11")
	testkit.Same(t, "text in folders", outline("old/a", "up=3.5 ok\nup=4 ok\n", "again/a", "up=9 ok\nup=10 ok\n", "new/a", "up=1.25 ok\nup=2 bad\n"),
		"a diverged 2/2/1 #2 |up=4 ok|up=2 bad")

	req := shadowsOf("old/a", "1", "again/b", "2", "new/a", "3")
	req.Noise = []collect.Input{{FS: req.Shadows[0].Baseline.FS, Path: "again", Name: "again"}}
	_, err := Read(t.Context(), req)
	testkit.Same(t, "a second run of nothing", fmt.Sprint(err), "again/b: the baseline has no file of which this is a second run")
}
