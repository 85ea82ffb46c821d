package api

import (
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/reference"
)

func (h handlers) specs(c echo.Context) error {
	ctx, by := asked(c)
	specs, err := h.app.References.Specs(ctx, by, c.Param("name"))
	return reply(c, http.StatusOK, struct {
		Specs []db.Spec `json:"specs"`
	}{specs}, err)
}

// specContent sends a download, so that no browser renders what someone uploaded.
func (h handlers) specContent(c echo.Context) error {
	ctx, by := asked(c)
	content, err := h.app.References.SpecContent(ctx, by, c.Param("name"), c.Param("hash"))
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="openapi-`+reference.ShortHash(c.Param("hash"))+`.txt"`)
	return c.Blob(http.StatusOK, echo.MIMEOctetStream, content)
}

func (h handlers) attachSpec(c echo.Context) error {
	ctx, by := asked(c)
	content, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return err
	}
	spec, err := h.app.References.AttachSpec(ctx, by, c.Param("name"), content)
	return reply(c, http.StatusOK, spec, err)
}

func (h handlers) detachSpec(c echo.Context) error {
	ctx, by := asked(c)
	if err := h.app.References.DetachSpec(ctx, by, c.Param("name")); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (h handlers) traffic(c echo.Context) error {
	ctx, by := asked(c)
	traffic, err := h.app.References.Traffic(ctx, by, c.Param("name"))
	return reply(c, http.StatusOK, traffic, err)
}

func (h handlers) saveProduction(c echo.Context) error {
	ctx, by := asked(c)
	counts, err := body[reference.Production](c)
	if err != nil {
		return err
	}
	traffic, err := h.app.References.SaveProduction(ctx, by, c.Param("name"), &counts)
	return reply(c, http.StatusOK, traffic, err)
}
