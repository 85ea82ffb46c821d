package readiness

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"shipgrade/grader"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/config"
	"shipgrade/grader/shard"
	"shipgrade/grader/testkit"
)

func mustMerge(t *testing.T, shards ...grader.Evidence) *grader.Measurements {
	t.Helper()
	for i := range shards {
		testkit.Must(t, shards[i].Normalize())
	}
	whole, err := shard.Merge(shards, new(new(config.Config).Settings()))
	testkit.Must(t, err)
	return whole.Measurements
}

func TestCoverageOfShardsIsThatOfOneRunWithAllTheirCalls(t *testing.T) {
	calls := []string{"GET /carts/1 200", "GET /carts/2 404", "GET /carts/3 500", "POST /carts 201", "GET /search 200", "DELETE /carts/9 204"}
	log := collecttest.AccessLog(append(calls[:5:5], "GET /search 200", "GET /offers 200")...)
	rapid.Check(t, func(r *rapid.T) {
		parts := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(calls), 1, 3), 1, 4).Draw(r, "shards")
		var shards []grader.Evidence
		for _, part := range parts {
			shards = append(shards, mustRun(t, collecttest.Exercising(part, log)))
		}
		collecttest.Equal(t, mustMerge(t, shards...).Coverage, mustRun(t, collecttest.Exercising(slices.Concat(parts...), log)).Measurements.Coverage)
	})
}

func TestSuppliedCoverageIsUnitedOnlyWhereItsFindingsTellHow(t *testing.T) {
	shard := func(passed, total int64, missed ...string) grader.Evidence {
		rate := &grader.Rate{Passed: passed, Total: total}
		for _, name := range missed {
			rate.Findings = append(rate.Findings, grader.Finding{Check: "endpoint_not_exercised", Endpoint: name, Count: 10})
		}
		return grader.Evidence{Measurements: &grader.Measurements{Coverage: rate}}
	}
	collecttest.WantRateOf(t, mustMerge(t, shard(80, 100, "GET /a", "GET /b"), shard(80, 100, "GET /b", "GET /c")).Coverage, 90, 100, "10 endpoint_not_exercised: GET /b")
	collecttest.WantRateOf(t, mustMerge(t, shard(90, 100, "GET /a"), shard(5, 5)).Coverage, 90, 100, "10 endpoint_not_exercised: GET /a")
	collecttest.WantRateOf(t, mustMerge(t, shard(0, 0), shard(60, 100), shard(50, 100)).Coverage, 50, 100)
}

func TestPerformanceIsThatOfTheWorstShard(t *testing.T) {
	shard := func(p99, recorded float64, unanswered int64) grader.Evidence {
		return grader.Evidence{Measurements: &grader.Measurements{Performance: &grader.Timing{
			Transactions: 100, NoResponse: unanswered, Latency: grader.Latency{P99: &p99}, RecordedP99: &recorded,
		}}}
	}
	figures := func(shards ...grader.Evidence) []float64 {
		worst := mustMerge(t, shards...).Performance
		return []float64{*worst.Latency.P99, *worst.RecordedP99, float64(worst.NoResponse), float64(worst.Transactions)}
	}
	collecttest.Equal(t, figures(shard(100, 100, 0), shard(900, 900, 0)), []float64{900, 900, 0, 100})
	collecttest.Equal(t, figures(shard(900, 900, 0), shard(200, 100, 0)), []float64{200, 100, 0, 100})
	collecttest.Equal(t, figures(shard(100, 100, 6), shard(900, 900, 0)), []float64{100, 100, 6, 100})
}
