package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/views"
	"shipgrade/web/app"
)

// releasePage shows one build or, asked for none, the recent ones.
func (s *Server) releasePage(c echo.Context) error {
	ctx, by := asked(c)
	standing, err := s.app.Standing(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	service := standingView(standing)
	if c.QueryParam("build") == "" {
		recent, err := s.app.Releases(ctx, by, service.Name)
		if err != nil {
			return err
		}
		list := each(recent, func(r app.RecentRelease) views.RecentRelease { return views.RecentRelease(r) })
		return render(c, http.StatusOK, views.ReleasesPage(&service, list))
	}
	build, err := s.app.Release(ctx, by, service.Name, app.ReleaseQuery{Build: c.QueryParam("build")})
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.ReleasePage(&service, &build))
}
