package web

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/wording"
	"shipgrade/views/accountview"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/signon"
)

const (
	attemptLife = 10 * time.Minute
	// maxNext keeps the cookie of an attempt within what browsers and proxies take.
	maxNext = 2000
)

// attemptCookie is named for its state, so that sign-ons in several tabs do not undo each other.
func attemptCookie(state string) string { return "shipgrade_sign_on_" + state[:min(len(state), 8)] }

func setAttempt(c echo.Context, state, value string) {
	setCookie(c, attemptCookie(state), value, links.URL(c.Request().Context(), "sign-on"), attemptLife)
}

func (s *Server) needProvider(next echo.HandlerFunc) echo.HandlerFunc {
	if s.options.SignOn == nil {
		return notFound
	}
	return next
}

// beginSignOn is reached by a link: the pages' policy lets no form lead to another site.
func (s *Server) beginSignOn(c echo.Context) error {
	attempt, next := signon.NewAttempt(), c.QueryParam("next")
	address, err := s.options.SignOn.Begin(c.Request().Context(), attempt)
	if err != nil {
		return s.signOnFailed(c, next, err)
	}
	next = url.QueryEscape(next)
	if len(next) > maxNext {
		next = ""
	}
	setAttempt(c, attempt.State(), string(attempt)+":"+next)
	return seeOther(c, address)
}

// takeAttempt returns the attempt that this browser began with a state, and makes it forget it.
func takeAttempt(c echo.Context, state string) (attempt signon.Attempt, next string, ok bool) {
	for _, cookie := range c.Request().CookiesNamed(attemptCookie(state)) {
		secret, escaped, _ := strings.Cut(cookie.Value, ":")
		attempt = signon.Attempt(secret)
		if secret != "" && attempt.State() == state {
			setAttempt(c, state, "")
			next, _ = url.QueryUnescape(escaped) // a spoilt one leads home
			return attempt, next, true
		}
	}
	return "", "", false
}

func (s *Server) finishSignOn(c echo.Context) error {
	ctx := c.Request().Context()
	attempt, next, ok := takeAttempt(c, c.QueryParam("state"))
	if !ok {
		return s.refuseSignOn(c, http.StatusBadRequest, "", "This sign-on has expired, or began in another browser. Try again.")
	}
	if refusal := c.QueryParam("error"); refusal != "" {
		return s.signOnFailed(c, next, errors.New("the provider answered "+wording.Clip(refusal, 100)))
	}
	id, err := s.options.SignOn.Finish(ctx, attempt, c.QueryParam("code"))
	if err != nil {
		return s.signOnFailed(c, next, err)
	}
	secret, err := s.app.Accounts.SignOn(ctx, id)
	if errors.Is(err, app.ErrForbidden) {
		s.options.Log.Warn("sign-on refused", "subject", id.Subject, "groups", id.Groups, "reason", err)
		return s.refuseSignOn(c, http.StatusForbidden, next, err.Error())
	} else if err != nil {
		return err
	}
	return s.startSession(c, secret, next)
}

func (s *Server) signOnFailed(c echo.Context, next string, err error) error {
	s.options.Log.Warn("sign-on failed", "error", err)
	if errors.Is(err, signon.ErrUnreachable) {
		return s.refuseSignOn(c, http.StatusServiceUnavailable, next, "The identity provider could not be reached. Try again, or use a local account.")
	}
	return s.refuseSignOn(c, http.StatusUnauthorized, next, "The identity provider did not sign you in. The server's log has the cause.")
}

func (s *Server) refuseSignOn(c echo.Context, status int, next, message string) error {
	form := ui.Form{Values: url.Values{"next": {next}}, Problems: app.FieldErrors{{Message: message}}}
	return render(c, status, accountview.SignInPage(&form, false, true))
}
