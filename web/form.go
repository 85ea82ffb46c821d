package web

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/grader/fields"
	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app"
)

// posted reads a form into in, and returns it as typed for the page that may have to show it again.
func posted[T any](c echo.Context, in *T) (ui.Form, error) {
	if err := c.Request().ParseForm(); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge {
			err = echo.NewHTTPError(http.StatusBadRequest, "The form could not be read.")
		}
		return ui.Form{}, err
	}
	values := c.Request().PostForm
	return ui.Form{Values: values}, fields.DecodeValues(values, in)
}

// refused reports whether err is one that the person can mend in the form or wait out; if so it
// puts the reasons into the form and returns the status with which to show it again.
func refused(form *ui.Form, err error) (status int, ok bool) {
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

// show renders a page, with the reasons in its form if err is a refusal.
func show(c echo.Context, form *ui.Form, err error, page func() templ.Component) error {
	if err == nil {
		return render(c, http.StatusOK, page())
	}
	status, ok := refused(form, err)
	if !ok {
		return err
	}
	adviseRetry(c, err)
	// Once the page is sent, all that handleError does with err is to log it if it is a fault.
	return cmp.Or(render(c, status, page()), err)
}

// fieldAtFault reports whether err refuses the named field.
func fieldAtFault(err error, name string) bool {
	problems, _ := errors.AsType[app.FieldErrors](err)
	return problems.For(name) != ""
}
