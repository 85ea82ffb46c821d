package e2e

import (
	"shipgrade/grader"
	"shipgrade/grader/testhistory"
	"shipgrade/web/app"
)

// nobody is the role of a request without credentials.
const nobody app.Role = ""

type roles []app.Role

// Who may do what is written out here and never read from the routes, which it is there to check:
//
//	submitter  sends reports, and reads what grading needs; nothing else
//	viewer     reads
//	member     also sends reports, edits configs and accepts findings
//	admin      also manages people, tokens, services, policies and the wider acceptances
var (
	anyone   = roles{nobody, app.Submitter, app.Viewer, app.Member, app.Admin}
	anyRole  = roles{app.Submitter, app.Viewer, app.Member, app.Admin}
	senders  = roles{app.Submitter, app.Member, app.Admin}
	readers  = roles{app.Viewer, app.Member, app.Admin}
	deciders = roles{app.Member, app.Admin}
	admins   = roles{app.Admin}
)

// An effect is what a call that is allowed does to the database.
type effect int

const (
	reads effect = iota
	writes
	endsSession  // writes only for a caller that has one
	setsPassword // writes, and is refused to a token, which has none
)

// A call is a valid request, who may make it and what comes of it. $name is a fixture of
// scene.makeFixture, and must stand for each parameter of the path. The body is JSON, a
// multipart form or a plain form, by how it starts.
type call struct {
	request string
	who     roles
	status  int
	effect  effect
	body    string
}

const (
	termsForm    = "owner=checkout+team&reason=A+fix+is+on+its+way&until=2026-10-30"
	termsJSON    = `"owner": "checkout team", "reason": "A fix is on its way", "until": "2026-10-30"`
	acceptJSON   = `{"finding": "$finding", ` + termsJSON + `}`
	baselineJSON = `{"kind": "baseline", ` + termsJSON + `}`
	draftForm    = "version=1&readiness.families.regression.floor=C"
	draftJSON    = `{"readiness": {"families": {"regression": {"floor": "C"}}}}`
	emptySpec    = `{"openapi": "3.0.3", "info": {"title": "Carts", "version": "1"}, "paths": {"/carts": {"get": {"responses": {"200": {"description": ""}}}}}}`
	finishJSON   = `{"status": "completed", "measurements": {"regression": {"passed": 9, "total": 10}}}`
)

// unsentURL is for the webhooks of sites that have no sender.
const (
	unsentURL   = "http://127.0.0.1/unsent"
	webhookJSON = `{"name": "$newName", "url": "` + unsentURL + `"}`
)

var uploadForm = multipartBody(field("service", "$newName"), file("results.xml", junit(3, "expected 2")))

const iterationJSON = `{"service": "$newName", "build": "v1", "issues": [{"dimension": "quality", "severity": "minor", "title": "Deep nesting"}]}`

var iterationForm = multipartBody(field("service", "$newName"), field("build", "v1"), file("review.json", `{"issues": []}`))

const rolloutJSON = `{"service": "$newName", "build": "v1", "scenarios": [{"name": "resize", "baseline_frames": 2, "candidate_frames": 2, "matched_frames": 2}]}`

var rolloutForm = multipartBody(field("service", "$newName"), field("build", "v1"), fileIn("baseline", "a\n"), fileIn("candidate", "b\n"))

