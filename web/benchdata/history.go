package benchdata

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/rollout"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

// End is when every history ends.
var End = time.Date(2026, 10, 24, 14, 0, 0, 0, time.UTC)

// Labels that a history holds. The rare ones are on a few of its newest reports and on no other,
// which is the worst case for a filter without an index.
const (
	Service      = "orders"
	QuietService = "search"
	Build        = "v1.0"
	RareBuild    = "hotfix"
	RareBranch   = "fix/rounding"
	Job          = "e2e"
	RareJob      = "nightly"
	Lane         = "structured"
	RareLane     = "canary"
	Team         = "checkout"
	RareTeam     = "platform"
)

// Report returns the nth newest report of every history, with every family measured. Two in three
// are of one service, and about half are Ready.
func Report(seed uint64, n int) *wire.SubmitInput {
	random := rand.New(rand.NewPCG(seed, uint64(n)))
	labels := grader.Labels{Service: Service, Build: fmt.Sprintf("v1.%d", n/9), Branch: "main", Job: Job, Commit: fmt.Sprintf("%040x", n/9)}
	if n%3 == 2 {
		labels.Service = []string{QuietService, "payments", "inventory"}[n/3%3]
	}
	if n < Small && n%60 == 30 {
		labels.Build, labels.Branch, labels.Job = RareBuild, RareBranch, RareJob
	}
	rate := func(total, mostMissed int64) *grader.Rate {
		return &grader.Rate{Passed: total - random.Int64N(mostMissed+1), Total: total}
	}
	m := &grader.Measurements{
		Regression: &grader.Rate{Passed: 1000, Total: 1000}, Resilience: rate(24, 2), SpecAdherence: rate(400, 8),
		MockFidelity: rate(300, 3), Coverage: rate(5000, 1200), DataLayer: rate(200, 4),
		Performance:   &grader.Timing{Transactions: 1200, Latency: grader.Latency{P99: new(360 + 60*random.Float64())}, RecordedP99: new(400.0)},
		Security:      &grader.Scan{Scanned: 1200, Findings: []grader.Finding{{Check: "cookie_flags", Endpoint: "POST /sessions", Severity: grader.Medium, Count: 1}}},
		RuntimeHealth: &grader.Runtime{},
	}
	for _, i := range random.Perm(12)[:3] {
		f := grader.Finding{Check: "body", Endpoint: "GET /orders/{id}", Field: fmt.Sprintf("$.field%d", i), Count: int64(n%2)*12 + 1 + random.Int64N(4)}
		m.Regression.Findings, m.Regression.Passed = append(m.Regression.Findings, f), m.Regression.Passed-f.Count
	}
	return &wire.SubmitInput{Labels: labels, Evidence: grader.Evidence{Measurements: m}}
}

// grade stores a history through the real workflows, a report every ten minutes. The newest 200
// are the same whatever the length, and each has a Quality iteration and a rollout result, so that
// first pages are equally full. Of the older reports, one in ten has them.
func grade(ctx context.Context, store *db.DB, reports int) error {
	var now time.Time
	a, by := workflows.New(store, workflows.Options{Now: func() time.Time { return now }}), app.Operator()
	for n := reports - 1; n >= 0; n-- {
		now = End.Add(-time.Duration(n) * 10 * time.Minute)
		in := Report(Seed(), n)
		report, err := a.Grading.Submit(ctx, by, in, app.Retry{})
		if err == nil && (n < Small || n%10 == 0) {
			_, err = a.Quality.Submit(ctx, by, iteration(in.Labels, n), app.Retry{})
		}
		if err == nil && (n < Small || n%10 == 0) {
			_, err = a.Rollouts.Submit(ctx, by, shadowRun(in.Labels, n), app.Retry{})
		}
		if err == nil && (n < Small && n%4 == 1 || n%1000 == 999) {
			_, err = a.Acceptances.Accept(ctx, by, report.ID, acceptances.Input{
				Choice: grader.Choice{Finding: report.Measurements.Regression.Findings[0].Key}, ThisBuildOnly: true,
				Owner: Team, Reason: "Sample data", Until: now.AddDate(0, 0, 3).Format(time.DateOnly),
			})
			if errors.Is(err, app.ErrConflict) {
				err = nil // an earlier report of the build had the same finding accepted
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func iteration(labels grader.Labels, n int) *wire.IterationInput {
	in := &wire.IterationInput{Labels: labels, RunLabels: wire.RunLabels{Team: Team, Finish: n > 9 && n%2 == 0}}
	if labels.Job == RareJob {
		in.Team = RareTeam
	}
	for i := range n % 7 {
		in.Issues = append(in.Issues, quality.Issue{Kind: quality.Kind{Dimension: "quality", Severity: quality.Minor}, Title: fmt.Sprint("Deep nesting ", i)})
	}
	in.Issues = append(in.Issues, quality.Issue{Kind: quality.Kind{Dimension: "correctness", Severity: quality.Minor}, Title: "Rounding"})
	return in
}

func shadowRun(labels grader.Labels, n int) *wire.RolloutInput {
	in := &wire.RolloutInput{Labels: labels}
	in.Scenarios = []rollout.Scenario{{Name: "checkout", BaselineFrames: 400, CandidateFrames: 400, MatchedFrames: 400}}
	if n%2 == 1 {
		in.Scenarios[0].MatchedFrames, in.Scenarios[0].First = 399, &rollout.Divergence{Frame: 7}
	}
	in.Runtime.ResolvedLane = Lane
	if labels.Job == RareJob {
		in.Runtime.ResolvedLane = RareLane
	}
	return in
}
