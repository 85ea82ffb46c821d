package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/views"
	"shipgrade/web/app/releases"
	"shipgrade/web/wire"
)

func (h handlers) release(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[releases.Query](c)
	if err != nil {
		return err
	}
	b, err := h.app.Releases.Get(ctx, by, c.Param("name"), q)
	return reply(c, http.StatusOK, wire.Release{
		Service: b.Service, Build: b.Build, URL: views.Absolute(ctx, views.ReleaseURL(ctx, b.Service, b.Build)), Decision: b.Decide(),
	}, err)
}

func (h handlers) bundle(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[releases.Query](c)
	if err != nil {
		return err
	}
	bundle, err := h.app.Releases.Bundle(ctx, by, c.Param("name"), q)
	return reply(c, http.StatusOK, bundle, err)
}

func (h handlers) releases(c echo.Context) error {
	ctx, by := asked(c)
	list, err := h.app.Releases.Recent(ctx, by, c.Param("name"))
	return reply(c, http.StatusOK, struct {
		Releases []releases.Recent `json:"releases"`
	}{list}, err)
}
