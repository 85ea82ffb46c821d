package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/rollout"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// rollOut sends a result of build v1 whose one scenario matched in so many of 100 frames.
func (c *client) rollOut(job, lane string, matched int64) rollout.Record {
	s := rollout.Scenario{Name: "resize", BaselineFrames: 100, CandidateFrames: 100, MatchedFrames: matched}
	if matched < 100 {
		s.First = &rollout.Divergence{Frame: 1, Baseline: new("<b>old</b> password=hunter2secret"), Candidate: new("new")}
	}
	return decode[rollout.Record](c.api(http.MethodPost, "/rollouts", asJSON(wire.RolloutInput{
		Labels:   grader.Labels{Service: "orders", Build: "v1", Job: job},
		Evidence: rollout.Evidence{Scenarios: []rollout.Scenario{s}, Runtime: rollout.Runtime{ResolvedLane: lane}, Queue: &rollout.QueueTelemetry{HighWater: 12}},
	})).want(http.StatusCreated))
}

func TestARolloutPageShowsItsFirstDivergingFrameMaskedAndAsText(t *testing.T) {
	s := newDocumentedSite(t)
	c := s.token(app.Member)
	r := c.rollOut("", "structured", 99)
	page := c.page("/rollouts/" + r.ID)
	contains(t, text(page.Find("#verdict")), "No-go", "Scenario “resize” diverged: 99 of 100 frames matched (99%).")
	equal(t, "the frames", texts(page.Find(".sides dd")), []string{"<b>old</b> password=[masked]", "new"})
	contains(t, text(page.Find("#runtime")), "structured", "12")
	equal(t, "the secret is stored", strings.Contains(s.onDisk(), "hunter2"), false)
	bundle := decode[rollout.Bundle](c.get(page.Find("#bundle").AttrOr("href", "")).want(http.StatusOK))
	equal(t, "the bundle", []string{string(bundle.Scorecard.Verdict), bundle.Runtime.ResolvedLane}, []string{"NO-GO", "structured"})
}

func TestInconclusiveNeverLooksLikeGoAndALaterConfigMovesNothing(t *testing.T) {
	s, c := siteWithToken(t, app.Member)
	s.configure(`rollout: {min_shadow_scenarios: 2, min_match_ratio: 0.99}`)
	r := c.rollOut("", "", 99)
	s.configure(`{}`)
	hero := c.page("/rollouts/" + r.ID).Find("#verdict")
	contains(t, text(hero), "Inconclusive", "This is not a Go.", "divergence can slip through")
	equal(t, "green things", hero.Find(".ready").AddSelection(hero.Filter(".ready")).Length(), 0)
}

func TestABadRolloutNamesItsFieldAndStoresNothing(t *testing.T) {
	s, c := siteWithToken(t, app.Submitter)
	for field, body := range map[string]string{
		"build":                        `"scenarios": []`,
		"scenarios":                    `"build": "v1"`,
		"verdict":                      `"build": "v1", "verdict": "GO"`,
		"scenarios.0.matched_frames":   `"build": "v1", "scenarios": [{"name": "a", "baseline_frames": 2, "candidate_frames": 1, "matched_frames": 2}]`,
		"scenarios.0.first_divergence": `"build": "v1", "scenarios": [{"name": "a", "baseline_frames": 2, "candidate_frames": 2, "matched_frames": 1}]`,
		"scenarios.1.name":             `"build": "v1", "scenarios": [{"name": "a"}, {"name": "a "}]`,
		"benchmark.metrics.0.budget":   `"build": "v1", "benchmark": {"metrics": [{"metric": "a", "value": 1}]}`,
	} {
		got := c.api(http.MethodPost, "/rollouts", `{"service": "orders", `+body+`}`).problem(http.StatusUnprocessableEntity)
		equal(t, "the field", got.Errors[0].Field, field)
	}
	s.wantNothingStored()
}

