package web

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/fields"
	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app"
	"shipgrade/web/once"
	"shipgrade/web/wire"
)

// readForm reads a form into in, and returns it as typed for the page that may have to show it again.
func readForm[T any](c echo.Context, in *T) (ui.Form, error) {
	if err := c.Request().ParseForm(); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge {
			err = echo.NewHTTPError(http.StatusBadRequest, "The form could not be read.")
		}
		return ui.Form{}, err
	}
	values := url.Values(http.Header(c.Request().PostForm).Clone())
	trim(values)
	return ui.Form{Values: values}, fields.DecodeValues(values, in)
}

func isPassword(name string) bool { return strings.HasSuffix(name, "password") }

// trim takes the spaces off what was typed or pasted into boxes of one line, but for passwords.
func trim(values url.Values) {
	for name, list := range values {
		for i, value := range list {
			if !isPassword(name) && !strings.Contains(value, "\n") {
				list[i] = strings.TrimSpace(value)
			}
		}
	}
}

// trimQuery trims a page's filters. The request's URL keeps them as they came.
func trimQuery(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		trim(c.QueryParams())
		return next(c)
	}
}

// untrim is for the parameters of a query that nobody types, and that name something exactly.
func untrim(c echo.Context, names ...string) {
	for name, values := range c.Request().URL.Query() {
		if slices.Contains(names, name) {
			c.QueryParams()[name] = values
		}
	}
}

// draftOf returns a posted form to hold on a page, or nil if it has files or a password.
func draftOf(c echo.Context) *ui.Form {
	r := c.Request()
	r.Body = http.MaxBytesReader(c.Response(), r.Body, wire.MaxBody)
	form, err := readForm(c, &struct{}{})
	if err != nil || r.Header.Get(echo.HeaderContentType) != echo.MIMEApplicationForm || slices.ContainsFunc(slices.Collect(maps.Keys(form.Values)), isPassword) {
		return nil
	}
	maps.DeleteFunc(form.Values, func(name string, _ []string) bool { return once.IsKey(name) })
	return &form
}

// withEdit is withForm for a form that edits stored values, made by ui.EditOf. The handler gets only the
// fields that were changed, and so undoes nothing that someone else has saved meanwhile. If they changed
// the same field, the page says so instead.
func withEdit[In any](stored func(echo.Context) (url.Values, error), page formPage, handle func(echo.Context, In, ui.Form) error) echo.HandlerFunc {
	return withForm(func(c echo.Context, _ In, form ui.Form) error {
		now, err := stored(c)
		if err != nil {
			return err
		}
		if clashes := form.KeepChanged(now); clashes != "" {
			return page(c, form, app.Errorf(app.ErrConflict, "Someone else changed %s meanwhile, so nothing was saved. Save yours again to replace theirs.", clashes))
		}
		var in In
		if err := fields.DecodeValues(form.Values, &in); err != nil {
			return err
		}
		return handle(c, in, form)
	})
}

// queryForm returns the query as a form, for a filter or for fields that a link fills in.
func queryForm(c echo.Context) ui.Form { return ui.Form{Values: c.QueryParams()} }

// markRefusal reports whether err is one that the person can mend in the form or wait out; if so it
// puts the reasons into the form and returns the status with which to show it again.
func markRefusal(form *ui.Form, err error) (status int, ok bool) {
	if err == nil {
		return 0, false
	}
	switch p := api.ProblemOf(err); p.Status {
	case http.StatusUnprocessableEntity:
		form.Problems = p.Errors
		return p.Status, true
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusConflict, http.StatusTooManyRequests, http.StatusRequestEntityTooLarge,
		http.StatusServiceUnavailable, http.StatusInsufficientStorage:
		form.Problems = app.FieldErrors{{Message: p.Detail}}
		return p.Status, true
	}
	return 0, false
}

// isFieldError reports whether err refuses the named field.
func isFieldError(err error, name string) bool {
	problems, _ := errors.AsType[app.FieldErrors](err)
	return problems.For(name) != ""
}
