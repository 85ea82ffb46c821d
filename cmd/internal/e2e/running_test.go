package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"shipgrade/cmd/internal/cli"
	"shipgrade/cmd/internal/clitest"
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
		if report, err := b.app.Reports.Get(t.Context(), app.Operator(), b.stored()[0].ID); err == nil && report.Progress.Done == 1 {
			seen = report
			interrupt()
		}
	})
	target := clitest.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
		}
	})
	recording := writeRecording(t, recordedCall{request: "GET /a"}, recordedCall{request: "GET /slow"})
	var stdout, stderr strings.Builder
	clitest.Equal(t, "the exit code", cli.Run(ctx, clitest.Version, []string{"replay", recording, "--target", target, "--service", "orders"}, nil, &stdout, &stderr), exitNoVerdict)
	clitest.Equal(t, "the verdict meanwhile", seen.Readiness.Verdict, grader.StillGrading)
	clitest.Equal(t, "the progress", seen.Progress.String(), "Replaying: 1 of 2 calls")
	clitest.Equal(t, "the status", b.stored()[0].Status, report.Canceled)
	clitest.Contains(t, stderr.String(), "Still grading: "+b.url+"/reports/"+seen.ID)
}

func TestAReplayThatBreaksOffEndsInErrorWithItsCause(t *testing.T) {
	b := newBackend(t, nil)
	args := []string{"replay", writeRecording(t, recordedCall{request: "GET /a"}), "--service", "orders", "--target", clitest.Serve(t, http.NotFound)}
	clitest.Run(t, append(args, "--config", "c.yaml")...).Refused("refuses --config")
	clitest.Equal(t, "reports", len(b.stored()), 0)
	clitest.Run(t, append(args, "--ready-path", "/up", "--wait", "0", "--runs", "2")...).Want(exitNoVerdict)
	clitest.Equal(t, "reports", len(b.stored()), 1)
	clitest.Equal(t, "the status", b.stored()[0].Status, report.Error)
	clitest.Contains(t, b.stored()[0].Summary, "was not ready", "/up answered 404")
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
	last := clitest.Run(t, "replay", recording, "--target", clitest.Serve(t, answering("a")), "--service", "orders", "--runs", "2", "--json").Want(exitReady).Report()
	clitest.Equal(t, "reports", len(b.stored()), 2)
	clitest.Equal(t, "the run before", last.RerunOf, b.stored()[1].ID)
	clitest.Equal(t, "runs", last.Readiness.Confidence.Runs, 2)
	page, err := b.app.Reports.Readiness(t.Context(), app.Operator(), last.ID)
	clitest.Check(t, err)
	clitest.Equal(t, "grades", len(page.Grades), 1)
}
