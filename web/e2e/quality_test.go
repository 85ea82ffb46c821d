package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"shipgrade/grader/quality"
	"shipgrade/grader/release"
	"shipgrade/web/app"
)

// iterate sends an iteration of the service shop, with more members of its JSON.
func (c *client) iterate(more string, issues ...string) quality.Result {
	c.site.t.Helper()
	body := `{"service": "shop", "build": "v1", ` + more + `"issues": [` + strings.Join(issues, ",") + `]}`
	return decode[quality.Result](c.api(http.MethodPost, "/quality/iterations", body).want(http.StatusCreated))
}

func issue(dimension, severity, title string) string {
	return fmt.Sprintf(`{"dimension": %q, "severity": %q, "title": %q, "tool": "Lint", "rule": "r"}`, dimension, severity, title)
}

func (c *client) runLabel(r quality.Result) string {
	return text(c.page("/quality/runs/" + r.Run.ID).Find("#verdict-word"))
}

func TestAnIterationsPageSaysWhatPullsItDown(t *testing.T) {
	s := newDocumentedSite(t)
	member := s.token(app.Member)
	r := member.iterate(`"checked": ["quality"], `, issue("quality", "major", "Logs password=hunter2hunter2"), issue("quality", "critical", "<b>Crash</b>"))
	page := member.page("/quality/iterations/" + r.ID)
	contains(t, text(page.Find("#verdict")), "Not Successful", "84.0", "Threshold 85", "fix 1 critical", "<b>Crash</b>")
	contains(t, text(page.Find("#quality")), "42.0", "1 critical", "−50.0", "1 major", "−8.0", "Failing: 1 critical")
	contains(t, text(page.Find("#integrity")), "100.0", "not checked")
	contains(t, text(page.Find("#issues tbody tr").First()), "Crash", "+42.0", "+12.5 Score")
	equal(t, "the secret is stored", strings.Contains(s.onDisk(), "hunter2"), false)
}

func TestIssuesArePagedAndSearched(t *testing.T) {
	member := newDocumentedSite(t).token(app.Member)
	issues := []string{`{"dimension": "quality", "severity": "critical", "title": "Mended", "resolved": true}`}
	for i := range 51 {
		issues = append(issues, issue("quality", "minor", fmt.Sprintf("Nit %d", i)))
	}
	path := "/quality/iterations/" + member.iterate("", append(issues, issue("integrity", "major", "100% broken"))...).ID
	rows := func(address string) int { return member.page(address).Find("#issues tbody tr").Length() }
	equal(t, "first page", rows(path), 50)
	equal(t, "next page", rows(strings.TrimSuffix(member.page(path).Find("a[rel=next]").AttrOr("href", ""), "#issues")), 2)
	for query, want := range map[string]int{"q=%25": 1, "q=NIT+50": 1, "dimension=integrity": 1, "severity=critical": 0, "state=resolved": 1} {
		equal(t, query, rows(path+"?"+query), want)
	}
	member.get(path + "?severity=blocker").want(http.StatusUnprocessableEntity)
	contains(t, member.api(http.MethodGet, path+"/issues?limit=1", "").want(http.StatusOK).body, "100% broken", `"next":"`)
}

func TestATimelineMarksMovesAndNotes(t *testing.T) {
	member := newDocumentedSite(t).token(app.Member)
	run := "/quality/runs/" + member.iterate("", issue("quality", "major", "a")).Run.ID
	member.form(run+"/notes", "text", " ").want(http.StatusUnprocessableEntity)
	member.form(run+"/notes", "text", "Split the function").redirect()
	member.iterate("", issue("integrity", "major", "b"))
	page := member.page(run)
	equal(t, "rows", attrs(page.Find("#timeline tbody tr"), "class"), []string{"iteration", "note", "iteration"})
	equal(t, "marks", texts(page.Find("#timeline .move .unseen")), []string{"stable", "stable", "regressing", "improving", "stable"})
	equal(t, "notes in the picture", page.Find("line.noted").Length(), 1)
	older := decode[quality.Timeline](member.api(http.MethodGet, run+"?after=2", ""))
	equal(t, "the older page", []int{len(older.Iterations), len(older.Notes)}, []int{1, 1})
	equal(t, "a mark across pages", decode[quality.Timeline](member.api(http.MethodGet, run+"?limit=1", "")).Iterations[0].Trend.Previous, 1)
}

func TestAFinishedRunKeepsItsLabelAndTheNextIterationStartsAnother(t *testing.T) {
	member := newDocumentedSite(t).token(app.Member)
	first := member.iterate(`"team": "checkout", `, issue("quality", "critical", "a"))
	equal(t, "label", member.runLabel(first), "In progress")
	member.form("/quality/runs/" + first.Run.ID + "/finish").redirect()
	member.form("/quality/runs/" + first.Run.ID + "/finish").want(http.StatusConflict)
	second := member.iterate(`"finish": true, `)
	equal(t, "the new run", []string{second.Run.Title(), member.runLabel(second)}, []string{"main #2", "Successful"})
	equal(t, "label", member.runLabel(first), "Run finished · not Successful · 1 critical")
	member.iterate(`"files_built": 0, "branch": "unfinished", `)
	equal(t, "runs", member.page("/quality?team=checkout&state=finished").Find("#runs tbody tr").Length(), 2)
	contains(t, text(member.page("/quality/leaderboard").Find("tbody")), "shop", "93.5", "1 of 2 runs")
	contains(t, text(member.page("/quality/leaderboard?by=team").Find("tbody")), "checkout", "93.5")
	member.site.advance(8 * day)
	contains(t, text(member.page("/quality/leaderboard?days=7").Find(".empty")), "--finish")
}

