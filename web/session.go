package web

import (
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/a-h/templ"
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

func (s *Server) signInPage(c echo.Context) error {
	return s.showSignIn(c, ui.Form{Values: c.QueryParams()}, nil)
}

func (s *Server) showSignIn(c echo.Context, form ui.Form, attempt error) error {
	needsSetup, err := s.app.Accounts.NeedsSetup(c.Request().Context())
	if err != nil {
		return err
	}
	return show(c, &form, attempt, func() templ.Component { return accountview.SignInPage(form, needsSetup, s.options.SignOn != nil) })
}

func (s *Server) signIn(c echo.Context) error {
	var in credentials
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	secret, err := s.app.Accounts.SignIn(c.Request().Context(), in.Name, in.Password, c.RealIP())
	if err != nil {
		return s.showSignIn(c, form, err)
	}
	return s.enterSession(c, secret, in.Next)
}

// enterSession gives a browser its session and leads it to next, a path below the server's own.
func (s *Server) enterSession(c echo.Context, secret, next string) error {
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

// stepUp finds ".." before the query, in each spelling that browsers take.
var stepUp = regexp.MustCompile(`(?i)^[^?#]*/(\.|%2e){2}([/?#]| *$)`)

// isLocalPath refuses whatever a browser could read as the address of another site, or of another
// application beside the sub-path.
func isLocalPath(path string) bool {
	return strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") && !stepUp.MatchString(path) &&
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
	return seeOther(c, links.URL(ctx, "sign-in"))
}

func (s *Server) welcomePage(c echo.Context) error {
	return s.showWelcome(c, ui.Form{}, nil)
}

func (s *Server) showWelcome(c echo.Context, form ui.Form, attempt error) error {
	name, err := s.app.Accounts.LinkOwner(c.Request().Context(), c.Param("secret"))
	if err != nil {
		return err
	}
	return show(c, &form, attempt, func() templ.Component { return accountview.WelcomePage(form, name, accounts.MinPasswordLength) })
}

func (s *Server) welcome(c echo.Context) error {
	var in credentials
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	secret, err := s.app.Accounts.UseLink(c.Request().Context(), c.Param("secret"), in.Name, in.Password)
	if err != nil {
		return s.showWelcome(c, form, err)
	}
	return s.enterSession(c, secret, "")
}
