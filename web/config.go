package web

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/views/configview"
	"shipgrade/views/links"
	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app"
	"shipgrade/web/app/configs"
)

func configHead(c *db.Config, services []string) configview.Head {
	return configview.Head{ConfigRef: c.ConfigRef, Author: c.Author, Note: c.Note, CreatedAt: c.CreatedAt, Services: services}
}

func currentHead(c configs.Current) configview.Head { return configHead(&c.Config, c.Services) }

func versionView(v configs.Version) configview.Version {
	return configview.Version{Head: configHead(&v.Config, nil), Changes: v.Changes}
}

func (s *Server) showConfigs(c echo.Context, form ui.Form, formErr error) error {
	configs, err := s.app.Configs.List(caller(c))
	if err != nil {
		return err
	}
	return show(c, &form, formErr, configview.ListPage(convertAll(configs, currentHead), &form))
}

func (s *Server) createConfig(c echo.Context, in configs.CreateInput, form ui.Form) error {
	ctx, by := caller(c)
	config, err := s.app.Configs.Create(ctx, by, in)
	if err != nil {
		return s.showConfigs(c, form, err)
	}
	return seeOther(c, links.Config(ctx, config.Name))
}

// saveForm is what every form that saves a config sends beside the config.
type saveForm struct {
	Version int64  `json:"version"` // the one that was being edited
	Note    string `json:"note"`
}

func (f *saveForm) input(name string, config config.Config) configs.SaveInput {
	return configs.SaveInput{Name: name, Base: &f.Version, Note: f.Note, Config: config}
}

func savedURL(c echo.Context, saved *db.Config) string {
	return links.WithQuery(links.Config(c.Request().Context(), saved.Name), url.Values{
		"saved": {versionText(saved.Version)}, "section": {c.QueryParam("section")},
	})
}

func versionText(version int64) string { return strconv.FormatInt(version, 10) }

func (s *Server) historyPage(c echo.Context) error { return s.showHistory(c, nil, nil) }

func (s *Server) showHistory(c echo.Context, draft *ui.Form, formErr error) error {
	ctx, by := caller(c)
	var q app.HistoryQuery
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	current, err := s.app.Configs.Get(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	page, err := s.app.Configs.History(ctx, by, current.Name, q)
	if err != nil {
		return err
	}
	v := &configview.History{Head: currentHead(current), Versions: convertAll(page.Items, versionView), Next: page.Next, Form: queryForm(c), Draft: draft}
	return show(c, &v.Form, formErr, configview.HistoryPage(v))
}

func (s *Server) versionPage(c echo.Context) error {
	ctx, by := caller(c)
	current, err := s.app.Configs.Get(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	version, err := s.app.Configs.Version(ctx, by, api.VersionParam(c))
	if err != nil {
		return err
	}
	text, err := fields.EncodeYAML(version.Config.Config)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, configview.HistoryPage(&configview.History{
		Head: currentHead(current), Versions: []configview.Version{versionView(version)}, Text: text,
	}))
}

func (s *Server) restoreVersion(c echo.Context, in saveForm, _ ui.Form) error {
	ctx, by := caller(c)
	saved, err := s.app.Configs.Restore(ctx, by, api.VersionParam(c), &in.Version)
	if err != nil {
		return s.showHistory(c, nil, err)
	}
	return seeOther(c, savedURL(c, &saved))
}
