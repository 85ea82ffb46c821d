package api

import (
	"errors"
	"io"
	"net/http"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

// ProblemOf maps any handler's error to a status and a message that is safe to show.
func ProblemOf(err error) wire.Problem {
	p := wire.Problem{Type: "about:blank", Status: statusOf(err), Detail: err.Error()}
	if problems, ok := errors.AsType[app.FieldErrors](err); ok {
		p.Status, p.Errors = http.StatusUnprocessableEntity, problems
	} else if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		p.Status, p.Detail = http.StatusRequestEntityTooLarge, "The request body is over the limit of "+humanize.IBytes(uint64(tooLarge.Limit))+"."
	} else if fromEcho, ok := errors.AsType[*echo.HTTPError](err); ok {
		p.Status = fromEcho.Code
		p.Detail, _ = fromEcho.Message.(string)
	}
	p.Title = http.StatusText(p.Status)
	switch {
	case p.Status == http.StatusInsufficientStorage:
		p.Detail = "The server's disk is full or takes no more writes, so nothing was stored. Try again once it has room."
	case errors.Is(err, db.ErrUnreachable):
		p.Detail = "The server cannot reach its database. A change was stored whole or not at all. Try again in a moment."
	case p.Status >= http.StatusInternalServerError && !errors.Is(err, app.ErrBusy):
		// The fault may have come during the commit, or after it.
		p.Detail = "The server failed, and its log has the cause. A change was stored whole or not at all."
	}
	return p
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, db.ErrUnreachable): // first, whatever its cause or a workflow makes it look like
		return http.StatusServiceUnavailable
	case errors.Is(err, app.ErrUnauthorized):
		return http.StatusUnauthorized
	case errors.Is(err, app.ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, app.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, app.ErrConflict):
		return http.StatusConflict
	case errors.Is(err, app.ErrThrottled):
		return http.StatusTooManyRequests
	case errors.Is(err, app.ErrBusy):
		return http.StatusServiceUnavailable
	case errors.Is(err, io.ErrUnexpectedEOF):
		return http.StatusBadRequest
	case db.IsFull(err):
		return http.StatusInsufficientStorage
	}
	return http.StatusInternalServerError
}

// SendProblem writes a problem as the reply.
func SendProblem(c echo.Context, p wire.Problem) error {
	if p.Status == http.StatusUnauthorized {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	}
	return writeJSON(c, p.Status, "application/problem+json", p)
}
