package web

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/views/ui"
	"shipgrade/web/app"
)

// identify puts who is asking into the request's context, for workflows and for pages.
func (s *Server) identify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		by, err := s.actor(c.Request())
		if err != nil {
			return err
		}
		ctx := ui.WithFrame(app.WithActor(c.Request().Context(), by), ui.Frame{
			Now: s.app.Now(), Demo: s.options.Demo != nil,
			Name: by.Name, Role: string(by.Role), Person: by.Person, SignedOn: by.SignedOn,
			MayRead: by.Can(app.MayRead), MaySubmit: by.Can(app.MaySubmit), MayDecide: by.Can(app.MayDecide), MayManage: by.Can(app.MayManage),
		})
		c.SetRequest(c.Request().WithContext(ctx))
		return next(c)
	}
}

func (s *Server) actor(r *http.Request) (app.Actor, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		return s.app.Tokens.Actor(r.Context(), strings.TrimSpace(token))
	}
	if s.options.Demo != nil {
		return *s.options.Demo, nil
	}
	if cookies := r.CookiesNamed(sessionCookie); len(cookies) > 0 {
		return s.app.Accounts.SessionActor(r.Context(), cookies[0].Value)
	}
	return app.Actor{}, nil
}
