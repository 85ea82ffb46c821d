package web

import (
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/views/accountview"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app/accounts"
)

func (s *Server) accountPage(c echo.Context) error {
	return render(c, http.StatusOK, accountview.AccountPage(ui.Form{}, c.QueryParams().Has("changed"), accounts.MinPasswordLength))
}

func (s *Server) changePassword(c echo.Context) error {
	ctx, by := asked(c)
	var in accounts.PasswordChange
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	secret, err := s.app.Accounts.ChangePassword(ctx, by, in, c.RealIP())
	if err != nil {
		return show(c, &form, err, func() templ.Component { return accountview.AccountPage(form, false, accounts.MinPasswordLength) })
	}
	setSession(c, secret)
	return seeOther(c, links.URL(ctx, "account")+"?changed")
}
