package grader_test

import (
	"flag"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/testkit"
)

// forAll checks a property with a fixed seed, so that CI is repeatable. RAPID_SEED picks another.
func forAll(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		testkit.Must(t, flag.Set("rapid.seed", "1"))
	}
	testkit.Must(t, flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, property)
}

var rateFamilies = []grader.Family{"regression", "resilience", "spec_adherence", "mock_fidelity", "coverage", "data_layer"}

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

// drawRungs returns a rate's rungs in hundredths of a percent, A first.
func drawRungs(t *rapid.T) []int64 {
	rungs := rapid.SliceOfN(rapid.Int64Range(0, 10_000), 4, 4).Draw(t, "rungs")
	slices.Sort(rungs)
	for i := range rungs {
		rungs[i] = 10_000 - rungs[i]
	}
	return rungs
}

func boundaries(rungs []int64) (b config.Boundaries) {
	for i, place := range b.Places() {
		*place = new(float64(rungs[i]) / 100)
	}
	return b
}

func drawConfig(t *rapid.T) config.Config {
	families := map[grader.Family]config.Family{}
	for _, info := range grader.Families() {
		f := config.Family{
			Role: oneOf[grader.Role](t, "role", "advises", "off", "blocks"), Floor: oneOf[grader.Letter](t, "floor", "B", "C", "D", "F", "A"),
			Weight: oneOf(t, "weight", 0, 0.1, 3),
		}
		if info.Kind == grader.KindRate && rapid.Bool().Draw(t, "own rungs") {
			f.Boundaries = boundaries(drawRungs(t))
		}
		families[info.Family] = f
	}
	return config.Config{Readiness: config.Readiness{Families: families, LatencyGoal: grader.Latency{P99: new(400.0)}}}
}

// drawRate draws one or two parts whose failures all belong to findings, five at most.
func drawRate(t *rapid.T) *grader.Rate {
	r := &grader.Rate{}
	for _, name := range oneOf(t, "parts", []string{"tests"}, []string{"tests", "load"}) {
		passed := rapid.Int64Range(1, 600).Draw(t, "passed")
		r.Parts = append(r.Parts, grader.Part{Name: name, Passed: passed, Total: passed})
		r.Passed, r.Total = r.Passed+passed, r.Total+passed
	}
	for i := range rapid.IntRange(0, 5).Draw(t, "findings") {
		part := &r.Parts[rapid.IntRange(0, len(r.Parts)-1).Draw(t, "part")]
		f := grader.Finding{
			Part: part.Name, Field: fmt.Sprint(i), Count: rapid.Int64Range(1, 40).Draw(t, "count"),
			Check: oneOf(t, "check", "body", "status", "failure", "suite_error", "no_recovery"),
		}
		if f.Check != "no_recovery" {
			part.Total, r.Total = part.Total+f.Count, r.Total+f.Count
		}
		r.Findings = append(r.Findings, f)
	}
	return r
}

func drawMeasurements(t *rapid.T) *grader.Measurements {
	m := &grader.Measurements{Regression: drawRate(t), Security: &grader.Scan{Scanned: 1}, RuntimeHealth: &grader.Runtime{}}
	for _, place := range []**grader.Rate{&m.Resilience, &m.SpecAdherence, &m.MockFidelity, &m.Coverage, &m.DataLayer} {
		if rapid.Bool().Draw(t, "measured") {
			*place = drawRate(t)
		}
	}
	m.Performance = &grader.Timing{
		Transactions: 100, NoResponse: oneOf[int64](t, "unanswered", 0, 1, 2, 5, 6, 100),
		Latency: grader.Latency{P99: new(float64(rapid.IntRange(350, 520).Draw(t, "p99")))},
	}
	for i := range rapid.IntRange(0, 3).Draw(t, "findings") {
		m.Security.Findings = append(m.Security.Findings, grader.Finding{
			Check: fmt.Sprint(i), Count: 1, Severity: oneOf[grader.Severity](t, "severity", "low", "medium", "high", "critical"),
		})
		m.RuntimeHealth.Findings = append(m.RuntimeHealth.Findings, grader.Finding{
			Check: oneOf(t, "check", "readiness_wait", "restart", "oom_kill", "crash_loop", "never_ready"), Count: 1,
		})
	}
	return m
}

// drawInput draws a config and, half of the time, a previous report.
func drawInput(t *rapid.T) grader.Input {
	c := drawConfig(t)
	in := grader.Input{Report: firstReport, Settings: c.Settings()}
	if rapid.Bool().Draw(t, "has previous") {
		previous := assessDrawn(t, in, drawMeasurements(t))
		in.History.Previous = grader.AsPrevious("grade", &previous.Input, &previous.Card)
	}
	return in
}

