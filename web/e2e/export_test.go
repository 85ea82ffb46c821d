package e2e

import (
	"encoding/csv"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
)

// export follows a page's export link, and returns each row by its headings.
func (c *client) export(page string) (rows []map[string]string) {
	t := c.site.t
	t.Helper()
	r := c.get(c.page(page).Find("#export").AttrOr("href", "")).want(http.StatusOK)
	contains(t, r.header.Get("Content-Disposition"), "attachment", ".csv")
	body, marked := strings.CutPrefix(r.body, "\ufeff")
	equal(t, "a byte order mark and CRLF", marked && strings.HasSuffix(body, "\r\n"), true)
	records, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	check(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func cells(row map[string]string, names ...string) (list []string) {
	for _, name := range names {
		list = append(list, row[name])
	}
	return list
}

func TestTheGridsExportHasEveryPageUnderTheFilter(t *testing.T) {
	member := newSite(t).browser(app.Member)
	member.submit(run{service: "search", m: tests(passA)})
	oldest := member.submit(run{build: `é, "1"`, m: tests(passC)})
	for range 200 {
		member.submit(run{})
	}
	rows := member.export("/reports?service=orders&utm=1&after=" + *member.reports("").Next)
	ids := map[string]bool{}
	for _, row := range rows {
		ids[row["id"]] = true
	}
	equal(t, "rows and reports", []int{len(rows), len(ids)}, []int{201, 201})
	equal(t, "the oldest", cells(rows[200], "build", "started_utc", "verdict", "score", "regression", "security", "url"),
		[]string{`é, "1"`, "2026-10-24 14:02:00", "Not ready", "2", "C", "n/a", oldest.URL})
	equal(t, "one without a grade", cells(rows[0], "verdict", "score", "confidence", "regression"), []string{"Still grading", "", "", ""})
	equal(t, "Ready ones", len(member.export("/reports?verdict=ready")), 1)
	member.api(http.MethodGet, "/reports.csv?from=soon", "").blames("from")
}

func TestTheLedgersExportHasEveryPageUnderTheFilter(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	r := member.submit(run{m: manyFaults(52)})
	member.accept(r, terms(nth(r, 51), 0))
	member.reopen(member.accept(r, terms(worst(r), 7))).want(http.StatusOK)
	for n := range 51 {
		member.accept(r, terms(nth(r, n), 7))
	}
	s.advance(day)
	live, ended := member.export("/acceptances"), member.export("/acceptances?state=ended&service=orders")
	equal(t, "rows", []int{len(live), len(ended)}, []int{51, 2})
	equal(t, "states", []string{live[50]["state"], ended[0]["state"], ended[1]["state"]}, []string{"in effect", "reopened", "ended"})
}

func TestUsersTextCannotBecomeAFormula(t *testing.T) {
	member := newSite(t).browser(app.Member)
	for typed, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1", " =1": " '=1", "\t=1": "\t'=1", `"=1`: `"'=1`,
		"a;=1": "a;'=1", "a\n=1": "a\n'=1", "a,=1": "a,=1", "v1.4-rc+1 a=b me@work": "v1.4-rc+1 a=b me@work",
	} {
		member.submit(run{build: typed, branch: typed, job: typed})
		equal(t, "labels", cells(member.export("/reports")[0], "build", "branch", "job"), []string{want, want, want})
	}
	r := member.submit(run{service: "-orders", m: failingWith(fault("=1", "=2", 40))})
	member.accept(r, acceptances.Input{Choice: worst(r), Owner: "@team", Reason: "=1+1", Until: daysOn(7)})
	equal(t, "an acceptance", cells(member.export("/acceptances")[0], "service", "owner", "reason"), []string{"'-orders", "'@team", "'=1+1"})
}

// failsAfterWriting runs a fault once the first part of a reply has gone out.
type failsAfterWriting struct {
	http.ResponseWriter
	fault func()
}

func (w failsAfterWriting) Write(p []byte) (int, error) {
	defer w.fault()
	return w.ResponseWriter.Write(p)
}

func TestAnExportThatFailsHalfwayBreaksTheConnection(t *testing.T) {
	s, member := siteWithToken(t, app.Member)
	for range 201 {
		member.submit(run{})
	}
	r := httptest.NewRequest(http.MethodGet, origin+"/api/v1/reports.csv", nil)
	r.Header = member.header
	defer func() {
		equal(t, "aborted", recover() == http.ErrAbortHandler, true) //nolint:errorlint // net/http compares it so
		contains(t, s.log.String(), "/api/v1/reports.csv", "database is closed")
	}()
	s.server.ServeHTTP(failsAfterWriting{httptest.NewRecorder(), func() { check(t, s.store.Close()) }}, r)
}
