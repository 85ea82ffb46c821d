package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/wire"
)

// carrying puts words wherever a report holds free text, and returns the ids of those reports.
func carrying(member *client, words string) (ids []string) {
	m := tests(passC)
	m.Regression.Findings = []grader.Finding{{Check: words, Endpoint: words, Field: words, Detail: words, Count: 21}}
	m.Regression.LeftOut = []grader.LeftOut{{Reason: words, Count: 1}}
	graded := completed(m)
	graded.Sources, graded.Notices = []grader.Source{{Name: words, Kind: words}}, []string{words}
	for _, end := range []wire.FinishInput{graded, {Status: report.Error, Error: words}} {
		id := member.submit(run{job: string(end.Status)}).ID
		member.finish(id, end).want(http.StatusOK)
		ids = append(ids, id)
	}
	return append(ids, member.submit(run{m: m, ungraded: true}).ID)
}

func TestSecretsInEvidenceReachNeitherDiskNorPageNorLog(t *testing.T) {
	const secret = "s4mple9Qx7Lk2Vb8Zr5Tw"
	for _, words := range []string{"Authorization: Bearer " + secret, "password=" + secret, "postgres://app:" + secret + "@db/orders"} {
		s, member := siteWithToken(t, app.Member)
		ids := carrying(member, "marker "+words)
		uploaded := member.upload(field("service", "orders"), file("a.xml", junit(0, "marker "+words))).redirect()
		seen := map[string]string{
			"an upload's page":   member.get(uploaded).body,
			"a refused upload":   member.upload(field("service", "orders"), file("a.xml", junit(0, words)[:120])).body,
			"a refused report":   member.api(http.MethodPost, "/reports", `{"service": "orders", "started_at": "`+words+`"}`).body,
			"the services":       member.get("/").body,
			"the list":           member.api(http.MethodGet, "/reports", "").body,
			"the database files": s.onDisk(),
		}
		for _, id := range ids {
			seen["the page of "+id], seen["the JSON of "+id] = member.get("/reports/"+id).body, asJSON(member.report(id))
		}
		seen["the log"] = s.log.String()
		for where, content := range seen {
			if strings.Contains(content, secret) {
				t.Errorf("%q reached %s", words, where)
			}
		}
		for _, where := range []string{"the database files", "an upload's page", "the page of " + ids[0]} {
			contains(t, seen[where], "marker ")
		}
	}
}

// decisionPages puts words into every text that people and evidence give, and returns each page of
// configs, families, acceptances, services and accounts with them on it.
func decisionPages(s *site, words string) []*reply {
	admin, query := s.person("<b>bold", app.Admin), url.QueryEscape(words)
	saved := admin.editor().set("note", words).press("Save").redirect()
	earlier := admin.submit(run{branch: words, m: failingWith(fault(words, "gone", 1))})
	m := failingWith(grader.Finding{Check: words, Endpoint: words, Field: words, Detail: words + "\n" + words, Count: 40}, fault(words, words, 2))
	m.Regression.LeftOut = []grader.LeftOut{{Reason: words, Count: 1}}
	r := admin.submit(run{build: words, branch: words, m: m})
	in := acceptances.Input{Choice: worst(r), Owner: words, Reason: words, Until: daysOn(7), ThisBuildOnly: true}
	admin.accept(r, in)
	in.Kind = grader.AcceptField
	admin.reopen(admin.accept(r, in)).want(http.StatusOK)
	later := admin.submit(run{build: words, branch: words, m: m})
	admin.settings("orders").set("default_branch", words).press("Save").redirect()
	family, accept := familyPath(r, grader.Regression), "/reports/"+r.ID+"/accept?"
	proposal := accept + "kind=check&findings=" + keyAt(r, grader.Regression, 1)
	pages := []*reply{
		admin.editor().set(goalField, words, "note", words).press("Save"),
		admin.editor().sendTo("/configs/default/preview", nil),
		admin.open("/configs/default/text", textForm).set("text", "</textarea>"+words).press("Save"),
		admin.open("/configs", "#create").set("name", words).press("Create"),
		admin.open(proposal, "#confirm").set("reason", "</textarea>"+words, "owner", words, "until", words).press("Accept"),
		admin.open("/acceptances", extendForm).set("until", words).press("Save"),
		admin.settings("orders").set("name", words).press("Save"),
		admin.open("/people", "#invite").set("name", words).press("Make a link"),
		admin.open("/people", "#invite").set("name", "<b>bolder").press("Make a link"),
		admin.open("/tokens", "#create").set("name", words).press("Create"),
		admin.get(accept + "kind=glob&family=" + query + "&glob=" + query), admin.get("/services/orders?to=" + query + "&build=" + query),
		admin.get("/reports/" + r.ID + "/compare?with=" + query),
	}
	admin.open("/reports/"+earlier.ID, ".withdraw form").set("reason", words).press("Withdraw").redirect()
	for _, path := range []string{
		"/", "/configs", saved, "/configs/default/text", "/configs/default/text?format=json", "/configs/default/versions", "/configs/default/versions/2",
		"/reports/" + r.ID, "/reports/" + earlier.ID, family, family + "?state=gone", family + "?q=" + query, proposal, accept + "kind=baseline",
		comparePath(later, r), comparePath(later, earlier), "/acceptances?state=all", "/services/orders", "/services/orders/settings", "/services/orders/reference",
		"/people", "/tokens", "/audit", "/account",
	} {
		pages = append(pages, admin.get(path).want(http.StatusOK))
	}
	for _, info := range grader.Families() {
		pages = append(pages, admin.get(familyPath(later, info.Family)).want(http.StatusOK))
	}
	return pages
}

func TestMarkupStaysTextOnEveryPage(t *testing.T) {
	const markup = `"'><b data-injected>bold</b>`
	s := newSite(t)
	member, query := s.token(app.Member), url.QueryEscape(markup)
	ids := carrying(member, markup)
	labelled := member.submit(run{service: "search", build: markup, job: markup, m: tests(passA)})
	branched := member.submit(run{branch: markup})
	for _, r := range append([]*reply{
		member.get("/"), member.get("/reports"), member.get("/reports/" + ids[0]), member.get("/reports/" + ids[1]),
		member.get("/reports/" + labelled.ID), member.get("/reports/" + branched.ID),
		member.get("/reports?service=" + query + "&build=" + query), member.get("/reports?from=" + query),
		member.get("/reports/new?build=" + query),
		member.upload(field("service", markup)),
		member.upload(field("service", "orders"), file("<b data-injected>bold", "neither XML nor JSON")),
		s.anonymous().get("/sign-in?next=" + query), s.anonymous().form("/sign-in", "name", markup),
		s.person("<b>bold", app.Viewer).get("/reports?service=none"),
	}, decisionPages(newSite(t), markup)...) {
		if n := r.page().Find("b, [data-injected]").Length(); n > 0 || !strings.Contains(r.body, "&gt;bold") {
			t.Errorf("%s: %d injected elements; want none, and the markup shown as text", r.request, n)
		}
	}
}

func TestASecretInAJobsLinkIsNotStored(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	const job, secret = "https://ci.example/job/orders/4111?view=log&access_token=", "Zq8vK2mXw9Lr4Tn7"
	body := `{"service": "orders", "job_url": "` + job + secret + `", "measurements": {"regression": {"passed": 1, "total": 1}}}`
	stored := decode[report.Report](member.api(http.MethodPost, "/reports", body).want(http.StatusCreated))
	equal(t, "the link", stored.JobURL, job+"[masked]")
	equal(t, "on disk", strings.Contains(s.onDisk(), secret), false)
}
