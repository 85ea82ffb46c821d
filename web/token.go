package web

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/views"
	"shipgrade/web/app/accounts"
)

func (s *Server) tokensPage(c echo.Context) error { return s.showTokens(c, views.Form{}, nil, nil) }

func (s *Server) showTokens(c echo.Context, form views.Form, secret *views.Secret, attempt error) error {
	tokens, err := s.app.Tokens.List(asked(c))
	if err != nil {
		return err
	}
	list := each(tokens, func(t db.Token) views.Token { return views.Token(t) })
	return show(c, &form, attempt, func() templ.Component { return views.TokensPage(list, form, secret) })
}

func (s *Server) createToken(c echo.Context) error {
	ctx, by := asked(c)
	var in accounts.TokenInput
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	token, err := s.app.Tokens.Create(ctx, by, in)
	if err != nil {
		return s.showTokens(c, form, nil, err)
	}
	return s.showTokens(c, views.Form{}, &views.Secret{
		Lead: "Put this token in SHIPGRADE_TOKEN where " + token.Name + " runs. It is not shown again.", Text: token.Secret,
	}, nil)
}

func (s *Server) revokeToken(c echo.Context) error {
	ctx, by := asked(c)
	if _, err := s.app.Tokens.Revoke(ctx, by, c.Param("id")); err != nil {
		return err
	}
	return seeOther(c, views.URL(ctx, "tokens"))
}
