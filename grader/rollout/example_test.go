package rollout_test

import (
	"fmt"
	"strconv"

	"shipgrade/grader/rollout"
)

// Two ways to draw a counter are run through the same scenarios.
func Example() {
	baseline := func(n int) string { return fmt.Sprintf("count: %d", n) }
	candidate := func(n int) string { return "count: " + strconv.Itoa(n) }

	card := rollout.New(rollout.MinShadowScenarios(2), rollout.RequireBenchmarkPass(true))
	for name, step := range map[string]int{"increment": 1, "decrement": -1} {
		card.AddShadowResult(rollout.Shadow(name, baseline, candidate, func(draw func(int) string, capture func(string)) {
			for tick := range 30 {
				capture(draw(tick * step))
			}
		}))
	}
	fmt.Println(card.Evaluate(), "-", card.Summary().Reason)

	card.SetBenchmarkGate(rollout.Gate{Metrics: []rollout.Metric{{Name: "render_p99_us", Value: new(1850.0), Budget: new(2000.0)}}})
	fmt.Println(card.Evaluate(), "-", card.Summary().Reason)
	fmt.Println(card.ShadowScenarioCount(), card.ShadowMatchCount(), card.AggregateMatchRatio())
	// Output:
	// INCONCLUSIVE - A benchmark gate is required, and none is attached.
	// GO - No scenario diverged: 60 of 60 frames matched in 2 scenarios. The benchmark gate passed.
	// 2 2 1
}

func ExampleCompare() {
	s := rollout.Compare("resize", []string{"40x10", "80x24"}, []string{"40x10", "80x25"})
	fmt.Println(s.Account())
	fmt.Println(s.First.Frame, *s.First.Baseline, *s.First.Candidate)
	// Output:
	// 1 of 2 frames matched (50%)
	// 2 80x24 80x25
}
