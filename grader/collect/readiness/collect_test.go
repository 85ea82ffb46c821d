package readiness

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/rollout"
	"shipgrade/grader/testkit"
)

const (
	passing  = `<testcase name="adds"/>`
	failing  = `<testcase name="totals"><failure message="got 3"/></testcase>`
	measured = `{"measurements": {"regression": {"passed": 9, "total": 10}, "runtime_health": {"findings": []}}}`
)

func suite(cases ...string) string {
	return `<testsuite name="cart">` + strings.Join(cases, "") + `</testsuite>`
}

func mustRun(t *testing.T, req collect.Request) grader.Evidence {
	t.Helper()
	got, err := Run(t.Context(), req)
	testkit.Must(t, err)
	return got
}

func wantError(t *testing.T, req collect.Request, start string) {
	t.Helper()
	if _, err := Run(t.Context(), req); err == nil || !strings.HasPrefix(err.Error(), start) {
		t.Errorf("got error %v, want one that starts %q", err, start)
	}
}

func rateOf(e grader.Evidence) string {
	return fmt.Sprintf("%d of %d", e.Measurements.Regression.Passed, e.Measurements.Regression.Total)
}

func TestAFolderIsReadWholeInOrderAndSaysWhatFedWhat(t *testing.T) {
	got := mustRun(t, collecttest.Request(collecttest.Tree("out/z.xml", suite(passing), "out/deep/team", measured, "out/a.txt", "hello", "out/.keep", ""), "out"))
	collecttest.Equal(t, got.Sources, []grader.Source{
		{Name: "out/deep/team", Kind: "Measurements JSON", Bytes: int64(len(measured)), Families: []grader.Family{grader.Regression, grader.RuntimeHealth}},
		{Name: "out/z.xml", Kind: "JUnit XML", Bytes: int64(len(suite(passing))), Families: []grader.Family{grader.Regression}},
	})
	collecttest.Equal(t, got.Notices, []string{"Skipped 2 files of no known kind: out/.keep and out/a.txt."})
	collecttest.Equal(t, got.Measurements.Regression.Parts, []grader.Part{{Passed: 9, Total: 10}, {Name: grader.PartTests, Passed: 1, Total: 1}})
}

func TestLostEvidenceIsAnErrorThatNamesTheFile(t *testing.T) {
	files := collecttest.Tree("notes.txt", "hello", "blank", "", "none/a.txt", "hello",
		"empty/a.xml", suite(passing), "empty/b.xml", "",
		"cut/a.xml", suite(passing), "cut/b.xml", "<testsuite>\n"+passing,
		"sums/a.json", measured, "sums/b.json", `{"measurements": {"coverage": {"passed": 1}}}`,
		"dangling/a.xml", suite(passing))
	files["dangling/b"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("gone")}
	for path, want := range map[string]string{
		"gone.xml":  "gone.xml: file does not exist",
		"notes.txt": "notes.txt: it is of no known kind; the known kinds are JUnit XML",
		"blank":     "blank: it is empty",
		"none":      "none: the folder holds no file of a known kind",
		"empty":     "empty/b.xml: it is empty",
		"cut":       "cut/b.xml: line 2, column 24: the XML is cut short",
		"sums":      "sums/b.json: measurements.coverage.passed:",
		"dangling":  "dangling/b: file does not exist",
	} {
		wantError(t, collecttest.Request(files, "sums/a.json", path), want)
	}
	wantError(t, collect.Request{}, "no evidence")
}

