package web

import (
	"fmt"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/views/adminview"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
)

func (s *Server) peoplePage(c echo.Context) error { return s.showPeople(c, ui.Form{}, nil, nil) }

func (s *Server) showPeople(c echo.Context, form ui.Form, secret *adminview.Secret, attempt error) error {
	users, err := s.app.Accounts.Users(asked(c))
	if err != nil {
		return err
	}
	people := each(users, func(u db.User) adminview.Person {
		return adminview.Person{Name: u.Name, Role: u.Role, State: u.State(), Disabled: u.Disabled, Issuer: u.Issuer, Subject: u.Subject}
	})
	return show(c, &form, attempt, func() templ.Component { return adminview.PeoplePage(people, form, secret) })
}

// showLink shows a one-time link in the reply itself: it is stored nowhere that a redirect could read.
func (s *Server) showLink(c echo.Context, name, secret string, life time.Duration) error {
	ctx := c.Request().Context()
	return s.showPeople(c, ui.Form{}, &adminview.Secret{
		Lead: fmt.Sprintf("Send this link to %s. It works once, within %s, and is not shown again.", name, ui.Lifetime(life)),
		Text: links.Absolute(ctx, links.Welcome(ctx, secret)),
	}, nil)
}

func (s *Server) invite(c echo.Context) error {
	ctx, by := asked(c)
	var in accounts.InviteInput
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	secret, err := s.app.Accounts.Invite(ctx, by, in)
	if err != nil {
		return s.showPeople(c, form, nil, err)
	}
	return s.showLink(c, in.Name, secret, accounts.InviteLife)
}

func (s *Server) resetPassword(c echo.Context) error {
	ctx, by := asked(c)
	secret, err := s.app.Accounts.ResetPassword(ctx, by, c.Param("name"))
	if err != nil {
		return s.showPeople(c, ui.Form{}, nil, err)
	}
	return s.showLink(c, c.Param("name"), secret, accounts.ResetLife)
}

func (s *Server) changePerson(c echo.Context) error {
	ctx, by := asked(c)
	var in accounts.UserChange
	if _, err := posted(c, &in); err != nil {
		return err
	}
	user, err := s.app.Accounts.ChangeUser(ctx, by, c.Param("name"), in)
	switch {
	case err != nil:
		return s.showPeople(c, ui.Form{}, nil, err)
	case user.ID == by.ID && app.Role(user.Role) != app.Admin:
		return seeOther(c, links.URL(ctx))
	}
	return seeOther(c, links.URL(ctx, "people"))
}
