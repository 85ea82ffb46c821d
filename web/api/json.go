package api

import (
	"crypto/sha256"
	"encoding/hex"
	"io"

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

// retriable reads the JSON of a request that may carry an Idempotency-Key.
func retriable[T any](c echo.Context, options ...json.Options) (*T, app.Retry, error) {
	in, hash := new(T), sha256.New()
	err := fields.DecodeJSON(io.TeeReader(c.Request().Body, hash), in, options...)
	return in, app.Retry{Key: c.Request().Header.Get("Idempotency-Key"), BodyHash: hex.EncodeToString(hash.Sum(nil))}, err
}

func query[T any](c echo.Context) (q T, err error) {
	err = fields.DecodeQuery(c.QueryParams(), &q)
	return q, err
}

// reply sends a workflow's result, or passes its error on.
func reply[T any](c echo.Context, status int, result T, err error) error {
	if err != nil {
		return err
	}
	return send(c, status, echo.MIMEApplicationJSON, result)
}

func send[T any](c echo.Context, status int, contentType string, value T) error {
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
