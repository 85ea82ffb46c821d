package web

import (
	"fmt"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/views"
	"shipgrade/web/app"
)

func (s *Server) peoplePage(c echo.Context) error { return s.showPeople(c, views.Form{}, nil, nil) }

func (s *Server) showPeople(c echo.Context, form views.Form, secret *views.Secret, attempt error) error {
	users, err := s.app.Users(asked(c))
	if err != nil {
		return err
	}
	people := each(users, func(u db.User) views.Person {
		return views.Person{Name: u.Name, Role: u.Role, State: u.State(), Disabled: u.Disabled, Issuer: u.Issuer, Subject: u.Subject}
	})
	return show(c, &form, attempt, func() templ.Component { return views.PeoplePage(people, form, secret) })
}

// showLink shows a one-time link in the reply itself: it is stored nowhere that a redirect could read.
func (s *Server) showLink(c echo.Context, name, secret string, life time.Duration) error {
	ctx := c.Request().Context()
	return s.showPeople(c, views.Form{}, &views.Secret{
		Lead: fmt.Sprintf("Send this link to %s. It works once, within %.0f hours, and is not shown again.", name, life.Hours()),
		Text: views.Absolute(ctx, views.WelcomeURL(ctx, secret)),
	}, nil)
}

func (s *Server) invite(c echo.Context) error {
	ctx, by := asked(c)
	var in app.InviteInput
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	secret, err := s.app.Invite(ctx, by, in)
	if err != nil {
		return s.showPeople(c, form, nil, err)
	}
	return s.showLink(c, in.Name, secret, app.InviteLife)
}

func (s *Server) resetPassword(c echo.Context) error {
	ctx, by := asked(c)
	secret, err := s.app.ResetPassword(ctx, by, c.Param("name"))
	if err != nil {
		return s.showPeople(c, views.Form{}, nil, err)
	}
	return s.showLink(c, c.Param("name"), secret, app.ResetLife)
}

func (s *Server) changePerson(c echo.Context) error {
	ctx, by := asked(c)
	var in app.UserChange
	if _, err := posted(c, &in); err != nil {
		return err
	}
	user, err := s.app.ChangeUser(ctx, by, c.Param("name"), in)
	switch {
	case err != nil:
		return s.showPeople(c, views.Form{}, nil, err)
	case user.ID == by.ID && app.Role(user.Role) != app.Admin:
		return seeOther(c, views.URL(ctx))
	}
	return seeOther(c, views.URL(ctx, "people"))
}

func (s *Server) tokensPage(c echo.Context) error { return s.showTokens(c, views.Form{}, nil, nil) }

func (s *Server) showTokens(c echo.Context, form views.Form, secret *views.Secret, attempt error) error {
	tokens, err := s.app.Tokens(asked(c))
	if err != nil {
		return err
	}
	list := each(tokens, func(t db.Token) views.Token { return views.Token(t) })
	return show(c, &form, attempt, func() templ.Component { return views.TokensPage(list, form, secret) })
}

func (s *Server) createToken(c echo.Context) error {
	ctx, by := asked(c)
	var in app.TokenInput
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	token, err := s.app.CreateToken(ctx, by, in)
	if err != nil {
		return s.showTokens(c, form, nil, err)
	}
	return s.showTokens(c, views.Form{}, &views.Secret{
		Lead: "Put this token in SHIPGRADE_TOKEN where " + token.Name + " runs. It is not shown again.", Text: token.Secret,
	}, nil)
}

func (s *Server) revokeToken(c echo.Context) error {
	ctx, by := asked(c)
	if _, err := s.app.RevokeToken(ctx, by, c.Param("id")); err != nil {
		return err
	}
	return seeOther(c, views.URL(ctx, "tokens"))
}

func (s *Server) auditPage(c echo.Context) error {
	ctx, by := asked(c)
	var q app.HistoryQuery
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	page, err := s.app.AuditLog(ctx, by, q)
	if err != nil {
		return err
	}
	events := each(page.Items, func(e db.Event) views.AuditEvent { return views.AuditEvent(e) })
	return render(c, http.StatusOK, views.AuditPage(events, views.Form{Values: c.QueryParams()}, page.Next))
}

func (s *Server) accountPage(c echo.Context) error {
	return render(c, http.StatusOK, views.AccountPage(views.Form{}, c.QueryParams().Has("changed"), app.MinPasswordLength))
}

func (s *Server) changePassword(c echo.Context) error {
	ctx, by := asked(c)
	var in app.PasswordChange
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	secret, err := s.app.ChangePassword(ctx, by, in, c.RealIP())
	if err != nil {
		return show(c, &form, err, func() templ.Component { return views.AccountPage(form, false, app.MinPasswordLength) })
	}
	setSession(c, secret)
	return seeOther(c, views.URL(ctx, "account")+"?changed")
}
