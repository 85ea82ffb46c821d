package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// statusClientGone is nginx's status for a request whose client left, which no alert on 5xx should count.
const statusClientGone = 499

// handleError is the one place where an error becomes a status, and where a fault is logged.
// The log names the route, never the path, which may hold a one-time link.
func (s *Server) handleError(err error, c echo.Context) {
	r := c.Request()
	p := api.ProblemOf(err)
	if p.Status >= http.StatusInternalServerError && r.Context().Err() != nil {
		p.Status = statusClientGone
	} else if p.Status >= http.StatusInternalServerError && !errors.Is(err, app.ErrBusy) {
		s.options.Log.Error("request failed", "method", r.Method, "route", c.Path(), "error", err)
	}
	hasToken := r.Header.Get(echo.HeaderAuthorization) != ""
	isLink := r.Method == http.MethodGet && !hasToken && strings.HasPrefix(r.Header.Get(echo.HeaderAccept), echo.MIMETextHTML)
	signedOut := p.Status == http.StatusUnauthorized && !hasToken
	switch {
	case c.Response().Committed:
		return
	case strings.HasPrefix(r.URL.Path, wire.Prefix+"/") && !isLink || r.URL.Path == metricsPath:
		err = api.SendProblem(c, p)
	case signedOut && r.Method == http.MethodGet:
		err = seeOther(c, links.WithQuery(links.URL(r.Context(), "sign-in"), url.Values{"next": {pageOf(*r.URL)}}))
	case signedOut:
		err = render(c, p.Status, ui.SignedOutPage(links.URL(r.Context())+strings.TrimPrefix(r.URL.RequestURI(), "/"), draftOf(c)))
	default:
		err = render(c, p.Status, ui.ErrorPage(p.Status, p.Detail))
	}
	if err != nil {
		s.options.Log.Debug("sending an error failed", "error", err)
	}
}

// pageOf returns where to go after signing in: for an export, the list that it is of.
func pageOf(address url.URL) string {
	if list, isExport := strings.CutSuffix(address.Path, ".csv"); isExport && strings.HasPrefix(list, wire.Prefix) {
		address.Path = strings.TrimPrefix(list, wire.Prefix)
	}
	return address.RequestURI()
}

func withStack(_ echo.Context, err error, stack []byte) error {
	return fmt.Errorf("panic: %w\n%s", err, stack)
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
