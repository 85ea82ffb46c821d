package web

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/views/configform"
	"shipgrade/views/configview"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/configs"
)

type editorForm struct {
	saveForm
	configs.PreviewQuery
	Action string `json:"action"`
	// Tab is the one to change to.
	Tab *configview.Section `json:"tab"`
	// Text is the draft as a document: typed on a tab of text, and else brought along unseen from another tab.
	Text *string `json:"text"`
}

// An edit is a posted editor form, read against the version that it was opened on.
type edit struct {
	editorForm
	section configview.Section
	posted  url.Values
	form    ui.Form
	current configs.Current
	base    config.Config
	draft   config.Config
	// invalid is what is wrong with the draft, or nil.
	invalid  error
	conflict *configview.Conflict
}

func (s *Server) readEdit(c echo.Context) (e *edit, err error) {
	ctx, by := caller(c)
	e = &edit{section: section(c)}
	if e.form, err = readForm(c, &e.editorForm); err != nil {
		return nil, err
	}
	if e.current, err = s.app.Configs.Get(ctx, by, c.Param("name")); err != nil {
		return nil, err
	}
	e.base, e.posted = e.current.Config.Config, e.form.Values
	if e.Version != e.current.Version && e.Version != 0 {
		opened, err := s.app.Configs.Version(ctx, by, grader.ConfigRef{Name: e.current.Name, Version: e.Version})
		if err != nil {
			return nil, err
		}
		e.base = opened.Config.Config
	}
	if e.section.IsText() {
		e.draft, e.invalid = config.Parse([]byte(e.form.Get("text")))
		return e, nil
	}
	brought := e.base
	if e.Text != nil {
		brought = config.Config{}
		if err := fields.DecodeDocument([]byte(*e.Text), &brought); err != nil {
			return nil, err
		}
	}
	e.draft, e.invalid = configform.Read(brought, e.posted)
	// A disabled field is not sent, but has to be shown again.
	e.form.Values = configform.Values(brought)
	maps.Copy(e.form.Values, e.posted)
	return e, nil
}

// saves reports whether the edit was sent to be saved. A browser does not say in which field Enter was
// pressed, so a note stands for that.
func (e *edit) saves() bool {
	return e.Tab == nil && (e.Action == "save" || e.Action == "enter" && e.Note != "" || e.section.IsText())
}

// isStuck reports whether something on the edit's own tab has to be mended before it can go to another.
func (e *edit) isStuck() bool {
	problems, _ := errors.AsType[app.FieldErrors](e.invalid)
	return e.invalid != nil && e.section.IsText() || slices.ContainsFunc(problems, func(p fields.Error) bool { return e.posted.Has(p.Field) })
}

// hold makes a config the draft, and fills the form with it for the edit's tab.
func (e *edit) hold(draft config.Config) error {
	encode := fields.EncodeJSON[config.Config]
	if e.section == configview.YAMLSection {
		encode = fields.EncodeYAML[config.Config]
	}
	text, err := encode(draft)
	values := configform.Values(draft)
	maps.Copy(values, e.form.Only("version", "note", "limit"))
	values.Set("text", text)
	e.form.Values = values
	e.draft, e.invalid = configform.Read(draft, values)
	return err
}

// rebase puts the edit's changes on top of the version that someone else saved meanwhile.
func (e *edit) rebase() error {
	theirs := e.current.Config.Config
	merged, err := config.Merge(e.base, e.draft, theirs)
	if err != nil {
		return err
	}
	e.conflict, e.base = &configview.Conflict{Changes: config.Changes(&e.base, &theirs)}, theirs
	e.form.Values.Set("version", versionText(e.current.Version))
	return e.hold(merged)
}

// editor previews the edit's draft if it is valid.
func (s *Server) editor(c echo.Context, e *edit) (*configform.Editor, error) {
	ctx, by := caller(c)
	v := &configform.Editor{
		Section: e.section, Head: currentHead(e.current), Form: e.form, PolicyLocked: e.current.GovernsPolicy() && !by.Can(app.MayGovern),
	}
	if _, invalid := markRefusal(&v.Form, e.invalid); invalid {
		return v, nil
	}
	v.Draft, v.Changes = &e.draft, config.Changes(&e.base, &e.draft)
	switch v.Section {
	case configview.ReadinessSection:
		rows, err := s.app.Configs.Preview(ctx, by, e.current.Name, &e.draft, e.PreviewQuery)
		v.PreviewReports(rows)
		return v, err
	case configview.ReplaySection:
		v.PreviewReplay()
		return v, nil
	case configview.QualitySection:
		rows, err := s.app.Configs.PreviewQuality(ctx, by, e.current.Name, &e.draft, e.PreviewQuery)
		v.PreviewIterations(rows)
		return v, err
	case configview.RolloutSection:
		rows, err := s.app.Configs.PreviewRollouts(ctx, by, e.current.Name, &e.draft, e.PreviewQuery)
		v.PreviewRollouts(rows)
		return v, err
	}
	return nil, echo.NewHTTPError(http.StatusNotFound, "A test config has no such section.")
}

