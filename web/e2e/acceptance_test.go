package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/testhistory"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/wire"
)

const selectionForm = "#findings form.card"

// confirm records the acceptance that a page proposes, and returns the page that follows.
func (c *client) confirm(page *goquery.Document, pairs ...string) *goquery.Document {
	c.site.t.Helper()
	return c.land(c.formOn(page, "#confirm").set("reason", "Known rounding change").set(pairs...).press("Accept"))
}

// acceptedFields sends measurements and returns the fields of the Regression findings that are accepted.
func (c *client) acceptedFields(r run) []string {
	c.site.t.Helper()
	return listedFindings(c.page(familyPath(c.submit(r), grader.Regression) + "?state=accepted"))
}

func TestAnAcceptanceLiftsTheLetterFreezesTheVerdictAndMakesTheNextReportReady(t *testing.T) {
	const note = "The verdict does not move: an acceptance never changes a graded report's verdict"
	member := newSite(t).browser(app.Member)
	r := member.submit(run{m: tests(960)})
	proposal := member.follow(member.page(familyPath(r, grader.Regression)).Find(".finding a.button"))
	contains(t, text(proposal.Find("#effect")), "It covers 1 finding", "96% pass → 100% pass", "2.00 → 4.00", "stays Not ready", "would be Ready")
	equal(t, "letters before and after", texts(proposal.Find("#effect .chip")), []string{"C", "A"})
	equal(t, "the report before confirming", member.report(r.ID).Readiness, r.Readiness)

	family := member.confirm(proposal)
	contains(t, text(family.Find("#grade")), "lifted from C")
	contains(t, text(family.Find("#accepted")), "owner member", "until Nov 7, 2026 UTC", "every build")
	tab := member.page("/reports/" + r.ID)
	contains(t, text(tab.Find("#verdict")), "Not ready", "Blocked by Regression at C (needs B).", "4.00 of 4", "2.00 without acceptances")
	equal(t, "grade history", texts(tab.Find("#grades tbody th")), []string{"1. Graded", "2. Accepted GET /orders/{id} · $.total"})
	for _, path := range []string{"/reports/" + r.ID, familyPath(r, grader.Security), "/", "/reports", "/services/orders"} {
		contains(t, text(member.page(path).Find("main")), note)
	}
	equal(t, "the next report", member.verdictOf(tests(960)), grader.Ready)
	equal(t, "another service", member.submit(run{service: "search", m: tests(960)}).Readiness.Verdict, grader.NotReady)
}

func TestASelectionAcceptsExactlyWhatWasTicked(t *testing.T) {
	member := newSite(t).browser(app.Member)
	m := failingWith(fault("GET /a", "first", 30), fault("GET /a", "second", 25), fault("GET /a", "third", 2))
	r := member.submit(run{m: m})
	form := member.open(familyPath(r, grader.Regression), selectionForm)
	contains(t, alert(form.press("Accept the selected").want(http.StatusUnprocessableEntity).page()), "choose at least one finding")
	proposal := form.tick(keyAt(r, grader.Regression, 0), keyAt(r, grader.Regression, 2)).press("Accept the selected").want(http.StatusOK).page()
	equal(t, "next verdict", text(proposal.Find("#next-verdict")), "would be Not ready")
	equal(t, "why", text(proposal.Find("#still-blocking")), "Regression at C (needs B)")
	contains(t, text(member.confirm(proposal).Find("#frozen")), "Still blocking on its own: Regression at C (needs B).")
	equal(t, "accepted on the next report", member.acceptedFields(run{m: m}), []string{"first", "third"})
}

