package web

import (
	"errors"
	"maps"
	"net/url"
	"slices"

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
