package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
	"shipgrade/grader/whatif"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/notify"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/services"
	"shipgrade/web/wire"
)

// widestCall returns the role table's first call of an operation.
func widestCall(t *testing.T, pattern string) call {
	t.Helper()
	at := slices.IndexFunc(apiCalls, func(c call) bool { return routeOf(c.request) == routeOf(pattern) })
	if at < 0 {
		t.Fatalf("%s is not in the role table", pattern)
	}
	return apiCalls[at]
}

func TestTheDocumentHasEveryCallAndNoOther(t *testing.T) {
	s := newSite(t)
	var listed []string
	for _, op := range operations(s.document()) {
		listed = append(listed, routeOf(patternOf(op)))
	}
	wantSameRoutes(t, s.routesBelow(wire.Prefix+"/"), listed, "api/openapi.yaml")
}

func TestTheManualNamesOnlyRealCalls(t *testing.T) {
	manual, err := os.ReadFile("../../docs/api.md")
	check(t, err)
	routes := newSite(t).routesBelow(wire.Prefix + "/")
	calls := regexp.MustCompile("`([A-Z]+) (/[^`]*)`").FindAllStringSubmatch(string(manual), -1)
	equal(t, "the manual names calls", len(calls) > 0, true)
	for _, call := range calls {
		equal(t, call[0]+" is a route", slices.Contains(routes, routeOf(call[1]+" "+wire.Prefix+call[2])), true)
	}
}

func TestTheDocumentGivesTheRolesOfEachCall(t *testing.T) {
	for _, op := range operations(newSite(t).document()) {
		documented := fmt.Sprint(op.Operation.Extensions["x-roles"])
		if security := op.Operation.Security; security != nil && len(*security) == 0 {
			documented = fmt.Sprint(anyone)
		}
		equal(t, "x-roles of "+patternOf(op), documented, fmt.Sprint(widestCall(t, patternOf(op)).who))
	}
}

// A call that takes parameters lists them when it refuses an unknown one.
func TestTheDocumentGivesTheParametersOfEachCall(t *testing.T) {
	s := newStage(newSite(t))
	for _, op := range operations(s.document()) {
		c := widestCall(t, patternOf(op))
		c.request, _, _ = strings.Cut(c.request, "?")
		c.request += "?unknown=1"
		var taken []string
		if r := s.newScene(caller{app.Admin, true}).prepare(c)(); r.status != c.status {
			_, list, _ := strings.Cut(r.problem(http.StatusUnprocessableEntity).Errors.For("unknown"), "the parameters here are ")
			taken = strings.Split(list, ", ")
		}
		equal(t, "parameters of "+patternOf(op), slices.Sorted(slices.Values(queryParameters(op))), slices.Sorted(slices.Values(taken)))
	}
}

// A reply shows only the keys that its scene fills in; the types show them all.
func TestTheDocumentHasEveryKeyOfTheTypes(t *testing.T) {
	schemas := newSite(t).document().Components.Schemas
	for name, kind := range map[string]reflect.Type{
		"Problem": reflect.TypeFor[wire.Problem](), "Report": reflect.TypeFor[report.Report](), "Grade": reflect.TypeFor[db.GradeEntry](),
		"NewReport": reflect.TypeFor[wire.SubmitInput](), "Finish": reflect.TypeFor[wire.FinishInput](), "Withdraw": reflect.TypeFor[app.WithdrawInput](),
		"FamilyDetail": reflect.TypeFor[reports.FamilyDetail](), "Comparison": reflect.TypeFor[whatif.Comparison](),
		"NewAcceptance": reflect.TypeFor[acceptances.Input](), "Extension": reflect.TypeFor[acceptances.ExtendInput](),
		"Effect": reflect.TypeFor[acceptances.Effect](), "LedgerEntry": reflect.TypeFor[acceptances.LedgerEntry](),
		"ServiceChange": reflect.TypeFor[services.Change](), "Trend": reflect.TypeFor[services.Trend](), "Rules": reflect.TypeFor[wire.Rules](),
		"NewConfig": reflect.TypeFor[configs.CreateInput](), "ConfigVersion": reflect.TypeFor[configs.Version](), "Preview": reflect.TypeFor[configs.ScorecardPreview](),
		"NewIteration": reflect.TypeFor[wire.IterationInput](), "Iteration": reflect.TypeFor[quality.Result](), "RunTimeline": reflect.TypeFor[quality.Timeline](),
		"NewRollout": reflect.TypeFor[wire.RolloutInput](), "Rollout": reflect.TypeFor[rollout.Record](), "RolloutBundle": reflect.TypeFor[rollout.Bundle](),
		"WebhookInput": reflect.TypeFor[notify.WebhookInput](), "NewWebhook": reflect.TypeFor[notify.NewWebhook](), "WebhookState": reflect.TypeFor[notify.WebhookState](),
		"Spec": reflect.TypeFor[db.Spec](), "Traffic": reflect.TypeFor[wire.Traffic](),
		"User": reflect.TypeFor[db.User](), "UserChange": reflect.TypeFor[accounts.UserChange](), "NewToken": reflect.TypeFor[accounts.NewToken](),
	} {
		equal(t, "keys that the document lacks", missingKeys(name, kind, schemas[name].Value), nil)
	}
	delete(schemas["Finding"].Value.Properties, "detail")
	equal(t, "with a key taken out", missingKeys("Rate", reflect.TypeFor[grader.Rate](), schemas["Rate"].Value), []string{"Rate.findings.detail"})
}

