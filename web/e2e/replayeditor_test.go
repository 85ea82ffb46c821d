package e2e

import (
	"net/http"
	"testing"

	"shipgrade/web/app"
)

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

func TestRulesAreAddedAndRemovedWithoutScript(t *testing.T) {
	s := newSite(t)
	s.configure(twoRules)
	member := s.browser(app.Member)
	form := member.replayEditor().set("replay.chaos.0.remove", "true", "replay.chaos.2.fault", "stall")
	form = member.formOn(form.press("Add another rule").want(http.StatusOK).page(), "form.editor")
	equal(t, "rows", texts(form.form.Find(".rule-row h3")), []string{"Rule 1", "Rule 2", "Rule 3", "New rule"})
	form.set("replay.chaos.3.fault", "status").press("Save").redirect()
	s.wantConfig("replay: {chaos: [{endpoint: 'GET /stock/{id}', fault: delay, delay_ms: 300}, {fault: stall}, {fault: status}]}")
}

func TestARulesProblemStandsInTheRowWhereItWasTyped(t *testing.T) {
	s := newSite(t)
	s.configure(twoRules)
	form := s.browser(app.Member).replayEditor().set("replay.chaos.0.remove", "true", "replay.chaos.2.dependency", "mail", "replay.passthrough", "https://a.test")
	page := form.press("Save").want(http.StatusUnprocessableEntity).page()
	contains(t, beside(page, "replay.chaos.2.fault"), "Fault is required")
	contains(t, beside(page, "replay.passthrough"), "must be a host")
	s.wantConfig(twoRules)
}

func TestAnotherTabKeepsTheRules(t *testing.T) {
	s := newSite(t)
	s.configure(twoRules)
	s.browser(app.Member).editor().set(goalField, "400").press("Save").redirect()
	s.wantConfig(twoRules + "\nreadiness: {latency_goal_ms: {p99: 400}}")
}

func TestTwoEditsOfTheRulesAreNotMixed(t *testing.T) {
	s := newSite(t)
	s.configure(twoRules)
	member := s.browser(app.Member)
	first, second := member.replayEditor(), member.replayEditor()
	first.set("replay.chaos.0.remove", "true", "replay.seed", "3").press("Save").redirect()
	page := second.set("replay.chaos.0.percent", "50").press("Save").want(http.StatusConflict).page()
	member.formOn(page, "form.editor").press("Save").redirect()
	s.wantConfig("replay: {seed: 3, chaos: [{dependency: payments, fault: reset, percent: 50}, {endpoint: 'GET /stock/{id}', fault: delay, delay_ms: 300}]}")
}
