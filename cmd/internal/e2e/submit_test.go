package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/web/app"
)

func submit(t testing.TB, args ...string) clitest.Result {
	return clitest.Run(t, append([]string{"submit", "--service", "orders"}, args...)...)
}

func TestSubmitPrintsTheStoredVerdictAndItsLink(t *testing.T) {
	b := newBackend(t, nil)
	first := submit(t, failedFile, "--build", "v1", "--branch", "fix", "--commit", "8f3c", "--job", "unit").Want(exitNotReady)
	stored := b.stored()[0]
	clitest.Equal(t, "labels", stored.Labels, grader.Labels{Service: "orders", Build: "v1", Branch: "fix", Commit: "8f3c", Job: "unit"})
	clitest.Equal(t, "stdout", first.Stdout, clitest.Run(t, "grade", failedFile).Stdout+"\n"+b.url+"/reports/"+stored.ID+"\n")
	clitest.Contains(t, first.Stderr, `Created the service "orders"`)

	second := submit(t, readyFile, "--json", "--rerun-of", stored.ID, "--server", b.url+"/").Want(exitReady)
	clitest.Equal(t, "stderr", second.Stderr, "")
	clitest.Equal(t, "rerun of", second.Report().RerunOf, stored.ID)
	clitest.Equal(t, "measurements", second.Report().Measurements, clitest.Run(t, "grade", readyFile, "--json").Report().Measurements)
	submit(t, nothingFile).Want(exitNoVerdict)
	submit(t, nothingFile).Want(exitNoVerdict)
	clitest.Equal(t, "reports, one for each invocation", len(b.stored()), 4)
}

func TestSubmitTakesItsLabelsFromVariables(t *testing.T) {
	newBackend(t, nil)
	for name, value := range map[string]string{"SERVICE": "search", "BUILD": "v2", "BRANCH": "fix", "COMMIT": "8f3c", "JOB": "unit", "JSON": "1"} {
		t.Setenv("SHIPGRADE_"+name, value)
	}
	got := clitest.Run(t, "submit", readyFile, "--job", "e2e").Want(exitReady).Report().Labels
	clitest.Equal(t, "labels", got, grader.Labels{Service: "search", Build: "v2", Branch: "fix", Commit: "8f3c", Job: "e2e"})
}

func TestSubmitCollectsAndGradesWithTheStoredConfig(t *testing.T) {
	b := newBackend(t, nil)
	retried := clitest.Write(t, t.TempDir(), "a.xml", `<testsuite name="Cart"><testcase name="adds"><failure/></testcase><testcase name="adds"/></testsuite>`)
	submit(t, retried).Want(exitNotReady)
	config := db.Config{ConfigRef: grader.ConfigRef{Name: db.DefaultConfig, Version: 2}}
	config.Collection.MergeRetries = true
	clitest.Check(t, b.store.Update(t.Context(), func(tx *db.Tx) error { return tx.SaveConfig(t.Context(), &config) }))
	clitest.Equal(t, "version", submit(t, retried, "--json").Want(exitReady).Report().Config.Version, 2)
}

func TestSubmitRefusesBadUsageBeforeItCallsTheServer(t *testing.T) {
	b := newBackend(t, nil)
	config := clitest.Write(t, t.TempDir(), "lenient.yaml", "readiness: {families: {regression: {role: off}}}")
	submit(t, failedFile, "--config", config).Refused("refuses --config")
	clitest.Run(t, "submit", readyFile, "--service", "../reports").Refused("service")
	submit(t, readyFile, "--build", strings.Repeat("x", 201)).Refused("build")
	submit(t, readyFile, "--server", strings.TrimPrefix(b.url, "http://")).Refused("--server")
	t.Setenv("SHIPGRADE_TOKEN", "sg_first\nsecond")
	submit(t, readyFile).Refused("SHIPGRADE_TOKEN")
	t.Setenv("SHIPGRADE_TOKEN", "")
	submit(t, readyFile).Refused("SHIPGRADE_TOKEN")
	b.useToken(app.Submitter)
	t.Setenv("SHIPGRADE_CONFIG", config)
	submit(t, failedFile).Refused("refuses --config", "SHIPGRADE_CONFIG")
	clitest.Equal(t, "requests", b.requests.Load(), 0)
}

func TestSubmitStoresNothingOfLostEvidence(t *testing.T) {
	b := newBackend(t, nil)
	for name, says := range lostEvidence(t) {
		submit(t, readyFile, name).Refused(name, says)
	}
	clitest.Equal(t, "reports", len(b.stored()), 0)
}

func TestSubmitDoesNotRetryARefusal(t *testing.T) {
	b := newBackend(t, nil)
	submit(t, readyFile, "--rerun-of", "unknown").Refused("422", "rerun_of")
	b.useToken(app.Viewer)
	submit(t, readyFile).Refused("403", "yours is viewer")
	t.Setenv("SHIPGRADE_TOKEN", "sg_unknown")
	submit(t, readyFile).Refused("401", "revoked")
	clitest.Equal(t, "requests", b.requests.Load(), 2+2+1)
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
			r := submit(t, failedFile, "--json", "--retry-for", "10m").Want(exitNotReady)
			clitest.Contains(t, r.Stderr, "Trying again")
			if stored := b.stored(); len(stored) != 1 || stored[0].ID != r.Report().ID {
				t.Errorf("stored %+v, want only report %s", stored, r.Report().ID)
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
		stderr = submit(t, append(args, readyFile)...).Want(exitReady).Stderr
		first := <-arrivals
		return stderr, (<-arrivals).Sub(first)
	}
	stderr, waited := busyOnce("1")
	clitest.Contains(t, stderr, "Trying again", "503", "retry after 1s")
	clitest.Equal(t, "waited a second", waited >= time.Second, true)

	_, waited = busyOnce("60", "--retry-for", "100ms")
	clitest.Equal(t, "stopped waiting at --retry-for", waited < time.Minute, true)

	for _, useless := range []string{"0", "-1", "soon", "99999999999999999999"} {
		_, waited = busyOnce(useless)
		clitest.Equal(t, "backed off after Retry-After: "+useless, waited >= 100*time.Millisecond, true)
	}
}

func TestSubmitGivesUpWithExitTwo(t *testing.T) {
	b := newBackend(t, func(_ int64, _ http.Handler, w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	})
	t.Setenv("SHIPGRADE_RETRY_FOR", "0s")
	submit(t, readyFile).Refused("502")
	clitest.Equal(t, "requests", b.requests.Load(), 2)
	submit(t, readyFile, "--retry-for", "1ms").Refused("502", "Trying again")

	dropping := clitest.Serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	submit(t, readyFile, "--server", dropping).Refused("could not be reached")
}

func TestSubmitFollowsNoRedirect(t *testing.T) {
	elsewhere := clitest.Serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("followed a redirect to %s", r.URL) })
	for _, status := range []int{http.StatusFound, http.StatusPermanentRedirect} {
		newBackend(t, func(_ int64, _ http.Handler, w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere, status)
		})
		submit(t, readyFile).Refused("pointing to " + elsewhere)
	}
}

func TestA200FromSomethingElseIsNoVerdict(t *testing.T) {
	t.Setenv("SHIPGRADE_TOKEN", "sg_sample")
	for _, answer := range [][2]string{{"text/html", "<h1>Ready</h1>"}, {"application/json", "{}"}, {"application/json", `{"id": "1"}`}} {
		other := clitest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", answer[0])
			_, _ = io.WriteString(w, answer[1])
		})
		submit(t, readyFile, "--server", other).Refused("check --server")
	}
}
