package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

func (h handlers) rules(c echo.Context) error {
	ctx, by := asked(c)
	rules, err := h.app.Rules(ctx, by, c.Param("name"))
	return reply(c, http.StatusOK, rules, err)
}
