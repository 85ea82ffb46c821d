package retention_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/retention"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

// A history is one service's reports, on a clock that moves with each.
type history struct {
	testing.TB
	*workflows.Set
	store    *db.DB
	location string
	now      time.Time
}

func newHistory(t testing.TB) *history {
	h := &history{TB: t, location: dbtest.New(t), now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	h.store = dbtest.Open(t, h.location)
	h.Set = workflows.New(h.store, workflows.Options{Now: func() time.Time { return h.now }})
	return h
}

func (h *history) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func failing(build string, findings int) *wire.SubmitInput {
	rate := &grader.Rate{Passed: 99, Total: 99 + int64(findings)}
	for i := range findings {
		rate.Findings = append(rate.Findings, grader.Finding{Check: "test_failed", Field: fmt.Sprint("case ", i), Count: 1})
	}
	return &wire.SubmitInput{Labels: grader.Labels{Service: "orders", Build: build}, Evidence: grader.Evidence{Measurements: &grader.Measurements{Regression: rate}}}
}

func (h *history) send(in *wire.SubmitInput) string {
	h.now = h.now.Add(time.Minute)
	r, err := h.Grading.Submit(h.Context(), app.Operator(), in, app.Retry{})
	h.check(err)
	return r.ID
}

func TestWhatHappensAfterPlanningStillKeepsAResult(t *testing.T) {
	for name, meanwhile := range map[string]func(h *history, old string, latest string){
		"nothing":       func(*history, string, string) {},
		"a late result": func(h *history, _, _ string) { h.send(failing("old", 0)) },
		"a rerun": func(h *history, old, _ string) {
			in := failing("new", 0)
			in.RerunOf = old
			h.send(in)
		},
		"an acceptance": func(h *history, old, _ string) {
			_, err := h.Acceptances.Accept(h.Context(), app.Operator(), old, acceptances.Input{
				Choice: grader.Choice{Kind: grader.AcceptBaseline}, Owner: "sample team", Reason: "Known", Until: h.now.Format(time.DateOnly),
			})
			h.check(err)
		},
		"a withdrawal that brings it back to Home": func(h *history, _, latest string) {
			_, err := h.Grading.Withdraw(h.Context(), app.Operator(), latest, app.WithdrawInput{Reason: "A mistake"})
			h.check(err)
		},
		"a wider trend window": func(h *history, _, _ string) {
			h.check(h.store.Update(h.Context(), func(tx *db.Tx) error {
				config, err := tx.Config(h.Context(), db.DefaultConfig)
				h.check(err)
				config.Version, config.Readiness.TrendWindowDays = config.Version+1, new(60)
				return tx.SaveConfig(h.Context(), &config)
			}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory(t)
			old, latest := h.send(failing("old", 9)), ""
			h.now = h.now.AddDate(0, 0, retention.MinKeepDays+1)
			for range builds.RecentReports {
				latest = h.send(failing("new", 0))
			}
			h.check(h.Retention.PlanThenDrop(t.Context(), "orders", func() { meanwhile(h, old, latest) }))
			if _, err := h.Reports.Get(t.Context(), app.Operator(), old); (err == nil) != (name != "nothing") {
				t.Errorf("reading the old report: %v", err)
			}
		})
	}
}

// multiply makes copies of a report, five minutes apart and four jobs to a build. Grading each would take far longer.
func (h *history) multiply(id string, copies int) {
	file := dbtest.SQL(h, h.location)
	const numbers = `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d) `
	const copyID, later = `(n * 7919 % 1000003) || '-' || n`, ` + CAST(n AS BIGINT) * 300000`
	for _, table := range []string{"reports", "build_results", "grades", "evidence", "findings"} {
		rows, err := file.Query(`SELECT * FROM ` + table + ` LIMIT 0`)
		h.check(err)
		values, err := rows.Columns()
		h.check(errors.Join(err, rows.Err(), rows.Close()))
		for i, column := range values {
			values[i] = cmp.Or(map[string]string{
				"id": copyID, "report_id": copyID, "set_id": copyID, "grade_id": copyID, "build": `'v' || (n / 4)`, "job": `'job ' || (n % 4)`,
				"created_at": "created_at" + later, "started_at": "started_at" + later, "seen_at": "seen_at" + later,
			}[column], column)
		}
		key := cmp.Or(map[string]string{"reports": "id", "build_results": "id", "findings": "set_id"}[table], "report_id")
		_, err = file.Exec(`INSERT INTO `+table+` `+fmt.Sprintf(numbers, copies)+`SELECT `+strings.Join(values, ", ")+` FROM numbers, `+table+` WHERE `+key+` = $1`, id)
		h.check(err)
	}
	h.now = h.now.Add(time.Duration(copies) * 5 * time.Minute)
	h.send(failing("last", 0))
}

// BenchmarkRetention drops the oldest tenth of one service's reports, one of which has 50,000
// findings, and reports how long another writer had to wait meanwhile.
func BenchmarkRetention(b *testing.B) {
	for _, reports := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(reports, "_reports"), func(b *testing.B) {
			h := newHistory(b)
			h.send(failing("large", 50_000))
			h.send(failing("after the large", 3)) // its findings are in a set of another name, which copies would share
			h.multiply(h.send(failing("first", 3)), reports)
			days := reports * 9 / 10 * 5 / (24 * 60)
			first, waits := h.timeRetention(days)
			h.now = h.now.AddDate(0, 0, 1)
			daily, _ := h.timeRetention(days)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first.Seconds(), "s/first-pass")
			b.ReportMetric(daily.Seconds(), "s/next-day")
			b.ReportMetric(float64(waits[len(waits)*99/100].Milliseconds()), "ms/p99-wait")
			b.ReportMetric(float64(waits[len(waits)-1].Milliseconds()), "ms/longest-wait")
		})
	}
}

func (h *history) timeRetention(days int) (took time.Duration, waits []time.Duration) {
	start, done := time.Now(), make(chan error)
	go func() {
		dropped, err := h.Retention.Retain(h.Context(), days)
		if err == nil && dropped.Reports == 0 {
			err = errors.New("no report was dropped")
		}
		done <- err
	}()
	for {
		began := time.Now()
		h.check(h.store.Update(h.Context(), func(*db.Tx) error { return nil }))
		waits = append(waits, time.Since(began))
		select {
		case err := <-done:
			h.check(err)
			slices.Sort(waits)
			return time.Since(start), waits
		case <-time.After(20 * time.Millisecond):
		}
	}
}
