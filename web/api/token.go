package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/web/app"
)

func (h handlers) tokens(c echo.Context) error {
	tokens, err := h.app.Tokens(asked(c))
	return reply(c, http.StatusOK, struct {
		Tokens []db.Token `json:"tokens"`
	}{tokens}, err)
}

func (h handlers) createToken(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[app.TokenInput](c)
	if err != nil {
		return err
	}
	token, err := h.app.CreateToken(ctx, by, in)
	return reply(c, http.StatusCreated, token, err)
}

func (h handlers) revokeToken(c echo.Context) error {
	ctx, by := asked(c)
	token, err := h.app.RevokeToken(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, token, err)
}