var pageCalls = []call{
	{"GET /", readers, 200, reads, ""},
	{"GET /sign-in", anyone, 200, reads, ""},
	{"POST /sign-in", anyone, 303, writes, "name=$person&password=" + password},
	{"POST /sign-out", anyone, 303, endsSession, ""},
	{"GET /welcome/$link", anyone, 200, reads, ""},
	{"POST /welcome/$link", anyone, 303, writes, "password=" + password},

	{"GET /reports", readers, 200, reads, ""},
	{"GET /reports/new", senders, 200, reads, ""},
	{"POST /reports/new", senders, 303, writes, uploadForm},
	{"GET /reports/$ownReport", anyRole, 200, reads, ""},
	{"GET /reports/$report", readers, 200, reads, ""},
	{"POST /reports/$ungraded/reanalyze", deciders, 303, writes, ""},
	{"POST /reports/$report/withdraw", admins, 303, writes, "reason=Sent+by+mistake"},
	{"POST /reports/$withdrawn/restore", admins, 303, writes, ""},
	{"GET /reports/$ownReport/compare", readers, 200, reads, ""},
	{"GET /reports/$ownReport/families/$family", readers, 200, reads, ""},
	{"GET /reports/$report/accept?findings=$finding", deciders, 200, reads, ""},
	{"GET /reports/$report/accept?kind=baseline", admins, 200, reads, ""},
	{"POST /reports/$report/accept", deciders, 303, writes, "findings=$finding&" + termsForm},
	{"POST /reports/$report/accept", admins, 303, writes, "kind=baseline&" + termsForm},

	{"GET /acceptances", readers, 200, reads, ""},
	{"POST /acceptances/$ownAcceptance/reopen", deciders, 303, writes, ""},
	{"POST /acceptances/$acceptance/reopen", admins, 303, writes, ""},
	{"POST /acceptances/$ownAcceptance/extend", deciders, 303, writes, "until=2026-11-30"},
	{"POST /acceptances/$acceptance/extend", admins, 303, writes, "until=2026-11-30"},

	{"GET /quality", readers, 200, reads, ""},
	{"GET /quality/leaderboard", readers, 200, reads, ""},
	{"GET /quality/new", senders, 200, reads, ""},
	{"POST /quality/new", senders, 303, writes, iterationForm},
	{"GET /quality/iterations/$ownIteration", anyRole, 200, reads, ""},
	{"GET /quality/iterations/$iteration", readers, 200, reads, ""},
	{"POST /quality/iterations/$iteration/withdraw", admins, 303, writes, "reason=Sent+by+mistake"},
	{"POST /quality/iterations/$withdrawnIteration/restore", admins, 303, writes, ""},
	{"GET /quality/runs/$run", readers, 200, reads, ""},
	{"POST /quality/runs/$run/notes", deciders, 303, writes, "text=Fix+the+labels"},
	{"POST /quality/runs/$run/finish", deciders, 303, writes, ""},

	{"GET /rollouts", readers, 200, reads, ""},
	{"GET /rollouts/new", senders, 200, reads, ""},
	{"POST /rollouts/new", senders, 303, writes, rolloutForm},
	{"GET /rollouts/$ownRollout", anyRole, 200, reads, ""},
	{"GET /rollouts/$rollout", readers, 200, reads, ""},
	{"POST /rollouts/$rollout/withdraw", admins, 303, writes, "reason=Sent+by+mistake"},
	{"POST /rollouts/$withdrawnRollout/restore", admins, 303, writes, ""},

	{"GET /services/new", deciders, 200, reads, ""},
	{"POST /services/new", deciders, 303, writes, "name=$newName&config=$config&team=checkout"},
	{"GET /services/$service", readers, 200, reads, ""},
	{"GET /services/$service/release?build=v1", readers, 200, reads, ""},
	{"POST /services/$failingService/jobs", deciders, 303, writes, "scorecard=readiness&on_default_branch=true&action=retire"},
	{"GET /services/$service/tests", readers, 200, reads, ""},
	{"GET /services/$testedService/test", readers, 200, reads, ""},
	{"POST /services/$failingService/test", deciders, 303, writes, "report=$report&finding=$finding&" + termsForm},
	{"GET /reports/$testReport/test?key=" + grader.TestFinding(grader.CheckTestFailed, testhistory.Name{Name: "t0"}).Key, readers, 303, reads, ""},
	{"GET /services/$service/reference", readers, 200, reads, ""},
	{"POST /services/$service/spec", deciders, 303, writes, multipartBody(fileIn("spec", cartSpec))},
	{"POST /services/$service/spec/detach", deciders, 303, writes, ""},
	{"GET /services/$service/settings", deciders, 200, reads, ""},
	{"POST /services/$service/settings", deciders, 303, writes, "config=$config"},
	{"POST /services/$service/settings", admins, 303, writes, "config=$strictConfig"},
	{"POST /services/$service/settings", admins, 303, writes, "name=$newName"},

	{"GET /configs", readers, 200, reads, ""},
	{"POST /configs", deciders, 303, writes, "name=$newName&from=default"},
	{"GET /configs/$config", readers, 200, reads, ""},
	{"POST /configs/$config", readers, 200, reads, "action=preview&" + draftForm},
	{"POST /configs/$config", deciders, 303, writes, "action=save&" + draftForm},
	{"POST /configs/$usedConfig", admins, 303, writes, "action=save&version=2&readiness.acceptance_policy.max_days=30"},
	{"POST /configs/$config/preview", readers, 200, reads, draftForm},
	{"GET /configs/$config/text", readers, 200, reads, ""},
	{"POST /configs/$config/text", deciders, 303, writes, "version=1&text=" + draftJSON},
	{"POST /configs/$usedConfig/text", admins, 303, writes, "version=2&text=" + draftJSON},
	{"GET /configs/$config/versions", readers, 200, reads, ""},
	{"GET /configs/$config/versions/$version", readers, 200, reads, ""},
	{"POST /configs/$strictConfig/versions/$version/restore", deciders, 303, writes, "version=2"},
	{"POST /configs/$usedConfig/versions/$version/restore", admins, 303, writes, "version=2"},

	{"GET /account", anyRole, 200, reads, ""},
	{"POST /account", anyRole, 303, setsPassword, "password=another+password&current_password=" + password},
	{"GET /people", admins, 200, reads, ""},
	{"POST /people", admins, 200, writes, "name=$newName&role=admin"},
	{"POST /people/$person", admins, 303, writes, "role=admin"},
	{"POST /people/$person/reset", admins, 200, writes, ""},
	{"GET /tokens", admins, 200, reads, ""},
	{"POST /tokens", admins, 200, writes, "name=$newName&role=admin"},
	{"POST /tokens/$token/revoke", admins, 303, writes, ""},
	{"GET /webhooks", admins, 200, reads, ""},
	{"POST /webhooks", admins, 200, writes, "name=$newName&url=" + unsentURL},
	{"GET /webhooks/$webhook", admins, 200, reads, ""},
	{"POST /webhooks/$webhook/test", admins, 303, writes, ""},
	{"POST /webhooks/$webhook/resend", admins, 303, writes, ""},
	{"POST /webhooks/$webhook/delete", admins, 303, writes, ""},
	{"GET /audit", admins, 200, reads, ""},
}

