package api

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"shipgrade/grader/fields"
	"shipgrade/web/app"
)

// A reader decodes a workflow's input from a request.
type reader[In any] = func(echo.Context) (In, error)

// A sender replies with a workflow's result.
type sender[Out any] = func(echo.Context, Out) error

// caller returns the request's context and who made it.
func caller(c echo.Context) (context.Context, app.Actor) {
	ctx := c.Request().Context()
	return ctx, app.ActorFrom(ctx)
}

// with handles a call whose workflow takes one input.
func with[In, Out any](read reader[In], run func(context.Context, app.Actor, In) (Out, error), send sender[Out]) echo.HandlerFunc {
	return func(c echo.Context) error {
		in, err := read(c)
		if err != nil {
			return err
		}
		ctx, by := caller(c)
		out, err := run(ctx, by, in)
		if err != nil {
			return err
		}
		return send(c, out)
	}
}

// withParam handles a call whose workflow takes the one parameter of the path, an id or a name.
func withParam[Out any](run func(context.Context, app.Actor, string) (Out, error), send sender[Out]) echo.HandlerFunc {
	return with(func(c echo.Context) (string, error) { return c.ParamValues()[0], nil }, run, send)
}

// withParamAnd handles a call whose workflow takes the one parameter of the path, and an input.
func withParamAnd[In, Out any](read reader[In], run func(context.Context, app.Actor, string, In) (Out, error), send sender[Out]) echo.HandlerFunc {
	return func(c echo.Context) error {
		return with(read, func(ctx context.Context, by app.Actor, in In) (Out, error) {
			return run(ctx, by, c.ParamValues()[0], in)
		}, send)(c)
	}
}

// list handles a call that takes nothing, and replies with a whole list under a key.
func list[T any](run func(context.Context, app.Actor) ([]T, error), key string) echo.HandlerFunc {
	return func(c echo.Context) error {
		items, err := run(caller(c))
		return reply(c, http.StatusOK, map[string][]T{key: items}, err)
	}
}

// submit handles a call that stores a result, and may carry an Idempotency-Key.
func submit[In, Out any](run func(context.Context, app.Actor, *In, app.Retry) (Out, error), send sender[Out], options ...json.Options) echo.HandlerFunc {
	return func(c echo.Context) error {
		in, hash := new(In), sha256.New()
		if err := fields.DecodeJSON(io.TeeReader(c.Request().Body, hash), in, options...); err != nil {
			return err
		}
		ctx, by := caller(c)
		out, err := run(ctx, by, in, app.Retry{Key: c.Request().Header.Get("Idempotency-Key"), BodyHash: hex.EncodeToString(hash.Sum(nil))})
		if err != nil {
			return err
		}
		return send(c, out)
	}
}
