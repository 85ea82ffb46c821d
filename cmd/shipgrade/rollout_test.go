package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/rollout"
	"shipgrade/web/app"
)

func bundleOf(r result) (b rollout.Bundle) {
	check(r.t, json.Unmarshal([]byte(r.stdout), &b))
	return b
}

func TestOnlyGoIsExitZero(t *testing.T) {
	dir := t.TempDir()
	old, same, other := write(t, dir, "old", "a\nb\n"), write(t, dir, "same", "a\nb\n"), write(t, dir, "other", "a\nc\n")
	equal(t, "the verdict", bundleOf(shipgrade(t, "rollout", "--baseline", old, "--candidate", same, "--json").want(exitReady)).Scorecard.Verdict, rollout.Go)
	contains(t, shipgrade(t, "rollout", "--baseline", old, "--candidate", other, "--baseline", old, "--candidate", same).want(exitNotReady).stdout,
		"NO-GO\n", "First at frame 2", "baseline  | b", "candidate | c")
	config := write(t, dir, "config.yaml", "rollout: {min_shadow_scenarios: 2, min_match_ratio: 0.5}")
	contains(t, shipgrade(t, "rollout", "--baseline", old, "--candidate", other, "--config", config).want(exitNoVerdict).stdout,
		"INCONCLUSIVE\n", "Only 1 scenario has frames, and 2 are required.", "divergence can slip through")
	once, slow := write(t, dir, "once", "BenchmarkA 1 1 ns/op\n"), write(t, dir, "slow", "BenchmarkA 1 9 ns/op\n")
	contains(t, shipgrade(t, "rollout", "--bench-before", once, "--bench-after", slow).want(exitNoVerdict).stdout, "too few samples to detect any slowdown")
}

func TestRolloutRefusesOneFileAsBothSidesAndHalfAPair(t *testing.T) {
	dir, linked := t.TempDir(), t.TempDir()
	file := write(t, dir, "out", "BenchmarkA 1 1 ns/op\n")
	check(t, os.Symlink(file, filepath.Join(linked, "out")))
	shipgrade(t, "rollout", "--baseline", file, "--candidate", file).refused("one and the same file")
	shipgrade(t, "rollout", "--baseline", dir, "--candidate", dir+"/.").refused("one and the same file")
	shipgrade(t, "rollout", "--baseline", dir, "--candidate", linked).refused("one and the same file")
	shipgrade(t, "rollout", "--bench-before", file, "--bench-after", file).refused("one and the same file")
	shipgrade(t, "rollout").refused("no evidence")
	shipgrade(t, "rollout", dir).refused("folder")
	shipgrade(t, "rollout", "--baseline", file).refused("--candidate")
	shipgrade(t, "rollout", "--bench-after", file).refused("--bench-before")
	shipgrade(t, "rollout", "--baseline", file, "--candidate", dir+"/lost").refused("lost: no such file")
	shipgrade(t, "rollout", file, "--config", write(t, dir, "c.yaml", "rollout: {min_match_ratio: 1.5}")).refused("rollout.min_match_ratio")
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
		"--baseline", write(t, dir, "old", "steady\npassword=hunter2secret a\nlater\n"), "--candidate", write(t, dir, "new", "steady\nb\nother\n")}
	shipgrade(t, append(args, "--config", "c.yaml")...).refused("refuses --config")
	bundle := bundleOf(shipgrade(t, args...).want(exitNotReady))
	for _, kept := range []string{"steady", "hunter2", "later"} {
		equal(t, "the request holds "+kept, strings.Contains(string(sent), kept), false)
	}
	list, err := b.app.Rollouts(t.Context(), app.Operator(), app.RolloutQuery{})
	check(t, err)
	equal(t, "results stored", len(list.Items), 1)
	equal(t, "the link", bundle.Result.URL, b.url+"/rollouts/"+list.Items[0].ID)
}