func TestARefusedAcceptanceKeepsWhatWasTypedAndChosen(t *testing.T) {
	member := newSite(t).browser(app.Member)
	r := member.submit(run{build: "v1", m: tests(960)})
	form := member.formOn(member.follow(member.page(familyPath(r, grader.Regression)).Find(".finding a.button")), "#confirm")
	form.set("reason", "", "owner", "", "until", daysOn(91), "this_build_only", "true")
	page := form.press("Accept").want(http.StatusUnprocessableEntity).page()
	equal(t, "problems", []string{beside(page, "reason"), beside(page, "owner"), beside(page, "until")},
		[]string{"Reason is required.", "Owner is required.", "End date must be 2027-01-22 at the latest: the policy allows 90 days."})
	equal(t, "the form", member.formOn(page, "#confirm").values(), form.values())
	equal(t, "the report", member.report(r.ID).Readiness, r.Readiness)
	contains(t, text(member.confirm(page, "owner", "payments team", "until", daysOn(90)).Find("#accepted")), "build v1 only")
}

func TestWiderKindsAreOfferedInTheWordsOfTheFinding(t *testing.T) {
	for title, c := range map[string]struct {
		finding grader.Finding
		offers  []string
	}{
		"test_failed in cart": {*grader.TestFinding(grader.CheckTestFailed, testhistory.Name{Suite: "cart", Name: "rounds"}),
			[]string{"This finding", "This test in any suite", "Every such failure in this suite"}},
		"body on GET /a": {fault("GET /a", "", 1), []string{"This finding", "This check on this endpoint"}},
	} {
		admin := newSite(t).browser(app.Admin)
		c.finding.Part = grader.PartTests
		m := &grader.Measurements{Regression: &grader.Rate{Passed: 1, Total: 2, Parts: []grader.Part{{Name: grader.PartTests, Passed: 1, Total: 2}}, Findings: []grader.Finding{c.finding}}}
		offers := admin.follow(admin.page(familyPath(admin.submit(run{m: m}), grader.Regression)).Find(".finding a.button")).Find(".pills a")
		equal(t, "offers", texts(offers), c.offers)
		contains(t, text(admin.follow(offers.Last()).Find("#effect")), "later findings: "+title+".")
	}
}

func TestEachWiderKindCoversWhatItSaysOnLaterReports(t *testing.T) {
	status, both := fault("GET /legacy/a", "status", 3), fault("GET /legacy/a", "total, vat", 2)
	status.Check, both.Check = "status", "body, status"
	first := failingWith(fault("GET /legacy/a", "total", 30), fault("GET /new", "name", 20))
	later := failingWith(fault("GET /legacy/a", "total", 30), fault("GET /new", "name", 20),
		fault("GET /new", "total", 6), fault("GET /legacy/a", "tax", 5), fault("GET /legacy/b/c", "deep", 4), status, both)
	for link, want := range map[string][]string{
		"This finding": {"total"}, "This field on any endpoint": {"total", "total"}, "This check on this endpoint": {"total", "tax"},
		"Accept by path glob": {"total", "tax", "status", "total, vat"}, "Accept all as a baseline": {"total", "name"},
	} {
		admin := newSite(t).browser(app.Admin)
		page := admin.page(familyPath(admin.submit(run{m: first}), grader.Regression))
		choice := `main a:contains("` + link + `")`
		if page.Find(choice).Length() == 0 {
			page = admin.follow(page.Find(".finding a.button").First())
		}
		page = admin.follow(page.Find(choice))
		if link == "Accept by path glob" {
			form := admin.formOn(page, "main form[method=get]")
			contains(t, beside(form.set("glob", "/legacy").press("Show").want(http.StatusUnprocessableEntity).page(), "glob"), "must match a finding")
			page = form.set("glob", "/legacy/*").press("Show").want(http.StatusOK).page()
		}
		admin.confirm(page)
		equal(t, link, admin.acceptedFields(run{m: later}), want)
	}
}

