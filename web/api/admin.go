package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/views/links"
	"shipgrade/web/app/accounts"
	"shipgrade/web/app/notify"
)

type person struct {
	db.User
	State string `json:"state"`
}

func (h handlers) users(c echo.Context) error {
	users, err := h.app.Accounts.Users(caller(c))
	people := make([]person, len(users))
	for i, user := range users {
		people[i] = person{user, user.State()}
	}
	return reply(c, http.StatusOK, struct {
		Users []person `json:"users"`
	}{people}, err)
}

func sendLink(c echo.Context, secret string) error {
	ctx := c.Request().Context()
	return replyCreated(c, map[string]string{"link": links.Absolute(ctx, links.Welcome(ctx, secret))})
}

func (h handlers) changePassword(c echo.Context) error {
	ctx, by := caller(c)
	in, err := body[accounts.PasswordChange](c)
	if err != nil {
		return err
	}
	if _, err := h.app.Accounts.ChangePassword(ctx, by, in, c.RealIP()); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func sendUser(c echo.Context, user db.User) error { return replyOK(c, person{user, user.State()}) }

func sendDeliveries(c echo.Context, log notify.DeliveryLog) error {
	return page[db.Delivery]("deliveries")(c, log.Page)
}
