package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/web/app/accounts"
)

func (h handlers) tokens(c echo.Context) error {
	tokens, err := h.app.Tokens.List(asked(c))
	return reply(c, http.StatusOK, struct {
		Tokens []db.Token `json:"tokens"`
	}{tokens}, err)
}

func (h handlers) createToken(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[accounts.TokenInput](c)
	if err != nil {
		return err
	}
	token, err := h.app.Tokens.Create(ctx, by, in)
	return reply(c, http.StatusCreated, token, err)
}

func (h handlers) revokeToken(c echo.Context) error {
	ctx, by := asked(c)
	token, err := h.app.Tokens.Revoke(ctx, by, c.Param("id"))
	return reply(c, http.StatusOK, token, err)
}
