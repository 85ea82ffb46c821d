package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
)

func TestAReplayIsStillGradingWithItsProgressAndCanceledByAnInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var b *backend
	var seen *report.Report
	b = newBackend(t, func(_ int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
		server.ServeHTTP(w, r)
		if !strings.HasSuffix(r.URL.Path, "/heartbeat") || ctx.Err() != nil {
			return
		}
		if report, err := b.app.Report(t.Context(), app.Operator(), b.stored()[0].ID); err == nil && report.Progress.Done == 1 {
			seen = report
			interrupt()
		}
	})
	target := listenWith(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
		}
	})
	recording := writeRecording(t, recordedCall{request: "GET /a"}, recordedCall{request: "GET /slow"})
	var stdout, stderr strings.Builder
	equal(t, "the exit code", run(ctx, testVersion, []string{"replay", recording, "--target", target, "--service", "orders"}, nil, &stdout, &stderr), exitNoVerdict)
	equal(t, "the verdict meanwhile", seen.Readiness.Verdict, grader.StillGrading)
	equal(t, "the progress", seen.Progress.String(), "Replaying: 1 of 2 calls")
	equal(t, "the status", b.stored()[0].Status, report.Canceled)
	contains(t, stderr.String(), "Still grading: "+b.url+"/reports/"+seen.ID)
}

func TestAReplayThatBreaksOffEndsInErrorWithItsCause(t *testing.T) {
	b := newBackend(t, nil)
	args := []string{"replay", writeRecording(t, recordedCall{request: "GET /a"}), "--service", "orders", "--target", listenWith(t, http.NotFound)}
	shipgrade(t, append(args, "--config", "c.yaml")...).refused("refuses --config")
	equal(t, "reports", len(b.stored()), 0)
	shipgrade(t, append(args, "--ready-path", "/up", "--wait", "0", "--runs", "2")...).want(exitNoVerdict)
	equal(t, "reports", len(b.stored()), 1)
	equal(t, "the status", b.stored()[0].Status, report.Error)
	contains(t, b.stored()[0].Summary, "was not ready", "/up answered 404")
}

func TestAFinishWhoseAnswerWasLostNeitherFailsNorDoubles(t *testing.T) {
	lost := map[string]bool{}
	b := newBackend(t, func(_ int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/finish") || lost[r.URL.Path] {
			server.ServeHTTP(w, r)
			return
		}
		lost[r.URL.Path] = true
		server.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	})
	recording := writeRecording(t, recordedCall{request: "GET /a", answer: "a"})
	last := shipgrade(t, "replay", recording, "--target", listenWith(t, answering("a")), "--service", "orders", "--runs", "2", "--json").want(exitReady).report()
	equal(t, "reports", len(b.stored()), 2)
	equal(t, "the run before", last.RerunOf, b.stored()[1].ID)
	equal(t, "runs", last.Readiness.Confidence.Runs, 2)
	page, err := b.app.Readiness(t.Context(), app.Operator(), last.ID)
	check(t, err)
	equal(t, "grades", len(page.Grades), 1)
}
