// Package api serves the JSON API under /api/v1, as openapi.yaml describes it.
package api

import (
	"bytes"
	"context"
	_ "embed"
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/views"
	"shipgrade/web/app"
	"shipgrade/web/app/references"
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

type handlers struct{ app *workflows.Set }

// Routes returns every call, with its path below wire.Prefix.
func Routes(a *workflows.Set) []Route {
	h := handlers{a}
	return []Route{
		{http.MethodGet, "/openapi.yaml", app.MayAnyone, serveDocument, 0},

		{http.MethodPost, "/reports", app.MaySubmit, h.submit, wire.MaxReportBody},
		{http.MethodGet, "/reports", app.MayRead, h.reports, 0},
		{http.MethodGet, "/reports/:id", app.MayLookUp, h.report, 0},
		{http.MethodPost, "/reports/:id/finish", app.MaySubmit, h.finish, wire.MaxReportBody},
		{http.MethodPost, "/reports/:id/heartbeat", app.MaySubmit, h.heartbeat, wire.MaxBody},
		{http.MethodPost, "/reports/:id/reanalyze", app.MayDecide, h.reanalyze, 0},
		{http.MethodPost, "/reports/:id/withdraw", app.MayManage, h.withdraw, 0},
		{http.MethodPost, "/reports/:id/restore", app.MayManage, h.restore, 0},
		{http.MethodGet, "/reports/:id/grades", app.MayRead, h.grades, 0},
		{http.MethodGet, "/reports/:id/families/:family", app.MayRead, h.family, 0},
		{http.MethodGet, "/reports/:id/compare", app.MayRead, h.compare, 0},

		{http.MethodPost, "/reports/:id/acceptances", app.MayDecide, h.accept, 0},
		{http.MethodPost, "/reports/:id/acceptances/preview", app.MayDecide, h.acceptEffect, 0},
		{http.MethodGet, "/acceptances", app.MayRead, h.ledger, 0},
		{http.MethodPatch, "/acceptances/:id", app.MayDecide, h.extend, 0},
		{http.MethodDelete, "/acceptances/:id", app.MayDecide, h.reopen, 0},

		{http.MethodPost, "/quality/iterations", app.MaySubmit, h.submitIteration, wire.MaxReportBody},
		{http.MethodGet, "/quality/iterations/:id", app.MayLookUp, h.iteration, 0},
		{http.MethodGet, "/quality/iterations/:id/issues", app.MayLookUp, h.issues, 0},
		{http.MethodPost, "/quality/iterations/:id/withdraw", app.MayManage, h.withdrawIteration, 0},
		{http.MethodPost, "/quality/iterations/:id/restore", app.MayManage, h.restoreIteration, 0},
		{http.MethodGet, "/quality/runs", app.MayRead, h.runs, 0},
		{http.MethodGet, "/quality/runs/:id", app.MayRead, h.timeline, 0},
		{http.MethodPost, "/quality/runs/:id/notes", app.MayDecide, h.addNote, 0},
		{http.MethodPost, "/quality/runs/:id/finish", app.MayDecide, h.finishRun, 0},
		{http.MethodGet, "/quality/leaderboard", app.MayRead, h.leaderboard, 0},
		{http.MethodPost, "/configs/:name/preview/quality", app.MayRead, h.previewQuality, 0},

		{http.MethodPost, "/rollouts", app.MaySubmit, h.submitRollout, wire.MaxReportBody},
		{http.MethodGet, "/rollouts", app.MayRead, h.rollouts, 0},
		{http.MethodGet, "/rollouts/:id", app.MayLookUp, h.rollout, 0},
		{http.MethodGet, "/rollouts/:id/bundle", app.MayLookUp, h.rolloutBundle, 0},
		{http.MethodPost, "/rollouts/:id/withdraw", app.MayManage, h.withdrawRollout, 0},
		{http.MethodPost, "/rollouts/:id/restore", app.MayManage, h.restoreRollout, 0},
		{http.MethodPost, "/configs/:name/preview/rollout", app.MayRead, h.previewRollouts, 0},

		{http.MethodGet, "/services", app.MayRead, h.services, 0},
		{http.MethodGet, "/services/:name", app.MayRead, h.service, 0},
		{http.MethodPatch, "/services/:name", app.MayDecide, h.changeService, 0},
		{http.MethodGet, "/services/:name/trend", app.MayRead, h.trend, 0},
		{http.MethodGet, "/services/:name/releases", app.MayRead, h.releases, 0},
		{http.MethodGet, "/services/:name/release", app.MayLookUp, h.release, 0},
		{http.MethodGet, "/services/:name/bundle", app.MayLookUp, h.bundle, 0},
		{http.MethodGet, "/services/:name/rules", app.MayLookUp, h.rules, 0},
		{http.MethodPut, "/services/:name/spec", app.MayDecide, h.attachSpec, references.MaxSpecBytes},
		{http.MethodDelete, "/services/:name/spec", app.MayDecide, h.detachSpec, 0},
		{http.MethodGet, "/services/:name/specs", app.MayRead, h.specs, 0},
		{http.MethodGet, "/services/:name/specs/:hash", app.MayRead, h.specContent, 0},
		{http.MethodGet, "/services/:name/production", app.MayRead, h.traffic, 0},
		{http.MethodPost, "/services/:name/production", app.MaySubmit, h.saveProduction, wire.MaxReportBody},

		{http.MethodGet, "/configs", app.MayRead, h.configs, 0},
		{http.MethodPost, "/configs", app.MayDecide, h.createConfig, 0},
		{http.MethodGet, "/configs/:name", app.MayLookUp, h.config, 0},
		{http.MethodPut, "/configs/:name", app.MayDecide, h.saveConfig, 0},
		{http.MethodPost, "/configs/:name/preview", app.MayRead, h.preview, 0},
		{http.MethodGet, "/configs/:name/versions", app.MayRead, h.versions, 0},
		{http.MethodGet, "/configs/:name/versions/:version", app.MayRead, h.version, 0},
		{http.MethodPost, "/configs/:name/versions/:version/restore", app.MayDecide, h.restoreVersion, 0},

		{http.MethodGet, "/users", app.MayManage, h.users, 0},
		{http.MethodPost, "/users", app.MayManage, h.invite, 0},
		{http.MethodPatch, "/users/:name", app.MayManage, h.changeUser, 0},
		{http.MethodPost, "/users/:name/reset", app.MayManage, h.resetPassword, 0},
		{http.MethodPost, "/account/password", app.MayLookUp, h.changePassword, 0},
		{http.MethodGet, "/tokens", app.MayManage, h.tokens, 0},
		{http.MethodPost, "/tokens", app.MayManage, h.createToken, 0},
		{http.MethodDelete, "/tokens/:id", app.MayManage, h.revokeToken, 0},
		{http.MethodGet, "/audit", app.MayManage, h.audit, 0},

		{http.MethodGet, "/webhooks", app.MayManage, h.webhooks, 0},
		{http.MethodPost, "/webhooks", app.MayManage, h.createWebhook, 0},
		{http.MethodDelete, "/webhooks/:id", app.MayManage, h.deleteWebhook, 0},
		{http.MethodPost, "/webhooks/:id/test", app.MayManage, h.testWebhook, 0},
		{http.MethodGet, "/webhooks/:id/deliveries", app.MayManage, h.deliveries, 0},
		{http.MethodGet, "/services/:name/badge.svg", app.MayAnyone, h.badge, 0},
		{http.MethodGet, "/reports.csv", app.MayRead, h.exportReports, 0},
		{http.MethodGet, "/acceptances.csv", app.MayRead, h.exportLedger, 0},
	}
}

func serveDocument(c echo.Context) error {
	const server = "servers: [{url: "
	mounted := bytes.Replace(document, []byte(server+"/"), []byte(server+views.URL(c.Request().Context())), 1)
	return c.Blob(http.StatusOK, "application/yaml", mounted)
}

// asked returns the request's context and who made it.
func asked(c echo.Context) (context.Context, app.Actor) {
	ctx := c.Request().Context()
	return ctx, app.ActorFrom(ctx)
}
