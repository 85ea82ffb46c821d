package web

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader"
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
		"saved": {versionText(saved.Version)}, "section": {string(section(c))},
	})
}

func versionText(version int64) string { return strconv.FormatInt(version, 10) }

func textFormat(c echo.Context) (name string, encode func(config.Config) (string, error)) {
	if c.QueryParam("format") == "json" {
		return "json", fields.EncodeJSON[config.Config]
	}
	return "yaml", fields.EncodeYAML[config.Config]
}

func (s *Server) textPage(c echo.Context) error {
	ctx, by := caller(c)
	current, err := s.app.Configs.Get(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	format, encode := textFormat(c)
	text, err := encode(current.Config.Config)
	if err != nil {
		return err
	}
	form := ui.Form{Values: url.Values{"text": {text}, "version": {versionText(current.Version)}}}
	return render(c, http.StatusOK, configview.TextPage(&configview.Text{Head: currentHead(current), Format: format, Form: form}))
}

func (s *Server) saveText(c echo.Context, in saveForm, form ui.Form) error {
	ctx, by := caller(c)
	cfg, formErr := config.Parse([]byte(form.Get("text")))
	if formErr == nil {
		var saved db.Config
		saved, formErr = s.app.Configs.Save(ctx, by, in.input(c.Param("name"), cfg))
		if formErr == nil {
			return seeOther(c, savedURL(c, &saved))
		}
	}
	current, err := s.app.Configs.Get(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	v := &configview.Text{Head: currentHead(current), Form: form}
	v.Format, _ = textFormat(c)
	if errors.Is(formErr, app.ErrConflict) {
		base, err := s.app.Configs.Version(ctx, by, grader.ConfigRef{Name: current.Name, Version: in.Version})
		if err != nil {
			return formErr
		}
		v.Conflict = &configview.Conflict{Changes: config.Changes(&base.Config.Config, &current.Config.Config)}
		v.Form.Values.Set("version", versionText(current.Version))
	}
	return show(c, &v.Form, formErr, configview.TextPage(v))
}

func (s *Server) historyPage(c echo.Context) error { return s.showHistory(c, nil) }

func (s *Server) showHistory(c echo.Context, formErr error) error {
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
	v := &configview.History{Head: currentHead(current), Versions: convertAll(page.Items, versionView), Next: page.Next, Form: queryForm(c)}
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
		return s.showHistory(c, err)
	}
	return seeOther(c, savedURL(c, &saved))
}
