package web

import (
	"maps"
	"net/url"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/views/links"
	"shipgrade/views/serviceview"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/services"
)

func (s *Server) trendPage(c echo.Context) error {
	ctx, by := asked(c)
	var q services.TrendQuery
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	trend, err := s.app.Services.Trend(ctx, by, c.Param("name"), q)
	if name := trend.Overview.Name; err == nil && name != c.Param("name") {
		return seeOther(c, links.WithQuery(links.Service(ctx, name), c.QueryParams()))
	}
	v := &serviceview.Trend{Service: standingView(trend.Overview), Filter: ui.Form{Values: c.QueryParams()}, Timeline: trend.Timeline, Truncated: trend.Cut}
	return show(c, &v.Filter, err, func() templ.Component { return serviceview.TrendPage(v) })
}

func (s *Server) settingsPage(c echo.Context) error { return s.showSettings(c, ui.Form{}, nil) }

// showSettings fills the fields that were not typed from the service as it is.
func (s *Server) showSettings(c echo.Context, typed ui.Form, attempt error) error {
	ctx, by := asked(c)
	standing, err := s.app.Services.Overview(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	all, err := s.app.Configs.List(ctx, by)
	if err != nil {
		return err
	}
	values := url.Values{
		"name": {standing.Name}, "config": {standing.Config}, "default_branch": {standing.DefaultBranch},
		"archived": {strconv.FormatBool(standing.Archived)}, "public_badge": {strconv.FormatBool(standing.PublicBadge)},
	}
	maps.Copy(values, typed.Values)
	v := &serviceview.Settings{
		Service: standingView(standing), Form: ui.Form{Values: values}, Configs: each(all, func(c configs.Current) string { return c.Name }),
		PublicBadge: standing.PublicBadge,
	}
	return show(c, &v.Form, attempt, func() templ.Component { return serviceview.SettingsPage(v) })
}

func (s *Server) saveSettings(c echo.Context) error {
	ctx, by := asked(c)
	var in services.Change
	form, err := posted(c, &in)
	if err != nil {
		return err
	}
	service, err := s.app.Services.Change(ctx, by, c.Param("name"), in)
	if err != nil {
		return s.showSettings(c, form, err)
	}
	// A badge that has just become public is shown, with its Markdown.
	if service.PublicBadge && !form.Values.Has("had_badge") {
		return seeOther(c, links.URL(ctx, "services", service.Name, "settings")+"#badge")
	}
	return seeOther(c, links.Service(ctx, service.Name))
}

// serviceNames lists the services for a form to offer; none to someone who may not read.
func (s *Server) serviceNames(c echo.Context) ([]string, error) {
	ctx, by := asked(c)
	if !by.Can(app.MayRead) {
		return nil, nil
	}
	services, err := s.app.Services.List(ctx, by)
	return each(services, func(s db.Service) string { return s.Name }), err
}
