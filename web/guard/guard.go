package guard

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/labstack/echo/v4"

	"shipgrade/views/links"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

const contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// SecureHeaders tells browsers to load nothing from elsewhere, and to cache nothing.
func SecureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		h := c.Response().Header()
		h.Set(echo.HeaderContentSecurityPolicy, contentSecurityPolicy)
		h.Set(echo.HeaderXContentTypeOptions, "nosniff")
		h.Set(echo.HeaderReferrerPolicy, "same-origin")
		// A verdict from a cache could be a wrong one.
		h.Set(echo.HeaderCacheControl, "no-store")
		return next(c)
	}
}

// RefuseOtherSites stops forms posted from another site. The demo, which asks for no sign-in,
// also refuses any other host name, under which a page elsewhere could have reached it.
func RefuseOtherSites(demo bool) echo.MiddlewareFunc {
	var protection http.CrossOriginProtection
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			// The check compares Origin with Host, which a proxy may have rewritten.
			if r := c.Request(); protection.Check(r) != nil && r.Header.Get(echo.HeaderOrigin) != links.Absolute(r.Context(), "") {
				return echo.NewHTTPError(http.StatusForbidden, "This request came from another site, so it was refused.")
			}
			if demo && !IsLoopback(c.Request().Host) {
				return echo.NewHTTPError(http.StatusForbidden, "The demo answers only as localhost or 127.0.0.1.")
			}
			return next(c)
		}
	}
}

// IsLoopback reports whether a host, with or without a port, is this machine's loopback.
func IsLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

const retryAfterSeconds = "2"

// AdviseRetry sets Retry-After if err says that the server is busy.
func AdviseRetry(c echo.Context, err error) {
	if errors.Is(err, app.ErrBusy) {
		c.Response().Header().Set(echo.HeaderRetryAfter, retryAfterSeconds)
	}
}

// Route enforces a route's permission and body limit before its handler reads anything. A limit of 0 is wire.MaxBody.
func Route(need app.Permission, maxBody int64) echo.MiddlewareFunc {
	limit := cmp.Or(maxBody, wire.MaxBody)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			if err := app.ActorFrom(r.Context()).Need(need); err != nil {
				return err
			}
			if r.ContentLength > limit {
				return &http.MaxBytesError{Limit: limit}
			}
			r.Body = http.MaxBytesReader(c.Response(), r.Body, limit)
			unescapeParams(c)
			err := next(c)
			AdviseRetry(c, err)
			return err
		}
	}
}

// unescapeParams finishes what echo leaves undone when a path holds needless escapes.
func unescapeParams(c echo.Context) {
	if c.Request().URL.RawPath == "" {
		return
	}
	values := c.ParamValues()
	for i, value := range values {
		if plain, err := url.PathUnescape(value); err == nil {
			values[i] = plain
		}
	}
}
