package readiness

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/testkit"
)

func browserCall(path string, millis int, response string) string {
	return fmt.Sprintf(`{"time": %d, "request": {"method": "GET", "url": "http://localhost%s"}, "response": {%s}}`, millis, path, response)
}

func TestCacheHitsWaterDownNeitherLatencyNorFailures(t *testing.T) {
	hits := strings.Repeat(","+browserCall("/a", 1, `"status": 200, "_transferSize": 0`), 200)
	got := mustRun(t, collecttest.Request(collecttest.Tree("now", collecttest.HAR(browserCall("/a", 700, `"status": 200`), browserCall("/b", 9, `"status": 500`)+hits)), "now"))
	collecttest.Equal(t, trafficOutline(got)[0], "[{traffic 1 2}] [{calls answered by a cache, a service worker or the test 200}]")
	collecttest.Equal(t, []float64{*got.Measurements.Performance.Latency.P99, float64(got.Measurements.Performance.Transactions)}, []float64{700, 202})
}

func TestACallWithNoWaitingTimeGivesNoPercentile(t *testing.T) {
	call := `{"time": 3, "timings": {"wait": -1, "receive": 3}, ` + browserCall("/a", 3, `"status": 200`)[len(`{"time": 3,`):]
	got := mustRun(t, collecttest.Request(collecttest.Tree("now", collecttest.HAR(call)), "now"))
	collecttest.Equal(t, got.Measurements.Performance, nil)
	wantNoticeWith(t, got, "Performance was not measured")
	got = mustRun(t, collecttest.Request(collecttest.Tree("now", collecttest.HAR(call, browserCall("/b", 80, `"status": 200`))), "now"))
	collecttest.Equal(t, *got.Measurements.Performance.Latency.P50, 80)
}

func TestWhatTheBrowserAnsweredIsAPartnerThatCanOnlyFail(t *testing.T) {
	page := browserCall("/", 5, `"status": 204`)
	served, cancelled := browserCall("/a", 5, `"status": 200, "content": {"text": "1"}`), browserCall("/a", 5, `"status": -1, "_failureText": "net::ERR_ABORTED"`)
	cached := strings.Replace(served, `"status"`, `"_transferSize": 0, "status"`, 1)
	for _, c := range []struct {
		recorded, now []string
		want          string
	}{
		{[]string{page, served}, []string{page, cached}, "1 of 1"},
		{[]string{page, served}, []string{page, strings.Replace(cached, `"1"`, `"2"`, 1)}, "1 of 2"},
		{[]string{page, cached}, []string{page}, "1 of 1"},
		{[]string{page, cached}, []string{page, served}, "2 of 2"},
		{[]string{page, served}, []string{page, cancelled}, "1 of 2"},
		{[]string{page, cancelled}, []string{page, served}, "1 of 1"},
	} {
		if got := rateOf(mustRun(t, against(collecttest.HAR(c.recorded...), collecttest.HAR(c.now...)))); got != c.want {
			t.Errorf("%v against %v: got %s, want %s", c.now, c.recorded, got, c.want)
		}
	}
}

func attachedHAR(name string) string {
	return collecttest.HAR(browserCall("/cart", 5, `"status": 200, "content": {"size": 9, "_file": "`+name+`"}`))
}

func zipOf(t *testing.T, pairs ...string) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	testkit.Must(t, w.AddFS(collecttest.Tree(pairs...)))
	testkit.Must(t, w.Close())
	return out.String()
}

func TestAttachedBodiesAreCompared(t *testing.T) {
	files := collecttest.Tree("old/t.har", attachedHAR("a.json"), "old/a.json", `{"sum": 1}`, "new/t.har", attachedHAR("bodies/b.json"), "new/bodies/b.json", `{"sum": 2}`,
		"new.zip", zipOf(t, "har.har", attachedHAR("b.json"), "b.json", `{"sum": 2}`))
	for _, path := range []string{"new/t.har", "new", "new.zip"} {
		req := collecttest.Request(files, path)
		req.Recording = []collect.Input{{FS: files, Path: "old/t.har", Name: "old/t.har"}}
		collecttest.Equal(t, trafficOutline(mustRun(t, req)), []string{"[{traffic 0 1}] []", "1 value_changed · GET /cart · $.sum 1 2"})
	}
}

func TestAnAttachedBodyIsNoEvidence(t *testing.T) {
	stale := "out/" + strings.Repeat("a", 40) + ".json"
	files := collecttest.Tree("out/t.har", attachedHAR("body.xml"), "out/body.xml", suite(failing), stale, "", "out/tests.xml", suite(passing))
	for _, req := range []collect.Request{collecttest.Request(files, "out"), collecttest.Request(files, stale, "out/body.xml", "out/t.har", "out/tests.xml")} {
		got := mustRun(t, req)
		collecttest.Equal(t, fmt.Sprint(rateOf(got), got.Notices), "2 of 2[]")
	}
}

func TestAnAttachedBodyMustLieInTheHARsFolder(t *testing.T) {
	for name, want := range map[string]string{
		"gone.json": "it is missing", "../secret": "not a plain file within", "/secret": "not a plain file within",
		"link": "not a plain file within", "up/secret": "not a plain file within",
	} {
		files := collecttest.Tree("out/t.har", attachedHAR(name), "secret", "1")
		files["out/link"] = &fstest.MapFile{Data: []byte("../secret"), Mode: fs.ModeSymlink}
		files["out/up"] = &fstest.MapFile{Data: []byte(".."), Mode: fs.ModeSymlink}
		if _, err := Run(t.Context(), collecttest.Request(files, "out/t.har")); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want an error that says %q", name, err, want)
		}
	}
}

func TestAZipIsReadOnlyIfItIsAWholeHARAndNothingElse(t *testing.T) {
	har := collecttest.HAR(browserCall("/a", 5, `"status": 200`))
	wantError(t, collecttest.Request(collecttest.Tree("a.zip", zipOf(t, "a.har", har, "tests.xml", suite(failing))), "a.zip"), "a.zip: it is of no known kind")
	wantError(t, collecttest.Request(collecttest.Tree("out/a.zip", zipOf(t, "a.har", har)[:80], "out/t.xml", suite(passing)), "out"), "out/a.zip: the zip of a HAR cannot be read")
	wantError(t, collecttest.Request(collecttest.Tree("a.zip", zipOf(t, "a.har", strings.Repeat(" ", 65<<20))), "a.zip"), "a.zip: the zip of a HAR cannot be read: it expands")
}