func TestABaselineTakesOneFamilyOrAll(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	r := admin.submit(run{m: everyFamily()})
	one := lettersOf(admin.accept(r, terms(grader.Choice{Kind: grader.AcceptBaseline, Family: grader.Security}, 7)).Report.Readiness)
	equal(t, "of one", []grader.Letter{one[grader.Regression], one[grader.Security], one[grader.RuntimeHealth]}, []grader.Letter{"C", "A", "C"})
	all := lettersOf(admin.accept(r, terms(grader.Choice{Kind: grader.AcceptBaseline}, 7)).Report.Readiness)
	equal(t, "of all", []grader.Letter{all[grader.Regression], all[grader.RuntimeHealth], all[grader.Coverage]}, []grader.Letter{"A", "A", "C"})
}

func TestScopeIsEveryBuildOrOneAndAlwaysEveryBranch(t *testing.T) {
	for _, c := range []struct {
		thisBuildOnly bool
		otherBuilds   grader.Verdict
	}{{false, grader.Ready}, {true, grader.NotReady}} {
		member := newSite(t).token(app.Member)
		r := member.submit(run{build: "v1", m: tests(960)})
		in := terms(worst(r), 7)
		in.ThisBuildOnly = c.thisBuildOnly
		member.accept(r, in)
		for build, want := range map[string]grader.Verdict{"v1": grader.Ready, "v2": c.otherBuilds, "": c.otherBuilds} {
			equal(t, "build "+build, member.submit(run{build: build, branch: "feature", m: tests(960)}).Readiness.Verdict, want)
		}
	}
}

func TestWithNoBuildLabelOneBuildIsOneCommit(t *testing.T) {
	member := newSite(t).token(app.Member)
	push := func(commit string) report.Report {
		return member.push(commit, "main", "unit", suite(20, "x"), func(in *wire.SubmitInput) { in.Build = "" })
	}
	r := push("a")
	in := terms(worst(r), 7)
	in.ThisBuildOnly = true
	member.accept(r, in)
	equal(t, "that commit and the next", []grader.Verdict{push("a").Readiness.Verdict, push("b").Readiness.Verdict}, []grader.Verdict{grader.Ready, grader.NotReady})
}

func TestAnAcceptanceEndsWithItsDayInUTCByTheServersClockAtGrading(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	r := member.submit(run{m: tests(960)})
	lifted := member.accept(r, terms(worst(r), 0)).Report
	s.advanceTo(1, -2*time.Millisecond)
	running := member.submit(run{})
	s.advanceTo(1, -time.Millisecond)
	ready := member.submit(run{m: tests(960)})
	equal(t, "in the last millisecond", ready.Readiness.Verdict, grader.Ready)
	s.advanceTo(1, 0)
	equal(t, "at midnight, whenever it says it started", member.submit(run{m: tests(960), started: epoch}).Readiness.Verdict, grader.NotReady)
	equal(t, "begun before midnight", decode[report.Report](member.finish(running.ID, completed(tests(960)))).Readiness.Verdict, grader.NotReady)
	equal(t, "the Ready report afterwards", member.report(ready.ID), ready)
	equal(t, "the lifted report afterwards", member.report(r.ID), *lifted)
}

func TestTheEndDateRunsFromTodayToThePolicysLimit(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	r := member.submit(run{m: manyFaults(10)})
	s.configure(weekPolicy) // the service's policy now, not the report's
	s.advanceTo(1, -time.Second)
	for days, status := range map[int]int{-1: 422, 0: 201, 7: 201, 8: 422} {
		member.tryAccept(r, terms(nth(r, days+1), days)).want(status)
	}
	s.advanceTo(1, 0)
	member.tryAccept(r, terms(worst(r), 0)).blames("until")
	member.accept(r, terms(worst(r), 8))
	for _, until := range []string{"", "2026-10-32", "2026-10-3", "2026-10-26T00:00:00Z"} {
		in := terms(worst(r), 0)
		in.Until = until
		member.tryAccept(r, in).blames("until")
	}
}

