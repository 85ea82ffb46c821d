package rollout

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// shadowed is a scenario whose first few frames differ.
func shadowed(name string, frames, differing int) Scenario {
	return Compare(name, slices.Repeat([]string{"f"}, frames), slices.Concat(slices.Repeat([]string{"x"}, differing), slices.Repeat([]string{"f"}, frames-differing)))
}

func budgeted(value, budget, tolerance float64) *Gate {
	return &Gate{Metrics: []Metric{{"p99", &value, &budget, tolerance}}}
}

func timed(before, after, p float64, n1, n2 int) *Gate {
	return &Gate{Benchmarks: []Benchmark{{"Encode", Timing{before, n1}, Timing{after, n2}, p}}}
}

func TestEvidenceAgainstOutranksMissingEvidence(t *testing.T) {
	clean, required := shadowed("a", 10, 0), RequireBenchmarkPass(true)
	for name, c := range map[string]struct {
		options   []Option
		scenarios []Scenario
		gate      *Gate
		want      Verdict
	}{
		"one clean scenario":            {nil, []Scenario{clean}, nil, Go},
		"nothing":                       {nil, nil, nil, Inconclusive},
		"nothing, and none needed":      {[]Option{MinShadowScenarios(0), MinMatchRatio(0)}, []Scenario{shadowed("a", 0, 0)}, nil, Inconclusive},
		"just enough":                   {[]Option{MinShadowScenarios(2)}, []Scenario{clean, shadowed("b", 1, 0)}, nil, Go},
		"an empty one does not count":   {[]Option{MinShadowScenarios(2)}, []Scenario{clean, shadowed("b", 0, 0)}, nil, Inconclusive},
		"a repeated name counts":        {[]Option{MinShadowScenarios(2)}, []Scenario{clean, clean}, nil, Go},
		"a repeated name can diverge":   {nil, []Scenario{clean, shadowed("a", 10, 1)}, nil, NoGo},
		"too few, and one diverged":     {[]Option{MinShadowScenarios(5)}, []Scenario{shadowed("a", 10, 1)}, nil, NoGo},
		"lengths differ at any ratio":   {[]Option{MinMatchRatio(0)}, []Scenario{Compare("a", []string{"f"}, []string{"f", "f"})}, nil, NoGo},
		"empty on one side only":        {nil, []Scenario{clean, {Name: "b", OnlyIn: Baseline}}, nil, NoGo},
		"counts that cannot be":         {nil, []Scenario{{Name: "a", BaselineFrames: 1, CandidateFrames: 1, MatchedFrames: 2}}, nil, NoGo},
		"on the ratio":                  {[]Option{MinMatchRatio(0.57)}, []Scenario{shadowed("a", 100, 43)}, nil, Go},
		"a frame below the ratio":       {[]Option{MinMatchRatio(0.57)}, []Scenario{shadowed("a", 100, 44)}, nil, NoGo},
		"on a ratio with no decimal":    {[]Option{MinMatchRatio(5.0 / 7)}, []Scenario{shadowed("a", 7, 2)}, nil, Go},
		"the least bit below it":        {[]Option{MinMatchRatio(math.Nextafter(5.0/7, 1))}, []Scenario{shadowed("a", 7, 2)}, nil, NoGo},
		"a long one hides no short one": {[]Option{MinMatchRatio(0.9)}, []Scenario{shadowed("a", 1000, 0), shadowed("b", 2, 1)}, nil, NoGo},
		"a required gate is missing":    {[]Option{required}, []Scenario{clean}, nil, Inconclusive},
		"a required gate is empty":      {[]Option{required}, []Scenario{clean}, &Gate{}, NoGo},
		"a required gate fails alone":   {[]Option{required}, nil, budgeted(2, 1, 0), NoGo},
		"a gate passes alone":           {[]Option{required}, nil, budgeted(1, 1, 0), Inconclusive},
		"a required gate is unproven":   {[]Option{required}, []Scenario{clean}, timed(1, 9, 1, 1, 1), Inconclusive},
		"an optional gate fails":        {nil, []Scenario{clean}, budgeted(2, 1, 0), Go},
	} {
		equal(t, name, Grade(resolve(c.options), &Evidence{Scenarios: c.scenarios, Gate: c.gate}).Verdict, c.want)
	}
}