// The first of a route's apiCalls is the widest: its roles are those that the OpenAPI document gives.
var apiCalls = []call{
	{"GET /api/v1/openapi.yaml", anyone, 200, reads, ""},

	{"POST /api/v1/reports", senders, 201, writes, `{"service": "$newName", "measurements": {"regression": {"passed": 9, "total": 10}}}`},
	{"POST /api/v1/uploads", senders, 201, writes, uploadForm},
	{"GET /api/v1/reports?service=$service", readers, 200, reads, ""},
	{"GET /api/v1/reports/$ownReport", anyRole, 200, reads, ""},
	{"GET /api/v1/reports/$report", readers, 200, reads, ""},
	{"POST /api/v1/reports/$ownRunning/finish", senders, 200, writes, finishJSON},
	{"POST /api/v1/reports/$running/finish", deciders, 200, writes, finishJSON},
	{"POST /api/v1/reports/$ownRunning/heartbeat", senders, 204, writes, ""},
	{"POST /api/v1/reports/$running/heartbeat", deciders, 204, writes, ""},
	{"POST /api/v1/reports/$ungraded/reanalyze", deciders, 200, writes, ""},
	{"POST /api/v1/reports/$report/withdraw", admins, 200, writes, `{"reason": "Sent by mistake"}`},
	{"POST /api/v1/reports/$withdrawn/restore", admins, 200, writes, ""},
	{"GET /api/v1/reports/$ownReport/grades", readers, 200, reads, ""},
	{"GET /api/v1/reports/$ownReport/families/$family", readers, 200, reads, ""},
	{"GET /api/v1/reports/$report/compare", readers, 200, reads, ""},

	{"POST /api/v1/reports/$report/acceptances", deciders, 201, writes, acceptJSON},
	{"POST /api/v1/reports/$report/acceptances", admins, 201, writes, baselineJSON},
	{"POST /api/v1/reports/$report/acceptances/preview", deciders, 200, reads, acceptJSON},
	{"POST /api/v1/reports/$report/acceptances/preview", admins, 200, reads, baselineJSON},
	{"GET /api/v1/acceptances", readers, 200, reads, ""},
	{"PATCH /api/v1/acceptances/$ownAcceptance", deciders, 200, writes, `{"until": "2026-11-30"}`},
	{"PATCH /api/v1/acceptances/$acceptance", admins, 200, writes, `{"until": "2026-11-30"}`},
	{"DELETE /api/v1/acceptances/$ownAcceptance", deciders, 200, writes, ""},
	{"DELETE /api/v1/acceptances/$acceptance", admins, 200, writes, ""},

	{"POST /api/v1/quality/iterations", senders, 201, writes, iterationJSON},
	{"POST /api/v1/uploads/quality", senders, 201, writes, iterationForm},
	{"GET /api/v1/quality/iterations/$ownIteration", anyRole, 200, reads, ""},
	{"GET /api/v1/quality/iterations/$iteration", readers, 200, reads, ""},
	{"GET /api/v1/quality/iterations/$ownIteration/issues", anyRole, 200, reads, ""},
	{"GET /api/v1/quality/iterations/$iteration/issues", readers, 200, reads, ""},
	{"POST /api/v1/quality/iterations/$iteration/withdraw", admins, 200, writes, `{"reason": "Sent by mistake"}`},
	{"POST /api/v1/quality/iterations/$withdrawnIteration/restore", admins, 200, writes, ""},
	{"GET /api/v1/quality/runs", readers, 200, reads, ""},
	{"GET /api/v1/quality/runs/$run", readers, 200, reads, ""},
	{"POST /api/v1/quality/runs/$run/notes", deciders, 201, writes, `{"text": "Fix the labels"}`},
	{"POST /api/v1/quality/runs/$run/finish", deciders, 200, writes, ""},
	{"GET /api/v1/quality/leaderboard", readers, 200, reads, ""},
	{"POST /api/v1/configs/$usedConfig/preview/quality", readers, 200, reads, draftJSON},

	{"POST /api/v1/rollouts", senders, 201, writes, rolloutJSON},
	{"POST /api/v1/uploads/rollout", senders, 201, writes, rolloutForm},
	{"GET /api/v1/rollouts", readers, 200, reads, ""},
	{"GET /api/v1/rollouts/$ownRollout", anyRole, 200, reads, ""},
	{"GET /api/v1/rollouts/$rollout", readers, 200, reads, ""},
	{"GET /api/v1/rollouts/$ownRollout/bundle", anyRole, 200, reads, ""},
	{"GET /api/v1/rollouts/$rollout/bundle", readers, 200, reads, ""},
	{"POST /api/v1/rollouts/$rollout/withdraw", admins, 200, writes, `{"reason": "Sent by mistake"}`},
	{"POST /api/v1/rollouts/$withdrawnRollout/restore", admins, 200, writes, ""},
	{"POST /api/v1/configs/$usedConfig/preview/rollout", readers, 200, reads, draftJSON},

	{"GET /api/v1/services", readers, 200, reads, ""},
	{"POST /api/v1/services", deciders, 201, writes, `{"name": "$newName", "config": "$config", "team": "checkout"}`},
	{"POST /api/v1/services", admins, 201, writes, `{"name": "$newName", "config": "$strictConfig"}`},
	{"GET /api/v1/services/$service", readers, 200, reads, ""},
	{"PATCH /api/v1/services/$service", deciders, 200, writes, `{"config": "$config"}`},
	{"PATCH /api/v1/services/$service", admins, 200, writes, `{"config": "$strictConfig"}`},
	{"PATCH /api/v1/services/$service", admins, 200, writes, `{"name": "$newName"}`},
	{"PATCH /api/v1/services/$service", admins, 200, writes, `{"default_branch": "trunk"}`},
	{"PATCH /api/v1/services/$service", admins, 200, writes, `{"archived": true}`},
	{"PATCH /api/v1/services/$service", admins, 200, writes, `{"public_badge": true}`},
	{"GET /api/v1/services/$service/trend", readers, 200, reads, ""},
	{"GET /api/v1/services/$service/rules", anyRole, 200, reads, ""},
	{"GET /api/v1/services/$service/releases", readers, 200, reads, ""},
	{"GET /api/v1/services/$service/tests", readers, 200, reads, ""},
	{"GET /api/v1/services/$testedService/test", readers, 200, reads, ""},
	{"GET /api/v1/services/$service/jobs", readers, 200, reads, ""},
	{"POST /api/v1/services/$failingService/jobs", deciders, 200, writes, `{"scorecard": "readiness", "on_default_branch": true, "action": "make_optional"}`},
	{"GET /api/v1/services/$service/release?build=$build", anyRole, 200, reads, ""},
	{"GET /api/v1/services/$service/bundle?build=$build", anyRole, 200, reads, ""},
	{"PUT /api/v1/services/$service/spec", deciders, 200, writes, emptySpec},
	{"DELETE /api/v1/services/$service/spec", deciders, 204, writes, ""},
	{"GET /api/v1/services/$service/specs", readers, 200, reads, ""},
	{"GET /api/v1/services/$service/specs/$spec", readers, 200, reads, ""},
	{"GET /api/v1/services/$service/production", readers, 200, reads, ""},
	{"POST /api/v1/services/$service/production", senders, 200, writes, productionOf(epoch, "host", 3, 1)},

	{"GET /api/v1/configs", readers, 200, reads, ""},
	{"POST /api/v1/configs", deciders, 201, writes, `{"name": "$newName", "from": "default"}`},
	{"GET /api/v1/configs/$usedConfig", anyRole, 200, reads, ""},
	{"PUT /api/v1/configs/$config", deciders, 200, writes, draftJSON},
	{"PUT /api/v1/configs/$usedConfig", admins, 200, writes, draftJSON},
	{"POST /api/v1/configs/$usedConfig/preview", readers, 200, reads, draftJSON},
	{"GET /api/v1/configs/$strictConfig/versions", readers, 200, reads, ""},
	{"GET /api/v1/configs/$config/versions/$version", readers, 200, reads, ""},
	{"POST /api/v1/configs/$strictConfig/versions/$version/restore", deciders, 200, writes, ""},
	{"POST /api/v1/configs/$usedConfig/versions/$version/restore", admins, 200, writes, ""},

	{"GET /api/v1/users", admins, 200, reads, ""},
	{"POST /api/v1/users", admins, 201, writes, `{"name": "$newName", "role": "admin"}`},
	{"PATCH /api/v1/users/$person", admins, 200, writes, `{"role": "admin"}`},
	{"POST /api/v1/users/$person/reset", admins, 201, writes, ""},
	{"POST /api/v1/account/password", anyRole, 204, setsPassword, `{"current_password": "` + password + `", "password": "another password"}`},
	{"GET /api/v1/tokens", admins, 200, reads, ""},
	{"POST /api/v1/tokens", admins, 201, writes, `{"name": "$newName", "role": "admin"}`},
	{"DELETE /api/v1/tokens/$token", admins, 200, writes, ""},
	{"GET /api/v1/audit", admins, 200, reads, ""},

	{"GET /api/v1/webhooks", admins, 200, reads, ""},
	{"POST /api/v1/webhooks", admins, 201, writes, webhookJSON},
	{"DELETE /api/v1/webhooks/$webhook", admins, 200, writes, ""},
	{"POST /api/v1/webhooks/$webhook/test", admins, 200, writes, ""},
	{"POST /api/v1/webhooks/$webhook/resend", admins, 200, writes, "{}"},
	{"GET /api/v1/webhooks/$webhook/deliveries", admins, 200, reads, ""},
	{"GET /api/v1/services/$publicService/badge.svg", anyone, 200, reads, ""},
	{"GET /api/v1/reports.csv?service=$service", readers, 200, reads, ""},
	{"GET /api/v1/acceptances.csv", readers, 200, reads, ""},
}
