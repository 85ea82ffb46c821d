package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/rollout"
	"shipgrade/views"
	"shipgrade/web/app"
	"shipgrade/web/app/rollouts"
	"shipgrade/web/wire"
)

func linkRollout(c echo.Context, h *rollout.Header) {
	ctx := c.Request().Context()
	h.URL = views.Absolute(ctx, views.RolloutURL(ctx, h.ID))
}

// SendRollout replies with a rollout result, or passes its error on.
func SendRollout(c echo.Context, status int, r *rollout.Record, err error) error {
	if err == nil {
		linkRollout(c, &r.Header)
	}
	return reply(c, status, r, err)
}

func (h handlers) submitRollout(c echo.Context) error {
	ctx, by := asked(c)
	in, retry, err := retriable[wire.RolloutInput](c)
	if err != nil {
		return err
	}
	r, err := h.app.Rollouts.Submit(ctx, by, in, retry)
	return SendRollout(c, http.StatusCreated, r, err)
}

func (h handlers) rollout(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Rollouts.Get(ctx, by, c.Param("id"))
	return SendRollout(c, http.StatusOK, r, err)
}

func (h handlers) rolloutBundle(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Rollouts.Get(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	linkRollout(c, &r.Header)
	text, err := r.Bundle().JSON()
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="rollout_evidence.json"`)
	return c.JSONBlob(http.StatusOK, []byte(text))
}

func (h handlers) rollouts(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[rollouts.Query](c)
	if err != nil {
		return err
	}
	list, err := h.app.Rollouts.List(ctx, by, q)
	for i := range list.Items {
		linkRollout(c, &list.Items[i].Header)
	}
	return reply(c, http.StatusOK, struct {
		Rollouts []rollout.Brief     `json:"rollouts"`
		Lanes    []rollout.LaneCount `json:"lanes"`
		Next     *string             `json:"next"`
	}{list.Items, list.Lanes, next(list.Next)}, err)
}

func (h handlers) withdrawRollout(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[app.WithdrawInput](c)
	if err != nil {
		return err
	}
	r, err := h.app.Rollouts.Withdraw(ctx, by, c.Param("id"), in)
	return SendRollout(c, http.StatusOK, r, err)
}

func (h handlers) restoreRollout(c echo.Context) error {
	ctx, by := asked(c)
	r, err := h.app.Rollouts.Restore(ctx, by, c.Param("id"))
	return SendRollout(c, http.StatusOK, r, err)
}

func (h handlers) previewRollouts(c echo.Context) error {
	ctx, by := asked(c)
	draft, q, err := previewRequest(c)
	if err != nil {
		return err
	}
	rows, err := h.app.Configs.PreviewRollouts(ctx, by, c.Param("name"), draft, q)
	return reply(c, http.StatusOK, struct {
		Headline string               `json:"headline"`
		Rollouts []rollout.PreviewRow `json:"rollouts"`
	}{rollout.PreviewHeadline(rows), rows}, err)
}
