package api

import (
	"cmp"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
)

// body reads the request's JSON strictly.
func body[T any](c echo.Context) (in T, err error) {
	err = fields.DecodeJSON(c.Request().Body, &in, grader.StrictMeasurements())
	return in, err
}

func rawBody(c echo.Context) ([]byte, error) { return io.ReadAll(c.Request().Body) }

func query[T any](c echo.Context) (q T, err error) {
	err = fields.DecodeQuery(c.QueryParams(), &q)
	return q, err
}

// reply sends a workflow's result, or passes its error on.
func reply[T any](c echo.Context, status int, result T, err error) error {
	if err != nil {
		return err
	}
	return writeJSON(c, status, echo.MIMEApplicationJSON, result)
}

func replyOK[T any](c echo.Context, result T) error { return reply(c, http.StatusOK, result, nil) }

func replyCreated[T any](c echo.Context, result T) error {
	return reply(c, http.StatusCreated, result, nil)
}

// under sends a result as the one member of an object.
func under[T any](key string) sender[T] {
	return func(c echo.Context, result T) error { return replyOK(c, map[string]T{key: result}) }
}

// page sends a page's items under a key, and then "next".
func page[T any](key string) sender[app.Page[T]] {
	return func(c echo.Context, p app.Page[T]) error { return replyOK(c, keyedPage[T]{key, p}) }
}

type keyedPage[T any] struct {
	key  string
	page app.Page[T]
}

func (p keyedPage[T]) MarshalJSONTo(enc *jsontext.Encoder) error {
	return cmp.Or(enc.WriteToken(jsontext.BeginObject),
		enc.WriteToken(jsontext.String(p.key)), json.MarshalEncode(enc, p.page.Items),
		enc.WriteToken(jsontext.String("next")), json.MarshalEncode(enc, next(p.page.Next)),
		enc.WriteToken(jsontext.EndObject))
}

func writeJSON[T any](c echo.Context, status int, contentType string, value T) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return c.Blob(status, contentType, append(text, '\n'))
}

// next is the cursor of the following page, or null on the last.
func next(cursor string) *string {
	if cursor == "" {
		return nil
	}
	return &cursor
}
