// Package web serves Shipgrade's pages and mounts its API. A handler reads the request, calls one
// workflow of package app and renders the result; it holds no rule of its own.
package web

import (
	"log/slog"
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"shipgrade/static"
	"shipgrade/web/api"
	"shipgrade/web/app"
)

// Options configure a Server.
type Options struct {
	Log *slog.Logger
	// UploadDir is a private folder through which uploaded files pass.
	UploadDir string
	// Demo, if set, is who every request without credentials acts as. Only requests that address
	// the server as loopback are then served.
	Demo *app.Actor
}

// Server is the dashboard and the API.
type Server struct {
	http.Handler
	app     *app.App
	options Options
}

// New returns a Server.
func New(a *app.App, options Options) *Server {
	s := &Server{app: a, options: options}
	e := echo.New()
	e.HTTPErrorHandler = s.handleError
	e.IPExtractor = echo.ExtractIPDirect()
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: withStack, DisableErrorHandler: true}),
		secureHeaders, s.refuseOtherSites)
	e.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET("/static/:hash/:name", func(c echo.Context) error {
		static.Serve(c.Response(), c.Request(), c.Param("hash"), c.Param("name"))
		return nil
	})
	for _, route := range s.Routes() {
		e.Add(route.Method, route.Path, route.Handle, s.identify, guard(route))
	}
	e.RouteNotFound("/*", func(echo.Context) error {
		return echo.NewHTTPError(http.StatusNotFound, "There is nothing at this address.")
	}, s.identify)
	s.Handler = gzhttp.GzipHandler(e)
	return s
}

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
		{Method: http.MethodPost, Path: "/reports/new", Need: app.MaySubmit, Handle: s.upload, MaxBody: MaxUpload},
		get("/reports/:id", app.MayRead, s.readinessTab),
		post("/reports/:id/reanalyze", app.MayDecide, s.reanalyze),
	}
	for _, route := range api.Routes(s.app) {
		route.Path = api.Prefix + route.Path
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