func missingKeys(path string, kind reflect.Type, schema *openapi3.Schema) (missing []string) {
	if kind.Kind() == reflect.Slice && kind.Elem().Kind() == reflect.Uint8 { // a base64 string
		return nil
	}
	below := func(path string, kind reflect.Type, ref *openapi3.SchemaRef) []string {
		if ref == nil {
			return []string{path}
		}
		return missingKeys(path, kind, ref.Value)
	}
	switch kind.Kind() {
	case reflect.Pointer:
		return missingKeys(path, kind.Elem(), schema)
	case reflect.Slice, reflect.Array:
		return below(path, kind.Elem(), schema.Items)
	case reflect.Map:
		return below(path, kind.Elem(), schema.AdditionalProperties.Schema)
	case reflect.Struct:
		for f := range kind.Fields() {
			if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); f.Anonymous && key == "" {
				missing = append(missing, missingKeys(path, f.Type, schema)...)
			} else if f.IsExported() && key != "-" {
				missing = append(missing, below(path+"."+key, f.Type, schema.Properties[key])...)
			}
		}
	}
	return missing
}

// The role table sends the plainest request of each call. These fill in what is optional.
func TestFullerCallsKeepToTheDocument(t *testing.T) {
	sc := newStage(newDocumentedSite(t)).newScene(caller{role: app.Admin})
	get := func(path string) *reply { return sc.must(sc.caller, http.MethodGet, path, "") }
	post := func(path, body string) *reply { return sc.must(sc.caller, http.MethodPost, path, body) }
	service, first := sc.fixture("service"), sc.fixture("report")

	sc.caller.do(http.MethodPut, wire.Prefix+"/configs/default", "application/yaml", strings.NewReader(fullConfig)).want(http.StatusOK)
	sc.caller.api(http.MethodPut, "/configs/default", get("/configs/default").body).want(http.StatusOK)
	post("/reports/$report/acceptances", `{"kind": "glob", "family": "regression", "glob": "/orders/**", `+termsJSON+`}`)
	post("/reports/$report/acceptances", `{"kind": "field", "finding": "$finding", "this_build_only": true, `+termsJSON+`}`)
	contains(t, post("/configs/default/preview?limit=200", draftJSON).body, `"frozen_note"`)
	sc.advance(time.Hour)
	rerun := run{service: service, branch: "main", rerunOf: first, started: sc.now(), m: everyFamily()}
	second := sc.caller.with("Idempotency-Key", "first try").submit(rerun).ID
	contains(t, get("/services/$service").body, `"not_ready_from"`)
	contains(t, get("/reports/"+second+"/compare?with=$report").body, `"acceptances_started":[{`, `"config_changes":[{`)
	for _, info := range grader.Families() {
		get("/reports/" + second + "/families/" + string(info.Family) + "?state=accepted&q=orders")
	}
	sc.advance(time.Hour)
	sc.caller.submit(run{service: service, build: "v2", m: tests(passA)})
	contains(t, get("/acceptances?service=$service&state=all").body, `"unmatched_on"`)
	contains(t, get("/services/$service/trend?days=7&to=2026-10-25&branch=main").body, `"kind":"acceptance"`, `"kind":"config"`, `"kind":"build"`)
	next := decode[reportList](get("/reports?limit=1&verdict=ready&from=2026-10-24")).Next
	get("/reports?after=" + *next)

	contains(t, get("/reports/$ungraded/families/regression").body, `"grade":null`, `"next":null`)
	post("/reports/$running/finish", `{"status": "error", "error": "the service did not start"}`)
	get("/services")
}

