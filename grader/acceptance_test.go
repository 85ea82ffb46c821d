package grader_test

import (
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/pathglob"
	"shipgrade/grader/testkit"
)

func TestAnAcceptanceTakesItsFindingOutOfTheMeasure(t *testing.T) {
	for _, c := range []struct {
		name             string
		family           grader.Family
		measured, accept string
		want             string // the letter as recorded, the letter and the measure
	}{
		{"moves to passed", "regression", rate("regression", 90, 100, "check: a, count: 8", "check: b, count: 2"), "a", "D B 98% pass"},
		{"outside the rate", "regression", rate("regression", 90, 100, "check: flaky, count: 10"), "flaky", "D D 90% pass"},
		{"lifts a cap", "resilience", rate("resilience", 17, 20, "check: no_recovery, count: 3"), "no_recovery", "D B 85% handled"},
		{"a suite error", "regression", rate("regression", 700, 701, "check: suite_error"), "suite_error", "D A 100% pass"},
		{"stays in its part", "regression", `regression: {passed: 95, total: 110, parts: [{name: x, passed: 90, total: 100}, {name: y, passed: 5, total: 10}],
  findings: [{part: x, check: a, count: 10}]}`, "a", "F F 50% pass"},
		{"leaves Coverage's total", "coverage", rate("coverage", 60, 100, "check: a, count: 20"), "a", "D C 75% covered"},
		{"all of Coverage's gaps", "coverage", rate("coverage", 1, 100, "check: a, count: 99"), "a", "F A 100% covered"},
		{"nothing of Coverage left", "coverage", rate("coverage", 0, 100, "check: a, count: 100"), "a", "F F 0% covered"},
		{"the next worst decides", "security", scan("critical", "low"), "rule0", "F B 1 low finding"},
		{"its equal stays open", "security", scan("high", "high"), "rule0", "D D 1 high finding"},
		{"none left open", "runtime_health", pods("oom_kill"), "oom_kill", "D A No open findings"},
		{"never_ready cannot be", "runtime_health", pods("never_ready"), "never_ready", "F F 1 failure to become ready"},
	} {
		// The second acceptance shows that a finding covered twice counts once.
		acceptance := accepting(t, c.measured, c.accept)
		row := ledgerRow(t, assess(t, c.measured, "", acceptance, acceptance), c.family)
		testkit.Same(t, c.name, string(row.LetterWithoutAcceptances+" "+row.Letter)+" "+row.Measured, c.want)
		testkit.Same(t, c.name+": lifted", row.Lifted(), c.want[0] != c.want[2])
	}
}

func TestEachKindCoversOnlyWhatItNames(t *testing.T) {
	byKey := grader.Match{Kind: "finding", Family: "regression", Counts: map[string]int64{"k": 1}}
	baseline := grader.Match{Kind: "baseline", Counts: map[string]int64{"k": 1}}
	field := grader.Match{Kind: "field", Family: "regression", Check: "body", Field: "$.total"}
	check := grader.Match{Kind: "check", Family: "regression", Check: "body", Endpoint: "GET /a"}
	for _, c := range []struct {
		name    string
		match   grader.Match
		family  grader.Family
		finding grader.Finding
		want    bool
	}{
		{"its key", byKey, "regression", grader.Finding{Key: "k"}, true},
		{"another key", byKey, "regression", grader.Finding{Key: "j"}, false},
		{"in the baseline", baseline, "security", grader.Finding{Key: "k"}, true},
		{"after the baseline", baseline, "security", grader.Finding{Key: "j"}, false},
		{"the field anywhere", field, "regression", grader.Finding{Check: "body", Endpoint: "GET /b", Field: "$.total"}, true},
		{"another field", field, "regression", grader.Finding{Check: "body", Field: "$.totals"}, false},
		{"the field and another", field, "regression", grader.Finding{Check: "body", Field: "$.tax, $.total"}, false},
		{"the field and another check", field, "regression", grader.Finding{Check: "body, status", Field: "$.total"}, false},
		{"another family", field, "spec_adherence", grader.Finding{Check: "body", Field: "$.total"}, false},
		{"no field at all", grader.Match{Kind: "field"}, "regression", grader.Finding{Check: "body"}, false},
		{"the check on any field", check, "regression", grader.Finding{Check: "body", Endpoint: "GET /a", Field: "$.x"}, true},
		{"the check elsewhere", check, "regression", grader.Finding{Check: "body", Endpoint: "PUT /a"}, false},
		{"the check and another", check, "regression", grader.Finding{Check: "body, status", Endpoint: "GET /a"}, false},
		{"never_ready", grader.Match{Kind: "glob", Glob: "**"}, "runtime_health", grader.Finding{Check: "never_ready"}, false},
	} {
		testkit.Same(t, c.name, c.match.Covers(c.family, &c.finding), c.want)
	}
}