func TestThePolicyAndTheRoleDecideWhoMayAcceptWhat(t *testing.T) {
	for policy, allowed := range map[string]map[app.Role][]grader.AcceptanceKind{
		"":                  {app.Member: {"finding"}, app.Admin: {"finding", "field", "check", "glob", "baseline"}},
		"admins_only: true": {app.Admin: {"finding", "field", "check", "glob", "baseline"}},
		"wildcards: false":  {app.Member: {"finding"}, app.Admin: {"finding", "baseline"}},
		"baselines: false":  {app.Member: {"finding"}, app.Admin: {"finding", "field", "check", "glob"}},
	} {
		s := newSite(t).configure("readiness: {acceptance_policy: {" + policy + "}}")
		r := s.token(app.Submitter).submit(run{m: tests(960)})
		key := worst(r).Finding
		for _, role := range []app.Role{app.Viewer, app.Member, app.Admin} {
			c := s.token(role)
			if role != app.Admin {
				offered := c.page(familyPath(r, grader.Regression)).Find(`main a[href*="/accept?"]`).Length()
				equal(t, policy+": links offered to a "+string(role), offered, len(allowed[role]))
			}
			var got []grader.AcceptanceKind
			for _, choice := range []grader.Choice{
				{Kind: "finding", Finding: key}, {Kind: "field", Finding: key}, {Kind: "check", Finding: key},
				{Kind: "glob", Family: grader.Regression, Glob: "**"}, {Kind: "baseline"},
			} {
				if answer := c.tryAccept(r, terms(choice, 7)); answer.status != http.StatusForbidden {
					made := decode[acceptances.Accepted](answer.want(http.StatusCreated))
					got = append(got, made.Acceptance.Kind)
					c.reopen(made).want(http.StatusOK)
				}
			}
			equal(t, policy+": kinds open to a "+string(role), got, allowed[role])
		}
	}
}

func TestAChoiceThatMakesNoSenseNamesItsField(t *testing.T) {
	s, admin := siteWithToken(t, app.Admin)
	r := admin.submit(run{m: everyFamily()})
	key, cookie := worst(r).Finding, keyAt(r, grader.Security, 0)
	for _, c := range []struct {
		field  string
		choice grader.Choice
	}{
		{"finding", grader.Choice{}},
		{"finding", grader.Choice{Findings: []string{key, "unknown"}}},
		{"findings", grader.Choice{Findings: []string{key, cookie}}},
		{"finding", grader.Choice{Kind: "field", Finding: cookie}},
		{"finding", grader.Choice{Kind: "baseline", Finding: key}},
		{"glob", grader.Choice{Finding: key, Glob: "**"}},
		{"glob", grader.Choice{Kind: "glob", Family: grader.Regression, Glob: "/**/x"}},
		{"family", grader.Choice{Kind: "glob", Glob: "**"}},
		{"kind", grader.Choice{Kind: "baseline", Family: grader.Performance}},
	} {
		admin.tryAccept(r, terms(c.choice, 7)).blames(c.field)
	}
	s.token(app.Member).tryAccept(r, terms(grader.Choice{Kind: "findings", Finding: key}, 7)).blames("kind")
	equal(t, "the report", admin.report(r.ID), r)
}

func TestASelectionHoldsTwoHundredFindings(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{m: manyFaults(201)})
	var keys []string
	for n := range 201 {
		keys = append(keys, keyAt(r, grader.Regression, n))
	}
	member.tryAccept(r, terms(grader.Choice{Findings: keys}, 7)).blames("findings")
	equal(t, "measured", member.accept(r, terms(grader.Choice{Findings: keys[1:]}, 7)).Report.Readiness.Families[0].Measured, "99.9% pass")
}

func TestOnlyAGradedReportThatIsNotWithdrawnCanBeAcceptedFrom(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	withdrawn := admin.submit(run{m: tests(960)})
	admin.withdraw(withdrawn)
	for _, r := range []report.Report{withdrawn, admin.submit(run{m: tests(960), ungraded: true}), admin.submit(run{})} {
		admin.tryAccept(r, terms(worst(withdrawn), 7)).problem(http.StatusConflict)
	}
}

