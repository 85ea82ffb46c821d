package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app"
)

func submit(t testing.TB, args ...string) result {
	return shipgrade(t, append([]string{"submit", "--service", "orders"}, args...)...)
}

func TestSubmitPrintsTheStoredVerdictAndItsLink(t *testing.T) {
	b := newBackend(t, nil)
	first := submit(t, failedFile, "--build", "v1", "--branch", "fix", "--commit", "8f3c", "--job", "unit").want(exitNotReady)
	stored := b.stored()[0]
	equal(t, "labels", stored.Labels, grader.Labels{Service: "orders", Build: "v1", Branch: "fix", Commit: "8f3c", Job: "unit"})
	equal(t, "stdout", first.stdout, shipgrade(t, "grade", failedFile).stdout+"\n"+b.url+"/reports/"+stored.ID+"\n")
	contains(t, first.stderr, `Created the service "orders"`)

	second := submit(t, readyFile, "--json", "--rerun-of", stored.ID, "--server", b.url+"/").want(exitReady)
	equal(t, "stderr", second.stderr, "")
	equal(t, "rerun of", second.report().RerunOf, stored.ID)
	equal(t, "measurements", second.report().Measurements, shipgrade(t, "grade", readyFile, "--json").report().Measurements)
	submit(t, nothingFile).want(exitNoVerdict)
	submit(t, nothingFile).want(exitNoVerdict)
	equal(t, "reports, one for each invocation", len(b.stored()), 4)
}

func TestSubmitTakesItsLabelsFromVariables(t *testing.T) {
	newBackend(t, nil)
	for name, value := range map[string]string{"SERVICE": "search", "BUILD": "v2", "BRANCH": "fix", "COMMIT": "8f3c", "JOB": "unit", "JSON": "1"} {
		t.Setenv("SHIPGRADE_"+name, value)
	}
	got := shipgrade(t, "submit", readyFile, "--job", "e2e").want(exitReady).report().Labels
	equal(t, "labels", got, grader.Labels{Service: "search", Build: "v2", Branch: "fix", Commit: "8f3c", Job: "e2e"})
}

func TestSubmitCollectsAndGradesWithTheStoredConfig(t *testing.T) {
	b := newBackend(t, nil)
	retried := write(t, t.TempDir(), "a.xml", `<testsuite name="Cart"><testcase name="adds"><failure/></testcase><testcase name="adds"/></testsuite>`)
	submit(t, retried).want(exitNotReady)
	config := db.Config{ConfigRef: grader.ConfigRef{Name: db.DefaultConfig, Version: 2}}
	config.Collection.MergeRetries = true
	check(t, b.store.Update(t.Context(), func(tx *db.Tx) error { return tx.SaveConfig(t.Context(), &config) }))
	equal(t, "version", submit(t, retried, "--json").want(exitReady).report().Config.Version, 2)
}

func TestSubmitRefusesBadUsageBeforeItCallsTheServer(t *testing.T) {
	b := newBackend(t, nil)
	config := write(t, t.TempDir(), "lenient.yaml", "readiness: {families: {regression: {role: off}}}")
	submit(t, failedFile, "--config", config).refused("refuses --config")
	shipgrade(t, "submit", readyFile, "--service", "../reports").refused("service")
	submit(t, readyFile, "--build", strings.Repeat("x", 201)).refused("build")
	submit(t, readyFile, "--server", strings.TrimPrefix(b.url, "http://")).refused("--server")
	t.Setenv("SHIPGRADE_TOKEN", "sg_first\nsecond")
	submit(t, readyFile).refused("SHIPGRADE_TOKEN")
	t.Setenv("SHIPGRADE_TOKEN", "")
	submit(t, readyFile).refused("SHIPGRADE_TOKEN")
	b.useToken(app.Submitter)
	t.Setenv("SHIPGRADE_CONFIG", config)
	submit(t, failedFile).refused("refuses --config", "SHIPGRADE_CONFIG")
	equal(t, "requests", b.requests.Load(), 0)
}

func TestSubmitStoresNothingOfLostEvidence(t *testing.T) {
	b := newBackend(t, nil)
	for name, says := range lostEvidence(t) {
		submit(t, readyFile, name).refused(name, says)
	}
	equal(t, "reports", len(b.stored()), 0)
}

