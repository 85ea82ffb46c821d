package e2e

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/reports"
	"shipgrade/web/benchdata"
)

// histories are a site with 200 reports and one with 200,000, on the engine under test.
type histories [2]*site

func newHistories(b *testing.B) (h histories) {
	for i, reports := range []int{benchdata.Small, benchdata.Large} {
		location := benchdata.Database(b, reports)
		if url := dbtest.New(b); db.IsPostgres(url) {
			_, err := db.Copy(b.Context(), location, url)
			check(b, err)
			location = url
		}
		h[i] = siteOn(b, location, func(o *web.Options) { o.Log = slog.New(slog.DiscardHandler) })
	}
	return h
}

// compare takes turns between the two sites, and reports the best time of each and their ratio.
// Next readies a request to a site, untimed.
func (histories) compare(b *testing.B, tries, status int, next func(site int) func() *reply) {
	best, size := [2]time.Duration{time.Hour, time.Hour}, [2]int{}
	for b.Loop() {
		for i := range 2 * tries {
			send := next(i % 2)
			began := time.Now()
			r := send()
			best[i%2], size[i%2] = min(best[i%2], time.Since(began)), len(r.body)
			if r.status != status {
				b.Fatalf("%s: status %d, want %d\n%.500s", r.asked, r.status, status, r.body)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(best[0].Microseconds()), "µs-at-200")
	b.ReportMetric(float64(best[1].Microseconds()), "µs-at-200,000")
	b.ReportMetric(float64(best[1])/float64(best[0]), "x-cost")
	b.ReportMetric(float64(size[1]+1)/float64(size[0]+1), "x-size")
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
func (s *site) newest() *strings.Replacer {
	ctx, by := s.t.Context(), app.Operator()
	reports, err := s.app.Reports.Summaries(ctx, by, reports.Query{Service: benchdata.Service, Verdict: "not_ready"})
	check(s.t, err)
	runs, err := s.app.Quality.Runs(ctx, by, qualityruns.RunQuery{Service: benchdata.Service})
	check(s.t, err)
	return strings.NewReplacer("$report", reports.Items[0].ID, "$run", runs.Items[0].ID, "$iteration", runs.Items[0].Final.ID)
}

// BenchmarkHistory sets each request's cost at 200,000 stored reports against its cost at 200.
func BenchmarkHistory(b *testing.B) {
	h := newHistories(b)
	var admins [2]*client
	var ids [2]*strings.Replacer
	for i, s := range h {
		admins[i], ids[i] = s.browser(app.Admin), s.newest()
		admins[i].api(http.MethodPost, "/configs", `{"name": "unused"}`).want(http.StatusCreated)
	}
	b.Run("Page", func(b *testing.B) {
		for _, path := range historyPages() {
			b.Run(path[1:], func(b *testing.B) {
				h.compare(b, 5, http.StatusOK, func(i int) func() *reply {
					return func() *reply { return admins[i].get(ids[i].Replace(path)) }
				})
			})
		}
	})
	// The best of several tries is always the remembered board. Any audited change makes the next one afresh.
	b.Run("LeaderboardAfterAChange", func(b *testing.B) {
		h.compare(b, 5, http.StatusOK, func(i int) func() *reply {
			_, err := h[i].app.Tokens.Create(b.Context(), app.Operator(), accounts.TokenInput{Name: db.NewID(), Role: app.Viewer})
			check(b, err)
			return func() *reply { return admins[i].get("/quality/leaderboard") }
		})
	})
	// The role table has every page, form and call of the API.
	stages := [2]*stage{newStage(h[0]), newStage(h[1])}
	b.Run("Route", func(b *testing.B) {
		for _, c := range slices.CompactFunc(slices.Concat(pageCalls, apiCalls), func(a, b call) bool { return routeOf(a.request) == routeOf(b.request) }) {
			b.Run(routeOf(c.request), func(b *testing.B) {
				var ready [2]func() *reply
				h.compare(b, map[bool]int{true: 5, false: 1}[c.effect == reads], c.status, func(i int) func() *reply {
					if ready[i] == nil || c.effect != reads {
						ready[i] = stages[i].newScene(caller{app.Admin, true}).prepare(c)
					}
					return ready[i]
				})
			})
		}
	})
}
