package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/views"
	"shipgrade/web/app/accounts"
)

type person struct {
	db.User
	State string `json:"state"`
}

func (h handlers) users(c echo.Context) error {
	users, err := h.app.Accounts.Users(asked(c))
	people := make([]person, len(users))
	for i, user := range users {
		people[i] = person{user, user.State()}
	}
	return reply(c, http.StatusOK, struct {
		Users []person `json:"users"`
	}{people}, err)
}

func sendLink(c echo.Context, secret string, err error) error {
	ctx := c.Request().Context()
	return reply(c, http.StatusCreated, struct {
		Link string `json:"link"`
	}{views.Absolute(ctx, views.WelcomeURL(ctx, secret))}, err)
}

func (h handlers) invite(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[accounts.InviteInput](c)
	if err != nil {
		return err
	}
	secret, err := h.app.Accounts.Invite(ctx, by, in)
	return sendLink(c, secret, err)
}

func (h handlers) resetPassword(c echo.Context) error {
	ctx, by := asked(c)
	secret, err := h.app.Accounts.ResetPassword(ctx, by, c.Param("name"))
	return sendLink(c, secret, err)
}

func (h handlers) changeUser(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[accounts.UserChange](c)
	if err != nil {
		return err
	}
	user, err := h.app.Accounts.ChangeUser(ctx, by, c.Param("name"), in)
	return reply(c, http.StatusOK, person{user, user.State()}, err)
}

func (h handlers) changePassword(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[accounts.PasswordChange](c)
	if err != nil {
		return err
	}
	if _, err := h.app.Accounts.ChangePassword(ctx, by, in, c.RealIP()); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
