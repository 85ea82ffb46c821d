package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/grader/fields"
	"shipgrade/views"
	"shipgrade/web/api"
	"shipgrade/web/app"
)

// asked returns the request's context and who made it.
func asked(c echo.Context) (context.Context, app.Actor) {
	ctx := c.Request().Context()
	return ctx, app.ActorFrom(ctx)
}

// render sends a page whole or, if rendering fails, not at all.
func render(c echo.Context, status int, page templ.Component) error {
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	if err := page.Render(c.Request().Context(), buffer); err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentLength, strconv.Itoa(buffer.Len()))
	return c.HTMLBlob(status, buffer.Bytes())
}

func seeOther(c echo.Context, path string) error { return c.Redirect(http.StatusSeeOther, path) }

// posted reads a form into in, and returns it as typed for the page that may have to show it again.
func posted[T any](c echo.Context, in *T) (views.Form, error) {
	if err := c.Request().ParseForm(); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge {
			err = echo.NewHTTPError(http.StatusBadRequest, "The form could not be read.")
		}
		return views.Form{}, err
	}
	values := c.Request().PostForm
	return views.Form{Values: values}, fields.DecodeValues(values, in)
}

// refused reports whether err is one that the person can mend in the form; if so it puts the
// reasons into the form and returns the status with which to show it again.
func refused(form *views.Form, err error) (status int, ok bool) {
	if err == nil {
		return 0, false
	}
	switch p := api.ProblemOf(err); p.Status {
	case http.StatusUnprocessableEntity:
		form.Problems = p.Errors
		return p.Status, true
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusConflict, http.StatusTooManyRequests, http.StatusRequestEntityTooLarge:
		form.Problems = app.FieldErrors{{Message: p.Detail}}
		return p.Status, true
	}
	return 0, false
}

// show renders a page, with the reasons in its form if err is a refusal.
func show(c echo.Context, form *views.Form, err error, page func() templ.Component) error {
	status, ok := refused(form, err)
	if err == nil {
		status = http.StatusOK
	} else if !ok {
		return err
	}
	return render(c, status, page())
}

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
	switch {
	case c.Response().Committed:
		return
	case strings.HasPrefix(r.URL.Path, api.Prefix+"/") || r.URL.Path == metricsPath:
		err = api.SendProblem(c, p)
	case p.Status == http.StatusUnauthorized && r.Method == http.MethodGet && r.Header.Get(echo.HeaderAuthorization) == "":
		err = seeOther(c, views.WithQuery(views.URL(r.Context(), "sign-in"), url.Values{"next": {r.URL.RequestURI()}}))
	default:
		err = render(c, p.Status, views.ErrorPage(p.Status, p.Detail))
	}
	if err != nil {
		s.options.Log.Debug("sending an error failed", "error", err)
	}
}

// fieldAtFault reports whether err refuses the named field.
func fieldAtFault(err error, name string) bool {
	problems, _ := errors.AsType[app.FieldErrors](err)
	return problems.For(name) != ""
}