func TestAGateIsJudgedExactly(t *testing.T) {
	for name, c := range map[string]struct {
		gate *Gate
		want Status
	}{
		"on a ceiling that floats put lower": {budgeted(115, 100, 15), Pass},
		"over one that floats put higher":    {budgeted(110.00000000000001, 100, 10), Fail},
		"a budget of 0":                      {budgeted(0, 0, 10), Pass},
		"NaN":                                {budgeted(math.NaN(), 1, 0), Fail},
		"an endless budget":                  {budgeted(1, math.Inf(1), 0), Fail},
		"no value":                           {&Gate{Metrics: []Metric{{Name: "a", Budget: new(1.0)}}}, Fail},
		"no budget":                          {&Gate{Metrics: []Metric{{Name: "a", Value: new(0.0)}}}, Fail},
		"5% slower":                          {timed(1.9, 1.995, 0.01, 6, 6), Pass},
		"a little more":                      {timed(1.9, 1.996, 0.049, 6, 6), Fail},
		"not significant":                    {timed(1, 2, 0.05, 6, 6), Pass},
		"from nothing":                       {timed(0, 1, 0.01, 6, 6), Fail},
		"4 and 4 samples":                    {timed(1, 1, 1, 4, 4), Pass},
		"3 and 5 samples":                    {timed(1, 1, 1, 3, 5), Pass},
		"3 and 4 samples":                    {timed(1, 1, 1, 3, 4), Unproven},
		"1 and 10 samples":                   {timed(1, 1, 1, 10, 1), Unproven},
		"nothing in common":                  {&Gate{OnlyBefore: []string{"A"}, OnlyAfter: []string{"B"}}, Fail},
	} {
		got, _ := c.gate.judge(resolve(nil))
		equal(t, name, got, c.want)
	}
	got, _ := timed(1, 1.1, 0.01, 6, 6).judge(resolve([]Option{MaxSlowdownPct(10)}))
	equal(t, "within a wider limit", got, Pass)
}

func TestAnOptionalGateWithTooFewSamplesPassesWithAWarning(t *testing.T) {
	s := Grade(resolve(nil), &Evidence{Scenarios: []Scenario{shadowed("a", 1, 0)}, Gate: timed(1, 9, 1, 1, 1)})
	equal(t, "benchmark_passed", s.BenchmarkPassed, new(Pass))
	equal(t, "the warning", strings.HasPrefix(strings.Join(s.Warnings, ""), "The benchmark gate proves nothing"), true)
}

func TestTheRatioIsClampedAndTheZeroScorecardIsStrict(t *testing.T) {
	for given, want := range map[float64]float64{-1: 0, 0.5: 0.5, 7: 1, math.NaN(): 1} {
		equal(t, "the ratio", New(MinMatchRatio(given)).Summary().Config.MinMatchRatio, want)
	}
	var card Scorecard
	card.AddShadowResult(shadowed("a", 1000, 1))
	equal(t, "the verdict", card.Evaluate(), NoGo)
}

func TestTheBundleHasItsFixedFields(t *testing.T) {
	card := New()
	card.AddShadowResult(shadowed("a", 3, 1))
	card.AddShadowResult(Compare("b", nil, []string{"f"}))
	text, err := card.Bundle().JSON()
	equal(t, "the error", err, nil)
	got := strings.Join(strings.Fields(text), "")
	for _, part := range []string{
		`{"schema_version":"1.0.0","scorecard":{"verdict":"NO-GO"`, `"shadow_scenarios":2,"shadow_matches":0`, `"aggregate_match_ratio":0.5,"total_frames_compared":4`,
		`"benchmark_passed":null`, `"config":{"min_shadow_scenarios":1,"min_match_ratio":1,"benchmark_required":false`,
		`"queue_telemetry":null,"runtime":{"requested_lane":"","resolved_lane":"","rollout_policy":""}`,
	} {
		if !strings.Contains(got, part) {
			t.Errorf("the bundle lacks %s:\n%s", part, text)
		}
	}
}

