package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/web/app/services"
)

func (h handlers) rules(c echo.Context) error {
	ctx, by := asked(c)
	rules, err := h.app.References.Rules(ctx, by, c.Param("name"))
	return reply(c, http.StatusOK, rules, err)
}

func (h handlers) services(c echo.Context) error {
	list, err := h.app.Services.Overviews(asked(c))
	return reply(c, http.StatusOK, struct {
		Services []services.Overview `json:"services"`
	}{list}, err)
}

func (h handlers) service(c echo.Context) error {
	ctx, by := asked(c)
	standing, err := h.app.Services.Overview(ctx, by, c.Param("name"))
	return reply(c, http.StatusOK, standing, err)
}

func (h handlers) changeService(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[services.Change](c)
	if err != nil {
		return err
	}
	service, err := h.app.Services.Change(ctx, by, c.Param("name"), in)
	return reply(c, http.StatusOK, service, err)
}

func (h handlers) trend(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[services.TrendQuery](c)
	if err != nil {
		return err
	}
	trend, err := h.app.Services.Trend(ctx, by, c.Param("name"), q)
	return reply(c, http.StatusOK, trend, err)
}