// section returns the tab that a request's address names.
func section(c echo.Context) configview.Section {
	switch {
	case !strings.HasSuffix(c.Path(), "/text"):
		return configview.Section(c.QueryParam("section"))
	case c.QueryParam("format") == string(configview.JSONSection):
		return configview.JSONSection
	}
	return configview.YAMLSection
}

func (s *Server) editorPage(c echo.Context) error {
	ctx, by := caller(c)
	current, err := s.app.Configs.Get(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	config := current.Config.Config
	e := &edit{section: section(c), current: current, base: config, draft: config, form: ui.Form{Values: configform.Values(config)}}
	e.form.Values.Set("version", versionText(current.Version))
	if family := c.QueryParam("block"); family != "" {
		e.form.Values.Set(configform.RoleField(grader.Family(family)), string(grader.Blocks))
		e.draft, e.invalid = configform.Read(config, e.form.Values)
	}
	if e.section.IsText() {
		if err := e.hold(e.draft); err != nil {
			return err
		}
		return s.showEdit(c, e, nil)
	}
	v, err := s.editor(c, e)
	if err != nil {
		return err
	}
	v.Saved = c.QueryParam("saved") == versionText(current.Version)
	return render(c, http.StatusOK, configform.Page(v))
}

func (s *Server) submitEditor(c echo.Context) error {
	ctx, by := caller(c)
	e, err := s.readEdit(c)
	if err != nil {
		return err
	}
	switch {
	case e.Tab != nil && !e.isStuck():
		return s.changeTab(c, e)
	case !e.saves() || e.invalid != nil:
		return s.showEdit(c, e, nil)
	}
	saved, formErr := s.app.Configs.Save(ctx, by, e.input(e.current.Name, e.draft))
	if formErr == nil {
		return seeOther(c, savedURL(c, &saved))
	} else if errors.Is(formErr, app.ErrConflict) {
		if e.current, err = s.app.Configs.Get(ctx, by, e.current.Name); err == nil {
			err = e.rebase()
		}
	}
	if err != nil {
		return err
	}
	return s.showEdit(c, e, formErr)
}

// changeTab takes a draft to another tab. With nothing to take, that is a page like any other.
func (s *Server) changeTab(c echo.Context, e *edit) error {
	e.section = *e.Tab
	if e.Note == "" && len(config.Changes(&e.base, &e.draft)) == 0 && e.invalid == nil {
		return seeOther(c, configview.SectionURL(c.Request().Context(), e.current.Name, e.section))
	}
	if err := e.hold(e.draft); err != nil {
		return err
	}
	return s.showEdit(c, e, nil)
}

// showEdit shows an edit on its tab, with what is wrong with it and the reason if a save was refused.
func (s *Server) showEdit(c echo.Context, e *edit, saveErr error) error {
	formErr := cmp.Or(saveErr, e.invalid)
	if e.section == configview.HistorySection {
		return s.showHistory(c, &e.form, nil)
	}
	if e.section.IsText() {
		if saveErr == nil && e.invalid != nil {
			formErr = fields.Invalid("", e.invalid.Error()) // here, keys are the form's own words
		}
		v := &configview.Text{Head: currentHead(e.current), Format: e.section, Form: e.form, Conflict: e.conflict}
		return show(c, &v.Form, formErr, configview.TextPage(v))
	}
	v, err := s.editor(c, e)
	if err != nil {
		return err
	} else if e.conflict == nil {
		return show(c, &v.Form, formErr, configform.Page(v))
	}
	// Two valid edits can make an invalid whole, whose fields must stay marked.
	v.Conflict, v.Form.Problems = e.conflict, append(app.FieldErrors{{Message: formErr.Error()}}, v.Form.Problems...)
	return render(c, http.StatusConflict, configform.Page(v))
}

// livePreview answers the editor's script. A draft with problems is an answer like any other.
func (s *Server) livePreview(c echo.Context) error {
	e, err := s.readEdit(c)
	if err != nil {
		return err
	}
	v, err := s.editor(c, e)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, configform.LiveParts(v))
}