func TestAGlobsStarIsOneSegmentAndTwoAreTheRest(t *testing.T) {
	for _, c := range []struct {
		glob, endpoint string
		want           bool
	}{
		{"/orders/*", "GET /orders/{id}", true},
		{"/orders/*", "GET /orders", false},
		{"/orders/*", "GET /orders/{id}/items", false},
		{"/orders/*/items", "POST /orders/{id}/items", true},
		{"/orders/**", "GET /orders/{id}/items", true},
		{"/orders/**", "GET /orders", true},
		{"/orders/**", "GET /orders-v2", false},
		{"/charges/**", "payments POST /charges", true},
		{"/v[12]", "GET /v1", false},
		{"/v?", "GET /v1", false},
		{"vendor/**", "vendor/a/b.go", true},
		{"/*", "com.example.OrdersTest", false},
		{"/**", "com.example.OrdersTest", false},
		{"/**", "", false},
		{"*", "", false},
		{"**", "", true},
	} {
		match := grader.Match{Kind: "glob", Family: "regression", Glob: c.glob}
		testkit.Same(t, c.glob+" on "+c.endpoint, match.Covers("regression", &grader.Finding{Endpoint: c.endpoint}), c.want)
	}
	for glob, want := range map[string]bool{"/a/*/b": true, "/a/**": true, "**": true, "": false, "/**/b": false, "/a**": false} {
		testkit.Same(t, "valid "+glob, pathglob.Valid(glob), want)
	}
}

func TestAnAcceptanceIsInEffectThroughItsEndDateInUTC(t *testing.T) {
	made := time.Date(2026, 10, 24, 14, 0, 0, 0, time.UTC)
	ends := time.Date(2026, 11, 1, 0, 0, 0, 0, time.UTC)
	open := grader.Acceptance{CreatedAt: made, Until: "2026-10-31", Build: "v1"}
	reopened, endless, pinned := open, open, open
	reopened.ReopenedAt, endless.Until, pinned.ThisBuildOnly = made, "", true
	for _, c := range []struct {
		name       string
		acceptance grader.Acceptance
		build      string
		now        time.Time
		want       int
	}{
		{"before it was made", open, "v1", made.Add(-time.Nanosecond), 0},
		{"as it is made", open, "v1", made, 1},
		{"its last moment", open, "v1", ends.Add(-time.Nanosecond), 1},
		{"its last moment, a day later to the east", open, "v1", ends.Add(-time.Nanosecond).In(time.FixedZone("", 9*3600)), 1},
		{"the next day", open, "v1", ends, 0},
		{"another build", open, "v2", made, 1},
		{"this build only", pinned, "v1", made, 1},
		{"this build only, on another", pinned, "v2", made, 0},
		{"reopened", reopened, "v1", made, 0},
		{"no end date", endless, "v1", made, 0},
	} {
		testkit.Same(t, c.name, len(grader.InEffect([]grader.Acceptance{c.acceptance}, c.build, c.now)), c.want)
	}
}

func TestALaterWiderAcceptanceDoesNotHideThatACountDoubled(t *testing.T) {
	exact := accepting(t, rate("regression", 98, 100, "check: body, count: 2"), "body")
	wide := grader.Acceptance{ID: "wide", Match: grader.Match{Kind: "check", Family: "regression", Check: "body"}}
	a := assess(t, rate("regression", 96, 100, "check: body, count: 4"), "", exact, wide)
	testkit.Same(t, "doubled", a.Input.Tallies["regression"].Doubled, 1)
}

func TestAGradeKeepsOnlyTheAcceptancesThatCoveredSomething(t *testing.T) {
	measured := rate("regression", 96, 100, "check: a")
	wider := rate("regression", 96, 100, "check: a", "check: b", "check: c")
	a := assess(t, measured, "", accepting(t, wider, "a", "b"), accepting(t, wider, "c"))
	want := accepting(t, measured, "a")
	want.ID = "a+b"
	testkit.Same(t, "copies", a.Acceptances, []grader.Acceptance{want})
}