func TestLinksInAFolderAreFollowedButNotForever(t *testing.T) {
	files := collecttest.Tree("out/a.xml", suite(passing), "elsewhere/b.xml", suite(failing))
	files["out/more"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../elsewhere")}
	collecttest.Equal(t, rateOf(mustRun(t, collecttest.Request(files, "out"))), "1 of 2")
	files["out/self"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../out")}
	wantError(t, collecttest.Request(files, "out"), "out/self/self/")
}

func TestFoldersNestToTheLimitAndNoFurther(t *testing.T) {
	nested := func(depth int) collect.Request {
		return collecttest.Request(collecttest.Tree("out/"+strings.Repeat("d/", depth)+"a.xml", suite(passing)), "out")
	}
	collecttest.Equal(t, rateOf(mustRun(t, nested(32))), "1 of 1")
	wantError(t, nested(33), "out/d/d/")
}

func TestAPipeIsReadOnlyWhenItIsNamed(t *testing.T) {
	files := collecttest.Tree("out/a.xml", suite(passing), "out/pipe", suite(failing))
	files["out/pipe"].Mode = fs.ModeNamedPipe
	collecttest.Equal(t, mustRun(t, collecttest.Request(files, "out")).Notices, []string{"Skipped 1 file of no known kind: out/pipe."})
	collecttest.Equal(t, rateOf(mustRun(t, collecttest.Request(files, "out/pipe"))), "0 of 1")
}

func TestTheSameContentCountsOnce(t *testing.T) {
	files := collecttest.Tree("out/a.xml", suite(passing), "out/b.xml", suite(failing), "copy.xml", "\ufeff"+suite(passing))
	got := mustRun(t, collecttest.Request(files, "out/a.xml", "out", "out/a.xml"))
	collecttest.Equal(t, rateOf(got), "1 of 2")
	collecttest.Equal(t, len(got.Sources), 2)
	collecttest.Equal(t, len(got.Notices), 0)

	got = mustRun(t, collecttest.Request(files, "out", "copy.xml"))
	collecttest.Equal(t, rateOf(got), "1 of 2")
	collecttest.Equal(t, got.Notices, []string{"Left out 1 file with the same content as another: copy.xml (as out/a.xml)."})
}

func TestNoticesStayFewHoweverManyFilesThereAre(t *testing.T) {
	files := collecttest.Tree()
	for i := range 101 {
		files[fmt.Sprintf("%03d.png", i)] = &fstest.MapFile{Data: []byte("image")}
		files[fmt.Sprintf("%03d.xml", i)] = &fstest.MapFile{Data: fmt.Appendf(nil, `<testsuite tests="%d" skipped="999">%s</testsuite>`, i+2, passing)}
	}
	got := mustRun(t, collect.Request{Evidence: []collect.Input{{FS: files, Path: ".", Name: "out/"}}}).Notices
	collecttest.Equal(t, len(got), 102)
	collecttest.Equal(t, got[0], "Skipped 101 files of no known kind: out/000.png, out/001.png, out/002.png, out/003.png, out/004.png and 96 more.")
	collecttest.Equal(t, got[len(got)-1], "Left out: 1 more notice about single files.")
}

func TestAnErrorShowsNoSecretAndNoPathOfTheServer(t *testing.T) {
	req := collect.Request{Evidence: []collect.Input{{FS: collecttest.Tree(), Path: "uploads/7", Name: "a.xml?token=hunter2\n"}}}
	wantError(t, req, "a.xml?token=[masked] : file does not exist")
}

func wantNoticeWith(t *testing.T, got grader.Evidence, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(got.Notices, "\n"), part) {
		t.Errorf("no notice says %q: %q", part, got.Notices)
	}
}

func TestAFileInTheWrongRoleIsPointedOut(t *testing.T) {
	got := mustRun(t, collecttest.Request(collecttest.Tree("a.xml", suite(passing), "a.log", collecttest.AccessLog("GET /carts 200")), "a.xml", "a.log"))
	wantNoticeWith(t, got, "a.log. An access log counts only as production traffic")
	req := collecttest.Request(collecttest.Tree("a.xml", suite(passing)), "a.xml")
	req.Noise = collecttest.NamedInputs("noise", postgresLog("BEGIN"), listing(podJSON("ci/cart-0", healthy)))
	wantNoticeWith(t, mustRun(t, req), "SQL statements of 1 file: noise0")
	wantNoticeWith(t, mustRun(t, req), "noise1. Pods and events count only")
	wantError(t, collecttest.Exercising([]string{"GET /carts 200"}, suite(passing)), "access0: only an access log")
	wantError(t, collecttest.Exercising([]string{"GET /carts 200"}, `{"method":"GET","path":"/carts","status":200}`), "access0: line 1: the request has no time")
}

func TestReadinessSkipsRolloutFilesInAFolder(t *testing.T) {
	const oneScenario = `{"scenarios": [{"name": "a", "baseline": ["f"], "candidate": ["f"]}]}`
	bundle, err := rollout.NewRecord(rollout.Settings{}, rollout.Evidence{Scenarios: []rollout.Scenario{rollout.Compare("a", []string{"f"}, []string{"f"})}}).Bundle().JSON()
	collecttest.Equal(t, err, nil)
	files := collecttest.Tree("r/a.xml", suite(`<testcase name="a"/>`), "r/shadow.json", oneScenario, "r/bundle.json", bundle)
	collecttest.Equal(t, mustRun(t, collecttest.Request(files, "r")).Notices,
		[]string{"Skipped 2 files of the Rollout scorecard: r/bundle.json and r/shadow.json. Rollout JSON counts only with shipgrade rollout."})
	wantError(t, collecttest.Request(files, "r/shadow.json"), "r/shadow.json: it belongs to the Rollout scorecard")
}
