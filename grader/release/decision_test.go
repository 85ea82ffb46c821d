package release_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/grader/release"
	"shipgrade/grader/rollout"
)

func build(ready grader.Verdict, successful bool, shadow rollout.Verdict) release.Build {
	b := release.Build{Readiness: make([]release.Report, 1), Quality: make([]quality.Record, 1), Rollout: make([]rollout.Record, 1)}
	b.Readiness[0].Readiness.Verdict, b.Quality[0].Successful, b.Rollout[0].Scorecard.Verdict = ready, successful, shadow
	return b
}

func TestTheWorstScorecardDecidesThoughNoneIsRequired(t *testing.T) {
	for _, c := range []struct {
		ready      grader.Verdict
		successful bool
		shadow     rollout.Verdict
		want       grader.Verdict
	}{
		{grader.Ready, true, rollout.Go, grader.Ready},
		{grader.NotReady, true, rollout.Go, grader.NotReady},
		{grader.Ready, false, rollout.Go, grader.NotReady},
		{grader.Ready, true, rollout.NoGo, grader.NotReady},
		{grader.Ready, true, rollout.Inconclusive, grader.NotGraded},
		{grader.NotGraded, true, rollout.Go, grader.NotGraded},
		{grader.StillGrading, true, rollout.Inconclusive, grader.StillGrading},
		{grader.StillGrading, false, rollout.Inconclusive, grader.NotReady},
	} {
		b := build(c.ready, c.successful, c.shadow)
		if got := b.Decide().Verdict; got != c.want {
			t.Errorf("%s, successful %t, %s: got %s, want %s", c.ready, c.successful, c.shadow, got, c.want)
		}
	}
}

func TestAMissingScorecardMattersOnlyIfRequiredAndNeverHidesAFailure(t *testing.T) {
	for _, c := range []struct {
		ready grader.Verdict
		gate  config.Gate
		want  grader.Verdict
	}{
		{grader.Ready, config.Gate{RequireRollout: true}, grader.Ready},
		{grader.Ready, config.Gate{RequireQuality: true}, grader.NotGraded},
		{grader.NotReady, config.Gate{RequireQuality: true}, grader.NotReady},
	} {
		b := build(c.ready, true, rollout.Go)
		b.Quality, b.Required = nil, release.Required(&c.gate)
		if got := b.Decide().Verdict; got != c.want {
			t.Errorf("%s with %v required: got %s, want %s", c.ready, b.Required, got, c.want)
		}
	}
}

func gradedBundle(t testing.TB) *release.Bundle {
	m := &grader.Measurements{Regression: &grader.Rate{Passed: 96, Total: 100}}
	settings := new(config.Config).Settings()
	a, err := grader.Assess(grader.Input{Settings: settings}, m, nil)
	if err != nil {
		t.Fatal(err)
	}
	r := release.Report{Basis: &release.Basis{Rules: grader.RulesVersion, Settings: settings}}
	r.Measurements, r.Readiness = m, a.Card
	return release.NewBundle(release.Build{Readiness: []release.Report{r}}, "v1", time.Unix(0, 0))
}

func TestAnotherVersionMayWordAGradeOtherwiseButNotChangeIt(t *testing.T) {
	b := gradedBundle(t)
	b.Readiness[0].Readiness.Families[0].Measured = "96 in a hundred pass"
	if same, other := len(b.Verify("v1")), len(b.Verify("v2")); same != 1 || other != 0 {
		t.Errorf("a reworded measure gave %d differences to the same version and %d to another, want 1 and 0", same, other)
	}
	b.Readiness[0].Readiness.Families[0].Letter = grader.A
	if got := b.Verify("v2"); len(got) != 1 || got[0].Graded != "C" {
		t.Errorf("a changed letter gave %v", got)
	}
}

func FuzzVerify(f *testing.F) {
	seed, err := json.Marshal(gradedBundle(f))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text []byte) {
		var b release.Bundle
		if fields.DecodeJSON(bytes.NewReader(text), &b) != nil || b.Readable() != nil {
			return
		}
		if len(b.Verify("v1")) == 0 && b.Decision.Verdict != b.Decide().Verdict {
			t.Error("a bundle agrees with itself though its decision is not that of its results")
		}
	})
}
