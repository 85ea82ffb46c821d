package e2e

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/views/configform"
	"shipgrade/web/app"
)

const (
	regressionField = "readiness.families.regression."
	policyField     = "readiness.acceptance_policy."
	goalField       = "readiness.latency_goal_ms.p99"
	windowField     = "readiness.trend_window_days"
)

func (c *client) editor() *pageForm {
	c.site.t.Helper()
	return c.open("/configs/default", "form.editor")
}

// otherValue returns a valid value, other than the default, for any field of the editor.
func otherValue(name, shown string) string {
	rungs := map[string]string{"a": "77", "b": "66.5", "c": "55", "d": "0"}
	if strings.Contains(name, "performance") {
		rungs = map[string]string{"a": "1", "b": "2.5", "c": "30", "d": "400"}
	}
	lists := map[string]string{"ignored_paths": "$.uptime", "endpoint_templates": "/files/{name}", "dependencies": "pay.test = payments", "min_match_ratio": "0.5"}
	switch key := name[strings.LastIndex(name, ".")+1:]; {
	case shown == "true":
		return "false"
	case shown == "false":
		return "true"
	case key == "role":
		return map[string]string{"blocks": "off", "advises": "blocks", "off": "advises"}[shown]
	case key == "floor":
		return "D"
	case lists[key] != "":
		return lists[key]
	case rungs[key] != "":
		return rungs[key]
	}
	return "7"
}

func TestEveryFieldOfTheEditorRoundTrips(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	form, typed := admin.editor(), map[string]string{}
	defaults := form.values()
	for name := range configform.Values(config.Config{}) {
		if strings.HasPrefix(name, "readiness.") && name != "readiness.families.trend.required" || strings.HasPrefix(name, "collection.") || strings.HasPrefix(name, "gate.") {
			typed[name] = otherValue(name, defaults.Get(name))
			form.set(name, typed[name])
		}
	}
	page := admin.land(form.press("Save"))
	contains(t, text(page.Find(".notice.ready")), "Saved as version 2")
	shown := admin.formOn(page, "form.editor")
	for name, value := range typed {
		equal(t, name, shown.values().Get(name), value)
	}
	cfg := s.stored("default").Config.Config
	// Each of two lists is one setting, with a switch for each part, and for each family but Trend.
	switchesOfLists := len(grader.RegressionParts()) + len(grader.Families()) - 1
	equal(t, "settings that changed", len(config.Changes(&config.Config{}, &cfg)), len(typed)-switchesOfLists+2)
	settings := cfg.Settings()
	equal(t, "Regression", settings.Families[grader.Regression],
		grader.FamilySettings{Role: grader.Off, Floor: grader.D, Weight: 7, Required: true, Rungs: grader.Rungs{77, 66.5, 55, 0},
			AnyFailureBlocks: []string{"", "iterations", "load", "requests", "traffic"}})
	equal(t, "policy", settings.Policy, grader.Policy{MaxDays: 7, AdminsOnly: true})

	for _, name := range slices.Sorted(maps.Keys(typed)) {
		shown.set(name, defaults.Get(name))
	}
	shown.press("Save").redirect()
	s.wantConfig("{}")
}

func TestNumbersAreReadAsPeopleMeanThem(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	for _, typed := range []string{"98,5", "98.5 %", " 98.50% ", "98,500"} {
		s.configure("{}")
		member.editor().set(regressionField+"boundaries.b", typed, goalField, "1 500 ms", windowField, "1 day").press("Save").redirect()
		s.wantConfig("readiness: {families: {regression: {boundaries: {b: 98.5}}}, latency_goal_ms: {p99: 1500}, trend_window_days: 1}")
	}
}

func TestAnErrorStandsBesideItsFieldAndWhatWasTypedIsKept(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	for _, c := range []struct{ name, refused, words, taken string }{
		{regressionField + "boundaries.a", "100.01", "at most 100", "100"},
		{regressionField + "boundaries.b", "99.51", "out of order", "99.5"},
		{regressionField + "boundaries.b", "94.9", "out of order", "95"},
		{regressionField + "boundaries.d", "-1", "at least 0", "0"},
		{regressionField + "boundaries.d", "most", "must be a number", ""},
		{regressionField + "weight", "-0,5", "at least 0", "0"},
		{goalField, "0", "more than 0", "0.1"},
		{goalField, "1,500", "write 1500 or 1.500", "1,5"},
		{goalField, "5m", "must be a number", "5ms"},
		{windowField, "0", "at least 1", "1"},
		{windowField, "1.5", "whole number", "2.0"},
		{windowField, "99999999999999999999", "at most 3650", "3650"},
		{policyField + "max_days", "3651", "at most 3650", "3650"},
		{"note", strings.Repeat("n", 201), "at most 200", strings.Repeat("n", 200)},
	} {
		s.configure("{}")
		version := s.stored("default").Version
		page := admin.editor().set("readiness.families.security.role", "blocks", c.name, c.refused).press("Save").want(http.StatusUnprocessableEntity).page()
		contains(t, beside(page, c.name), c.words)
		equal(t, c.refused+": marked fields", attrs(page.Find("[aria-invalid]"), "name"), []string{c.name})
		equal(t, "version after a refusal", s.stored("default").Version, version)
		again := admin.formOn(page, "form.editor")
		equal(t, "what was typed", again.values().Get(c.name), c.refused)
		again.set(c.name, c.taken).press("Save").redirect()
		equal(t, "the other change", s.stored("default").Readiness.Families[grader.Security].Role, grader.Blocks)
	}
}