func assessDrawn(t *rapid.T, in grader.Input, m *grader.Measurements) *grader.Assessment {
	if err := m.Normalize(); err != nil {
		t.Fatal(err)
	}
	a, err := grader.Assess(in, m, nil)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// fixed returns m as it would be with the findings of those keys fixed.
func fixed(m *grader.Measurements, keys []string) *grader.Measurements {
	next := m.WithoutFindings()
	for _, info := range grader.Families() {
		var open []grader.Finding
		r := next.Rate(info.Family)
		for _, f := range m.Findings(info.Family) {
			if !slices.Contains(keys, f.Key) {
				open = append(open, f)
			} else if r != nil && f.Check != "no_recovery" {
				r.Parts = slices.Clone(r.Parts)
				r.Parts[slices.IndexFunc(r.Parts, func(p grader.Part) bool { return p.Name == f.Part })].Passed += f.Count
				r.Passed += f.Count
			}
		}
		next.SetFindings(info.Family, open)
	}
	return &next
}

func drawKeys(t *rapid.T, m *grader.Measurements) (keys []string) {
	for _, info := range grader.Families() {
		for _, f := range m.Findings(info.Family) {
			if rapid.Bool().Draw(t, "picked") {
				keys = append(keys, f.Key)
			}
		}
	}
	return keys
}

func noLetterFell(t *rapid.T, before, after *grader.Assessment) {
	for i, was := range before.Card.Families {
		if now := after.Card.Families[i].Letter; strings.Index("ABCDF", string(now)) > strings.Index("ABCDF", string(was.Letter)) {
			t.Fatalf("%s fell from %s to %s", was.Family, was.Letter, now)
		}
	}
}

func TestABetterMeasureNeverLowersALetter(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		in, m := drawInput(t), drawMeasurements(t)
		before := assessDrawn(t, in, m)
		better := fixed(m, drawKeys(t, m))
		better.Performance = &grader.Timing{
			Transactions: 100, NoResponse: rapid.Int64Range(0, m.Performance.NoResponse).Draw(t, "fewer unanswered"),
			Latency: grader.Latency{P99: new(*m.Performance.Latency.P99 - float64(rapid.IntRange(0, 150).Draw(t, "faster by")))},
		}
		noLetterFell(t, before, assessDrawn(t, in, better))
	})
}

func TestAnAcceptanceNeverLowersALetterOrMovesAVerdict(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		m := drawMeasurements(t)
		first := assessDrawn(t, drawInput(t), m)
		before := first
		for range 2 {
			acceptance := grader.Acceptance{Match: grader.Match{Kind: "baseline", Counts: map[string]int64{}}}
			for _, key := range drawKeys(t, m) {
				acceptance.Counts[key] = 1
			}
			after, err := before.Regrade(m, acceptance)
			if err != nil {
				t.Fatal(err)
			}
			noLetterFell(t, before, after)
			if after.Card.Verdict != first.Card.Verdict || after.Card.Summary != first.Card.Summary {
				t.Fatalf("%q became %q", first.Card.Summary, after.Card.Summary)
			}
			for i, row := range after.Card.Families {
				if want := first.Card.Families[i].Letter; row.LetterWithoutAcceptances != want {
					t.Fatalf("%s without acceptances is %s, but was recorded as %s", row.Family, row.LetterWithoutAcceptances, want)
				}
			}
			before = after
		}
	})
}

func TestAdvisoryAndOffFamiliesNeverDecide(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		in := drawInput(t)
		card, want := assessDrawn(t, in, drawMeasurements(t)).Card, grader.Ready
		blocking := slices.DeleteFunc(slices.Clone(card.Families), func(row grader.FamilyGrade) bool { return row.Role != "blocks" })
		vouches := func(row grader.FamilyGrade) bool {
			return row.Letter != "n/a" && (row.Family != "trend" || len(blocking) == 1)
		}
		if len(blocking) > 0 && !slices.ContainsFunc(blocking, vouches) {
			want = grader.NotGraded
		}
		for _, row := range blocking {
			if row.Letter != "n/a" && row.Letter > row.Floor {
				want = grader.NotReady
			}
		}
		if card.Verdict != want {
			t.Fatalf("the blocking families alone give %s, not %s", want, card.Verdict)
		}
	})
}

