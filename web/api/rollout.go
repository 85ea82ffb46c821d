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

// SendRollout replies with a rollout result, or passes its error on.
func SendRollout(c echo.Context, status int, r *rollout.Record, err error) error {
	if err == nil {
		linkRollout(c, &r.Header)
	}
	return reply(c, status, r, err)
}

func createdRollout(c echo.Context, r *rollout.Record) error {
	return SendRollout(c, http.StatusCreated, r, nil)
}

func sendRollout(c echo.Context, r *rollout.Record) error {
	return SendRollout(c, http.StatusOK, r, nil)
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
