package api

import (
	"bytes"
	_ "embed"
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/release"
	"shipgrade/views/links"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/references"
	"shipgrade/web/app/releases"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

//go:embed openapi.yaml
var document []byte

// Route is one call or page. Need and MaxBody are enforced before any of the body is read; the
// workflow behind the handler checks permission again, in full.
type Route struct {
	Method, Path string
	Need         app.Permission
	Handle       echo.HandlerFunc
	MaxBody      int64 // 0 is wire.MaxBody
}

// handlers are the calls that fit none of the shapes in handler.go.
type handlers struct{ app *workflows.Set }

// Routes returns every call, with its path below wire.Prefix.
func Routes(w *workflows.Set) []Route {
	h := handlers{w}
	return []Route{
		{http.MethodGet, "/openapi.yaml", app.MayAnyone, serveDocument, 0},

		{http.MethodPost, "/reports", app.MaySubmit, submit(w.Grading.Submit, CreatedReport, grader.StrictMeasurements()), wire.MaxReportBody},
		{http.MethodGet, "/reports", app.MayRead, with(query, w.Reports.List, sendReports), 0},
		{http.MethodGet, "/reports/:id", app.MayLookUp, withParam(w.Reports.Get, sendReport), 0},
		{http.MethodPost, "/reports/:id/finish", app.MaySubmit, h.finish, wire.MaxReportBody},
		{http.MethodPost, "/reports/:id/heartbeat", app.MaySubmit, h.heartbeat, wire.MaxBody},
		{http.MethodPost, "/reports/:id/reanalyze", app.MayDecide, withParam(w.Grading.Reanalyze, sendReport), 0},
		{http.MethodPost, "/reports/:id/withdraw", app.MayGovern, withParamAnd(body, w.Grading.Withdraw, sendReport), 0},
		{http.MethodPost, "/reports/:id/restore", app.MayGovern, withParam(w.Grading.Restore, sendReport), 0},
		{http.MethodGet, "/reports/:id/grades", app.MayRead, withParam(w.Reports.Readiness, sendGrades), 0},
		{http.MethodGet, "/reports/:id/families/:family", app.MayRead, h.family, 0},
		{http.MethodGet, "/reports/:id/compare", app.MayRead, withParamAnd(query, w.Reports.Compare, sendComparison), 0},

		{http.MethodPost, "/reports/:id/acceptances", app.MayDecide, withParamAnd(body, w.Acceptances.Accept, sendAccepted), 0},
		{http.MethodPost, "/reports/:id/acceptances/preview", app.MayDecide, withParamAnd(choice, w.Acceptances.Effect, replyOK), 0},
		{http.MethodGet, "/acceptances", app.MayRead, with(query, w.Acceptances.Ledger, page[acceptances.LedgerEntry]("acceptances")), 0},
		{http.MethodPatch, "/acceptances/:id", app.MayDecide, withParamAnd(body, w.Acceptances.Extend, under[grader.Acceptance]("acceptance")), 0},
		{http.MethodDelete, "/acceptances/:id", app.MayDecide, withParam(w.Acceptances.Reopen, under[grader.Acceptance]("acceptance")), 0},

		{http.MethodPost, "/quality/iterations", app.MaySubmit, submit(w.Quality.Submit, CreatedIteration), wire.MaxReportBody},
		{http.MethodGet, "/quality/iterations/:id", app.MayLookUp, withParam(w.Quality.Iteration, sendIteration), 0},
		{http.MethodGet, "/quality/iterations/:id/issues", app.MayLookUp, withParamAnd(query, w.Quality.Issues, page[db.Issue]("issues")), 0},
		{http.MethodPost, "/quality/iterations/:id/withdraw", app.MayGovern, withParamAnd(body, w.Quality.Withdraw, sendIteration), 0},
		{http.MethodPost, "/quality/iterations/:id/restore", app.MayGovern, withParam(w.Quality.Restore, sendIteration), 0},
		{http.MethodGet, "/quality/runs", app.MayRead, with(query, w.Quality.Runs, page[quality.Run]("runs")), 0},
		{http.MethodGet, "/quality/runs/:id", app.MayRead, withParamAnd(query, w.Quality.Timeline, sendTimeline), 0},
		{http.MethodPost, "/quality/runs/:id/notes", app.MayDecide, withParamAnd(body, w.Quality.AddNote, replyCreated), 0},
		{http.MethodPost, "/quality/runs/:id/finish", app.MayDecide, withParam(w.Quality.FinishRun, replyOK), 0},
		{http.MethodGet, "/quality/leaderboard", app.MayRead, with(query, w.Quality.Leaderboard, under[[]quality.LeaderboardRow]("leaderboard")), 0},
		{http.MethodPost, "/configs/:name/preview/quality", app.MayRead, preview(w.Configs.PreviewQuality, sendQualityPreview), 0},

		{http.MethodPost, "/rollouts", app.MaySubmit, submit(w.Rollouts.Submit, CreatedRollout), wire.MaxReportBody},
		{http.MethodGet, "/rollouts", app.MayRead, with(query, w.Rollouts.List, sendRollouts), 0},
		{http.MethodGet, "/rollouts/:id", app.MayLookUp, withParam(w.Rollouts.Get, sendRollout), 0},
		{http.MethodGet, "/rollouts/:id/bundle", app.MayLookUp, withParam(w.Rollouts.Get, sendRolloutBundle), 0},
		{http.MethodPost, "/rollouts/:id/withdraw", app.MayGovern, withParamAnd(body, w.Rollouts.Withdraw, sendRollout), 0},
		{http.MethodPost, "/rollouts/:id/restore", app.MayGovern, withParam(w.Rollouts.Restore, sendRollout), 0},
		{http.MethodPost, "/configs/:name/preview/rollout", app.MayRead, preview(w.Configs.PreviewRollouts, sendRolloutPreview), 0},

		{http.MethodGet, "/services", app.MayRead, with(query, w.Services.Overviews, sendServices), 0},
		{http.MethodPost, "/services", app.MayDecide, with(body, w.Services.Create, replyCreated), 0},
		{http.MethodGet, "/services/:name", app.MayRead, withParam(w.Services.Overview, replyOK), 0},
		{http.MethodPatch, "/services/:name", app.MayDecide, withParamAnd(body, w.Services.Change, replyOK), 0},
		{http.MethodGet, "/services/:name/trend", app.MayRead, withParamAnd(query, w.Services.Trend, replyOK), 0},
		{http.MethodGet, "/services/:name/releases", app.MayRead, withParamAnd(query, w.Releases.List, page[releases.Brief]("releases")), 0},
		{http.MethodGet, "/services/:name/tests", app.MayRead, withParamAnd(query, w.Tests.List, sendTests), 0},
		{http.MethodGet, "/services/:name/test", app.MayRead, withParamAnd(query, w.Tests.Get, replyOK), 0},
		{http.MethodGet, "/services/:name/jobs", app.MayRead, withParam(w.Releases.Jobs, under[[]release.Job]("jobs")), 0},
		{http.MethodPost, "/services/:name/jobs", app.MayDecide, withParamAnd(body, w.Releases.DecideJob, under[[]release.Job]("jobs")), 0},
		{http.MethodGet, "/services/:name/release", app.MayLookUp, withParamAnd(query, w.Releases.Get, sendRelease), 0},
		{http.MethodGet, "/services/:name/bundle", app.MayLookUp, withParamAnd(query, w.Releases.Bundle, replyOK), 0},
		{http.MethodGet, "/services/:name/rules", app.MayLookUp, withParam(w.References.Rules, replyOK), 0},
		{http.MethodPut, "/services/:name/spec", app.MayDecide, withParamAnd(rawBody, w.References.AttachSpec, replyOK), references.MaxSpecBytes},
		{http.MethodDelete, "/services/:name/spec", app.MayDecide, h.detachSpec, 0},
		{http.MethodGet, "/services/:name/specs", app.MayRead, withParam(w.References.Specs, under[[]db.Spec]("specs")), 0},
		{http.MethodGet, "/services/:name/specs/:hash", app.MayRead, h.specContent, 0},
		{http.MethodGet, "/services/:name/production", app.MayRead, withParam(w.References.Traffic, replyOK), 0},
		{http.MethodPost, "/services/:name/production", app.MaySubmit, withParamAnd(production, w.References.SaveProduction, replyOK), wire.MaxReportBody},

		{http.MethodGet, "/configs", app.MayRead, list(w.Configs.List, "configs"), 0},
		{http.MethodPost, "/configs", app.MayDecide, with(body, w.Configs.Create, replyCreated), 0},
		{http.MethodGet, "/configs/:name", app.MayLookUp, withParam(w.Configs.Get, replyOK), 0},
		{http.MethodPut, "/configs/:name", app.MayDecide, h.saveConfig, 0},
		{http.MethodPost, "/configs/:name/preview", app.MayRead, preview(w.Configs.PreviewScorecards, replyOK), 0},
		{http.MethodGet, "/configs/:name/versions", app.MayRead, withParamAnd(query, w.Configs.History, page[configs.Version]("versions")), 0},
		{http.MethodGet, "/configs/:name/versions/:version", app.MayRead, h.version, 0},
		{http.MethodPost, "/configs/:name/versions/:version/restore", app.MayDecide, h.restoreVersion, 0},

		{http.MethodGet, "/users", app.MayManage, h.users, 0},
		{http.MethodPost, "/users", app.MayManage, with(body, w.Accounts.Invite, sendLink), 0},
		{http.MethodPatch, "/users/:name", app.MayManage, withParamAnd(body, w.Accounts.ChangeUser, sendUser), 0},
		{http.MethodPost, "/users/:name/reset", app.MayManage, withParam(w.Accounts.ResetPassword, sendLink), 0},
		{http.MethodPost, "/account/password", app.MayLookUp, h.changePassword, 0},
		{http.MethodGet, "/tokens", app.MayManage, list(w.Tokens.List, "tokens"), 0},
		{http.MethodPost, "/tokens", app.MayManage, with(body, w.Tokens.Create, replyCreated), 0},
		{http.MethodDelete, "/tokens/:id", app.MayManage, withParam(w.Tokens.Revoke, replyOK), 0},
		{http.MethodGet, "/audit", app.MayManage, with(query, w.AuditLog, page[db.Event]("events")), 0},

		{http.MethodGet, "/webhooks", app.MayManage, list(w.Webhooks.List, "webhooks"), 0},
		{http.MethodPost, "/webhooks", app.MayManage, with(body, w.Webhooks.Create, replyCreated), 0},
		{http.MethodDelete, "/webhooks/:id", app.MayManage, withParam(w.Webhooks.Delete, replyOK), 0},
		{http.MethodPost, "/webhooks/:id/test", app.MayManage, withParam(w.Webhooks.Test, replyOK), 0},
		{http.MethodPost, "/webhooks/:id/resend", app.MayManage, withParamAnd(body, w.Webhooks.Resend, replyOK), 0},
		{http.MethodGet, "/webhooks/:id/deliveries", app.MayManage, withParamAnd(query, w.Webhooks.Deliveries, sendDeliveries), 0},
		{http.MethodGet, "/services/:name/badge.svg", app.MayAnyone, h.badge, 0},
		{http.MethodGet, "/reports.csv", app.MayRead, h.exportReports, 0},
		{http.MethodGet, "/acceptances.csv", app.MayRead, h.exportLedger, 0},
	}
}

func serveDocument(c echo.Context) error {
	const server = "servers: [{url: "
	mounted := bytes.Replace(document, []byte(server+"/"), []byte(server+links.URL(c.Request().Context())), 1)
	return c.Blob(http.StatusOK, "application/yaml", mounted)
}
