package web

import (
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"shipgrade/static"
	"shipgrade/web/app"
	"shipgrade/web/app/workflows"
	"shipgrade/web/guard"
	"shipgrade/web/intake"
	"shipgrade/web/mount"
	"shipgrade/web/observe"
	"shipgrade/web/once"
	"shipgrade/web/signon"
	"shipgrade/web/wire"
)

const metricsPath = "/metrics"

// Options configure a Server.
type Options struct {
	Log *slog.Logger
	// UploadDir is the folder through which uploaded files and large bodies pass, each for the server's user alone.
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
	mount    mount.Mount
	intake   *intake.Intake
	observer *observe.Observer
	draining atomic.Bool
}

// New returns a Server.
func New(a *workflows.Set, options Options) *Server {
	s := &Server{
		app: a, options: options, mount: mount.New(a.PublicURL(), options.Proxies), observer: observe.New(options.Log),
		intake: intake.New(options.UploadDir, options.LargeAtOnce, options.DuringLarge),
	}
	compress, _ := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed)) // only a wrong option is an error
	s.Handler = guard.Pace(compress(s.router()), options.Patience)
	return s
}

func (s *Server) router() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = s.handleError
	e.IPExtractor = s.mount.ClientAddress
	e.Pre(s.observer.Middleware(), answerErrors, s.mount.Enter)
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: withStack, DisableErrorHandler: true}),
		guard.SecureHeaders, guard.RefuseOtherSites(s.options.Demo != nil))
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
		before := []echo.MiddlewareFunc{s.identify}
		if isPage := !strings.HasPrefix(route.Path, wire.Prefix); isPage && route.Method == http.MethodPost {
			before = append(before, once.Middleware(s.app.Forms))
		} else if isPage {
			before = append(before, trimQuery)
		}
		e.Add(route.Method, route.Path, route.Handle, append(before, guard.Route(route.Need, route.MaxBody), s.intake.Admit(route.MaxBody))...)
	}
	e.RouteNotFound(observe.UnknownRoute, notFound, s.identify)
	return e
}

func notFound(echo.Context) error {
	return echo.NewHTTPError(http.StatusNotFound, "There is nothing at this address.")
}

func (s *Server) serveMetrics(c echo.Context) error {
	status, err := s.app.Status(caller(c))
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", s.observer.MetricsText(status.Version, status.Reports))
}

// Drain makes /readyz fail from now on, so that a load balancer stops sending requests.
func (s *Server) Drain() { s.draining.Store(true) }

func (s *Server) ready(c echo.Context) error {
	if s.draining.Load() {
		return c.String(http.StatusServiceUnavailable, "stopping\n")
	}
	if err := s.app.Ping(c.Request().Context()); err != nil {
		s.options.Log.Error("the database does not answer", "error", err)
		return c.String(http.StatusServiceUnavailable, "the database does not answer\n")
	}
	return c.String(http.StatusOK, "ok\n")
}
