package collect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"shipgrade/grader"
)

const (
	passing  = `<testcase name="adds"/>`
	failing  = `<testcase name="totals"><failure message="got 3"/></testcase>`
	measured = `{"measurements": {"regression": {"passed": 9, "total": 10}, "runtime_health": {"findings": []}}}`
)

func suite(cases ...string) string {
	return `<testsuite name="cart">` + strings.Join(cases, "") + `</testsuite>`
}

// tree makes a file system of names and contents in turn.
func tree(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return files
}

func request(files fs.FS, paths ...string) Request {
	var req Request
	for _, path := range paths {
		req.Evidence = append(req.Evidence, Input{files, path, path})
	}
	return req
}

func mustRun(t *testing.T, req Request) grader.Evidence {
	t.Helper()
	got, err := Run(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func wantError(t *testing.T, req Request, start string) {
	t.Helper()
	if _, err := Run(t.Context(), req); err == nil || !strings.HasPrefix(err.Error(), start) {
		t.Errorf("got error %v, want one that starts %q", err, start)
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func rateOf(e grader.Evidence) string {
	return fmt.Sprintf("%d of %d", e.Measurements.Regression.Passed, e.Measurements.Regression.Total)
}

func TestAFolderIsReadWholeInOrderAndSaysWhatFedWhat(t *testing.T) {
	got := mustRun(t, request(tree("out/z.xml", suite(passing), "out/deep/team", measured, "out/a.txt", "hello", "out/.keep", ""), "out"))
	wantEqual(t, got.Sources, []grader.Source{
		{Name: "out/deep/team", Kind: "Measurements JSON", Bytes: int64(len(measured)), Families: []grader.Family{grader.Regression, grader.RuntimeHealth}},
		{Name: "out/z.xml", Kind: "JUnit XML", Bytes: int64(len(suite(passing))), Families: []grader.Family{grader.Regression}},
	})
	wantEqual(t, got.Notices, []string{"Skipped 2 files of no known kind: out/.keep and out/a.txt."})
	wantEqual(t, got.Measurements.Regression.Parts, []grader.Part{{Passed: 9, Total: 10}, {Name: grader.PartTests, Passed: 1, Total: 1}})
}

func TestLostEvidenceIsAnErrorThatNamesTheFile(t *testing.T) {
	files := tree("notes.txt", "hello", "blank", "", "none/a.txt", "hello",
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
		wantError(t, request(files, "sums/a.json", path), want)
	}
	wantError(t, Request{}, "no evidence")
}

func TestLinksInAFolderAreFollowedButNotForever(t *testing.T) {
	files := tree("out/a.xml", suite(passing), "elsewhere/b.xml", suite(failing))
	files["out/more"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../elsewhere")}
	wantEqual(t, rateOf(mustRun(t, request(files, "out"))), "1 of 2")
	files["out/self"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../out")}
	wantError(t, request(files, "out"), "out/self/self/")
}

func TestFoldersNestToTheLimitAndNoFurther(t *testing.T) {
	nested := func(depth int) Request {
		return request(tree("out/"+strings.Repeat("d/", depth)+"a.xml", suite(passing)), "out")
	}
	wantEqual(t, rateOf(mustRun(t, nested(maxFolderDepth))), "1 of 1")
	wantError(t, nested(maxFolderDepth+1), "out/d/d/")
}

func TestAPipeIsReadOnlyWhenItIsNamed(t *testing.T) {
	files := tree("out/a.xml", suite(passing), "out/pipe", suite(failing))
	files["out/pipe"].Mode = fs.ModeNamedPipe
	wantEqual(t, mustRun(t, request(files, "out")).Notices, []string{"Skipped 1 file of no known kind: out/pipe."})
	wantEqual(t, rateOf(mustRun(t, request(files, "out/pipe"))), "0 of 1")
}

func TestTheSameContentCountsOnce(t *testing.T) {
	files := tree("out/a.xml", suite(passing), "out/b.xml", suite(failing), "copy.xml", "\ufeff"+suite(passing))
	got := mustRun(t, request(files, "out/a.xml", "out", "out/a.xml"))
	wantEqual(t, rateOf(got), "1 of 2")
	wantEqual(t, len(got.Sources), 2)
	wantEqual(t, len(got.Notices), 0)

	got = mustRun(t, request(files, "out", "copy.xml"))
	wantEqual(t, rateOf(got), "1 of 2")
	wantEqual(t, got.Notices, []string{"Left out 1 file with the same content as another: copy.xml (as out/a.xml)."})
}

func TestNoticesStayFewHoweverManyFilesThereAre(t *testing.T) {
	files := tree()
	for i := range maxNotices + 1 {
		files[fmt.Sprintf("%03d.png", i)] = &fstest.MapFile{Data: []byte("image")}
		files[fmt.Sprintf("%03d.xml", i)] = &fstest.MapFile{Data: fmt.Appendf(nil, `<testsuites tests="%d"><testsuite tests="1">%s</testsuite></testsuites>`, i+2, passing)}
	}
	got := mustRun(t, Request{Evidence: []Input{{files, ".", "out/"}}}).Notices
	wantEqual(t, len(got), maxNotices+2)
	wantEqual(t, got[0], "Skipped 101 files of no known kind: out/000.png, out/001.png, out/002.png, out/003.png, out/004.png and 96 more.")
	wantEqual(t, got[len(got)-1], "Left out: 1 more notice about single files.")
}

func TestSourcesAreTakenUpToWhatAReportHolds(t *testing.T) {
	req := request(tree("a.xml", suite(passing)), "a.xml")
	nearlyFull := func(room int) *reading {
		r := newReading(&req)
		for range grader.MaxSources - room {
			r.sources = append(r.sources, &source{Source: grader.Source{Name: "earlier", Kind: "JUnit XML"}})
		}
		return r
	}
	if _, err := nearlyFull(1).all(t.Context()); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := nearlyFull(0).all(t.Context()); err == nil || !strings.Contains(err.Error(), "at most 20,000 files") {
		t.Errorf("past the limit: %v", err)
	}
}

// cancelingFS cancels when a file is opened, so that only the reading of it can notice.
type cancelingFS struct {
	fstest.MapFS
	cancel func()
}

func (c cancelingFS) Open(name string) (fs.File, error) {
	c.cancel()
	return c.MapFS.Open(name)
}

func TestCancelingStopsTheReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	req := request(cancelingFS{tree("a.xml", suite(passing)), cancel}, "a.xml")
	if _, err := newReading(&req).all(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnErrorShowsNoSecretAndNoPathOfTheServer(t *testing.T) {
	req := Request{Evidence: []Input{{tree(), "uploads/7", "a.xml?token=hunter2\n"}}}
	wantError(t, req, "a.xml?token=[masked] : file does not exist")
}

func TestAScannedPlaceHasNoQuery(t *testing.T) {
	wantEqual(t, scannedPlace("/search?k=s3cr3t"), "/search")
}
