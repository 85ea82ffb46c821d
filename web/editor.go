package web

import (
	"errors"
	"maps"
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/grader/config"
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
}

// An edit is a posted editor form, read against the version that it was opened on.
type edit struct {
	editorForm
	form    ui.Form
	current configs.Current
	base    config.Config
	draft   config.Config
	// invalid is what is wrong with the draft, or nil.
	invalid error
}

func (s *Server) readEdit(c echo.Context) (e *edit, err error) {
	ctx, by := caller(c)
	e = &edit{}
	if e.form, err = readForm(c, &e.editorForm); err != nil {
		return nil, err
	}
	if e.current, err = s.app.Configs.Get(ctx, by, c.Param("name")); err != nil {
		return nil, err
	}
	e.base = e.current.Config.Config
	if e.Version != e.current.Version && e.Version != 0 {
		opened, err := s.app.Configs.Version(ctx, by, grader.ConfigRef{Name: e.current.Name, Version: e.Version})
		if err != nil {
			return nil, err
		}
		e.base = opened.Config.Config
	}
	e.draft, e.invalid = configform.Read(e.base, e.form.Values)
	// A disabled field is not sent, but has to be shown again.
	values := configform.Values(e.base)
	maps.Copy(values, e.form.Values)
	e.form.Values = values
	return e, nil
}

// rebase puts the edit's changes on top of the version that someone else saved meanwhile.
func (e *edit) rebase() *configview.Conflict {
	theirs := e.current.Config.Config
	conflict := &configview.Conflict{Changes: config.Changes(&e.base, &theirs)}
	maps.Copy(e.form.Values, configform.Rebase(e.base, e.draft, theirs))
	e.form.Values.Set("version", versionText(e.current.Version))
	e.base = theirs
	e.draft, e.invalid = configform.Read(theirs, e.form.Values)
	return conflict
}

// editor previews the edit's draft if it is valid.
func (s *Server) editor(c echo.Context, e *edit) (*configform.Editor, error) {
	ctx, by := caller(c)
	v := &configform.Editor{
		Section: section(c), Head: currentHead(e.current), Form: e.form, PolicyLocked: e.current.GovernsPolicy() && !by.Can(app.MayGovern),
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

func section(c echo.Context) configview.Section { return configview.Section(c.QueryParam("section")) }

func (s *Server) editorPage(c echo.Context) error {
	ctx, by := caller(c)
	current, err := s.app.Configs.Get(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	config := current.Config.Config
	e := &edit{current: current, base: config, draft: config, form: ui.Form{Values: configform.Values(config)}}
	e.form.Values.Set("version", versionText(current.Version))
	if family := c.QueryParam("block"); family != "" {
		e.form.Values.Set(configform.RoleField(grader.Family(family)), string(grader.Blocks))
		e.draft, e.invalid = configform.Read(config, e.form.Values)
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
	formErr := e.invalid
	if e.Action == "save" && formErr == nil {
		saved, err := s.app.Configs.Save(ctx, by, e.input(e.current.Name, e.draft))
		formErr = err
		if err == nil {
			return seeOther(c, savedURL(c, &saved))
		}
	}
	var conflict *configview.Conflict
	if errors.Is(formErr, app.ErrConflict) {
		if e.current, err = s.app.Configs.Get(ctx, by, e.current.Name); err != nil {
			return err
		}
		conflict = e.rebase()
	}
	v, err := s.editor(c, e)
	if err != nil {
		return err
	}
	if conflict == nil {
		return show(c, &v.Form, formErr, configform.Page(v))
	}
	// Two valid edits can make an invalid whole, whose fields must stay marked.
	v.Conflict, v.Form.Problems = conflict, append(app.FieldErrors{{Message: formErr.Error()}}, v.Form.Problems...)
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