func TestAGreenJobCannotHideARedOneUntilThatIsWithdrawn(t *testing.T) {
	admin := newDocumentedSite(t).token(app.Admin)
	red := admin.iterate(`"job": "axe", `, issue("accessibility", "critical", "a"))
	admin.iterate(`"job": "lint", "finish": true, `)
	contains(t, admin.runLabel(red), "not Successful")
	admin.form("/quality/iterations/"+red.ID+"/withdraw", "reason", "Wrong site").redirect()
	equal(t, "label", admin.runLabel(red), "Successful")
	admin.form("/quality/iterations/" + red.ID + "/restore").redirect()
	contains(t, admin.runLabel(red), "not Successful")
}

func TestTheQualityTabPreviewsAndPastIterationsStay(t *testing.T) {
	member := newDocumentedSite(t).token(app.Member)
	before := member.iterate("", issue("quality", "minor", "b"), issue("quality", "major", "a"))
	edit := func(action, name, value string) *reply {
		return member.form("/configs/default?section=quality", "version", "1", "action", action, name, value)
	}
	const mapping = "lint | r = integrity critical"
	contains(t, edit("preview", "quality.mappings", mapping).want(http.StatusOK).body, "1 of 1 would turn Not Successful")
	contains(t, edit("save", "quality.mappings", "lint = blocker").want(http.StatusUnprocessableEntity).body, "Entry 1 must end in")
	contains(t, edit("save", "quality.weights.quality", "0,3").want(http.StatusUnprocessableEntity).body, "Quality must be in quarter steps")
	edit("save", "quality.mappings", mapping).redirect()
	equal(t, "the saved field", text(member.page("/configs/default?section=quality").Find("textarea")), mapping)
	after := member.iterate(`"job": "later", `, issue("quality", "minor", "a"))
	contains(t, text(member.page("/quality/iterations/"+after.ID).Find("#issues tbody")), "critical", "mapped by the config from minor in Quality")

	bundle := decode[release.Bundle](member.api(http.MethodGet, "/services/shop/bundle?build=v1", "").want(http.StatusOK))
	for i, want := range []quality.Result{before, after} {
		card, err := bundle.Quality[i].Regrade()
		check(t, err)
		equal(t, "graded again", card, want.Scorecard)
	}
	equal(t, "differences", bundle.Verify(bundle.WrittenBy), nil)
}

func TestABadIterationIsRefusedByFieldAndStoresNothing(t *testing.T) {
	member := newSite(t).token(app.Member)
	for body, field := range map[string]string{
		`"issues": []`:  "build",
		`"build": "v1"`: "issues",
		`"build": "v1", "issues": [], "successful": true`:              "successful",
		`"build": "v1", "issues": [], "team": "a\nb"`:                  "team",
		`"build": "v1", "issues": [], "checked": ["speed"]`:            "checked.0",
		`"build": "v1", "issues": [` + issue("quality", "", "a") + `]`: "issues.0.severity",
	} {
		p := member.api(http.MethodPost, "/quality/iterations", `{"service": "shop", `+body+`}`).problem(http.StatusUnprocessableEntity)
		equal(t, body, p.Errors[0].Field, field)
	}
	upload := multipartBody(field("service", "shop"), field("build", "v1"), file("review.json", `{"issues": [`))
	contains(t, member.do(http.MethodPost, "/quality/new", multipartType, strings.NewReader(upload)).want(http.StatusUnprocessableEntity).body, "review.json", "cut short")
	member.get("/services/shop").want(http.StatusNotFound)
	contains(t, text(member.page("/quality").Find(".empty")), "shipgrade quality")
}

func TestEachQualityPageLeadsToTheFormForAnotherIteration(t *testing.T) {
	s := newSite(t)
	member, viewer := s.token(app.Member), s.token(app.Viewer)
	r := member.iterate(`"run": "nightly", "job": "lint", `)
	for path, want := range map[string][]string{
		"/quality/leaderboard": {"", "", ""}, "/quality?service=shop": {"shop", "", ""},
		"/quality/runs/" + r.Run.ID: {"shop", "nightly", "lint"}, "/quality/iterations/" + r.ID: {"shop", "nightly", "lint"},
	} {
		values := member.formOn(member.follow(member.page(path).Find("#add-iteration")), "form[enctype]").values()
		equal(t, "from "+path, []string{values.Get("service"), values.Get("run"), values.Get("job")}, want)
		equal(t, "a viewer's links", viewer.page(path).Find("#add-iteration").Length(), 0)
	}
}