func TestWhatTheFormLacksSurvivesASave(t *testing.T) {
	const rest = "quality: {threshold: 70, weights: {correctness: 2}}\nrollout: {min_shadow_scenarios: 5}\n"
	const policy = "acceptance_policy: {max_days: 7, admins_only: true, wildcards: false}"
	s := newSite(t).configure(rest + "readiness: {" + policy + "}")
	form := s.browser(app.Member).editor()
	equal(t, "a member's form sends the policy", form.values().Has(policyField+"max_days"), false)
	form.set(regressionField+"floor", "A").press("Save").redirect()
	s.wantConfig(rest + "readiness: {families: {regression: {floor: A}}, " + policy + "}")
}

func TestTheEditorCountsRolesAndSumsTheWeightsThatCount(t *testing.T) {
	form := newSite(t).browser(app.Member).editor()
	equal(t, "by default", text(form.form.Find("#tally")), "2 families block, 4 advise, 4 are off. The counted weights add up to 6.")
	form.set(regressionField+"weight", "0,1", "readiness.families.trend.weight", "0.2",
		"readiness.families.mock_fidelity.role", "off", "readiness.families.mock_fidelity.weight", "9")
	equal(t, "in a draft", text(form.press("Preview").page().Find("#tally")), "1 family blocks, 4 advise, 5 are off. The counted weights add up to 3.3.")
}

func TestOfTwoEditsOfOneVersionTheSecondIsAConflictThatLosesNeither(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	first, second := s.browser(app.Admin).editor(), member.editor()
	first.set(regressionField+"floor", "A", policyField+"max_days", "7").press("Save").redirect()
	page := second.set(goalField, "400", "note", "A goal").press("Save").want(http.StatusConflict).page()
	contains(t, alert(page), "admin saved version 2 while version 1 was being edited")
	equal(t, "their changes", texts(page.Find("#conflict li")), []string{"Regression floor B → A", "Longest acceptance 90 days → 7 days"})
	equal(t, "version after the conflict", s.stored("default").Version, 2)

	member.formOn(page, "form.editor").press("Save").redirect()
	s.wantConfig("readiness: {families: {regression: {floor: A}}, latency_goal_ms: {p99: 400}, acceptance_policy: {max_days: 7}}")
	equal(t, "note", s.stored("default").Note, "A goal")
}

func TestTwoValidEditsThatClashMarkTheField(t *testing.T) {
	member := newSite(t).browser(app.Member)
	first, second := member.editor(), member.editor()
	first.set(regressionField+"boundaries.a", "98.5").press("Save").redirect()
	page := second.set(regressionField+"boundaries.b", "99").press("Save").want(http.StatusConflict).page()
	contains(t, alert(page), "saved version 2")
	contains(t, beside(page, regressionField+"boundaries.b"), "out of order")
}

func TestPreviewingDoesNotHideAConflict(t *testing.T) {
	s, member := siteWithBrowser(t, app.Member)
	form := member.editor().set(goalField, "400")
	s.configure("readiness: {trend_window_days: 3}")
	member.formOn(form.press("Preview").want(http.StatusOK).page(), "form.editor").press("Save").want(http.StatusConflict)
	s.wantConfig("readiness: {trend_window_days: 3}")
}

func TestAViewerMayTryADraftButNotSaveIt(t *testing.T) {
	s := newSite(t)
	form := s.browser(app.Viewer).editor().set(regressionField+"floor", "F")
	equal(t, "buttons", texts(form.form.Find("button")), []string{"Preview"})
	contains(t, text(form.press("Preview").want(http.StatusOK).page().Find("#preview-headline")), "Regression floor B → F")
	values := form.values()
	values.Set("action", "save")
	form.sendTo("/configs/default", values).want(http.StatusForbidden)
	s.wantConfig("{}")
}

func TestUntickingTestsSavesAnEmptyList(t *testing.T) {
	s := newSite(t)
	form := s.browser(app.Member).editor()
	form.set("readiness.any_failure_blocks.tests", "false")
	form.press("Save").redirect()
	equal(t, "the list", s.stored("default").Readiness.AnyFailureBlocks, []string{})
}

const twoRules = "replay: {chaos: [{dependency: payments, fault: reset}, {endpoint: 'GET /stock/{id}', fault: delay, delay_ms: 300}]}"

func (c *client) replayEditor() *pageForm {
	c.site.t.Helper()
	return c.open("/configs/default?section=replay", "form.editor")
}

