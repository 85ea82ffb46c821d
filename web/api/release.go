package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/release"
	"shipgrade/views"
	"shipgrade/web/app"
)

// Release is a build's decision, with the address of its page.
type Release struct {
	Service string `json:"service"`
	Build   string `json:"build"`
	URL     string `json:"url"`
	release.Decision
}

func (h handlers) release(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.ReleaseQuery](c)
	if err != nil {
		return err
	}
	b, err := h.app.Release(ctx, by, c.Param("name"), q)
	return reply(c, http.StatusOK, Release{
		Service: b.Service, Build: b.Build, URL: views.Absolute(ctx, views.ReleaseURL(ctx, b.Service, b.Build)), Decision: b.Decide(),
	}, err)
}

func (h handlers) bundle(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.ReleaseQuery](c)
	if err != nil {
		return err
	}
	bundle, err := h.app.Bundle(ctx, by, c.Param("name"), q)
	return reply(c, http.StatusOK, bundle, err)
}

func (h handlers) releases(c echo.Context) error {
	ctx, by := asked(c)
	list, err := h.app.Releases(ctx, by, c.Param("name"))
	return reply(c, http.StatusOK, struct {
		Releases []app.RecentRelease `json:"releases"`
	}{list}, err)
}
