package e2e

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

const multipartType = "multipart/form-data; boundary=BOUNDARY"

// A part is one field or file of a multipart form.
type part struct{ disposition, content string }

func field(name, value string) part { return part{fmt.Sprintf("name=%q", name), value} }

func file(name, content string) part {
	return part{fmt.Sprintf(`name="evidence"; filename=%q`, name), content}
}

func multipartBody(parts ...part) string {
	var body strings.Builder
	for _, p := range parts {
		fmt.Fprintf(&body, "--BOUNDARY\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n", p.disposition, p.content)
	}
	return body.String() + "--BOUNDARY--"
}

func (c *client) upload(parts ...part) *reply { return c.uploadRaw(multipartBody(parts...) + "\r\n") }

// uploadRaw also checks that the upload left no file behind, whatever came of it.
func (c *client) uploadRaw(body string) *reply {
	c.site.t.Helper()
	r := c.do(http.MethodPost, "/reports/new", multipartType, strings.NewReader(body))
	left, err := os.ReadDir(c.site.options.UploadDir)
	check(c.site.t, err)
	equal(c.site.t, "files left in the upload folder", len(left), 0)
	return r
}

// junit writes some tests that pass, and one that fails for each message.
func junit(passing int, failures ...string) string {
	var cases strings.Builder
	for i := range passing {
		fmt.Fprintf(&cases, `<testcase name="passes %d"/>`, i)
	}
	for i, message := range failures {
		fmt.Fprintf(&cases, `<testcase name="fails %d"><failure message="%s"/></testcase>`, i, html.EscapeString(message))
	}
	return `<testsuite name="Cart">` + cases.String() + `</testsuite>`
}

func TestAServerOutlivesTheLossOfItsUploadFolder(t *testing.T) {
	s := newSite(t)
	check(t, os.Remove(s.options.UploadDir))
	s.browser(app.Member).upload(field("service", "orders"), file("unit.xml", junit(1))).redirect()
	check(t, os.Remove(s.options.UploadDir))
	s.token(app.Submitter).api(http.MethodPost, "/reports", padded(wire.MaxBody+1)).want(http.StatusCreated)
}

func TestAnUploadLandsOnTheVerdictOfAllItsFiles(t *testing.T) {
	member := newSite(t).browser(app.Member)
	form := member.page("/reports/new").Find(`form[enctype="multipart/form-data"]`)
	equal(t, "the file input", attrs(form.Find("input[type=file][multiple]"), "name"), []string{"evidence", "recording", "noise", "production"})

	path := member.upload(field("service", " orders "), field("build", "v1"), field("branch", "fix"), field("job", "unit"),
		file("../../unit.xml", junit(19)), file("unit.xml", junit(0, "expected 1"))).redirect()
	page := member.page(path)
	equal(t, "verdict", text(page.Find("#verdict-word")), "Not ready")
	equal(t, "sources", texts(page.Find("#provenance li code")), []string{"unit.xml", "unit.xml"})
	r := member.report(strings.TrimPrefix(path, "/reports/"))
	equal(t, "labels", r.Labels, grader.Labels{Service: "orders", Build: "v1", Branch: "fix", Job: "unit"})
	equal(t, "measured", r.Readiness.Row(grader.Regression).Measured, "95% pass, 1 failed test")
}

func TestAnUploadsExitCodeCounts(t *testing.T) {
	member := newSite(t).browser(app.Member)
	for _, c := range [][3]string{{"", junit(1), "Ready"}, {"0", junit(1), "Ready"}, {"2", junit(1), "Not ready"}, {"2", "<testsuite", "Not ready"}} {
		page := member.page(member.upload(field("service", "orders"), field("exit_code", c[0]), file("a.xml", c[1])).redirect())
		equal(t, "verdict at exit code "+c[0], text(page.Find("#verdict-word")), c[2])
	}
	member.upload(field("service", "orders"), field("exit_code", "red"), file("a.xml", junit(1))).want(http.StatusUnprocessableEntity)
	for code, want := range map[string]string{"": "Not ready", "0": "Ready"} {
		path := member.upload(field("service", "carts"), field("exit_code", code), file("a.xml", junit(1)), file("b.xml", "<testsuites/>")).redirect()
		equal(t, "an empty file at exit code "+code, text(member.page(path).Find("#verdict-word")), want)
	}
}

func TestAnUploadIsGradedWithTheStoredConfig(t *testing.T) {
	member := newSite(t).configure(`{"readiness": {"any_failure_blocks": [], "families": {"regression": {"floor": "A"}}}}`).browser(app.Member)
	page := member.page(member.upload(field("service", "orders"), file("a.xml", junit(99, "expected 1"))).redirect())
	contains(t, text(page.Find("#verdict .summary")), "Blocked by Regression at B (needs A).")
}

