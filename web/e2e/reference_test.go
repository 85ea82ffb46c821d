package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/grader/reference"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

const cartSpec = `openapi: 3.1.0
info: {title: Carts, version: "1"}
paths:
  /carts/{cartId}:
    get:
      responses:
        "200":
          description: A cart
          content: {application/json: {schema: {properties: {total: {type: integer}}}}}
`

// cartHAR is one traced call for each total.
func cartHAR(totals ...string) string {
	entries := make([]string, len(totals))
	for i, total := range totals {
		entries[i] = fmt.Sprintf(`{"startedDateTime":"2026-10-01T10:00:0%dZ","time":%d,
"request":{"method":"GET","url":"http://127.0.0.1/carts/%[1]d","headers":[{"name":"traceparent","value":"00-a%031[1]d-00000000000000b1-01"}]},
"response":{"status":200,"headers":[{"name":"Content-Type","value":"application/json"}],"content":{"text":%[3]q}}}`, i, 10*len(totals), `{"total":`+total+`}`)
	}
	return `{"log":{"version":"1.2","entries":[` + strings.Join(entries, ",") + `]}}`
}

func fileIn(field, content string) part {
	return part{fmt.Sprintf(`name=%q; filename="%[1]s.txt"`, field), content}
}

func productionOf(day time.Time, log string, carts, searches int64) string {
	return asJSON(reference.Production{Days: []reference.ProductionDay{{Day: day.Format(time.DateOnly), Log: log, Calls: []reference.ProductionCalls{
		{Method: "GET", Path: "/carts/{id}", Status: 200, Count: carts}, {Method: "GET", Path: "/search", Status: 200, Count: searches},
	}}}})
}

func (c *client) sendProduction(body string) wire.Traffic {
	return decode[wire.Traffic](c.api(http.MethodPost, "/services/orders/production", body).want(http.StatusOK))
}

// uploadCarts grades calls through the upload form, and returns the report.
func (c *client) uploadCarts(har string, more ...part) report.Report {
	path := c.upload(append(more, field("service", "orders"), file("run.har", har))...).redirect()
	return c.report(strings.TrimPrefix(path, "/reports/"))
}

func TestAnAttachedSpecGradesLaterReportsUntilItIsDetached(t *testing.T) {
	member := newSite(t).browser(app.Member)
	measured := func() string { return member.uploadCarts(cartHAR("1", `"2"`)).Readiness.Families[3].Measured }
	equal(t, "before", measured(), "No spec is attached to the service.")

	member.do(http.MethodPost, "/services/orders/spec", multipartType, strings.NewReader(multipartBody(fileIn("spec", cartSpec)))).redirect()
	contains(t, text(member.page("/services/orders/reference").Find("#spec")), "Carts 1 in use", "OpenAPI 3.1.0, 1 operation")
	equal(t, "attached", measured(), "50% conform")

	member.form("/services/orders/spec/detach").redirect()
	equal(t, "detached", measured(), "No spec is attached to the service.")
}

func TestASpecIsVersionedByHashAndComesBackAsItWasSent(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{})
	attach := func(text string) db.Spec {
		return decode[db.Spec](member.api(http.MethodPut, "/services/orders/spec", text).want(http.StatusOK))
	}
	first, second := attach("\ufeff"+cartSpec), attach(cartSpec+"# changed\n")
	equal(t, "the same bytes again", attach("\ufeff"+cartSpec).Hash, first.Hash)
	var listed []string
	for _, s := range decode[map[string][]db.Spec](member.api(http.MethodGet, "/services/orders/specs", ""))["specs"] {
		listed = append(listed, fmt.Sprint(s.Hash, s.InUse))
	}
	equal(t, "versions", listed, []string{fmt.Sprint(first.Hash, true), fmt.Sprint(second.Hash, false)})
	equal(t, "content", member.api(http.MethodGet, "/services/orders/specs/"+first.Hash, "").want(http.StatusOK).body, "\ufeff"+cartSpec)
}

