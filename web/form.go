package web

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/fields"
	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app"
)

// readForm reads a form into in, and returns it as typed for the page that may have to show it again.
func readForm[T any](c echo.Context, in *T) (ui.Form, error) {
	if err := c.Request().ParseForm(); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge {
			err = echo.NewHTTPError(http.StatusBadRequest, "The form could not be read.")
		}
		return ui.Form{}, err
	}
	values := c.Request().PostForm
	return ui.Form{Values: values}, fields.DecodeValues(values, in)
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
