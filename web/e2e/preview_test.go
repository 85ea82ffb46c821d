package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/configs"
	"shipgrade/web/wire"
)

func (c *client) previewOf(draft, query string) configs.ScorecardPreview {
	c.site.t.Helper()
	return decode[configs.ScorecardPreview](c.api(http.MethodPost, "/configs/default/preview"+query, draft).want(http.StatusOK))
}

// live sends the editor's form as its script does.
func (s *pageForm) live() *goquery.Document {
	s.client.site.t.Helper()
	return s.sendTo(s.form.AttrOr("data-preview", ""), s.values()).want(http.StatusOK).page()
}

func TestThePreviewMarksAndCountsFlipsWithAndWithoutScript(t *testing.T) {
	member := newSite(t).browser(app.Member)
	for _, passed := range []int64{passB, passA, 995, 994, passC} {
		member.submit(run{m: tests(passed)})
	}
	form := member.editor()
	equal(t, "before any change", text(form.form.Find("#preview-headline .fix")), "No verdict would change in 5 reports.")
	form.set(regressionField+"floor", "A")
	for how, page := range map[string]*goquery.Document{"button": form.press("Preview").want(http.StatusOK).page(), "script": form.live()} {
		equal(t, how+": headline", text(page.Find("#preview-headline .fix")), "2 of 5 would turn Not ready.")
		equal(t, how+": rows, newest first", attrs(page.Find("#preview-rows > li"), "class"), []string{"same", "flip not_ready", "same", "same", "flip not_ready"})
		equal(t, how+": where reports fell", text(page.Find("#spread-regression > .hint")), "3 of 5 below the floor")
	}
	row := form.set(regressionField+"floor", "B", regressionField+"boundaries.b", "97,9").live().Find("#preview-rows > li").First()
	equal(t, "verdicts", texts(row.Find(".verdict")), []string{"Not ready", "Ready"})
	equal(t, "Regression and Trend, before and after", texts(row.Find(".letter-change .chip")), []string{"C", "B", "C", "A"})
	contains(t, text(row), "2.00 → 3.50")
}

func TestEveryPieceOfALivePreviewHasItsPlaceOnThePage(t *testing.T) {
	form := newSite(t).browser(app.Member).editor()
	pieces := form.set(regressionField+"weight", "heavy").live()
	for _, id := range attrs(pieces.Find("[data-live]"), "id") {
		equal(t, "places for "+id, form.form.Find(`[id="`+id+`"]`).Length(), 1)
	}
	contains(t, text(pieces.Find("#n-regression")), "Weight must be a number")
	equal(t, "headline", text(pieces.Find("#preview-headline")), "Mend the marked fields to see the preview.")
}

func TestThePreviewCountsEachWayAVerdictTurns(t *testing.T) {
	member := newSite(t).token(app.Member)
	equal(t, "with no report", member.previewOf("{}", "").Headline, "There is no graded report to preview with yet.")
	member.submit(run{m: tests(passA)})
	member.submit(run{m: everyFamily()})
	equal(t, "headline", member.previewOf("readiness: {families: {regression: {floor: C}, coverage: {required: true}}}", "").Headline,
		"1 of 2 would turn Not graded and 1 of 2 would turn Ready.")
}

func TestAStricterRungDoesNotReadAsAFallInTrend(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{m: tests(996)})
	member.submit(run{m: tests(996)})
	for _, limit := range []string{"1", "2"} {
		draft := member.previewOf("readiness: {families: {regression: {boundaries: {a: 100}}}}", "?limit="+limit).Reports[0].Draft
		equal(t, "Regression and Trend with limit "+limit,
			[]grader.Letter{draft.Row(grader.Regression).Letter, draft.Row(grader.Trend).Letter}, []grader.Letter{grader.B, grader.A})
	}
	member.submit(run{m: tests(995)})
	draft := member.previewOf("readiness: {families: {regression: {boundaries: {a: 99.6}}}}", "?limit=1").Reports[0].Draft
	equal(t, "a fall that only the draft sees", draft.Row(grader.Trend).Letter, grader.C)
}

func TestTheSavedConfigPreviewsToTheSavedGrades(t *testing.T) {
	const saved = "readiness: {latency_goal_ms: {p99: 400}, families: {trend: {role: blocks}, security: {role: advises, weight: 2}}}"
	admin := newSite(t).configure(saved).token(app.Admin)
	faster := everyFamily()
	faster.Performance.Latency.P99, faster.Regression = new(300.0), tests(passA).Regression
	first := admin.submit(run{m: faster})
	second := admin.submit(run{m: everyFamily(), rerunOf: first.ID})
	admin.submit(run{m: tests(passF), branch: "feature"})
	made := admin.accept(second, terms(grader.Choice{Kind: grader.AcceptBaseline}, 7))
	admin.submit(run{m: everyFamily()})
	admin.reopen(made).want(http.StatusOK)
	admin.submit(run{m: everyFamily()})
	preview := admin.previewOf(saved, "")
	equal(t, "headline", preview.Headline, "No verdict would change in 5 reports.")
	for _, r := range preview.Reports {
		equal(t, "marks", r.Draft.Marks(), r.Saved.Marks())
		equal(t, "score", r.Draft.Score, r.Saved.Score)
		equal(t, "confidence", r.Draft.Confidence, r.Saved.Confidence)
	}
}