func TestCountsThatDoNotAddUpAreRefused(t *testing.T) {
	at := func(frame int64) *Divergence { return &Divergence{Frame: frame} }
	for field, s := range map[string]Scenario{
		"name":                   {" ", 1, 1, 1, "", nil},
		"baseline_frames":        {"a", -1, 0, 0, "", nil},
		"matched_frames":         {"a", 2, 1, 2, "", nil},
		"only_in":                {"a", 1, 1, 1, Baseline, nil},
		"first_divergence: is":   {"a", 2, 2, 1, "", nil},
		"first_divergence: can":  {"a", 2, 2, 2, "", at(1)},
		"first_divergence.frame": {"a", 3, 3, 1, "", at(3)},
	} {
		if err := (&Evidence{Scenarios: []Scenario{s}}).Normalize(); err == nil || !strings.HasPrefix(err.Error(), "scenarios.0."+field) {
			t.Errorf("got %v, want an error about %s", err, field)
		}
	}
	equal(t, "the latest that it can be", (&Evidence{Scenarios: []Scenario{{"a", 3, 3, 1, "", at(2)}}}).Normalize(), nil)
}

func TestARecordIsGradedAgainFromItsJSON(t *testing.T) {
	stored := NewRecord(resolve([]Option{MinMatchRatio(0.9), RequireBenchmarkPass(true)}), Evidence{Scenarios: []Scenario{shadowed("a", 10, 1)}, Gate: &Gate{}})
	text, err := json.Marshal(stored)
	var r Record
	equal(t, "the errors", []error{err, json.Unmarshal(text, &r)}, []error{nil, nil})
	again, err := r.Regrade()
	equal(t, "the error", err, nil)
	equal(t, "the scorecard", again, stored.Scorecard)
	r.Evidence.Scenarios[0].MatchedFrames = 10
	if _, err := r.Regrade(); err == nil {
		t.Error("edited counts were graded")
	}
}

func TestAFrameIsShownMaskedWhereItDiffers(t *testing.T) {
	long := strings.Repeat("word ", 500)
	d := Compare("a", []string{long + "password=hunter2secret \x1b[1mold" + long}, []string{long + "password=hunter2secret \x1b[1mnew" + long}).First
	if !strings.Contains(*d.Baseline, "password=[masked] ␛[1mold") || !strings.Contains(*d.Candidate, "new") {
		t.Errorf("got %q and %q", *d.Baseline, *d.Candidate)
	}
	equal(t, "a masked difference", Compare("a", []string{"token=abc123def456"}, []string{"token=abc123def457"}).First.Note(),
		"The difference lies in a part that is masked or cannot be shown.")
	equal(t, "a space", Compare("a", []string{"a"}, []string{"a "}).First.Note(), "They differ only in white space.")
}

func FuzzFramesMatchOnlyWhenTheyAreEqual(f *testing.F) {
	f.Add("a\nb", "a\nb\n")
	f.Add("\xff\x00", "\xfe\x00")
	f.Fuzz(func(t *testing.T, a, b string) {
		e := Evidence{Scenarios: []Scenario{Compare("a", strings.Split(a, "\n"), strings.Split(b, "\n"))}}
		equal(t, "the error", e.Normalize(), nil)
		r := NewRecord(resolve(nil), e)
		equal(t, "Go", r.Scorecard.Verdict == Go, a == b)
		_, err := r.Bundle().JSON()
		equal(t, "the bundle's error", err, nil)
	})
}
