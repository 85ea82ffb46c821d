package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/rollout"
	"shipgrade/web/app"
	"shipgrade/web/app/rollouts"
)

func TestOnlyGoIsExitZero(t *testing.T) {
	dir := t.TempDir()
	old, same, other := clitest.Write(t, dir, "old", "a\nb\n"), clitest.Write(t, dir, "same", "a\nb\n"), clitest.Write(t, dir, "other", "a\nc\n")
	clitest.Equal(t, "the verdict", clitest.Run(t, "rollout", "--baseline", old, "--candidate", same, "--json").Want(exitReady).Rollout().Scorecard.Verdict, rollout.Go)
	clitest.Contains(t, clitest.Run(t, "rollout", "--baseline", old, "--candidate", other, "--baseline", old, "--candidate", same).Want(exitNotReady).Stdout,
		"NO-GO\n", "First at frame 2", "baseline  | b", "candidate | c")
	config := clitest.Write(t, dir, "config.yaml", "rollout: {min_shadow_scenarios: 2, min_match_ratio: 0.5}")
	clitest.Contains(t, clitest.Run(t, "rollout", "--baseline", old, "--candidate", other, "--config", config).Want(exitNoVerdict).Stdout,
		"INCONCLUSIVE\n", "Only 1 scenario has frames, and 2 are required.", "divergence can slip through")
	once, slow := clitest.Write(t, dir, "once", "BenchmarkA 1 1 ns/op\n"), clitest.Write(t, dir, "slow", "BenchmarkA 1 9 ns/op\n")
	clitest.Contains(t, clitest.Run(t, "rollout", "--bench-before", once, "--bench-after", slow).Want(exitNoVerdict).Stdout, "too few samples to detect any slowdown")
}

func TestRolloutRefusesOneFileAsBothSidesAndHalfAPair(t *testing.T) {
	dir, linked := t.TempDir(), t.TempDir()
	file := clitest.Write(t, dir, "out", "BenchmarkA 1 1 ns/op\n")
	clitest.Check(t, os.Symlink(file, filepath.Join(linked, "out")))
	clitest.Run(t, "rollout", "--baseline", file, "--candidate", file).Refused("one and the same file")
	clitest.Run(t, "rollout", "--baseline", dir, "--candidate", dir+"/.").Refused("one and the same file")
	clitest.Run(t, "rollout", "--baseline", dir, "--candidate", linked).Refused("one and the same file")
	clitest.Run(t, "rollout", "--bench-before", file, "--bench-after", file).Refused("one and the same file")
	clitest.Run(t, "rollout").Refused("no evidence")
	clitest.Run(t, "rollout", dir).Refused("folder")
	clitest.Run(t, "rollout", "--baseline", file).Refused("--candidate")
	clitest.Run(t, "rollout", "--bench-after", file).Refused("--bench-before")
	clitest.Run(t, "rollout", "--baseline", file, "--candidate", dir+"/lost").Refused("lost: no such file")
	clitest.Run(t, "rollout", file, "--config", clitest.Write(t, dir, "c.yaml", "rollout: {min_match_ratio: 1.5}")).Refused("rollout.min_match_ratio")
}

func TestRolloutSendsCountsAndStoresOneResultHoweverOftenItTries(t *testing.T) {
	var sent []byte
	b := newBackend(t, func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
		sent, _ = io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(sent))
		if n > 1 {
			server.ServeHTTP(w, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	})
	dir := t.TempDir()
	args := []string{"rollout", "--service", "orders", "--build", "v1", "--json",
		"--baseline", clitest.Write(t, dir, "old", "steady\npassword=hunter2secret a\nlater\n"), "--candidate", clitest.Write(t, dir, "new", "steady\nb\nother\n")}
	clitest.Run(t, append(args, "--config", "c.yaml")...).Refused("refuses --config")
	bundle := clitest.Run(t, args...).Want(exitNotReady).Rollout()
	for _, kept := range []string{"steady", "hunter2", "later"} {
		clitest.Equal(t, "the request holds "+kept, strings.Contains(string(sent), kept), false)
	}
	list, err := b.app.Rollouts.List(t.Context(), app.Operator(), rollouts.Query{})
	clitest.Check(t, err)
	clitest.Equal(t, "results stored", len(list.Items), 1)
	clitest.Equal(t, "the link", bundle.Result.URL, b.url+"/rollouts/"+list.Items[0].ID)
}

func TestRolloutTakesASecondRunOfTheBaselineButNotTheCandidateAsOne(t *testing.T) {
	dir := t.TempDir()
	old, again, candidate := clitest.Write(t, dir, "old", "up 1\n"), clitest.Write(t, dir, "again", "up 2\n"), clitest.Write(t, dir, "new", "up 3\n")
	args := []string{"rollout", "--baseline", old, "--candidate", candidate}
	clitest.Run(t, args...).Want(exitNotReady)
	clitest.Run(t, append(args, "--noise", again)...).Want(exitReady)
	clitest.Run(t, append(args, "--noise", candidate)...).Refused("the candidate's output")
	clitest.Run(t, append(args, "--noise", again, "--noise", again)...).Refused("one --noise for each")

	var load atomic.Int64
	service := func() string {
		return clitest.Serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"load": %d}`, load.Add(1)) })
	}
	recording := clitest.Write(t, dir, "calls.har", collecttest.Capture(`GET /health 200 {"load": 0}`))
	args = []string{"rollout", recording, "--baseline", service(), "--candidate", service()}
	clitest.Run(t, args...).Want(exitNotReady)
	clitest.Run(t, append(args, "--noise", service())...).Want(exitReady)
	clitest.Run(t, append(args, "--noise", args[5])...).Refused("same address")
}