func TestABadUploadKeepsWhatWasTypedAndStoresNothing(t *testing.T) {
	orders, good := field("service", "orders"), file("good.xml", junit(5))
	for name, c := range map[string]struct {
		parts       []part
		field, says string
	}{
		"no service":     {[]part{good}, "service", "Service is required"},
		"a bad service":  {[]part{field("service", "a b"), good}, "service", "only letters"},
		"a long label":   {[]part{orders, field("job", strings.Repeat("x", 5000)), good}, "job", "at most 200"},
		"no file chosen": {[]part{orders, file("", "")}, "evidence", "at least one"},
		"an empty file":  {[]part{orders, good, file("empty.xml", "")}, "evidence", "empty.xml"},
		"a cut-off file": {[]part{orders, good, file("cut.xml", junit(5, "x")[:90])}, "evidence", "cut.xml"},
		"an unknown kind": {
			[]part{orders, good, file("notes.txt", "all fine")}, "evidence", "notes.txt",
		},
		"counts that do not add up": {
			[]part{orders, file("m.json", `{"measurements": {"regression": {"passed": 2, "total": 1}}}`)}, "evidence", "m.json",
		},
		"a file under another field's name": {
			[]part{orders, good, {`name="evidence2"; filename="failed.xml"`, junit(0, "x")}}, "evidence", "evidence2",
		},
		"too many fields":      {append([]part{orders, good}, slices.Repeat([]part{field("x", "")}, 99)...), "evidence", "at most 100"},
		"results sent as text": {[]part{orders, good, field("evidence", junit(0, "x"))}, "evidence", "file name"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			r := s.browser(app.Member).upload(append([]part{field("build", "v7")}, c.parts...)...)
			page := r.want(http.StatusUnprocessableEntity).page()
			contains(t, text(page.Find("#n-"+c.field+" .problem")), c.says)
			equal(t, "the build as typed", page.Find("#f-build").AttrOr("value", ""), "v7")
			if strings.Contains(r.body, s.options.UploadDir) {
				t.Error("the page names the server's upload folder")
			}
			s.wantNothingStored()
		})
	}
}

func TestAnUploadCutAnywhereIsNeverGradedOnTheFilesThatArrived(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	whole := multipartBody(field("service", "orders"), file("passed.xml", junit(1)), file("failed.xml", junit(0, "x")))
	for end := range len(whole) {
		if r := member.uploadRaw(whole[:end]); r.status != http.StatusUnprocessableEntity {
			t.Errorf("cut after %q: status %d", whole[max(0, end-30):end], r.status)
		}
	}
	s.wantNothingStored()
	equal(t, "verdict", text(member.page(member.uploadRaw(whole).redirect()).Find("#verdict-word")), "Not ready")
}

func TestAnUploadTakesFiveThousandFiles(t *testing.T) {
	t.Parallel()
	member := newSite(t).browser(app.Member)
	parts := []part{field("service", "orders"), field("build", "v1")}
	for range 5000 {
		parts = append(parts, file("a.xml", junit(1)))
	}
	member.upload(parts...).want(http.StatusSeeOther)
	refusal := member.upload(append(parts, file("a.xml", junit(1)))...).want(http.StatusUnprocessableEntity)
	contains(t, text(refusal.page().Find("#n-evidence .problem")), "at most 5,000 files")
}

func TestAFormThatIsNotMultipartIsRefused(t *testing.T) {
	s := newSite(t)
	page := s.browser(app.Member).form("/reports/new", "service", "orders").want(http.StatusUnprocessableEntity).page()
	contains(t, text(page.Find("#n-evidence .problem")), "multipart/form-data")
	s.wantNothingStored()
}

func TestASubmitterWhoUploadsLandsOnTheVerdict(t *testing.T) {
	submitter := newSite(t).browser(app.Submitter)
	page := submitter.page(submitter.upload(field("service", "orders"), file("a.xml", junit(1))).redirect())
	equal(t, "verdict", text(page.Find("#verdict-word")), "Ready")
}

func TestAMisspeltLabelRefusesAnUpload(t *testing.T) {
	s := newSite(t)
	body := multipartBody(field("service", "orders"), field("brnach", "fix"), file("unit.xml", junit(1)))
	p := s.token(app.Submitter).do(http.MethodPost, "/api/v1/uploads", multipartType, strings.NewReader(body)).problem(http.StatusUnprocessableEntity)
	contains(t, p.Errors.For("brnach"), "branch")
	s.wantNothingStored()
}

func TestAnUploadedDocumentThatQuotesALogIsNoLog(t *testing.T) {
	const quoted = "2026-10-24 14:02:00.000 UTC [7] LOG:  statement: SELECT 1\n"
	member := newSite(t).browser(app.Member)
	for name, content := range map[string]string{"NOTES.MD": "The server logged\n" + quoted, "notes.txt": "# Notes\n```\n" + quoted + "```\n"} {
		page := member.upload(field("service", "orders"), file(name, content)).want(http.StatusUnprocessableEntity).page()
		contains(t, text(page.Find("form")), name, "no known kind")
	}
	member.upload(field("service", "orders"), file("unit.xml", junit(1)), file("postgres.log", quoted)).redirect()
}

func TestAnUploadedRolloutTakesASecondRunOfTheBaseline(t *testing.T) {
	member := newDocumentedSite(t).token(app.Member)
	side := func(name, content string) part {
		return part{fmt.Sprintf(`name=%q; filename="%s.txt"`, name, name), content}
	}
	body := multipartBody(field("service", "orders"), field("build", "v1"), side("baseline", "up 3"), side("noise", "up 4"), side("candidate", "up 5"))
	contains(t, text(member.land(member.do(http.MethodPost, "/rollouts/new", multipartType, strings.NewReader(body))).Find("#verdict")), "1 of 1 frame matched")
}

func TestEveryUploadFormAsksForThePipeline(t *testing.T) {
	member := newSite(t).browser(app.Member)
	for _, path := range []string{"/reports/new", "/quality/new", "/rollouts/new"} {
		equal(t, path, member.page(path+"?pipeline=77").Find(`input[name="pipeline"]`).AttrOr("value", ""), "77")
	}
}
