package bench

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/testkit"
	"shipgrade/views/configform"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/workflows"
	"shipgrade/web/benchdata"
)

// A site is the real router over a database, with an admin's session. Its clock stands just after the history's end.
type site struct {
	app     *workflows.Set
	handler http.Handler
	session string
}

func newSite(b *testing.B, location string) *site {
	a := workflows.New(dbtest.Open(b, location), workflows.Options{Now: func() time.Time { return benchdata.End.Add(2 * time.Minute) }})
	link, err := a.Accounts.Invite(b.Context(), app.Operator(), accounts.InviteInput{Name: "admin", Role: app.Admin})
	testkit.Must(b, err)
	session, err := a.Accounts.UseLink(b.Context(), link, "", "sample password")
	testkit.Must(b, err)
	return &site{a, web.New(a, web.Options{Log: slog.New(slog.DiscardHandler)}), session}
}

// send makes a request that must answer 200, and returns the size of the reply.
func (s *site) send(b *testing.B, method, path, form string) int {
	return s.reply(b, method, path, form).Len()
}

func (s *site) reply(b *testing.B, method, path, form string) *bytes.Buffer {
	r, w := httptest.NewRequest(method, path, strings.NewReader(form)), httptest.NewRecorder()
	r.Header.Set("Cookie", "shipgrade_session="+s.session)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	s.handler.ServeHTTP(w, r)
	if w.Code != http.StatusOK {
		b.Fatalf("%s %s: status %d\n%.500s", method, path, w.Code, w.Body)
	}
	return w.Body
}

// filtered returns a list with no filter and with each, all alone and with a busy and a quiet service.
// The quiet one has too few results among 200 to fill a whole page.
func filtered(list string, filters ...string) (paths []string) {
	for _, service := range []string{"", "service=" + benchdata.Service, "limit=10&service=" + benchdata.QuietService} {
		for _, filter := range append([]string{""}, filters...) {
			paths = append(paths, strings.TrimSuffix(list+"?"+strings.Trim(service+"&"+filter, "&"), "?"))
		}
	}
	return paths
}

// historyPages are the pages whose rows come from the history. $name is an id in it.
func historyPages() []string {
	const service = "/services/" + benchdata.Service
	labels := []string{
		"build=" + benchdata.Build, "build=" + benchdata.RareBuild, "branch=main", "branch=" + benchdata.RareBranch,
		"job=" + benchdata.Job, "job=" + benchdata.RareJob, "job=none", "to=2026-10-24",
	}
	pages := slices.Concat(
		[]string{
			"/", "/reports/$report", "/reports/$report/families/regression", "/reports/$report/compare", "/reports/$report/accept?kind=baseline",
			service, service + "?days=3650", service + "/release", service + "/release?build=" + benchdata.Build, service + "/reference",
			"/configs", "/configs/default", "/configs/unused", "/quality/runs/$run", "/quality/iterations/$iteration", "/audit",
			"/quality/leaderboard", "/quality/leaderboard?by=team", "/quality/leaderboard?days=30", "/metrics",
		},
		filtered("/reports", append(labels, "verdict=ready", "verdict=not_ready", "verdict=not_graded", "from=2026-10-23")...),
		filtered("/acceptances", "state=ended", "state=all"),
		filtered("/quality", "team="+benchdata.Team, "team="+benchdata.RareTeam, "state=in_progress", "state=finished"),
		filtered("/rollouts", labels[0], labels[1], "lane="+benchdata.Lane, "lane="+benchdata.RareLane, "verdict=GO", "verdict=INCONCLUSIVE"),
	)
	for _, filter := range labels {
		pages = append(pages, service+"?"+filter)
	}
	return pages
}

// newest returns what replaces each $name of historyPages.
func (s *site) newest(b *testing.B) *strings.Replacer {
	ctx, by := b.Context(), app.Operator()
	reports, err := s.app.Reports.Summaries(ctx, by, reports.Query{Service: benchdata.Service, Verdict: "not_ready"})
	testkit.Must(b, err)
	runs, err := s.app.Quality.Runs(ctx, by, qualityruns.RunQuery{Service: benchdata.Service})
	testkit.Must(b, err)
	return strings.NewReplacer("$report", reports.Items[0].ID, "$run", runs.Items[0].ID, "$iteration", runs.Items[0].Final.ID)
}

// BenchmarkHistory sets each page's cost at 200,000 stored reports against its cost at 200.
func BenchmarkHistory(b *testing.B) {
	var sites [2]*site
	var ids [2]*strings.Replacer
	for i, location := range benchdata.Histories(b) {
		sites[i] = newSite(b, location)
		ids[i] = sites[i].newest(b)
		_, err := sites[i].app.Configs.Create(b.Context(), app.Operator(), configs.CreateInput{Name: "unused"})
		testkit.Must(b, err)
	}
	for _, path := range historyPages() {
		b.Run("Page"+path, func(b *testing.B) {
			benchdata.Compare(b, 5, func(i int) func() int {
				return func() int { return sites[i].send(b, http.MethodGet, ids[i].Replace(path), "") }
			})
		})
	}
	// The best of several tries is always the remembered board. Any audited change makes the next one afresh.
	b.Run("LeaderboardAfterAChange", func(b *testing.B) {
		benchdata.Compare(b, 5, func(i int) func() int {
			_, err := sites[i].app.Tokens.Create(b.Context(), app.Operator(), accounts.TokenInput{Name: db.NewID(), Role: app.Viewer})
			testkit.Must(b, err)
			return func() int { return sites[i].send(b, http.MethodGet, "/quality/leaderboard", "") }
		})
	})
}

// BenchmarkPreview times the editor's preview of 200 reports, which should not depend on how many findings they have.
func BenchmarkPreview(b *testing.B) {
	for _, findings := range []int64{2, 500} {
		b.Run(fmt.Sprint(findings, "_findings_each"), func(b *testing.B) {
			s := newSite(b, dbtest.New(b))
			for n := range configs.MaxPreview {
				in, rate := benchdata.Report(benchdata.Seed(), n), &grader.Rate{Passed: findings * int64(60+n%40), Total: findings * int64(61+n%40)}
				for i := range findings {
					rate.Findings = append(rate.Findings, grader.Finding{Check: "test_failed", Field: fmt.Sprint("case ", i), Count: 1})
				}
				in.Measurements.Regression = rate
				_, err := s.app.Grading.Submit(b.Context(), app.Operator(), in, app.Retry{})
				testkit.Must(b, err)
			}
			form := configform.Values(config.Config{})
			form.Set("limit", "200")
			form.Set("readiness.families.regression.boundaries.b", "98.7")
			for b.Loop() {
				s.send(b, http.MethodPost, "/configs/default/preview", form.Encode())
			}
		})
	}
}
