// Package web serves Shipgrade's pages and mounts its API. A handler reads the request, calls one
// workflow of package app and renders the result; it holds no rule of its own.
package web

import (
	"cmp"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"shipgrade/static"
	"shipgrade/web/app"
	"shipgrade/web/app/workflows"
	"shipgrade/web/signon"
)

// Options configure a Server.
type Options struct {
	Log *slog.Logger
	// UploadDir is a private folder through which uploaded files and large bodies pass.
	UploadDir string
	// Demo, if set, is who every request without credentials acts as. Only requests that address
	// the server as loopback are then served.
	Demo *app.Actor
	// Proxies are the peers whose X-Forwarded headers count.
	Proxies []*net.IPNet
	// SignOn, if set, is where people sign on beside the local accounts.
	SignOn *signon.Provider
	// Patience is how long a client may stall; 0 is the default.
	Patience time.Duration
	// LargeAtOnce is how many large submissions are analysed at once; 0 is the default.
	LargeAtOnce int
	// DuringLarge, if set, is called as each of those begins, and what it returns as it ends.
	DuringLarge func() (done func())
}

// Server is the dashboard and the API.
type Server struct {
	http.Handler
	app      *workflows.Set
	options  Options
	mount    mount
	intake   *intake
	metrics  *metrics.Set
	draining atomic.Bool
}

// New returns a Server.
func New(a *workflows.Set, options Options) *Server {
	s := &Server{app: a, options: options, mount: newMount(a.PublicURL(), options.Proxies), intake: newIntake(options), metrics: metrics.NewSet()}
	compress, _ := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed)) // only a wrong option is an error
	s.Handler = keepPace(compress(s.router()), cmp.Or(options.Patience, defaultPatience))
	return s
}

func (s *Server) router() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = s.handleError
	e.IPExtractor = s.mount.clientAddress()
	e.Pre(s.observe(), answerErrors, s.mount.enter)
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: withStack, DisableErrorHandler: true}),
		secureHeaders, s.refuseOtherSites)
	e.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET("/readyz", s.ready)
	e.GET(metricsPath, s.serveMetrics, s.identify)
	e.GET("/sign-on", s.beginSignOn, s.identify, s.needProvider)
	e.GET(signon.CallbackPath, s.finishSignOn, s.identify, s.needProvider)
	e.GET("/static/:hash/:name", func(c echo.Context) error {
		static.Serve(c.Response(), c.Request(), c.Param("hash"), c.Param("name"))
		return nil
	})
	for _, route := range s.Routes() {
		e.Add(route.Method, route.Path, route.Handle, s.identify, guard(route), s.intake.admit(route))
	}
	e.RouteNotFound(unknownRoute, notFound, s.identify)
	return e
}

func notFound(echo.Context) error {
	return echo.NewHTTPError(http.StatusNotFound, "There is nothing at this address.")
}
