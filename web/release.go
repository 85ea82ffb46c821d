package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/views/serviceview"
	"shipgrade/web/app/releases"
)

// releasePage shows one build or, asked for none, the recent ones.
func (s *Server) releasePage(c echo.Context) error {
	ctx, by := caller(c)
	overview, err := s.app.Services.Overview(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	service := statusView(overview)
	if c.QueryParam("build") == "" {
		recent, err := s.app.Releases.Recent(ctx, by, service.Name)
		if err != nil {
			return err
		}
		list := convertAll(recent, func(r releases.Recent) serviceview.RecentRelease { return serviceview.RecentRelease(r) })
		return render(c, http.StatusOK, serviceview.ReleasesPage(&service, list))
	}
	build, err := s.app.Releases.Get(ctx, by, service.Name, releases.Query{Build: c.QueryParam("build")})
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, serviceview.ReleasePage(&service, &build))
}
