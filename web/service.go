package web

import (
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/views/links"
	"shipgrade/views/serviceview"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/services"
)

func (s *Server) trendPage(c echo.Context, q services.TrendQuery) error {
	ctx, by := caller(c)
	trend, err := s.app.Services.Trend(ctx, by, c.Param("name"), q)
	if name := trend.Overview.Name; err == nil && !strings.EqualFold(name, c.Param("name")) {
		return seeOther(c, links.WithQuery(links.Service(ctx, name), c.QueryParams()))
	}
	v := &serviceview.Trend{Service: statusView(trend.Overview), Filter: queryForm(c), Timeline: trend.Timeline, Truncated: trend.Cut}
	return show(c, &v.Filter, err, serviceview.TrendPage(v))
}

func (s *Server) configNames(c echo.Context) ([]string, error) {
	all, err := s.app.Configs.List(caller(c))
	return convertAll(all, func(c configs.Current) string { return c.Name }), err
}

func (s *Server) showNewService(c echo.Context, typed ui.Form, formErr error) error {
	names, err := s.configNames(c)
	if err != nil {
		return err
	}
	form := ui.Form{Values: url.Values{"config": {db.DefaultConfig}, "default_branch": {app.FirstDefaultBranch}}}
	maps.Copy(form.Values, typed.Values)
	return show(c, &form, formErr, serviceview.NewPage(&form, names))
}

func (s *Server) createService(c echo.Context, in services.CreateInput, form ui.Form) error {
	ctx, by := caller(c)
	if in.DefaultBranch == app.FirstDefaultBranch { // a field that was left as it was is no choice
		in.DefaultBranch = ""
	}
	service, err := s.app.Services.Create(ctx, by, in)
	if err != nil {
		return s.showNewService(c, form, err)
	}
	return seeOther(c, links.Service(ctx, service.Name))
}

func settingsOf(s *db.Service) url.Values {
	return url.Values{
		"name": {s.Name}, "config": {s.Config}, "team": {s.Team}, "default_branch": {s.DefaultBranch},
		"archived": {strconv.FormatBool(s.Archived)}, "public_badge": {strconv.FormatBool(s.PublicBadge)},
	}
}

func (s *Server) storedSettings(c echo.Context) (url.Values, error) {
	ctx, by := caller(c)
	overview, err := s.app.Services.Overview(ctx, by, c.Param("name"))
	return settingsOf(&overview.Service), err
}

// showSettings fills the fields that were not typed from the service as it is.
func (s *Server) showSettings(c echo.Context, typed ui.Form, formErr error) error {
	ctx, by := caller(c)
	overview, err := s.app.Services.Overview(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	names, err := s.configNames(c)
	if err != nil {
		return err
	}
	v := &serviceview.Settings{
		Service: statusView(overview), Form: ui.EditOf(settingsOf(&overview.Service), typed.Values), Configs: names,
		PublicBadge: overview.PublicBadge,
	}
	return show(c, &v.Form, formErr, serviceview.SettingsPage(v))
}

func (s *Server) saveSettings(c echo.Context, in services.Change, form ui.Form) error {
	ctx, by := caller(c)
	shown, err := s.app.Services.Overview(ctx, by, c.Param("name"))
	if err == nil && in.DefaultBranch != nil && *in.DefaultBranch == shown.DefaultBranch { // a field that was left as it was is no choice
		in.DefaultBranch = nil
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
	ctx, by := caller(c)
	if !by.Can(app.MayRead) {
		return nil, nil
	}
	return s.app.Services.Names(ctx, by)
}

func (s *Server) home(c echo.Context, q services.Query) error {
	ctx, by := caller(c)
	q.Limit = app.PageSize
	home, err := s.app.Services.Overviews(ctx, by, q)
	v := &serviceview.Home{Filter: queryForm(c), Next: home.Next, Counts: home.Counts, Teams: home.Teams}
	for _, overview := range home.Items {
		if overview.Archived {
			v.Archived = append(v.Archived, overview.Name)
		} else {
			v.Services = append(v.Services, statusView(overview))
		}
	}
	return show(c, &v.Filter, err, serviceview.HomePage(v))
}

func statusView(s services.Overview) serviceview.Status {
	return serviceview.Status{
		Name: s.Name, DefaultBranch: s.DefaultBranch, Config: s.Config, Team: s.Team, Archived: s.Archived,
		Release: (*serviceview.Brief)(s.Release), Latest: s.Latest, ByOneReport: s.ByOneReport, Marks: s.Marks,
		Recent: s.Recent, Forecast: s.Forecast, OtherBranch: s.OtherBranch,
	}
}
