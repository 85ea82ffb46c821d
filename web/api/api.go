// Package api serves the JSON API under /api/v1, as openapi.yaml describes it.
package api

import (
	"context"
	_ "embed"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"shipgrade/grader/fields"
	"shipgrade/web/app"
)

// Prefix is where the API is mounted.
const Prefix = "/api/v1"

// Limits on the body of a request.
const (
	MaxBody       = 1 << 20
	MaxReportBody = 128 << 20
)

//go:embed openapi.yaml
var document []byte

// Route is one call or page. Need and MaxBody are enforced before any of the body is read; the
// workflow behind the handler checks permission again, in full.
type Route struct {
	Method, Path string
	Need         app.Permission
	Handle       echo.HandlerFunc
	MaxBody      int64 // 0 is MaxBody
}

type handlers struct{ app *app.App }

// Routes returns every call, with its path below Prefix.
func Routes(a *app.App) []Route {
	h := handlers{a}
	return []Route{
		{http.MethodGet, "/openapi.yaml", app.MayAnyone, serveDocument, 0},

		{http.MethodPost, "/reports", app.MaySubmit, h.submit, MaxReportBody},
		{http.MethodGet, "/reports", app.MayRead, h.reports, 0},
		{http.MethodGet, "/reports/:id", app.MayLookUp, h.report, 0},
		{http.MethodPost, "/reports/:id/finish", app.MaySubmit, h.finish, MaxReportBody},
		{http.MethodPost, "/reports/:id/heartbeat", app.MaySubmit, h.heartbeat, 0},
		{http.MethodPost, "/reports/:id/reanalyze", app.MayDecide, h.reanalyze, 0},

		{http.MethodGet, "/services/:name/rules", app.MayLookUp, h.rules, 0},
	}
}

func serveDocument(c echo.Context) error {
	return c.Blob(http.StatusOK, "application/yaml", document)
}

// asked returns the request's context and who made it.
func asked(c echo.Context) (context.Context, app.Actor) {
	ctx := c.Request().Context()
	return ctx, app.ActorFrom(ctx)
}

// body reads the request's JSON strictly.
func body[T any](c echo.Context) (in T, err error) {
	err = fields.DecodeJSON(c.Request().Body, &in)
	return in, err
}

func query[T any](c echo.Context) (q T, err error) {
	err = fields.DecodeQuery(c.QueryParams(), &q)
	return q, err
}

// reply sends a workflow's result, or passes its error on.
func reply[T any](c echo.Context, status int, result T, err error) error {
	if err != nil {
		return err
	}
	return send(c, status, echo.MIMEApplicationJSON, result)
}

func send[T any](c echo.Context, status int, contentType string, value T) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return c.Blob(status, contentType, append(text, '\n'))
}

// next is the cursor of the following page, or null on the last.
func next(cursor string) *string {
	if cursor == "" {
		return nil
	}
	return &cursor
}
