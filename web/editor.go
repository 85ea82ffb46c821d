package web

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/views/configform"
	"shipgrade/views/configview"
	"shipgrade/views/ui"
	"shipgrade/web/app"
)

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