func TestARegradeMovesLettersButNotTheVerdict(t *testing.T) {
	const note = "The verdict does not move: an acceptance never changes a graded report's verdict, " +
		"so it stays Not ready until the next replay grades with the acceptance in effect. "
	measured := rate("regression", 96, 100, "check: body, count: 4") + rate("mock_fidelity", 90, 100, "check: no_match, count: 10")
	body, noMatch := accepting(t, measured, "body"), accepting(t, measured, "no_match")
	first := assessAfter(t, assess(t, lettered("AA---"), ""), measured, "")

	second, err := first.Regrade(measurements(t, measured), body)
	testkit.Must(t, err)
	testkit.Same(t, "note", second.Card.FrozenNote, note+"Still blocking on its own: Mock fidelity at C (needs B).")

	third, err := second.Regrade(measurements(t, measured), noMatch)
	testkit.Must(t, err)
	card := third.Card
	testkit.Same(t, "note", card.FrozenNote, note+"Nothing else blocks: run the job again, or send the same results with shipgrade submit.")
	testkit.Same(t, "verdict", card.Verdict, "not_ready")
	testkit.Same(t, "summary", card.Summary, "Blocked by Regression at C (needs B) and Mock fidelity at C (needs B). "+
		"Compared with report 8f3c... of Oct 24, 2026 14:02 UTC.")
	testkit.Same(t, "scores", []*float64{card.Score, card.ScoreWithoutAcceptances}, []*float64{new(4.0), new(1.67)})
	testkit.Same(t, "trend", card.Row("trend").Letter, "A")
	testkit.Same(t, "held for", card.Row("regression").HeldFor, 2)
	testkit.Same(t, "the first grade's tally", first.Input.Tallies["regression"].Accepted, 0)

	next := assessAfter(t, third, measured, "", body, noMatch).Card
	testkit.Same(t, "the next replay", string(next.Verdict)+next.FrozenNote, "ready")
}

func TestARegradedReadyHasNoNote(t *testing.T) {
	measured := passing + scan("high")
	a, err := assess(t, measured, "").Regrade(measurements(t, measured), accepting(t, measured, "rule0"))
	testkit.Must(t, err)
	testkit.Same(t, "card", strings.Join([]string{string(a.Card.Verdict), a.Card.FrozenNote, string(a.Card.Row("security").Letter)}, "|"), "ready||A")
}

func TestTheIndexOfFindingsAgreesWithTryingEach(t *testing.T) {
	m := &grader.Measurements{Regression: &grader.Rate{Total: 100, Findings: []grader.Finding{
		{Check: "body", Endpoint: "GET /orders/{id}", Field: "$.total", Count: 1},
		{Check: "status", Endpoint: "GET /carts", Count: 2, Aliases: []grader.Alias{{Endpoint: "GET /baskets", Count: 2}, {Endpoint: "GET /bags", Count: 1}}},
	}}}
	testkit.Must(t, m.Normalize())
	index, key := grader.IndexFindings(m), m.Regression.Findings[0].Key
	for name, c := range map[string]struct {
		match grader.Match
		want  bool
	}{
		"a key":                 {grader.Match{Kind: "finding", Counts: map[string]int64{key: 1}}, true},
		"a key among very many": {grader.Match{Kind: "baseline", Counts: map[string]int64{key: 1, "a": 1, "b": 1, "c": 1, "d": 1}}, true},
		"very many other keys":  {grader.Match{Kind: "baseline", Counts: map[string]int64{"a": 1, "b": 1, "c": 1, "d": 1, "e": 1}}, false},
		"a field":               {grader.Match{Kind: "field", Check: "body", Field: "$.total"}, true},
		"a renamed parameter":   {grader.Match{Kind: "check", Check: "body", Endpoint: "GET /orders/{orderId}"}, true},
		"another check":         {grader.Match{Kind: "check", Check: "status", Endpoint: "GET /orders/{id}"}, false},
		"another family":        {grader.Match{Kind: "glob", Family: "security", Glob: "**"}, false},
		"a whole alias":         {grader.Match{Kind: "glob", Glob: "/baskets"}, true},
		"half of a finding":     {grader.Match{Kind: "glob", Glob: "/bags"}, false},
	} {
		covered := c.match.Covered(m)
		testkit.Same(t, name, [2]bool{index.HasCovered(&c.match), covered.Count() > 0}, [2]bool{c.want, c.want})
	}
}
