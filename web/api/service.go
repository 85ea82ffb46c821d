package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/reference"
	"shipgrade/grader/testhistory"
	"shipgrade/views/links"
	"shipgrade/views/serviceview"
	"shipgrade/web/app/releases"
	"shipgrade/web/app/services"
	"shipgrade/web/app/tests"
	"shipgrade/web/wire"
)

// specContent sends a download, so that no browser renders what someone uploaded.
func (h handlers) specContent(c echo.Context) error {
	ctx, by := caller(c)
	content, err := h.app.References.SpecContent(ctx, by, c.Param("name"), c.Param("hash"))
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="openapi-`+reference.ShortHash(c.Param("hash"))+`.txt"`)
	return c.Blob(http.StatusOK, echo.MIMEOctetStream, content)
}

func (h handlers) detachSpec(c echo.Context) error {
	ctx, by := caller(c)
	if err := h.app.References.DetachSpec(ctx, by, c.Param("name")); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func production(c echo.Context) (*reference.Production, error) {
	counts, err := body[reference.Production](c)
	return &counts, err
}

func sendServices(c echo.Context, home services.Home) error {
	return page[services.Overview]("services")(c, home.Page)
}

func sendTests(c echo.Context, list tests.List) error {
	return page[*testhistory.Test]("tests")(c, list.Page)
}

func sendRelease(c echo.Context, r releases.Release) error {
	ctx, build := c.Request().Context(), r.Build.Build
	page := links.Absolute(ctx, links.Release(ctx, r.Service, build))
	e := r.Explain(r.Decision, page)
	for _, open := range r.Findings {
		open.URL = links.Absolute(ctx, links.Report(ctx, open.ResultID))
		for i, f := range open.First {
			open.First[i].URL = links.Absolute(ctx, links.Finding(ctx, open.ResultID, f.Family, f.Finding.Key))
		}
		e.Findings = append(e.Findings, open)
	}
	return replyOK(c, wire.Release{Explained: e, Replaced: r.Replaced})
}

func (h handlers) badge(c echo.Context) error {
	ctx, header := c.Request().Context(), c.Response().Header()
	// Image proxies, which stand between a README and this server, each heed a different one of these.
	header.Set(echo.HeaderCacheControl, "no-store, no-cache, max-age=0, must-revalidate")
	header.Set("Expires", "0")
	b, err := h.app.Services.Badge(ctx, c.Param("name"))
	if err != nil {
		return err
	}
	header.Set(echo.HeaderContentType, "image/svg+xml")
	return serviceview.BadgeImage(serviceview.Badge(b)).Render(ctx, c.Response())
}
