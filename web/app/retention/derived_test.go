package retention_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/rollout"
	"shipgrade/web/app"
	"shipgrade/web/app/builds"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/retention"
	"shipgrade/web/app/rollouts"
	"shipgrade/web/app/services"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

// otherServer shares the history's database and clock, and none of its memory.
func (h *history) otherServer() *workflows.Set {
	return workflows.New(dbtest.Open(h, h.location), workflows.Options{Now: h.Now})
}

func (h *history) did(_ any, err error) {
	h.Helper()
	h.check(err)
}

func (h *history) archive(archived bool) {
	h.did(h.Services.Change(h.Context(), app.Operator(), "orders", services.Change{Archived: &archived}))
}

// outlive has retention drop every result so far. It leaves an open run and one Go, since the newest
// of each kind is kept.
func (h *history) outlive() {
	h.now = h.now.AddDate(2, 0, 0)
	h.iterate("new", false)
	h.shadow("new", 9)
	for range builds.RecentReports {
		h.send(failing("new", 0))
	}
	h.did(h.Retention.Retain(h.Context(), retention.MinKeepDays))
}

func (h *history) iterate(build string, finish bool) *quality.Result {
	h.now = h.now.Add(time.Minute)
	in := &wire.IterationInput{Labels: grader.Labels{Service: "orders", Build: build}, RunLabels: wire.RunLabels{Finish: finish}}
	in.Issues = []quality.Issue{{Kind: quality.Kind{Dimension: "quality", Severity: quality.Minor}, Title: "Deep nesting"}}
	result, err := h.Quality.Submit(h.Context(), app.Operator(), in, app.Retry{})
	h.check(err)
	return result
}

func TestACachedLeaderboardFollowsWhatAnotherServerDoes(t *testing.T) {
	h, ctx, by := newHistory(t), t.Context(), app.Operator()
	reader := h.otherServer()
	want := func(after string, q qualityruns.LeaderboardQuery, want ...string) {
		t.Helper()
		board, err := reader.Quality.Leaderboard(ctx, by, q)
		h.check(err)
		var got []string
		for _, s := range board {
			got = append(got, fmt.Sprint(s.Name, " ", s.Runs))
		}
		if !slices.Equal(got, want) {
			t.Errorf("after %s the runs are %q, want %q", after, got, want)
		}
	}
	var ever qualityruns.LeaderboardQuery
	first := h.iterate("v1", false)
	want("an iteration", ever)
	h.did(h.Quality.FinishRun(ctx, by, first.Run.ID))
	want("a finish", ever, "orders 1")
	h.iterate("v2", true)
	want("an iteration that finishes", ever, "orders 2")
	h.did(h.Quality.Withdraw(ctx, by, first.ID, app.WithdrawInput{Reason: "A mistake"}))
	want("a withdrawal", ever, "orders 1")
	h.did(h.Quality.Restore(ctx, by, first.ID))
	want("a restoring", ever, "orders 2")
	h.archive(true)
	want("archiving", ever)
	h.archive(false)
	want("coming back", ever, "orders 2")
	h.archive(true)
	want("archiving again", ever)
	h.send(failing("v3", 0))
	want("a report that brings the service back", ever, "orders 2")
	want("no time", qualityruns.LeaderboardQuery{Days: 1}, "orders 2")
	h.now = h.now.AddDate(0, 0, 2)
	want("two days", qualityruns.LeaderboardQuery{Days: 1})
	h.outlive()
	want("retention", ever)
}

func (h *history) shadow(build string, matched int64) string {
	h.now = h.now.Add(time.Minute)
	in := &wire.RolloutInput{Labels: grader.Labels{Service: "orders", Build: build}}
	in.Runtime.ResolvedLane = "canary"
	in.Scenarios = []rollout.Scenario{{Name: "checkout", BaselineFrames: 9, CandidateFrames: 9, MatchedFrames: matched}}
	if matched < 9 {
		in.Scenarios[0].First = &rollout.Divergence{Frame: 7}
	}
	r, err := h.Rollouts.Submit(h.Context(), app.Operator(), in, app.Retry{})
	h.check(err)
	return r.ID
}

func TestLaneCountsFollowTheResultsThatAreNotWithdrawn(t *testing.T) {
	h, ctx, by := newHistory(t), t.Context(), app.Operator()
	build := "v1"
	want := func(after string, results, noGo int64) {
		t.Helper()
		for _, q := range []rollouts.Query{{}, {Service: "orders"}, {Build: build}} {
			list, err := h.Rollouts.List(ctx, by, q)
			h.check(err)
			counts := func(l rollout.LaneCount) bool { return l.Results == results && l.NoGo == noGo }
			if len(list.Lanes) != min(int(results), 1) || results > 0 && !counts(list.Lanes[0]) {
				t.Errorf("after %s, %+v counts %+v, want %d with %d NoGo", after, q, list.Lanes, results, noGo)
			}
		}
	}
	withdraw := func(id string) { h.did(h.Rollouts.Withdraw(ctx, by, id, app.WithdrawInput{Reason: "A mistake"})) }
	diverged, matched := h.shadow("v1", 8), h.shadow("v1", 9)
	want("two results", 2, 1)
	withdraw(diverged)
	want("a withdrawal", 1, 0)
	withdraw(matched)
	want("another", 0, 0)
	h.did(h.Rollouts.Restore(ctx, by, diverged))
	want("a restoring", 1, 1)
	h.archive(true)
	want("archiving", 1, 1)
	h.outlive()
	build = "new"
	want("retention of one that counted and one that did not", 1, 0)
}
