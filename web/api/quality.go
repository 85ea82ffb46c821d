package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/quality"
	"shipgrade/views/links"
)

// SendIteration replies with an iteration and its link, or passes its error on.
func SendIteration(c echo.Context, status int, r *quality.Result, err error) error {
	if ctx := c.Request().Context(); err == nil {
		r.URL = links.Absolute(ctx, links.Iteration(ctx, r.ID))
	}
	return reply(c, status, r, err)
}

func createdIteration(c echo.Context, r *quality.Result) error {
	return SendIteration(c, http.StatusCreated, r, nil)
}

func sendIteration(c echo.Context, r *quality.Result) error {
	return SendIteration(c, http.StatusOK, r, nil)
}

func sendTimeline(c echo.Context, t *quality.Timeline) error {
	return replyOK(c, struct {
		*quality.Timeline
		Next *string `json:"next"`
	}{t, next(t.Next)})
}

func sendQualityPreview(c echo.Context, rows []quality.PreviewRow) error {
	return replyOK(c, struct {
		Headline   string               `json:"headline"`
		Iterations []quality.PreviewRow `json:"iterations"`
	}{quality.PreviewHeadline(rows), rows})
}