func TestNoKindOfAcceptanceCoversAServiceThatNeverBecameReady(t *testing.T) {
	admin := newSite(t).configure("readiness: {families: {runtime_health: {role: blocks}}}").token(app.Admin)
	m := &grader.Measurements{RuntimeHealth: &grader.Runtime{Findings: []grader.Finding{
		{Check: grader.CheckNeverReady, Field: "pod", Count: 1}, {Check: grader.CheckRestart, Field: "pod", Count: 1},
	}}}
	r := admin.submit(run{m: m})
	never, restart := keyAt(r, grader.RuntimeHealth, 0), keyAt(r, grader.RuntimeHealth, 1)
	equal(t, "boxes", attrs(admin.page(familyPath(r, grader.RuntimeHealth)).Find("input[name=findings]"), "value"), []string{restart})
	for _, kind := range []grader.AcceptanceKind{"finding", "field", "check"} {
		admin.tryAccept(r, terms(grader.Choice{Kind: kind, Finding: never}, 7)).blames("finding")
	}
	for _, choice := range []grader.Choice{{Kind: "field", Finding: restart}, {Kind: "baseline"}, {Kind: "glob", Family: grader.RuntimeHealth, Glob: "**"}} {
		equal(t, "letter", lettersOf(admin.accept(r, terms(choice, 7)).Report.Readiness)[grader.RuntimeHealth], grader.F)
	}
	equal(t, "the next report", admin.verdictOf(m), grader.NotReady)
}

func TestAFindingCoveredTwiceCountsOnceAndStaysCoveredByEither(t *testing.T) {
	member := newSite(t).token(app.Admin)
	m := failingWith(fault("GET /a", "accepted", 30), fault("GET /a", "open", 21))
	r := member.submit(run{m: m})
	first, second := member.accept(r, terms(worst(r), 7)), member.accept(r, terms(grader.Choice{Kind: "field", Finding: worst(r).Finding}, 7))
	equal(t, "measured", second.Report.Readiness.Families[0].Measured, "97.9% pass")
	equal(t, "the next report", member.verdictOf(m), grader.NotReady)
	member.reopen(second).want(http.StatusOK)
	equal(t, "with one reopened", member.acceptedFields(run{m: m}), []string{"accepted"})
	member.reopen(first).want(http.StatusOK)
	equal(t, "with both reopened", member.acceptedFields(run{m: m}), []string{})
}

func TestWhatIsAcceptedGetsNoSecondAcceptance(t *testing.T) {
	s := newSite(t)
	member, admin := s.token(app.Member), s.token(app.Admin)
	r := member.submit(run{m: manyFaults(3)})
	first := member.accept(r, terms(nth(r, 0), 7))
	equal(t, "a double click", member.accept(r, terms(nth(r, 0), 7)), first)
	contains(t, admin.tryAccept(r, terms(nth(r, 0), 7)).problem(http.StatusConflict).Detail, "accepted already", "token member", daysOn(7))
	member.tryAccept(r, terms(nth(r, 0), 9)).problem(http.StatusConflict)

	both := member.accept(r, terms(grader.Choice{Findings: []string{nth(r, 0).Finding, nth(r, 1).Finding}}, 7))
	equal(t, "a selection leaves it out", both.Acceptance.Counts, map[string]int64{nth(r, 1).Finding: 1})
	glob := terms(grader.Choice{Kind: "glob", Family: grader.Regression, Glob: "/a"}, 7)
	wide := admin.accept(r, glob)
	equal(t, "a double click on a wider kind", admin.accept(r, glob).Acceptance.ID, wide.Acceptance.ID)
	admin.reopen(wide).want(http.StatusOK)
	member.reopen(first).want(http.StatusOK)
	equal(t, "one reopening opens it", member.acceptedFields(run{m: manyFaults(3)}), []string{"$.field1"})
}

