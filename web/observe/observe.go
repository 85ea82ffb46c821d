package observe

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

// UnknownRoute is the route of every request that matches no other.
const UnknownRoute = "/*"

// An Observer logs and counts requests.
type Observer struct {
	log     *slog.Logger
	metrics *metrics.Set
}

// New returns an Observer with no counts yet.
func New(log *slog.Logger) *Observer { return &Observer{log: log, metrics: metrics.NewSet()} }

// Middleware logs and counts each request once it is answered.
func (o *Observer) Middleware() echo.MiddlewareFunc {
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
				route = UnknownRoute
			}
			o.metrics.GetOrCreateCounter(fmt.Sprintf(`shipgrade_http_requests_total{method=%q,route=%q,status="%d"}`, method, route, c.Response().Status)).Inc()
			o.metrics.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(`shipgrade_http_request_duration_seconds{route=%q}`, route), seconds).Update(v.Latency.Seconds())
			o.logRequest(c, method, route, v.Latency)
			return nil
		},
	})
}

// logRequest leaves out the query, which may hold a provider's code, and any path that is or may
// be a mistyped one-time link.
func (o *Observer) logRequest(c echo.Context, method, route string, took time.Duration) {
	r := c.Request()
	line := []slog.Attr{slog.String("method", method), slog.String("route", route)}
	if route != UnknownRoute && !slices.Contains(c.ParamNames(), "secret") {
		line = append(line, slog.String("path", wording.Clip(r.URL.Path, 300)))
	}
	line = append(line, slog.Int("status", c.Response().Status), slog.Int64("bytes", c.Response().Size),
		slog.Float64("ms", float64(took.Microseconds())/1000), slog.String("client", c.RealIP()))
	if by := app.ActorFrom(r.Context()); by.Name != "" {
		line = append(line, slog.String("by", by.Name))
	}
	o.log.LogAttrs(r.Context(), slog.LevelInfo, "request", line...)
}

// MetricsText returns every metric in the text format of Prometheus, given the stored reports by verdict.
func (o *Observer) MetricsText(version string, reports map[grader.Verdict]int64) []byte {
	var text bytes.Buffer
	metrics.ExposeMetadata(true)
	metrics.WriteGaugeUint64(&text, fmt.Sprintf(`shipgrade_build_info{version=%q}`, version), 1)
	stored := metrics.NewSet()
	for _, verdict := range grader.Verdicts() {
		stored.NewGauge(fmt.Sprintf(`shipgrade_reports{verdict=%q}`, verdict), nil).Set(float64(reports[verdict]))
	}
	stored.WritePrometheus(&text)
	o.metrics.WritePrometheus(&text)
	metrics.WriteProcessMetrics(&text)
	return text.Bytes()
}