const fullConfig = `
comment: Every section
readiness:
  families:
    regression: {role: blocks, floor: B, weight: 2, required: true, boundaries: {a: 99.5, b: 98}}
    security: {role: advises}
  latency_goal_ms: {p99: 400}
  trend_window_days: 14
  trend_across_builds: true
  coverage_window_days: 14
  acceptance_policy: {max_days: 90, admins_only: true, wildcards: true, baselines: false}
collection: {merge_retries: true}
quality: {threshold: 85, weights: {correctness: 2}, mappings: [{tool: ESLint, rule: "a11y/*", dimension: accessibility, severity: major}]}
rollout: {min_shadow_scenarios: 5, min_match_ratio: 1, require_benchmark_pass: true}
`

func TestAReportWithEveryFamilyKeepsToTheDocument(t *testing.T) {
	c, m := newDocumentedSite(t).token(app.Member), suite(20)
	m.CodeCoverage = &grader.Rate{Passed: 1, Total: 1}
	equal(t, "families", len(c.push("a", "main", "unit", m).Readiness.Families), len(grader.Families()))
	c.api(http.MethodGet, "/services/orders/trend", "").want(http.StatusOK)
}

func TestProblemsKeepToTheDocumentAndNameTheField(t *testing.T) {
	s := newStage(newDocumentedSite(t))
	for _, c := range []struct {
		request, body string
		status        int
		field         string
	}{
		{"GET /reports/unknown", "", 404, ""},
		{"POST /reports/$report/finish", finishJSON, 409, ""},
		{"PUT /configs/$config", `{"version": 7}`, 409, ""},
		{"POST /configs", `{"name": "` + strings.Repeat("x", wire.MaxBody) + `"}`, 413, ""},
		{"POST /reports", `{"service": "orders", "biuld": "v1"}`, 422, "biuld"},
		{"GET /reports?limit=201", "", 422, "limit"},
		{"POST /reports/$report/acceptances", `{"finding": "$finding", "owner": "a team", "reason": "Known"}`, 422, "until"},
		{"PUT /configs/$config", `{"comment": "` + strings.Repeat("x", 201) + `"}`, 422, "comment"},
		{"PUT /configs/$config", "", 422, ""},
	} {
		send := s.newScene(caller{role: app.Admin}).prepare(call{request: strings.Replace(c.request, " ", " "+wire.Prefix, 1), body: c.body})
		if p := send().problem(c.status); c.field != "" && p.Errors.For(c.field) == "" {
			t.Errorf("%s: the errors %v do not name %s", c.request, p.Errors, c.field)
		}
	}
}

func TestACallThatDepartsFromTheDocumentIsCaught(t *testing.T) {
	s := newSite(t)
	member, server := s.token(app.Member), s.server.Handler
	for want, spoil := range map[string]func(openapi3.Schemas, *openapi3.Operation){
		`the request: .*"build" is unsupported`: func(all openapi3.Schemas, _ *openapi3.Operation) { delete(all["NewReport"].Value.Properties, "build") },
		`the reply 201: .*"held_for" is unsupported`: func(all openapi3.Schemas, _ *openapi3.Operation) {
			delete(all["FamilyGrade"].Value.Properties, "held_for")
		},
		`the reply 201: .*"more" is missing`: func(all openapi3.Schemas, _ *openapi3.Operation) { all["Report"].Value.Required = []string{"more"} },
		`the reply 201: .*allowed values`:    func(all openapi3.Schemas, _ *openapi3.Operation) { all["Verdict"].Value.WithEnum("go") },
		`the reply 201: .*Content-Type`:      func(_ openapi3.Schemas, submit *openapi3.Operation) { submit.Responses.Delete("201") },
	} {
		s.server.Handler = server
		doc := s.document()
		spoil(doc.Components.Schemas, doc.Paths.Value("/reports").Post)
		var caught error
		s.server.Handler = heldTo(doc, server, func(err error) { caught = errors.Join(caught, err) })
		member.submit(run{build: "v1", m: tests(passA)})
		if !regexp.MustCompile(want).MatchString(fmt.Sprint(caught)) {
			t.Errorf("caught %.300v, want %s", caught, want)
		}
	}
}