func TestAVerdictThatDiffersOnlyByAnAcceptanceIsNoFlip(t *testing.T) {
	member := newSite(t).browser(app.Member)
	r := member.submit(run{m: failingWith(fault("GET /a", "$.a", 30), fault("GET /b", "$.b", 25))})
	member.accept(r, terms(worst(r), 7))
	rows := member.editor().set(regressionField+"floor", "C").live().Find("#preview-rows > li")
	equal(t, "while the saved floor still blocks", attrs(rows, "class"), []string{"flip ready"})

	member.accept(r, terms(grader.Choice{Finding: keyAt(r, grader.Regression, 1)}, 7))
	page := member.page("/configs/default")
	equal(t, "verdicts", texts(page.Find("#preview-rows .verdict")), []string{"Not ready", "Ready"})
	contains(t, text(page.Find("#preview-rows > li.same")), "Only because of an acceptance")
	equal(t, "headline", text(page.Find("#preview-headline .fix")), "No verdict would change in 1 report.")
	equal(t, "by_acceptance", member.previewOf("{}", "").Reports[0].ByAcceptance, true)

	row := member.editor().set("readiness.families.performance.role", "blocks", regressionField+"role", "advises", "readiness.families.mock_fidelity.role", "advises").live().Find("#preview-rows > li")
	equal(t, "under a draft that takes the next Ready away", texts(row.Find(".verdict")), []string{"Not ready", "Ready", "Not graded"})
	contains(t, text(row), "accepted. A rerun:")
}

func TestThePreviewTakesTheNewestGradedReportsOfItsConfig(t *testing.T) {
	admin := newSite(t).browser(app.Admin)
	var newest report.Report
	for range 11 {
		newest = admin.submit(run{m: tests(passA)})
	}
	admin.submit(run{})
	admin.submit(run{m: tests(passA), ungraded: true})
	admin.submit(run{service: "search"})
	admin.api(http.MethodPut, "/configs/other", "{}").want(http.StatusOK)
	admin.api(http.MethodPatch, "/services/search", `{"config": "other"}`).want(http.StatusOK)
	admin.submit(run{service: "search", m: tests(passA)})
	for query, want := range map[string]int{"": 10, "?limit=1": 1, "?limit=200": 11} {
		reports := admin.previewOf("{}", query).Reports
		equal(t, "reports for "+query, len(reports), want)
		equal(t, "the first", reports[0].ID, newest.ID)
	}
	equal(t, "rows on request", admin.editor().set("limit", "25").live().Find("#preview-rows > li").Length(), 11)
	admin.api(http.MethodPost, "/configs/default/preview?limit=201", "{}").blames("limit")
	admin.api(http.MethodPost, "/configs/default/preview?limit=-1", "{}").blames("limit")
	admin.api(http.MethodPost, "/configs/default/preview", "readiness: {trend_window_days: 0}").blames(windowField)
}

func TestAGoalForAPercentileThatWasNotMeasuredPreviewsAsNA(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{m: everyFamily()})
	equal(t, "Performance", lettersOf(member.previewOf("readiness: {latency_goal_ms: {p95: 1}}", "").Reports[0].Draft)[grader.Performance], grader.NA)
}

// With the one writing connection held by the test, whatever answers has used a read-only one.
func TestThePreviewRunsOnAConnectionThatCannotWrite(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	member.submit(run{m: tests(passB)})
	member.submit(run{m: tests(passB)})
	form, before := member.editor().set(regressionField+"floor", "A"), s.onDisk()
	s.update(func(*db.Tx) error {
		for _, headline := range []string{text(form.live().Selection), form.press("Preview").body, member.previewOf(floorA, "").Headline} {
			contains(t, headline, "2 of 2 would turn Not ready")
		}
		return nil
	})
	equal(t, "the files are as they were", s.onDisk() == before, true)
	err := s.store.View(t.Context(), func(tx *db.Tx) error { return tx.AddEvent(t.Context(), db.Event{}) })
	if err == nil {
		t.Fatal("a write went through the reading connection")
	}
	contains(t, err.Error(), "read", "only")
}

