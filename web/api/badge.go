package api

import (
	"github.com/labstack/echo/v4"

	"shipgrade/views"
)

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
	return views.BadgeImage(views.Badge(b)).Render(ctx, c.Response())
}
