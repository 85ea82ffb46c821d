package web

import (
	"errors"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/views/adminview"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
)

func (s *Server) tokensPage(c echo.Context) error { return s.showTokens(c, ui.Form{}, nil, nil) }

func (s *Server) showTokens(c echo.Context, form ui.Form, secret *adminview.Secret, formErr error) error {
	tokens, err := s.app.Tokens.List(caller(c))
	if err != nil {
		return err
	}
	list := convertAll(tokens, func(t db.Token) adminview.Token { return adminview.Token(t) })
	return show(c, &form, formErr, adminview.TokensPage(list, &form, secret))
}

func (s *Server) createToken(c echo.Context, in accounts.TokenInput, form ui.Form) error {
	ctx, by := caller(c)
	in.Services = strings.Fields(strings.ReplaceAll(strings.Join(in.Services, ","), ",", " "))
	token, err := s.app.Tokens.Create(ctx, by, in)
	if problems, ok := errors.AsType[app.FieldErrors](err); ok {
		err = ui.Blame(problems, "services", form.Values.Has)
	}
	if err != nil {
		return s.showTokens(c, form, nil, err)
	}
	return s.showTokens(c, ui.Form{}, &adminview.Secret{
		Lead: "Put this token in SHIPGRADE_TOKEN where " + token.Name + " runs. It is not shown again.", Text: token.Secret, Services: token.Services,
	}, nil)
}

func (s *Server) revokeToken(c echo.Context) error {
	ctx, by := caller(c)
	if _, err := s.app.Tokens.Revoke(ctx, by, c.Param("id")); err != nil {
		return err
	}
	return seeOther(c, links.URL(ctx, "tokens"))
}