func TestTheReplayTabSavesEveryField(t *testing.T) {
	s := newSite(t)
	form := s.browser(app.Member).replayEditor()
	contains(t, text(form.form.Find("#preview-headline")), "cannot be previewed")
	const rule = "replay.chaos.0."
	form.set(rule+"dependency", "payments", rule+"endpoint", "POST /charges", rule+"fault", "status", rule+"status", "429", rule+"delay_ms", "20",
		rule+"percent", "12,5", rule+"after_calls", "1", rule+"for_calls", "9", rule+"after_seconds", "0.5", rule+"for_seconds", "3",
		"replay.seed", "7", "replay.passthrough", "a.test\nb.test:443",
		"replay.auth_probe.header", "Authorization", "replay.auth_probe.cookie", "sid", "replay.auth_probe.allow_unsafe", "true").press("Save").redirect()
	s.wantConfig(`replay:
  chaos: [{dependency: payments, endpoint: POST /charges, fault: status, status: 429, delay_ms: 20, percent: 12.5, after_calls: 1, for_calls: 9, after_seconds: 0.5, for_seconds: 3}]
  seed: 7
  passthrough: [a.test, "b.test:443"]
  auth_probe: {header: Authorization, cookie: sid, allow_unsafe: true}`)
}

func TestARuleForTheDatabaseIsSavedOnceItsSQLStateIsOne(t *testing.T) {
	s, rule := newSite(t), "replay.chaos.0."
	member := s.browser(app.Member)
	form := member.replayEditor().set(rule+"statement", "UPDATE orders", rule+"fault", "sqlstate", rule+"sqlstate", "8006")
	contains(t, beside(form.press("Save").want(http.StatusUnprocessableEntity).page(), rule+"sqlstate"), "five digits or capitals")
	member.replayEditor().set(rule+"statement", "UPDATE orders", rule+"fault", "sqlstate", rule+"sqlstate", "08006").press("Save").redirect()
	s.wantConfig("replay: {chaos: [{statement: UPDATE orders, fault: sqlstate, sqlstate: '08006'}]}")
}

func TestRulesAreAddedAndRemovedWithoutScript(t *testing.T) {
	s := newSite(t).configure(twoRules)
	member := s.browser(app.Member)
	form := member.replayEditor().set("replay.chaos.0.remove", "true", "replay.chaos.2.fault", "stall")
	form = member.formOn(form.press("Add another rule").want(http.StatusOK).page(), "form.editor")
	equal(t, "rows", texts(form.form.Find(".rule-row h3")), []string{"Rule 1", "Rule 2", "Rule 3", "New rule"})
	form.set("replay.chaos.3.fault", "status").press("Save").redirect()
	s.wantConfig("replay: {chaos: [{endpoint: 'GET /stock/{id}', fault: delay, delay_ms: 300}, {fault: stall}, {fault: status}]}")
}

func TestARulesProblemStandsInTheRowWhereItWasTyped(t *testing.T) {
	s := newSite(t).configure(twoRules)
	form := s.browser(app.Member).replayEditor().set("replay.chaos.0.remove", "true", "replay.chaos.2.dependency", "mail", "replay.passthrough", "https://a.test")
	page := form.press("Save").want(http.StatusUnprocessableEntity).page()
	contains(t, beside(page, "replay.chaos.2.fault"), "Fault is required")
	contains(t, beside(page, "replay.passthrough"), "must be a host")
	s.wantConfig(twoRules)
}

func TestAnotherTabKeepsTheRules(t *testing.T) {
	s := newSite(t).configure(twoRules)
	s.browser(app.Member).editor().set(goalField, "400").press("Save").redirect()
	s.wantConfig(twoRules + "\nreadiness: {latency_goal_ms: {p99: 400}}")
}

func TestTwoEditsOfTheRulesAreNotMixed(t *testing.T) {
	s := newSite(t).configure(twoRules)
	member := s.browser(app.Member)
	first, second := member.replayEditor(), member.replayEditor()
	first.set("replay.chaos.0.remove", "true", "replay.seed", "3").press("Save").redirect()
	page := second.set("replay.chaos.0.percent", "50").press("Save").want(http.StatusConflict).page()
	member.formOn(page, "form.editor").press("Save").redirect()
	s.wantConfig("replay: {seed: 3, chaos: [{dependency: payments, fault: reset, percent: 50}, {endpoint: 'GET /stock/{id}', fault: delay, delay_ms: 300}]}")
}

func TestEveryTabKeepsWhatABuildMustHave(t *testing.T) {
	s, admin := siteWithBrowser(t, app.Admin)
	admin.editor().set("readiness.max_missing_tests_pct", "25", "gate.required_jobs", "unit\n e2e \n", "gate.required_families.security", "true").press("Save").redirect()
	for _, section := range []string{"", "quality", "replay", "rollout"} {
		admin.open("/configs/default?section="+section, "form.editor").press("Save").redirect()
		s.wantConfig("readiness: {max_missing_tests_pct: 25}\ngate: {required_jobs: [unit, e2e], required_families: [security]}")
	}
}
