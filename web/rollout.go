package web

import (
	"github.com/labstack/echo/v4"

	"shipgrade/views/rolloutview"
	"shipgrade/views/ui"
)

func (s *Server) rolloutsPage(c echo.Context) error {
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	list, err := runQuery(c, s.app.Rollouts.List)
	v := &rolloutview.List{
		List: ui.List{Filter: queryForm(c), Services: services, Next: list.Next}, Results: list.Items, Lanes: list.Lanes,
	}
	return show(c, &v.Filter, err, rolloutview.ListPage(v))
}

// showRollout shows a result, with the reason if an action on it was refused.
func (s *Server) showRollout(c echo.Context, form ui.Form, formErr error) error {
	ctx, by := caller(c)
	r, err := s.app.Rollouts.Get(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	return show(c, &form, formErr, rolloutview.ResultPage(r, &form))
}
