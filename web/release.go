package web

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/views/links"
	"shipgrade/views/serviceview"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/releases"
	"shipgrade/web/wire"
)

// releaseQuery asks for a build by its name or commit, for the one with no name, or else for a page of them.
type releaseQuery struct {
	releases.ListQuery
	Build   string `json:"build"`
	Unnamed bool   `json:"unnamed"`
}

func (s *Server) releasePage(c echo.Context, q releaseQuery) error {
	ctx, by := caller(c)
	overview, err := s.app.Services.Overview(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	untrim(c, "build")
	q.Build = c.QueryParam("build")
	var r releases.Release
	switch {
	case q.Build != "":
		r, err = s.app.Releases.Get(ctx, by, overview.Name, wire.DecisionQuery{ReleaseQuery: wire.ReleaseQuery{Build: q.Build, Commit: q.Build}})
	case q.Unnamed:
		r, err = s.app.Releases.Unnamed(ctx, by, overview.Name)
	default:
		return s.showReleases(c, statusView(overview), q.ListQuery)
	}
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, serviceview.ReleasePage(&serviceview.Release{
		Service: statusView(overview), Build: &r.Build, Brief: serviceview.Brief(releases.BriefOf(r.Decided)),
		OnDefaultBranch: r.Members.OnDefaultBranch, Replaced: r.Replaced,
	}))
}

func (s *Server) showReleases(c echo.Context, service serviceview.Status, q releases.ListQuery) error {
	ctx, by := caller(c)
	jobs, err := s.app.Releases.Jobs(ctx, by, service.Name)
	if err != nil {
		return err
	}
	page, err := s.app.Releases.List(ctx, by, service.Name, q)
	v := &serviceview.Releases{
		Service: service, Filter: queryForm(c), Next: page.Next, Jobs: jobs,
		Builds: convertAll(page.Items, func(b releases.Brief) serviceview.Brief { return serviceview.Brief(b) }),
	}
	return show(c, &v.Filter, err, serviceview.ReleasesPage(v))
}

// decideJob returns to the page that the form was on. A job that is no longer known, as after a
// second click, needs no decision, and that page shows how things stand.
func (s *Server) decideJob(c echo.Context, in releases.JobInput, form ui.Form) error {
	ctx, by := caller(c)
	in.Name = c.Request().PostForm.Get("job") // not typed, and so not trimmed
	if _, err := s.app.Releases.DecideJob(ctx, by, c.Param("name"), in); err != nil && !errors.Is(err, app.ErrNotFound) {
		return err
	}
	if form.Values.Has("build") {
		return seeOther(c, links.Build(ctx, c.Param("name"), form.Get("build")))
	}
	return seeOther(c, links.Release(ctx, c.Param("name"), "")+"#jobs")
}