func TestThePreviewCountsTheSubmitsThatAGoalWouldRefuse(t *testing.T) {
	const goal = `{"readiness": {"latency_goal_ms": {"p95": 400}}}`
	s := newDocumentedSite(t)
	member := s.token(app.Member)
	member.submit(run{m: everyFamily()})
	member.submit(run{m: tests(passA)})
	equal(t, "headline", member.previewOf(goal, "").Headline, "1 of 2 would be refused for lack of a p95.")
	s.configure(goal)
	member.api(http.MethodPost, "/reports", run{m: everyFamily()}.json()).problem(http.StatusUnprocessableEntity)
	contains(t, text(member.page("/configs/default").Find("#preview-rows > li").Last()), "Refused", "has no p95")
	equal(t, "without the goal", member.previewOf("{}", "").Headline, "1 of 2 would no longer be refused.")
}

func TestThePreviewGradesAReportThatLackedARequiredFamily(t *testing.T) {
	member := newDocumentedSite(t).configure("readiness: {families: {coverage: {required: true}}}").token(app.Member)
	equal(t, "verdict", member.verdictOf(tests(passA)), grader.NotGraded)
	member.submit(run{m: tests(passC)})
	member.finish(member.submit(run{}).ID, wire.FinishInput{Status: report.Error}).want(http.StatusOK)
	equal(t, "as saved", text(member.page("/configs/default").Find("#preview-headline .fix")), "No verdict would change in 2 reports.")
	equal(t, "without required", member.previewOf("{}", "").Headline, "1 of 2 would turn Not ready and 1 of 2 would turn Ready.")
}

func TestNoPreviewBlamesAnEditForAnEarlierSave(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	member.submit(run{m: tests(passB)})
	member.iterate("", issue("quality", "major", "a"))
	member.rollOut("", "", 99)
	s.configure("readiness: {families: {regression: {floor: A}}}\nquality: {threshold: 100}\nrollout: {min_match_ratio: 0.9}")
	for _, tab := range []string{"", "?section=quality", "?section=rollout"} {
		page := member.page("/configs/default" + tab)
		contains(t, text(page.Find("#preview-headline .fix")), "would change in 1 ")
		contains(t, text(page.Find("#preview-rows > li").Not(".flip")), "Not because of this edit")
	}
	row := member.editor().set(regressionField+"floor", "B").live().Find("#preview-rows > li.flip")
	equal(t, "on going back", texts(row.Find(".verdict")), []string{"Not ready", "Ready"})
}

func TestAFreshCopyPreviewsWithTheReportsOfItsOriginal(t *testing.T) {
	admin := newSite(t).browser(app.Admin)
	admin.submit(run{m: tests(passA)})
	admin.submit(run{service: "search"})
	admin.form("/configs", "name", "strict").redirect()
	contains(t, text(admin.page("/configs/strict").Find("#preview-rows")), "orders")
	admin.api(http.MethodPatch, "/services/search", `{"config": "strict"}`).want(http.StatusOK)
	r := admin.submit(run{service: "search", m: tests(passA)})
	admin.form("/configs", "name", "copy", "from", "strict").redirect()
	admin.form("/configs", "name", "another", "from", "copy").redirect()
	page := admin.page("/configs/another")
	equal(t, "reports", attrs(page.Find("#preview-rows a"), "href"), []string{"/reports/" + r.ID})
	contains(t, text(page.Find("#borrowed")), "copied from")
}

func TestAWithdrawnReportCountsInNoPreviewAndInNoLaterStreak(t *testing.T) {
	s, admin := siteWithToken(t, app.Admin)
	send := func(passed int64) report.Report {
		s.advance(time.Minute)
		return admin.submit(run{m: tests(passed)})
	}
	first, mistake, last := send(passB), send(passA), send(passB)
	equal(t, "Trend as graded", lettersOf(last.Readiness)[grader.Trend], grader.C)
	admin.withdraw(mistake)
	draft := admin.previewOf("{}", "?limit=1").Reports[0].Draft
	equal(t, "compared with", draft.Previous.ID, first.ID)
	equal(t, "Trend in the preview", lettersOf(draft)[grader.Trend], grader.A)

	next := send(passB)
	equal(t, "held for, across it", next.Readiness.Families[0].HeldFor, 3)
	admin.withdraw(first)
	row := send(passB).Readiness.Families[0]
	equal(t, "held for, without the first", row.HeldFor, 3)
	equal(t, "held since", row.HeldSince.ID, last.ID)
}

func TestThePreviewNamesEachReportsJob(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{build: "v1", job: "unit", m: tests(passA)})
	member.submit(run{build: "v1", job: "e2e", m: tests(passA)})
	equal(t, "rows", texts(member.page("/configs/default").Find("li.same a")), []string{"orders v1 e2e", "orders v1 unit"})
}
