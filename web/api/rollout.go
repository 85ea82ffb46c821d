package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/rollout"
	"shipgrade/views/links"
	"shipgrade/web/app/rollouts"
)

func linkRollout(c echo.Context, h *rollout.Header) {
	ctx := c.Request().Context()
	h.URL = links.Absolute(ctx, links.Rollout(ctx, h.ID))
}

// CreatedRollout replies with a new rollout result.
func CreatedRollout(c echo.Context, r *rollout.Record) error {
	linkRollout(c, &r.Header)
	return replyCreated(c, r)
}

func sendRollout(c echo.Context, r *rollout.Record) error {
	linkRollout(c, &r.Header)
	return replyOK(c, r)
}

func sendRolloutBundle(c echo.Context, r *rollout.Record) error {
	linkRollout(c, &r.Header)
	text, err := r.Bundle().JSON()
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="rollout_evidence.json"`)
	return c.JSONBlob(http.StatusOK, []byte(text))
}

func sendRollouts(c echo.Context, l rollouts.List) error {
	for i := range l.Items {
		linkRollout(c, &l.Items[i].Header)
	}
	return replyOK(c, struct {
		Rollouts []rollout.Brief     `json:"rollouts"`
		Lanes    []rollout.LaneCount `json:"lanes"`
		Next     *string             `json:"next"`
	}{l.Items, l.Lanes, next(l.Next)})
}

func sendRolloutPreview(c echo.Context, rows []rollout.PreviewRow) error {
	return replyOK(c, struct {
		Headline string               `json:"headline"`
		Rollouts []rollout.PreviewRow `json:"rollouts"`
	}{rollout.PreviewHeadline(rows), rows})
}
