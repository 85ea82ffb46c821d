package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/web/app"
	"shipgrade/web/app/notify"
)

func (h handlers) webhooks(c echo.Context) error {
	list, err := h.app.Webhooks.List(asked(c))
	return reply(c, http.StatusOK, struct {
		Webhooks []notify.WebhookState `json:"webhooks"`
	}{list}, err)
}

func (h handlers) createWebhook(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[notify.WebhookInput](c)
	if err != nil {
		return err
	}
	w, err := h.app.Webhooks.Create(ctx, by, in)
	return reply(c, http.StatusCreated, w, err)
}

func (h handlers) deleteWebhook(c echo.Context) error {
	ctx, by := asked(c)
	w, err := h.app.Webhooks.Delete(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, w, err)
}

func (h handlers) testWebhook(c echo.Context) error {
	ctx, by := asked(c)
	d, err := h.app.Webhooks.Test(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, d, err)
}

func (h handlers) deliveries(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.HistoryQuery](c)
	if err != nil {
		return err
	}
	log, err := h.app.Webhooks.Deliveries(ctx, by, c.Param("id"), q)
	return reply(c, http.StatusOK, struct {
		Deliveries []db.Delivery `json:"deliveries"`
		Next       *string       `json:"next"`
	}{log.Items, next(log.Next)}, err)
}