func TestWithdrawnRolloutsLeaveTheLaneCountsAndTheLatestOfEachJob(t *testing.T) {
	s := newDocumentedSite(t)
	c := s.token(app.Admin)
	c.rollOut("unit", "legacy", 100)
	unit, e2e, mistake := c.rollOut("unit", "structured", 99), c.rollOut("e2e", "structured", 100), c.rollOut("unit", "structured", 100)
	c.form("/rollouts/"+mistake.ID+"/withdraw", "reason", "Sent by mistake").redirect()
	c.api(http.MethodPost, "/rollouts/"+mistake.ID+"/withdraw", `{"reason": "Again"}`).problem(http.StatusConflict)
	equal(t, "the lanes", texts(c.page("/rollouts?limit=1").Find("#lanes p")), []string{
		"Lane structured", "2 results", "1 Go · 1 No-go · 0 Inconclusive", "Lane legacy", "1 result", "1 Go · 0 No-go · 0 Inconclusive",
	})
	second := c.page(c.page("/rollouts?lane=structured&limit=2").Find("a[rel=next]").AttrOr("href", ""))
	equal(t, "the second page", attrs(second.Find("#rollouts th a"), "href"), []string{"/rollouts/" + unit.ID})
	c.api(http.MethodGet, "/rollouts?verdict=NO-GO", "").want(http.StatusOK)
	counted := decode[wire.Release](c.api(http.MethodGet, "/services/orders/release?build=v1", "").want(http.StatusOK)).Results
	equal(t, "what counts", []string{counted[0].ID, counted[len(counted)-1].ID}, []string{unit.ID, e2e.ID})
}

func TestADraftRatioChangesWhichScenariosDiverged(t *testing.T) {
	c := newDocumentedSite(t).token(app.Member)
	c.rollOut("", "", 98)
	c.rollOut("", "", 99)
	page := c.form("/configs/default?section=rollout", "version", "1", "action", "preview", "rollout.min_match_ratio", "0.99").want(http.StatusOK).page()
	contains(t, text(page.Find("#preview-headline")), "1 of 2 would turn Go.", "divergence can slip through")
	contains(t, text(page.Find("#preview-rows .flip")), "“resize” would have matched.")
	c.form("/configs/default?section=rollout", "version", "1", "action", "save", "rollout.min_match_ratio", "1.01").want(http.StatusUnprocessableEntity)
	preview := decode[struct {
		Headline string               `json:"headline"`
		Rollouts []rollout.PreviewRow `json:"rollouts"`
	}](c.api(http.MethodPost, "/configs/default/preview/rollout", `{"rollout": {"min_match_ratio": 0.98}}`).want(http.StatusOK))
	equal(t, "the changes", preview.Rollouts[1].Changes, []rollout.OutcomeChange{{Name: "resize", Draft: rollout.Matched}})
}

func TestUploadedSidesArePairedByName(t *testing.T) {
	s, c := siteWithToken(t, app.Member)
	named := func(side, name string) part { return part{fmt.Sprintf("name=%q; filename=%q", side, name), "a frame"} }
	upload := func(parts ...part) *reply {
		body := multipartBody(append(parts, field("service", "orders"), field("build", "v1"))...)
		return c.do(http.MethodPost, "/rollouts/new", multipartType, strings.NewReader(body))
	}
	for want, parts := range map[string][]part{
		"choose Rollout JSON":              nil,
		"Candidate is required":            {named("baseline", "a")},
		"must be one file":                 {named("bench_before", "a")},
		"has two files of this name":       {named("baseline", "a"), named("baseline", "a"), named("candidate", "a")},
		"empty.json: it holds no evidence": {file("empty.json", "{}")},
	} {
		contains(t, text(upload(parts...).want(http.StatusUnprocessableEntity).page().Find("form")), want)
	}
	s.wantNothingStored()
	contains(t, text(c.page(upload(named("baseline", "a"), named("candidate", "b")).redirect()).Find("#verdict")), "No scenario diverged")
	contains(t, text(c.page(upload(named("baseline", "a"), named("baseline", "b"), named("candidate", "a")).redirect()).Find("#verdict")),
		"Scenario “b” diverged: only the baseline has it.")
}
