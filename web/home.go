package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/views/serviceview"
	"shipgrade/web/app/services"
)

func (s *Server) home(c echo.Context) error {
	standings, err := s.app.Services.Overviews(asked(c))
	if err != nil {
		return err
	}
	var services []serviceview.Status
	var archived []string
	for _, standing := range standings {
		if standing.Archived {
			archived = append(archived, standing.Name)
		} else {
			services = append(services, standingView(standing))
		}
	}
	return render(c, http.StatusOK, serviceview.HomePage(services, archived))
}

func standingView(s services.Overview) serviceview.Status {
	return serviceview.Status{
		Name: s.Name, DefaultBranch: s.DefaultBranch, Config: s.Config, Archived: s.Archived,
		Latest: s.Latest, Recent: s.Recent, Forecast: s.Forecast,
	}
}
