package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/views/accountview"
	"shipgrade/views/adminview"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
)

func (s *Server) peoplePage(c echo.Context) error { return s.showPeople(c, ui.Form{}, nil, nil) }

func (s *Server) showPeople(c echo.Context, form ui.Form, secret *adminview.Secret, formErr error) error {
	users, err := s.app.Accounts.Users(caller(c))
	if err != nil {
		return err
	}
	people := convertAll(users, func(u db.User) adminview.Person {
		return adminview.Person{Name: u.Name, Role: u.Role, State: u.State(), Disabled: u.Disabled, Issuer: u.Issuer, Subject: u.Subject}
	})
	return show(c, &form, formErr, adminview.PeoplePage(people, &form, secret))
}

// showLink shows a one-time link in the reply itself: it is stored nowhere that a redirect could read.
func (s *Server) showLink(c echo.Context, name, secret string, life time.Duration) error {
	ctx := c.Request().Context()
	return s.showPeople(c, ui.Form{}, &adminview.Secret{
		Lead: fmt.Sprintf("Send this link to %s. It works once, within %s, and is not shown again.", name, ui.Lifetime(life)),
		Text: links.Absolute(ctx, links.Welcome(ctx, secret)),
	}, nil)
}

func (s *Server) invite(c echo.Context, in accounts.InviteInput, form ui.Form) error {
	ctx, by := caller(c)
	secret, err := s.app.Accounts.Invite(ctx, by, in)
	if err != nil {
		return s.showPeople(c, form, nil, err)
	}
	return s.showLink(c, in.Name, secret, accounts.InviteLife)
}

func (s *Server) resetPassword(c echo.Context) error {
	ctx, by := caller(c)
	secret, err := s.app.Accounts.ResetPassword(ctx, by, c.Param("name"))
	if err != nil {
		return s.showPeople(c, ui.Form{}, nil, err)
	}
	return s.showLink(c, c.Param("name"), secret, accounts.ResetLife)
}

func (s *Server) storedPerson(c echo.Context) (url.Values, error) {
	users, err := s.app.Accounts.Users(caller(c))
	if i := slices.IndexFunc(users, func(u db.User) bool { return u.Name == c.Param("name") }); i >= 0 {
		return url.Values{"role": {users[i].Role}}, nil
	}
	return nil, err
}

// refusePerson keeps what was sent out of the invitation's form, whose fields have the same names.
func (s *Server) refusePerson(c echo.Context, _ ui.Form, err error) error {
	return s.showPeople(c, ui.Form{}, nil, err)
}

func (s *Server) changePerson(c echo.Context, in accounts.UserChange, _ ui.Form) error {
	ctx, by := caller(c)
	user, err := s.app.Accounts.ChangeUser(ctx, by, c.Param("name"), in)
	switch {
	case err != nil:
		return s.refusePerson(c, ui.Form{}, err)
	case user.ID == by.ID && app.Role(user.Role) != app.Admin:
		return seeOther(c, links.URL(ctx))
	}
	return seeOther(c, links.URL(ctx, "people"))
}

func (s *Server) accountPage(c echo.Context) error {
	return render(c, http.StatusOK, accountview.AccountPage(&ui.Form{}, c.QueryParams().Has("changed"), accounts.MinPasswordLength))
}

func (s *Server) changePassword(c echo.Context, in accounts.PasswordChange, form ui.Form) error {
	ctx, by := caller(c)
	secret, err := s.app.Accounts.ChangePassword(ctx, by, in, c.RealIP())
	if err != nil {
		return show(c, &form, err, accountview.AccountPage(&form, false, accounts.MinPasswordLength))
	}
	setSession(c, secret)
	return seeOther(c, links.URL(ctx, "account")+"?changed")
}

func (s *Server) auditPage(c echo.Context, q app.HistoryQuery) error {
	ctx, by := caller(c)
	page, err := s.app.AuditLog(ctx, by, q)
	if err != nil {
		return err
	}
	events := convertAll(page.Items, func(e db.Event) adminview.AuditEvent { return adminview.AuditEvent(e) })
	return render(c, http.StatusOK, adminview.AuditPage(events, queryForm(c), page.Next))
}
