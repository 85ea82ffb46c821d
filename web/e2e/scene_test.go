package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/rollout"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/notify"
)

// A scene makes the fixtures that one call names, each when it is first named. Their names are
// the scene's own, so that many scenes can share a site.
type scene struct {
	*stage
	caller *client
	role   app.Role
	suffix string
	made   map[string]string
}

// A stage is a site with an admin who makes whatever is not the caller's own.
type stage struct {
	*site
	other  *client
	scenes int
}

func newStage(s *site) *stage { return &stage{site: s, other: s.token(app.Admin)} }

// newScene makes a new caller too, since a call may end its session.
func (s *stage) newScene(by caller) *scene {
	s.scenes++
	sc := &scene{stage: s, role: by.role, suffix: fmt.Sprint("-", s.scenes), made: map[string]string{}}
	switch {
	case by.role == nobody:
		sc.caller = s.anonymous()
	case by.person:
		sc.caller = s.person("caller"+sc.suffix, by.role)
	default:
		sc.caller = s.token(by.role)
	}
	return sc
}

// prepare makes a call's fixtures, and returns the function that sends it.
func (sc *scene) prepare(c call) func() *reply {
	method, path, _ := strings.Cut(sc.expand(c.request), " ")
	body, contentType := sc.expand(c.body), "application/x-www-form-urlencoded"
	switch {
	case strings.HasPrefix(body, "{"):
		contentType = "application/json"
	case strings.HasPrefix(body, "--"):
		contentType = multipartType
	}
	return func() *reply { return sc.caller.do(method, path, contentType, strings.NewReader(body)) }
}

func (sc *scene) expand(text string) string { return os.Expand(text, sc.fixture) }

func (sc *scene) fixture(name string) string {
	if _, ok := sc.made[name]; !ok {
		sc.made[name] = sc.makeFixture(name)
	}
	return sc.made[name]
}

// makeFixture returns what $name stands for in a call.
func (sc *scene) makeFixture(name string) string {
	service := "service" + sc.suffix
	switch name {
	case "family":
		return string(grader.Regression)
	case "version":
		return "1"
	case "newName":
		return "new" + sc.suffix
	case "service":
		return sc.other.submit(run{service: service, m: tests(passA)}).Service
	case "report": // Not ready, after a Ready one
		sc.fixture("service")
		sc.advance(time.Minute)
		return sc.other.submit(run{service: service, m: everyFamily()}).ID
	case "testedService": // with one test, which has no name
		sc.must(sc.other, http.MethodPost, "/reports", `{"service": "$service", "measurements": {"regression": {"passed": 1, "total": 1}}, "tests": [{"names": [""], "outcomes": "p"}]}`)
		return service
	case "testReport":
		return sc.other.submit(run{service: service, m: &grader.Measurements{Regression: &grader.Rate{
			Total: 1, Parts: []grader.Part{{Name: grader.PartTests, Total: 1}},
			Findings: []grader.Finding{{Part: grader.PartTests, Check: grader.CheckTestFailed, Field: "t0", Count: 1}},
		}}}).ID
	case "failingService":
		return sc.other.report(sc.fixture("report")).Service
	case "finding":
		return sc.other.report(sc.fixture("report")).Measurements.Regression.Findings[0].Key
	case "ownReport":
		return sc.owner(senders).submit(run{service: service, m: everyFamily()}).ID
	case "running":
		return sc.running(sc.other, service)
	case "ownRunning":
		return sc.running(sc.owner(senders), service)
	case "ungraded":
		return sc.other.submit(run{service: service, m: tests(passC), ungraded: true}).ID
	case "withdrawn":
		sc.must(sc.other, http.MethodPost, "/reports/$report/withdraw", `{"reason": "Sent by mistake"}`)
		return sc.fixture("report")
	case "iteration":
		return decode[quality.Result](sc.must(sc.other, http.MethodPost, "/quality/iterations", iterationJSON)).ID
	case "ownIteration":
		return decode[quality.Result](sc.must(sc.owner(senders), http.MethodPost, "/quality/iterations", iterationJSON)).ID
	case "withdrawnIteration":
		sc.must(sc.other, http.MethodPost, "/quality/iterations/$iteration/withdraw", `{"reason": "Sent by mistake"}`)
		return sc.fixture("iteration")
	case "run":
		return decode[quality.Result](sc.must(sc.other, http.MethodGet, "/quality/iterations/$ownIteration", "")).Run.ID
	case "rollout":
		return decode[rollout.Record](sc.must(sc.other, http.MethodPost, "/rollouts", rolloutJSON)).ID
	case "ownRollout":
		return decode[rollout.Record](sc.must(sc.owner(senders), http.MethodPost, "/rollouts", rolloutJSON)).ID
	case "withdrawnRollout":
		sc.must(sc.other, http.MethodPost, "/rollouts/$rollout/withdraw", `{"reason": "Sent by mistake"}`)
		return sc.fixture("rollout")
	case "acceptance":
		return sc.acceptance(sc.other)
	case "ownAcceptance":
		return sc.acceptance(sc.owner(deciders))
	case "config": // which no service uses
		sc.must(sc.other, http.MethodPost, "/configs", `{"name": "config`+sc.suffix+`"}`)
		return "config" + sc.suffix
	case "usedConfig": // whose policy is not the default, as it was in version 1
		sc.must(sc.other, http.MethodPatch, "/services/$service", `{"config": "$config"}`)
		return sc.fixture("strictConfig")
	case "strictConfig":
		sc.must(sc.other, http.MethodPut, "/configs/$config", `{"readiness": {"acceptance_policy": {"max_days": 7}}}`)
		return sc.fixture("config")
	case "build":
		return sc.other.submit(run{service: service, build: "v1", m: everyFamily()}).Build
	case "spec":
		return decode[db.Spec](sc.must(sc.other, http.MethodPut, "/services/$service/spec", emptySpec)).Hash
	case "person":
		sc.person("person"+sc.suffix, app.Viewer)
		return "person" + sc.suffix
	case "link":
		secret, err := sc.app.Accounts.Invite(sc.t.Context(), app.Operator(), accounts.InviteInput{Name: "invited" + sc.suffix, Role: app.Viewer})
		check(sc.t, err)
		return secret
	case "webhook":
		return decode[notify.NewWebhook](sc.must(sc.other, http.MethodPost, "/webhooks", webhookJSON)).ID
	case "publicService":
		sc.must(sc.other, http.MethodPatch, "/services/$service", `{"public_badge": true}`)
		return service
	case "token":
		return decode[accounts.NewToken](sc.must(sc.other, http.MethodPost, "/tokens", `{"name": "ci", "role": "viewer"}`)).ID
	}
	sc.t.Fatalf("there is no fixture named $%s", name)
	return ""
}

// owner is the caller if its role is one that can own the thing.
func (sc *scene) owner(can roles) *client {
	if slices.Contains(can, sc.role) {
		return sc.caller
	}
	return sc.other
}

func (sc *scene) running(sender *client, service string) string {
	defer sc.advance(time.Minute) // a heartbeat at the same instant would change nothing
	return sender.submit(run{service: service}).ID
}

func (sc *scene) acceptance(author *client) string {
	return decode[acceptances.Accepted](sc.must(author, http.MethodPost, "/reports/$report/acceptances", acceptJSON)).Acceptance.ID
}

// must makes a call of the API that has to succeed.
func (sc *scene) must(c *client, method, path, body string) *reply {
	sc.t.Helper()
	r := c.api(method, sc.expand(path), sc.expand(body))
	if r.status >= http.StatusMultipleChoices {
		r.want(http.StatusOK)
	}
	return r
}