func TestSubmitDoesNotRetryARefusal(t *testing.T) {
	b := newBackend(t, nil)
	submit(t, readyFile, "--rerun-of", "unknown").refused("422", "rerun_of")
	b.useToken(app.Viewer)
	submit(t, readyFile).refused("403", "yours is viewer")
	t.Setenv("SHIPGRADE_TOKEN", "sg_unknown")
	submit(t, readyFile).refused("401", "revoked")
	equal(t, "requests", b.requests.Load(), 2+2+1)
}

func TestSubmitRetriesAndLeavesExactlyOneReport(t *testing.T) {
	for name, c := range map[string]struct {
		stores bool
		answer func(http.ResponseWriter)
	}{
		"503 before storing":    {false, func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) }},
		"429 before storing":    {false, func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) }},
		"502 after storing":     {true, func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) }},
		"dropped after storing": {true, func(http.ResponseWriter) { panic(http.ErrAbortHandler) }},
		"answer cut after storing": {true, func(w http.ResponseWriter) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"id": "x", "readiness": {"verdict": "ready"`)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBackend(t, func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
				if n > 2 {
					server.ServeHTTP(w, r)
					return
				}
				if c.stores {
					server.ServeHTTP(httptest.NewRecorder(), r)
				}
				c.answer(w)
			})
			r := submit(t, failedFile, "--json", "--retry-for", "10m").want(exitNotReady)
			contains(t, r.stderr, "Trying again")
			if stored := b.stored(); len(stored) != 1 || stored[0].ID != r.report().ID {
				t.Errorf("stored %+v, want only report %s", stored, r.report().ID)
			}
		})
	}
}

func TestSubmitWaitsAsLongAsABusyServerAsksWithinItsOwnLimit(t *testing.T) {
	busyOnce := func(retryAfter string, args ...string) (stderr string, waited time.Duration) {
		arrivals := make(chan time.Time, 2)
		newBackend(t, func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
			arrivals <- time.Now()
			if n > 1 {
				server.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(http.StatusServiceUnavailable)
		})
		stderr = submit(t, append(args, readyFile)...).want(exitReady).stderr
		first := <-arrivals
		return stderr, (<-arrivals).Sub(first)
	}
	stderr, waited := busyOnce("1")
	contains(t, stderr, "Trying again", "503", "retry after 1s")
	equal(t, "waited a second", waited >= time.Second, true)

	_, waited = busyOnce("60", "--retry-for", "100ms")
	equal(t, "stopped waiting at --retry-for", waited < time.Minute, true)

	for _, useless := range []string{"0", "-1", "soon", "99999999999999999999"} {
		_, waited = busyOnce(useless)
		equal(t, "backed off after Retry-After: "+useless, waited >= 100*time.Millisecond, true)
	}
}

func TestSubmitGivesUpWithExitTwo(t *testing.T) {
	b := newBackend(t, func(_ int64, _ http.Handler, w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	})
	t.Setenv("SHIPGRADE_RETRY_FOR", "0s")
	submit(t, readyFile).refused("502")
	equal(t, "requests", b.requests.Load(), 2)
	submit(t, readyFile, "--retry-for", "1ms").refused("502", "Trying again")

	dropping := listenWith(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	submit(t, readyFile, "--server", dropping).refused("could not be reached")
}

func TestSubmitFollowsNoRedirect(t *testing.T) {
	elsewhere := listenWith(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("followed a redirect to %s", r.URL) })
	for _, status := range []int{http.StatusFound, http.StatusPermanentRedirect} {
		newBackend(t, func(_ int64, _ http.Handler, w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere, status)
		})
		submit(t, readyFile).refused("pointing to " + elsewhere)
	}
}

func TestA200FromSomethingElseIsNoVerdict(t *testing.T) {
	t.Setenv("SHIPGRADE_TOKEN", "sg_sample")
	for _, answer := range [][2]string{{"text/html", "<h1>Ready</h1>"}, {"application/json", "{}"}, {"application/json", `{"id": "1"}`}} {
		other := listenWith(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", answer[0])
			_, _ = io.WriteString(w, answer[1])
		})
		submit(t, readyFile, "--server", other).refused("check --server")
	}
}
