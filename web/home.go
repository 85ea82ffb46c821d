package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/views"
	"shipgrade/web/app"
)

func (s *Server) home(c echo.Context) error {
	standings, err := s.app.Standings(asked(c))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.HomePage(each(standings, standingView)))
}

func standingView(s app.Standing) views.Standing {
	return views.Standing{Name: s.Service.Name, DefaultBranch: s.Service.DefaultBranch, Latest: s.Latest, Recent: s.Recent}
}

// each converts a workflow's list into a view's.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
