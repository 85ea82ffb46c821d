package web

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"shipgrade/grader"
	"shipgrade/grader/wording"
	"shipgrade/web/app"
)

const (
	metricsPath  = "/metrics"
	unknownRoute = "/*"
)

// observe logs and counts each request once it is answered.
func (s *Server) observe() echo.MiddlewareFunc {
	methods := []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}
	seconds := []float64{0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60}
	return middleware.RequestLoggerWithConfig(middleware.RequestLoggerConfig{
		LogLatency: true,
		LogValuesFunc: func(c echo.Context, v middleware.RequestLoggerValues) error {
			// Labels take values from closed sets only, so that requests cannot make the series grow.
			method, route := c.Request().Method, c.Path()
			if !slices.Contains(methods, method) {
				method = "other"
			}
			if route == "" {
				route = unknownRoute
			}
			s.metrics.GetOrCreateCounter(fmt.Sprintf(`shipgrade_http_requests_total{method=%q,route=%q,status="%d"}`, method, route, c.Response().Status)).Inc()
			s.metrics.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(`shipgrade_http_request_duration_seconds{route=%q}`, route), seconds).Update(v.Latency.Seconds())
			s.logRequest(c, method, route, v.Latency)
			return nil
		},
	})
}

// logRequest leaves out the query, which may hold a provider's code, and any path that is or may
// be a mistyped one-time link.
func (s *Server) logRequest(c echo.Context, method, route string, took time.Duration) {
	r := c.Request()
	line := []slog.Attr{slog.String("method", method), slog.String("route", route)}
	if route != unknownRoute && !slices.Contains(c.ParamNames(), "secret") {
		line = append(line, slog.String("path", wording.Clip(r.URL.Path, 300)))
	}
	line = append(line, slog.Int("status", c.Response().Status), slog.Int64("bytes", c.Response().Size),
		slog.Float64("ms", float64(took.Microseconds())/1000), slog.String("client", c.RealIP()))
	if by := app.ActorFrom(r.Context()); by.Name != "" {
		line = append(line, slog.String("by", by.Name))
	}
	s.options.Log.LogAttrs(r.Context(), slog.LevelInfo, "request", line...)
}

// answerErrors turns an error into its reply at once, so that what observes it sees the status.
func answerErrors(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := next(c); err != nil {
			c.Error(err)
		}
		return nil
	}
}

func (s *Server) serveMetrics(c echo.Context) error {
	status, err := s.app.Status(asked(c))
	if err != nil {
		return err
	}
	var text bytes.Buffer
	metrics.ExposeMetadata(true)
	metrics.WriteGaugeUint64(&text, fmt.Sprintf(`shipgrade_build_info{version=%q}`, status.Version), 1)
	stored := metrics.NewSet()
	for _, verdict := range grader.Verdicts() {
		stored.NewGauge(fmt.Sprintf(`shipgrade_reports{verdict=%q}`, verdict), nil).Set(float64(status.Reports[verdict]))
	}
	stored.WritePrometheus(&text)
	s.metrics.WritePrometheus(&text)
	metrics.WriteProcessMetrics(&text)
	return c.Blob(http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", text.Bytes())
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
