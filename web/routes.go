package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/views/links"
	"shipgrade/web/api"
	"shipgrade/web/app"
	"shipgrade/web/app/references"
	"shipgrade/web/app/workflows"
	"shipgrade/web/intake"
	"shipgrade/web/wire"
)

// Routes returns every page, form and API call.
func (s *Server) Routes() []api.Route {
	report, rollout := itemPage{s.showReadiness, links.Report}, itemPage{s.showRollout, links.Rollout}
	iteration, run := itemPage{s.showIteration, links.Iteration}, itemPage{s.showRun, links.Run}
	timeline := itemPage{s.showRun, func(ctx context.Context, id string) string { return links.Run(ctx, id) + "#timeline" }}
	reportFiles, iterationFiles, rolloutFiles := s.reportUploader(), s.iterationUploader(), s.rolloutUploader()
	routes := []api.Route{
		get("/", app.MayRead, withQuery(s.home)),

		get("/sign-in", app.MayAnyone, prefilled(s.showSignIn)),
		post("/sign-in", app.MayAnyone, withForm(s.signIn)),
		post("/sign-out", app.MayAnyone, s.signOut),
		get("/welcome/:secret", app.MayAnyone, blank(s.showWelcome)),
		post("/welcome/:secret", app.MayAnyone, withForm(s.welcome)),

		get("/reports", app.MayRead, s.reportsPage),
		get("/reports/new", app.MaySubmit, prefilled(reportFiles.show)),
		postFiles("/reports/new", reportFiles.submitForm),
		get("/reports/:id", app.MayLookUp, blank(report.show)),
		post("/reports/:id/reanalyze", app.MayDecide, action(report, s.app.Grading.Reanalyze)),
		post("/reports/:id/withdraw", app.MayGovern, formAction(report, s.app.Grading.Withdraw)),
		post("/reports/:id/restore", app.MayGovern, action(report, s.app.Grading.Restore)),
		get("/reports/:id/compare", app.MayRead, s.comparePage),
		get("/reports/:id/families/:family", app.MayRead, withQuery(s.familyPage)),
		get("/reports/:id/test", app.MayRead, s.testOfFinding),
		get("/reports/:id/accept", app.MayDecide, withQuery(s.acceptPage)),
		post("/reports/:id/accept", app.MayDecide, withForm(s.accept)),

		get("/acceptances", app.MayRead, blank(s.showLedger)),
		post("/acceptances/:id/reopen", app.MayDecide, s.reopen),
		post("/acceptances/:id/extend", app.MayDecide, s.extend),

		get("/quality", app.MayRead, s.runsPage),
		get("/quality/leaderboard", app.MayRead, s.leaderboardPage),
		get("/quality/new", app.MaySubmit, prefilled(iterationFiles.show)),
		postFiles("/quality/new", iterationFiles.submitForm),
		get("/quality/iterations/:id", app.MayLookUp, blank(iteration.show)),
		post("/quality/iterations/:id/withdraw", app.MayGovern, formAction(iteration, s.app.Quality.Withdraw)),
		post("/quality/iterations/:id/restore", app.MayGovern, action(iteration, s.app.Quality.Restore)),
		get("/quality/runs/:id", app.MayRead, blank(run.show)),
		post("/quality/runs/:id/notes", app.MayDecide, formAction(timeline, s.app.Quality.AddNote)),
		post("/quality/runs/:id/finish", app.MayDecide, formAction(run, s.app.Quality.FinishRunAs)),

		get("/rollouts", app.MayRead, s.rolloutsPage),
		get("/rollouts/new", app.MaySubmit, prefilled(rolloutFiles.show)),
		postFiles("/rollouts/new", rolloutFiles.submitForm),
		get("/rollouts/:id", app.MayLookUp, blank(rollout.show)),
		post("/rollouts/:id/withdraw", app.MayGovern, formAction(rollout, s.app.Rollouts.Withdraw)),
		post("/rollouts/:id/restore", app.MayGovern, action(rollout, s.app.Rollouts.Restore)),

		get("/services/new", app.MayDecide, prefilled(s.showNewService)),
		post("/services/new", app.MayDecide, withForm(s.createService)),
		get("/services/:name", app.MayRead, withQuery(s.trendPage)),
		get("/services/:name/release", app.MayRead, withQuery(s.releasePage)),
		get("/services/:name/tests", app.MayRead, withQuery(s.testsPage)),
		get("/services/:name/test", app.MayRead, blank(s.showTest)),
		post("/services/:name/test", app.MayDecide, withForm(s.quarantine)),
		post("/services/:name/jobs", app.MayDecide, withForm(s.decideJob)),
		get("/services/:name/settings", app.MayDecide, blank(s.showSettings)),
		post("/services/:name/settings", app.MayDecide, withEdit(s.storedSettings, s.showSettings, s.saveSettings)),
		get("/services/:name/reference", app.MayRead, s.referencePage),
		{Method: http.MethodPost, Path: "/services/:name/spec", Need: app.MayDecide, Handle: s.attachSpec, MaxBody: references.MaxSpecBytes},
		post("/services/:name/spec/detach", app.MayDecide, s.detachSpec),

		get("/configs", app.MayRead, prefilled(s.showConfigs)),
		post("/configs", app.MayDecide, withForm(s.createConfig)),
		get("/configs/:name", app.MayRead, s.editorPage),
		post("/configs/:name", app.MayRead, s.submitEditor), // anyone may preview; saving checks for itself
		post("/configs/:name/preview", app.MayRead, s.livePreview),
		get("/configs/:name/text", app.MayRead, s.editorPage),
		post("/configs/:name/text", app.MayRead, s.submitEditor),
		get("/configs/:name/versions", app.MayRead, s.historyPage),
		get("/configs/:name/versions/:version", app.MayRead, s.versionPage),
		post("/configs/:name/versions/:version/restore", app.MayDecide, withForm(s.restoreVersion)),

		get("/account", app.MayLookUp, s.accountPage),
		post("/account", app.MayLookUp, withForm(s.changePassword)),
		get("/people", app.MayManage, s.peoplePage),
		post("/people", app.MayManage, withForm(s.invite)),
		post("/people/:name", app.MayManage, withEdit(s.storedPerson, s.refusePerson, s.changePerson)),
		post("/people/:name/reset", app.MayManage, s.resetPassword),
		get("/tokens", app.MayManage, s.tokensPage),
		post("/tokens", app.MayManage, withForm(s.createToken)),
		post("/tokens/:id/revoke", app.MayManage, s.revokeToken),
		get("/webhooks", app.MayManage, s.webhooksPage),
		post("/webhooks", app.MayManage, withForm(s.createWebhook)),
		get("/webhooks/:id", app.MayManage, withQuery(s.deliveriesPage)),
		post("/webhooks/:id/test", app.MayManage, s.testWebhook),
		post("/webhooks/:id/resend", app.MayManage, withForm(s.resendWebhook)),
		post("/webhooks/:id/delete", app.MayManage, s.deleteWebhook),
		get("/audit", app.MayManage, withQuery(s.auditPage)),

		// These calls of the API share the upload forms' private folder.
		postFiles(wire.Prefix+"/uploads", reportFiles.submitCall),
		postFiles(wire.Prefix+"/uploads/quality", iterationFiles.submitCall),
		postFiles(wire.Prefix+"/uploads/rollout", rolloutFiles.submitCall),
	}
	for _, route := range api.Routes(s.app) {
		route.Path = wire.Prefix + route.Path
		routes = append(routes, route)
	}
	return routes
}

func get(path string, need app.Permission, handle echo.HandlerFunc) api.Route {
	return api.Route{Method: http.MethodGet, Path: path, Need: need, Handle: handle}
}

func post(path string, need app.Permission, handle echo.HandlerFunc) api.Route {
	return api.Route{Method: http.MethodPost, Path: path, Need: need, Handle: handle}
}

func postFiles(path string, handle echo.HandlerFunc) api.Route {
	return api.Route{Method: http.MethodPost, Path: path, Need: app.MaySubmit, Handle: handle, MaxBody: intake.MaxUpload}
}

// IsOwnPath reports whether a sub-path starts as one of the server's own addresses does. Under
// such a one, a request would not show whether a proxy has stripped it.
func IsOwnPath(base string) bool {
	first := func(path string) string {
		step, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
		return step
	}
	return base != "" && slices.ContainsFunc(Unconnected().router().Routes(), func(r *echo.Route) bool { return first(r.Path) == first(base) })
}

// Unconnected returns a Server with no database, which can only list its routes.
func Unconnected() *Server { return &Server{app: workflows.New(nil, workflows.Options{})} }