func TestASpecThatCannotBeUsedIsRefusedAndTheOldOneStays(t *testing.T) {
	member := newSite(t).token(app.Member)
	member.submit(run{})
	member.api(http.MethodPut, "/services/orders/spec", cartSpec).want(http.StatusOK)
	for _, bad := range []string{"", "paths: [", strings.Replace(cartSpec, "{type: integer}", `{$ref: "other.yaml#/Total"}`, 1)} {
		member.api(http.MethodPut, "/services/orders/spec", bad).blames("spec")
	}
	equal(t, "the spec in use", string(decode[wire.Rules](member.api(http.MethodGet, "/services/orders/rules", "")).Spec.Content), cartSpec)
}

func TestALogSentAgainChangesNothingAndAnotherHostsLogAdds(t *testing.T) {
	ci := newSite(t).token(app.Submitter)
	requests := func(body string) int64 { return ci.sendProduction(body).Days[0].Requests() }
	equal(t, "first", requests(productionOf(epoch, "host-a", 90, 10)), 100)
	equal(t, "again", requests(productionOf(epoch, "host-a", 90, 10)), 100)
	equal(t, "grown", requests(productionOf(epoch, "host-a", 100, 20)), 120)
	equal(t, "the shorter copy, late", requests(productionOf(epoch, "host-a", 90, 10)), 120)
	equal(t, "another host", requests(productionOf(epoch, "host-b", 20, 10)), 150)
}

func TestStoredTrafficGradesCoverageWithinTheWindowOnly(t *testing.T) {
	member := newSite(t).browser(app.Member)
	coverage := func() string { return member.uploadCarts(cartHAR("1")).Readiness.Families[6].Measured }
	equal(t, "with none sent", coverage(), "Production traffic was not looked up.")
	member.sendProduction(productionOf(epoch.AddDate(0, 0, -15), "a", 1, 1000))
	member.sendProduction(productionOf(epoch.AddDate(0, 0, 1), "a", 1, 1000))
	equal(t, "a day before the window, and tomorrow", coverage(), "There is no production traffic in the window.")
	member.sendProduction(productionOf(epoch.AddDate(0, 0, -14), "a", 75, 25))
	equal(t, "on the window's first day", coverage(), "75% covered")
	equal(t, "the service's page", texts(member.page("/services/orders/reference").Find("#production table").First().Find("tbody th")),
		[]string{"GET /carts/{id}", "GET /search"})
}

func TestBadProductionCountsNameTheirFieldAndStoreNothing(t *testing.T) {
	s := newSite(t)
	p := s.token(app.Submitter).api(http.MethodPost, "/services/orders/production", productionOf(epoch, "a", -1, 1)).problem(http.StatusUnprocessableEntity)
	equal(t, "problem", p.Errors.For("days.0.calls.0.count"), "must be at least 1")
	s.wantNothingStored()
}

func TestFamilyPagesShowTheirOwnEvidenceAndLinkFindingsOnTheSameRequests(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	member.uploadCarts(cartHAR("1"))
	s.advance(time.Minute)
	const log = `192.0.2.1 - - [01/Oct/2026:10:00:00 +0000] "GET %s HTTP/1.1" 200 5` + "\n"
	r := member.uploadCarts(cartHAR("1", `"2"`), fileIn("recording", cartHAR("1", "2")), fileIn("spec", cartSpec),
		fileIn("production", fmt.Sprintf(log+log+log+log, "/search", "/search", "/carts/7", "/healthz")))
	family := func(name string) string { return "/reports/" + r.ID + "/families/" + name }

	regression := member.page(family("regression"))
	equal(t, "recorded beside replayed", texts(regression.Find(".sides pre")), []string{"2", `"2"`})
	related := member.page(strings.TrimSuffix(regression.Find(".related a").AttrOr("href", ""), "#findings"))
	equal(t, "the related finding's group", texts(related.Find(".group-title")), []string{"Fix in code"})
	contains(t, text(related.Find(".finding")), "GET /carts/{cartId}", "type_mismatch")

	equal(t, "an endpoint's latency beside the recording and the previous report",
		texts(member.page(family("performance")).Find("#latency tbody tr").Last().Children()),
		[]string{"GET /carts/{cartId}", "2", "0", "20.0 ms", "20.0 ms", "20.0 ms", "20.0 ms", "10.0 ms"})

	coverage := member.page(family("coverage"))
	equal(t, "busiest first", texts(coverage.Find("#production tbody th")), []string{"GET /search not exercised", "GET /carts/{cartId}"})
	equal(t, "the denominator", texts(coverage.Find("#counted dt")), []string{"4", "3", "1"})
}