// oracle grades a percentage against rungs in hundredths. Sign is 1 where more is better.
func oracle(percent *big.Rat, rungs []int64, sign int) grader.Letter {
	for i, rung := range rungs {
		if percent.Cmp(big.NewRat(rung, 100))*sign >= 0 {
			return grader.Letter("ABCD"[i : i+1])
		}
	}
	return "F"
}

// drawRateAtARung grades a rate that lies within two units of one of its rungs.
func drawRateAtARung(t *rapid.T) (row *grader.FamilyGrade, percent *big.Rat, rungs []int64) {
	rungs = drawRungs(t)
	total := rapid.Int64Range(1, 100_000_000).Draw(t, "total") * oneOf[int64](t, "scale", 1, 10_000)
	passed := min(max(total*oneOf(t, "rung", rungs...)/10_000+rapid.Int64Range(-2, 2).Draw(t, "off by"), 0), total)
	c := config.Config{Readiness: config.Readiness{Families: map[grader.Family]config.Family{"regression": {Boundaries: boundaries(rungs)}}}}
	a := assessDrawn(t, grader.Input{Settings: c.Settings()}, &grader.Measurements{Regression: &grader.Rate{Passed: passed, Total: total}})
	return a.Card.Row("regression"), big.NewRat(100*passed, total), rungs
}

func TestARatesLetterAgreesWithExactFractions(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		if row, percent, rungs := drawRateAtARung(t); row.Letter != oracle(percent, rungs, 1) {
			t.Fatalf("%s%% under %v got %s", percent, rungs, row.Letter)
		}
	})
}

func TestADisplayedRateNeverContradictsItsLetter(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		row, _, rungs := drawRateAtARung(t)
		shown, ok := new(big.Rat).SetString(strings.TrimSuffix(row.Measured, "% pass"))
		if !ok || row.Letter != oracle(shown, rungs, 1) {
			t.Fatalf("%q under %v is shown with %s", row.Measured, rungs, row.Letter)
		}
	})
}

func TestALatencysLetterAgreesWithExactFractions(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		rungs := drawRungs(t)
		slices.Reverse(rungs)
		// The goal is in hundredths of a millisecond and the latency in millionths.
		goal := rapid.Int64Range(1, 1_000_000).Draw(t, "goal")
		p99 := goal*(10_000+oneOf(t, "rung", rungs...)) + rapid.Int64Range(-1, 1).Draw(t, "off by")
		c := config.Config{Readiness: config.Readiness{
			Families:    map[grader.Family]config.Family{"performance": {Boundaries: boundaries(rungs)}},
			LatencyGoal: grader.Latency{P99: new(float64(goal) / 100)},
		}}
		m := &grader.Measurements{Performance: &grader.Timing{Transactions: 1, Latency: grader.Latency{P99: new(float64(p99) / 1e6)}}}
		row := assessDrawn(t, grader.Input{Settings: c.Settings()}, m).Card.Row("performance")
		shown, _ := new(big.Rat).SetString(fmt.Sprint(*row.Value))
		if want := oracle(big.NewRat(p99-goal*10_000, goal*100), rungs, -1); row.Letter != want || oracle(shown, rungs, -1) != want {
			t.Fatalf("%q under %v got %s, want %s", row.Measured, rungs, row.Letter, want)
		}
	})
}

func TestAStepPicksEnoughFindingsAndNoFewerWould(t *testing.T) {
	forAll(t, func(t *rapid.T) {
		c, m := drawConfig(t), drawMeasurements(t)
		in := grader.Input{Settings: c.Settings()}
		family := oneOf(t, "family", append(rateFamilies, "security", "runtime_health")...)
		for _, step := range assessDrawn(t, in, m).Steps[family] {
			reaches := func(keys []string) bool { return assessDrawn(t, in, fixed(m, keys)).Card.Row(family).Letter <= step.To }
			var picked []string
			for _, citation := range step.Findings {
				picked = append(picked, citation.Key)
			}
			if !reaches(picked) {
				t.Fatalf("%q does not reach %s", step.Fix, step.To)
			}
			for _, fewer := range subsets(m.Findings(family), len(picked)-1) {
				if reaches(fewer) {
					t.Fatalf("%q, but %d would reach %s", step.Fix, len(fewer), step.To)
				}
			}
		}
	})
}

// subsets returns the keys of every choice of size findings.
func subsets(findings []grader.Finding, size int) (all [][]string) {
	if size == 0 {
		return [][]string{nil}
	}
	for i, f := range findings {
		for _, rest := range subsets(findings[i+1:], size-1) {
			all = append(all, append(rest, f.Key))
		}
	}
	return all
}