func TestAnAcceptanceForOneBuildCanBeWidened(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{build: "v1", m: tests(960)})
	narrow := terms(worst(r), 7)
	narrow.ThisBuildOnly = true
	member.accept(r, narrow)
	member.accept(r, terms(worst(r), 7))
	equal(t, "another build", member.submit(run{build: "v2", m: tests(960)}).Readiness.Verdict, grader.Ready)
}

func TestAnAcceptedFindingIsFlaggedOnceItHasDoubled(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{m: tests(970)})
	member.accept(r, terms(worst(r), 7))
	for passed, want := range map[int64]int{941: 0, 940: 1} {
		later := member.submit(run{m: tests(passed)})
		equal(t, "flags on the family's page", member.page(familyPath(later, grader.Regression)).Find(`#accepted .tag:contains("doubled since it was accepted at 30")`).Length(), want)
		equal(t, "flags under the verdict", member.page("/reports/"+later.ID).Find(`.caveats li:contains("doubled")`).Length(), want)
	}
}

func TestAcceptedCoverageLeavesTheTotalAndAnAcceptedMockRaisesNoConfidence(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	r := admin.submit(run{m: &grader.Measurements{
		Coverage: rateWith(fault("GET /health", "", 500), fault("GET /b", "", 100)), MockFidelity: rateWith(fault("GET /tax", "", 100)),
	}})
	admin.accept(r, terms(grader.Choice{Finding: keyAt(r, grader.MockFidelity, 0)}, 7))
	card := admin.accept(r, terms(grader.Choice{Finding: keyAt(r, grader.Coverage, 0)}, 7)).Report.Readiness
	equal(t, "measures", []string{card.Row(grader.Coverage).Measured, card.Row(grader.MockFidelity).Measured}, []string{"80% covered", "100% matched"})
	equal(t, "confidence", card.Confidence.Factors(), "mock fidelity 0.9 x coverage 0.8 x rerun agreement 1")

	r = admin.submit(run{service: "search", m: &grader.Measurements{Coverage: rateWith(fault("GET /all", "", 1000))}})
	card = admin.accept(r, terms(grader.Choice{Kind: "baseline"}, 7)).Report.Readiness
	equal(t, "with nothing left", card.Row(grader.Coverage).Measured, "0% covered")
}

func TestARegradeUsesTheReportsOwnConfigPreviousReportAndAcceptances(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	m := failingWith(fault("GET /a", "had", 40), fault("GET /a", "added", 30), fault("GET /a", "elsewhere", 10))
	previous := member.submit(run{m: m, started: epoch.Add(-2 * time.Hour)})
	had := member.accept(previous, terms(worst(previous), 7))
	r := member.submit(run{m: m})

	member.reopen(had).want(http.StatusOK)
	between := member.submit(run{m: tests(passA), started: epoch.Add(-time.Hour)})
	member.accept(previous, terms(grader.Choice{Finding: keyAt(r, grader.Regression, 2)}, 7))
	s.configure("readiness: {families: {regression: {boundaries: {a: 50, b: 40, c: 30, d: 20}}}}")
	card := member.accept(r, terms(grader.Choice{Finding: keyAt(r, grader.Regression, 1)}, 7)).Report.Readiness
	row := card.Row(grader.Regression)
	equal(t, "Regression", []string{row.Measured, string(row.Letter), string(row.LetterWithoutAcceptances)}, []string{"99% pass", "B", "D"})
	equal(t, "the previous report, and not "+between.ID, card.Previous.ID, previous.ID)
	equal(t, "Trend", card.Row(grader.Trend).Letter, grader.A)
	equal(t, "held for, before and after", []int{r.Readiness.Families[0].HeldFor, row.HeldFor}, []int{2, 1})
	equal(t, "verdict and summary", []string{string(card.Verdict), card.Summary}, []string{"not_ready", r.Readiness.Summary})
}

