package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/fields"
	"shipgrade/views/ui"
	"shipgrade/web/app"
)

// caller returns the request's context and who made it.
func caller(c echo.Context) (context.Context, app.Actor) {
	ctx := c.Request().Context()
	return ctx, app.ActorFrom(ctx)
}

// A formPage shows a page with what was typed into its form, and with the reasons if formErr refused that.
type formPage = func(c echo.Context, form ui.Form, formErr error) error

// blank handles a page whose form starts empty.
func blank(page formPage) echo.HandlerFunc {
	return func(c echo.Context) error { return page(c, ui.Form{}, nil) }
}

// prefilled handles a page whose form starts with the values of the query.
func prefilled(page formPage) echo.HandlerFunc {
	return func(c echo.Context) error { return page(c, queryForm(c), nil) }
}

// withQuery decodes the query for a handler.
func withQuery[Q any](handle func(echo.Context, Q) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		var q Q
		if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
			return err
		}
		return handle(c, q)
	}
}

// runQuery decodes the query and runs a workflow on it, for a page that shows either's error beside its filter.
func runQuery[Q, Out any](c echo.Context, run func(context.Context, app.Actor, Q) (Out, error)) (out Out, err error) {
	var q Q
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return out, err
	}
	ctx, by := caller(c)
	return run(ctx, by, q)
}

// withForm decodes the posted form for a handler, which also gets it as it was typed.
func withForm[In any](handle func(echo.Context, In, ui.Form) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		var in In
		form, err := readForm(c, &in)
		if err != nil {
			return err
		}
		return handle(c, in, form)
	}
}

// An itemPage is the page of the thing whose id is in the path, to which an action on that thing returns.
type itemPage struct {
	show    formPage
	address func(ctx context.Context, id string) string
}

// after redirects to the page or, if the action failed, shows it with the reason.
func (p itemPage) after(c echo.Context, form ui.Form, err error) error {
	if err != nil {
		return p.show(c, form, err)
	}
	return seeOther(c, p.address(c.Request().Context(), c.Param("id")))
}

// action handles a button that runs a workflow on the thing that a page shows.
func action[Out any](page itemPage, run func(context.Context, app.Actor, string) (Out, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, by := caller(c)
		_, err := run(ctx, by, c.Param("id"))
		return page.after(c, ui.Form{}, err)
	}
}

// formAction is action for a workflow that also takes the fields of a form.
func formAction[In, Out any](page itemPage, run func(context.Context, app.Actor, string, In) (Out, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx, by := caller(c)
		var in In
		form, err := readForm(c, &in)
		if err == nil {
			_, err = run(ctx, by, c.Param("id"), in)
		}
		return page.after(c, form, err)
	}
}
