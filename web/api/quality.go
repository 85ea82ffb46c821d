package api

import (
	"github.com/labstack/echo/v4"

	"shipgrade/grader/quality"
	"shipgrade/views/links"
)

func linkIteration(c echo.Context, r *quality.Result) *quality.Result {
	ctx := c.Request().Context()
	r.URL = links.Absolute(ctx, links.Iteration(ctx, r.ID))
	return r
}

// CreatedIteration replies with a new iteration.
func CreatedIteration(c echo.Context, r *quality.Result) error {
	return replyCreated(c, linkIteration(c, r))
}

func sendIteration(c echo.Context, r *quality.Result) error { return replyOK(c, linkIteration(c, r)) }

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
