package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

const contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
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

// refuseOtherSites stops forms posted from another site. The demo, which asks for no sign-in,
// also refuses any other host name, under which a page elsewhere could have reached it.
func (s *Server) refuseOtherSites(next echo.HandlerFunc) echo.HandlerFunc {
	var protection http.CrossOriginProtection
	return func(c echo.Context) error {
		// The check compares Origin with Host, which a proxy may have rewritten.
		if r := c.Request(); protection.Check(r) != nil && r.Header.Get(echo.HeaderOrigin) != s.mount.originOf(r) {
			return echo.NewHTTPError(http.StatusForbidden, "This request came from another site, so it was refused.")
		}
		if s.options.Demo != nil && !IsLoopback(c.Request().Host) {
			return echo.NewHTTPError(http.StatusForbidden, "The demo answers only as localhost or 127.0.0.1.")
		}
		return next(c)
	}
}

// IsLoopback reports whether a host, with or without a port, is this machine's loopback.
func IsLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// identify puts who is asking into the request's context, for workflows and for pages.
func (s *Server) identify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		by, err := s.actor(c.Request())
		if err != nil {
			return err
		}
		ctx := ui.WithFrame(app.WithActor(c.Request().Context(), by), ui.Frame{
			Now: s.app.Now(), Demo: s.options.Demo != nil,
			Name: by.Name, Role: string(by.Role), Person: by.Person, SignedOn: by.SignedOn,
			MayRead: by.Can(app.MayRead), MaySubmit: by.Can(app.MaySubmit), MayDecide: by.Can(app.MayDecide), MayManage: by.Can(app.MayManage),
		})
		c.SetRequest(c.Request().WithContext(ctx))
		return next(c)
	}
}

func (s *Server) actor(r *http.Request) (app.Actor, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		return s.app.Tokens.Actor(r.Context(), strings.TrimSpace(token))
	}
	if s.options.Demo != nil {
		return *s.options.Demo, nil
	}
	if cookies := r.CookiesNamed(sessionCookie); len(cookies) > 0 {
		return s.app.Accounts.SessionActor(r.Context(), cookies[0].Value)
	}
	return app.Actor{}, nil
}

const retryAfterSeconds = "2"

func adviseRetry(c echo.Context, err error) {
	if errors.Is(err, app.ErrBusy) {
		c.Response().Header().Set(echo.HeaderRetryAfter, retryAfterSeconds)
	}
}

// guard enforces a route's permission and body limit before its handler reads anything.
func guard(route api.Route) echo.MiddlewareFunc {
	limit := cmp.Or(route.MaxBody, wire.MaxBody)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			if err := app.ActorFrom(r.Context()).Need(route.Need); err != nil {
				return err
			}
			if r.ContentLength > limit {
				return &http.MaxBytesError{Limit: limit}
			}
			r.Body = http.MaxBytesReader(c.Response(), r.Body, limit)
			unescapeParams(c)
			err := next(c)
			adviseRetry(c, err)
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

func withStack(_ echo.Context, err error, stack []byte) error {
	return fmt.Errorf("panic: %w\n%s", err, stack)
}
