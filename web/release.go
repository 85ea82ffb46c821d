package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/views/serviceview"
	"shipgrade/web/app/releases"
	"shipgrade/web/wire"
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
		recent, err := s.app.Releases.List(ctx, by, service.Name, releases.ListQuery{})
		if err != nil {
			return err
		}
		list := convertAll(recent.Items, func(r releases.Brief) serviceview.RecentRelease {
			return serviceview.RecentRelease{Build: r.Build, Decision: r.Decision}
		})
		return render(c, http.StatusOK, serviceview.ReleasesPage(&service, list))
	}
	build, err := s.app.Releases.Get(ctx, by, service.Name, wire.ReleaseQuery{Build: c.QueryParam("build")})
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, serviceview.ReleasePage(&service, &build.Build))
}
