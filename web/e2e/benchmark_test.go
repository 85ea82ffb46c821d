package e2e

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/views/configform"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

// benchSite is a server with 200 graded reports that each measure every family.
type benchSite struct {
	store         *db.DB
	token, latest string
}

func newBenchSite(b *testing.B, findings int) *benchSite {
	store, err := db.Open(b.Context(), filepath.Join(b.TempDir(), "bench.db"))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = store.Close() })
	a := workflows.New(store, workflows.Options{Now: time.Now})
	token, err := a.Tokens.Create(b.Context(), app.Operator(), accounts.TokenInput{Name: "bench", Role: app.Member})
	if err != nil {
		b.Fatal(err)
	}
	s := &benchSite{store: store, token: token.Secret}
	for i := range configs.MaxPreview {
		m := everyFamily()
		m.Regression = &grader.Rate{Passed: int64(findings * (60 + i%40)), Total: int64(findings * (61 + i%40))}
		for n := range findings {
			m.Regression.Findings = append(m.Regression.Findings, grader.Finding{Check: "test_failed", Field: fmt.Sprint("case ", n), Count: 1})
		}
		in := &wire.SubmitInput{Labels: grader.Labels{Service: "orders"}, Evidence: grader.Evidence{Measurements: m}}
		report, err := a.Grading.Submit(b.Context(), app.Operator(), in, app.Retry{})
		if err != nil {
			b.Fatal(err)
		}
		s.latest = report.ID
	}
	return s
}

// server starts with nothing cached.
func (s *benchSite) server() http.Handler {
	return web.New(workflows.New(s.store, workflows.Options{Now: time.Now}), web.Options{Log: slog.New(slog.DiscardHandler)})
}

// time returns the mean time of some requests.
func (s *benchSite) time(b *testing.B, server http.Handler, times int, method, path, form string) time.Duration {
	start := time.Now()
	for range times {
		r := httptest.NewRequest(method, path, strings.NewReader(form))
		r.Header.Set("Authorization", "Bearer "+s.token)
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		w := httptest.NewRecorder()
		server.ServeHTTP(w, r)
		if w.Code != http.StatusOK {
			b.Fatalf("%s %s: status %d", method, path, w.Code)
		}
	}
	return time.Since(start) / time.Duration(times)
}

// BenchmarkPreview reports what the editor's preview of 200 reports costs in Readiness tabs: the
// first time after a restart, and on a server that has been running. Each figure is the best of the iterations.
func BenchmarkPreview(b *testing.B) {
	for _, findings := range []int{2, 500} {
		b.Run(fmt.Sprint(findings, "_findings_each"), func(b *testing.B) {
			s := newBenchSite(b, findings)
			form := configform.Values(config.Config{})
			form.Set("limit", "200")
			form.Set("readiness.families.regression.boundaries.b", "98.7")
			tab, first, again := time.Hour, time.Hour, time.Hour
			for b.Loop() {
				server := s.server()
				tab = min(tab, s.time(b, server, 100, http.MethodGet, "/reports/"+s.latest, ""))
				first = min(first, s.time(b, server, 1, http.MethodPost, "/configs/default/preview", form.Encode()))
				again = min(again, s.time(b, server, 5, http.MethodPost, "/configs/default/preview", form.Encode()))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(tab.Microseconds()), "µs/tab")
			b.ReportMetric(float64(first)/float64(tab), "tabs/first-after-restart")
			b.ReportMetric(float64(again)/float64(tab), "tabs/preview")
		})
	}
}
