package web

import (
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/labstack/echo/v4"

	"shipgrade/views/accountview"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/accounts"
)

const sessionCookie = "shipgrade_session"

// setCookie stores a value in the browser; an empty one removes it.
func setCookie(c echo.Context, name, value, path string, life time.Duration) {
	cookie := &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: int(life / time.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(links.Absolute(c.Request().Context(), path), "https:"),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	c.SetCookie(cookie)
}

func setSession(c echo.Context, secret string) {
	setCookie(c, sessionCookie, secret, links.URL(c.Request().Context()), accounts.SessionLife)
}

type credentials struct {
	Name     string `json:"name"`
	Password string `json:"password"`
	Next     string `json:"next"`
}

func (s *Server) showSignIn(c echo.Context, form ui.Form, formErr error) error {
	needsSetup, err := s.app.Accounts.NeedsSetup(c.Request().Context())
	if err != nil {
		return err
	}
	return show(c, &form, formErr, accountview.SignInPage(&form, needsSetup, s.options.SignOn != nil))
}

func (s *Server) signIn(c echo.Context, in credentials, form ui.Form) error {
	secret, err := s.app.Accounts.SignIn(c.Request().Context(), in.Name, in.Password, c.RealIP())
	if err != nil {
		return s.showSignIn(c, form, err)
	}
	return s.startSession(c, secret, in.Next)
}

// startSession gives a browser its session and leads it to next, a path below the server's own.
func (s *Server) startSession(c echo.Context, secret, next string) error {
	ctx := c.Request().Context()
	setSession(c, secret)
	if isLocalPath(next) && next != "/" {
		return seeOther(c, links.URL(ctx)+strings.TrimPrefix(next, "/"))
	}
	by, err := s.app.Accounts.SessionActor(ctx, secret)
	if err != nil {
		return err
	}
	return seeOther(c, links.Start(ctx, !by.Can(app.MayRead)))
}

// parentSegment finds ".." before the query, in each spelling that browsers take.
var parentSegment = regexp.MustCompile(`(?i)^[^?#]*/(\.|%2e){2}([/?#]| *$)`)

// isLocalPath refuses whatever a browser could read as the address of another site, or of another
// application beside the sub-path.
func isLocalPath(path string) bool {
	return strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") && !parentSegment.MatchString(path) &&
		!strings.ContainsFunc(path, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}

func (s *Server) signOut(c echo.Context) error {
	ctx := c.Request().Context()
	for _, cookie := range c.Request().CookiesNamed(sessionCookie) {
		if err := s.app.Accounts.SignOut(ctx, cookie.Value); err != nil {
			return err
		}
	}
	setSession(c, "")
	c.Response().Header().Set("Clear-Site-Data", `"cache"`) // of the pages that hold drafts
	return seeOther(c, links.URL(ctx, "sign-in"))
}

func (s *Server) showWelcome(c echo.Context, form ui.Form, formErr error) error {
	name, err := s.app.Accounts.LinkOwner(c.Request().Context(), c.Param("secret"))
	if err != nil {
		return err
	}
	return show(c, &form, formErr, accountview.WelcomePage(&form, name, accounts.MinPasswordLength))
}

func (s *Server) welcome(c echo.Context, in credentials, form ui.Form) error {
	secret, err := s.app.Accounts.UseLink(c.Request().Context(), c.Param("secret"), in.Name, in.Password)
	if err != nil {
		return s.showWelcome(c, form, err)
	}
	return s.startSession(c, secret, "")
}
