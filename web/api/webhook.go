package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/web/app"
)

func (h handlers) webhooks(c echo.Context) error {
	list, err := h.app.Webhooks(asked(c))
	return reply(c, http.StatusOK, struct {
		Webhooks []app.WebhookState `json:"webhooks"`
	}{list}, err)
}

func (h handlers) createWebhook(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[app.WebhookInput](c)
	if err != nil {
		return err
	}
	w, err := h.app.CreateWebhook(ctx, by, in)
	return reply(c, http.StatusCreated, w, err)
}

func (h handlers) deleteWebhook(c echo.Context) error {
	ctx, by := asked(c)
	w, err := h.app.DeleteWebhook(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, w, err)
}

func (h handlers) testWebhook(c echo.Context) error {
	ctx, by := asked(c)
	d, err := h.app.TestWebhook(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, d, err)
}

func (h handlers) deliveries(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.HistoryQuery](c)
	if err != nil {
		return err
	}
	log, err := h.app.Deliveries(ctx, by, c.Param("id"), q)
	return reply(c, http.StatusOK, struct {
		Deliveries []db.Delivery `json:"deliveries"`
		Next       *string       `json:"next"`
	}{log.Items, next(log.Next)}, err)
}
