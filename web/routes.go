package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/web/api"
	"shipgrade/web/app"
	"shipgrade/web/app/references"
	"shipgrade/web/wire"
)

// Routes returns every page, form and API call.
func (s *Server) Routes() []api.Route {
	routes := []api.Route{
		get("/", app.MayRead, s.home),

		get("/sign-in", app.MayAnyone, s.signInPage),
		post("/sign-in", app.MayAnyone, s.signIn),
		post("/sign-out", app.MayAnyone, s.signOut),
		get("/welcome/:secret", app.MayAnyone, s.welcomePage),
		post("/welcome/:secret", app.MayAnyone, s.welcome),

		get("/reports", app.MayRead, s.reportsGrid),
		get("/reports/new", app.MaySubmit, s.uploadPage),
		postFiles("/reports/new", s.upload),
		get("/reports/:id", app.MayLookUp, s.readinessTab),
		post("/reports/:id/reanalyze", app.MayDecide, s.reanalyze),
		post("/reports/:id/withdraw", app.MayManage, s.withdraw),
		post("/reports/:id/restore", app.MayManage, s.restore),
		get("/reports/:id/compare", app.MayRead, s.comparePage),
		get("/reports/:id/families/:family", app.MayRead, s.familyPage),
		get("/reports/:id/accept", app.MayDecide, s.acceptPage),
		post("/reports/:id/accept", app.MayDecide, s.accept),

		get("/acceptances", app.MayRead, s.ledgerPage),
		post("/acceptances/:id/reopen", app.MayDecide, s.reopen),
		post("/acceptances/:id/extend", app.MayDecide, s.extend),

		get("/quality", app.MayRead, s.runsPage),
		get("/quality/leaderboard", app.MayRead, s.leaderboardPage),
		get("/quality/new", app.MaySubmit, s.qualityUploadPage),
		postFiles("/quality/new", s.uploadIteration),
		get("/quality/iterations/:id", app.MayLookUp, s.iterationPage),
		post("/quality/iterations/:id/withdraw", app.MayManage, s.withdrawIteration),
		post("/quality/iterations/:id/restore", app.MayManage, s.restoreIteration),
		get("/quality/runs/:id", app.MayRead, s.runPage),
		post("/quality/runs/:id/notes", app.MayDecide, s.addNote),
		post("/quality/runs/:id/finish", app.MayDecide, s.finishRun),

		get("/rollouts", app.MayRead, s.rolloutList),
		get("/rollouts/new", app.MaySubmit, s.rolloutUploadPage),
		postFiles("/rollouts/new", s.uploadRollout),
		get("/rollouts/:id", app.MayLookUp, s.rolloutPage),
		post("/rollouts/:id/withdraw", app.MayManage, s.withdrawRollout),
		post("/rollouts/:id/restore", app.MayManage, s.restoreRollout),

		get("/services/:name", app.MayRead, s.trendPage),
		get("/services/:name/release", app.MayRead, s.releasePage),
		get("/services/:name/settings", app.MayDecide, s.settingsPage),
		post("/services/:name/settings", app.MayDecide, s.saveSettings),
		get("/services/:name/reference", app.MayRead, s.referencePage),
		{Method: http.MethodPost, Path: "/services/:name/spec", Need: app.MayDecide, Handle: s.attachSpec, MaxBody: references.MaxSpecBytes},
		post("/services/:name/spec/detach", app.MayDecide, s.detachSpec),

		get("/configs", app.MayRead, s.configsPage),
		post("/configs", app.MayDecide, s.createConfig),
		get("/configs/:name", app.MayRead, s.editorPage),
		post("/configs/:name", app.MayRead, s.submitEditor), // anyone may preview; saving checks for itself
		post("/configs/:name/preview", app.MayRead, s.livePreview),
		get("/configs/:name/text", app.MayRead, s.textPage),
		post("/configs/:name/text", app.MayDecide, s.saveText),
		get("/configs/:name/versions", app.MayRead, s.historyPage),
		get("/configs/:name/versions/:version", app.MayRead, s.versionPage),
		post("/configs/:name/versions/:version/restore", app.MayDecide, s.restoreVersion),

		get("/account", app.MayLookUp, s.accountPage),
		post("/account", app.MayLookUp, s.changePassword),
		get("/people", app.MayManage, s.peoplePage),
		post("/people", app.MayManage, s.invite),
		post("/people/:name", app.MayManage, s.changePerson),
		post("/people/:name/reset", app.MayManage, s.resetPassword),
		get("/tokens", app.MayManage, s.tokensPage),
		post("/tokens", app.MayManage, s.createToken),
		post("/tokens/:id/revoke", app.MayManage, s.revokeToken),
		get("/webhooks", app.MayManage, s.webhooksPage),
		post("/webhooks", app.MayManage, s.createWebhook),
		get("/webhooks/:id", app.MayManage, s.deliveriesPage),
		post("/webhooks/:id/test", app.MayManage, s.testWebhook),
		post("/webhooks/:id/delete", app.MayManage, s.deleteWebhook),
		get("/audit", app.MayManage, s.auditPage),

		// These calls of the API share the upload forms' private folder.
		postFiles(wire.Prefix+"/uploads", s.uploadCall),
		postFiles(wire.Prefix+"/uploads/quality", s.uploadIterationCall),
		postFiles(wire.Prefix+"/uploads/rollout", s.uploadRolloutCall),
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
	return api.Route{Method: http.MethodPost, Path: path, Need: app.MaySubmit, Handle: handle, MaxBody: MaxUpload}
}