func TestAcceptancesMadeTogetherAllCount(t *testing.T) {
	member := newSite(t).token(app.Member)
	r := member.submit(run{m: failingWith(fault("GET /a", "a", 10), fault("GET /a", "b", 10), fault("GET /a", "c", 10), fault("GET /a", "d", 10))})
	replies := together(4, func(i int) *reply {
		return member.tryAccept(r, terms(grader.Choice{Finding: keyAt(r, grader.Regression, i)}, 7))
	})
	equal(t, "statuses", countStatuses(replies), map[int]int{http.StatusCreated: 4})
	var measures []float64
	for _, grade := range decode[struct {
		Grades []db.GradeEntry `json:"grades"`
	}](member.api(http.MethodGet, "/reports/"+r.ID+"/grades", "")).Grades {
		measures = append(measures, *grade.Marks[0].Value)
	}
	equal(t, "every grade, in order", measures, []float64{96, 97, 98, 99, 100})
}

func TestTheEffectShownIsWhatHappens(t *testing.T) {
	const trendBlocks = "readiness: {families: {trend: {role: blocks}}}"
	for name, c := range map[string]struct {
		config    string // saved after the report was graded
		meanwhile *grader.Measurements
		want      grader.Verdict
	}{
		"nothing else changed":             {"{}", nil, grader.Ready},
		"the floor has risen":              {floorA, nil, grader.NotReady},
		"Trend blocks":                     {trendBlocks, nil, grader.Ready},
		"Trend blocks after a better run":  {trendBlocks, tests(passA), grader.NotReady},
		"a family it lacks is now needed":  {"readiness: {families: {coverage: {required: true}}}", nil, grader.NotGraded},
		"Trend blocks after an equal run":  {trendBlocks, tests(passB), grader.Ready},
		"the finding no longer matters":    {"readiness: {families: {regression: {floor: F}}}", nil, grader.Ready},
		"a rung has passed what is lifted": {"readiness: {families: {regression: {boundaries: {b: 99.1}}}}", nil, grader.NotReady},
	} {
		s, member := siteWithToken(t, app.Member)
		m := failingWith(fault("GET /a", "accepted", 30), fault("GET /a", "open", 10))
		r := member.submit(run{m: m})
		s.configure(c.config)
		if c.meanwhile != nil {
			member.submit(run{m: c.meanwhile})
		}
		in := terms(worst(r), 7)
		effect := decode[acceptances.Effect](member.api(http.MethodPost, "/reports/"+r.ID+"/acceptances/preview", asJSON(in)).want(http.StatusOK))
		made := member.accept(r, in)
		equal(t, name+": the report", made.Report.Readiness, effect.After)
		equal(t, name+": the report as stored", member.report(r.ID), *made.Report)
		equal(t, name+": foretold and given", []grader.Verdict{effect.NextVerdict, member.verdictOf(m)}, []grader.Verdict{c.want, c.want})
	}
}

func TestTheAcceptedGroupsOfAFamilyComeAPageAtATime(t *testing.T) {
	member := newSite(t).browser(app.Member)
	var findings []grader.Finding
	for i := range app.PageSize + 1 {
		findings = append(findings, fault("GET /a", fmt.Sprintf("field%02d", i), 1))
	}
	r := member.submit(run{m: failingWith(findings...)})
	for i := range findings {
		member.accept(r, terms(nth(r, i), 7))
	}
	first := member.page(familyPath(r, grader.Regression))
	second := member.follow(first.Find("#accepted a[rel=next]"))
	equal(t, "groups", []int{first.Find("#accepted .card").Length(), second.Find("#accepted .card").Length()}, []int{app.PageSize, 1})
	contains(t, text(second.Find("#accepted .card")), "field50")
	equal(t, "the last pager", texts(second.Find("#accepted .pager a")), []string{"First page"})

	listed := member.follow(member.page(familyPath(r, grader.Regression) + "?state=accepted").Find("#findings a[rel=next]"))
	contains(t, text(listed.Find("#findings")), "field50")
	equal(t, "boxes to accept what a group of another page covers", listed.Find("#findings [type=checkbox]").Length(), 0)
}
