package api

import (
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/web/app"
	"shipgrade/web/app/configs"
)

// configDocument is a config as a client sends it. It may be what GET gave, edited: the version
// then guards against a lost edit, and the other keys that GET added are passed over.
type configDocument struct {
	config.Config
	Version *int64 `json:"version"`
	// Comment is the new version's note. It has its own name so that the old note is not sent back as the new one.
	Comment string `json:"comment"`

	Name      string   `json:"name"`
	Author    string   `json:"author"`
	Note      string   `json:"note"`
	CreatedAt string   `json:"created_at"`
	Services  []string `json:"services"`
}

// configBody reads a config in JSON or YAML.
func configBody(c echo.Context) (doc configDocument, err error) {
	text, err := io.ReadAll(c.Request().Body)
	if err == nil {
		err = fields.DecodeDocument(text, &doc)
	}
	return doc, err
}

// VersionParam returns the config version that a request's path names; 0 if it is no number.
func VersionParam(c echo.Context) grader.ConfigRef {
	version, _ := strconv.ParseInt(c.Param("version"), 10, 64) // there is no version 0
	return grader.ConfigRef{Name: c.Param("name"), Version: version}
}

func (h handlers) configs(c echo.Context) error {
	list, err := h.app.Configs.List(asked(c))
	return reply(c, http.StatusOK, struct {
		Configs []configs.Current `json:"configs"`
	}{list}, err)
}

func (h handlers) config(c echo.Context) error {
	ctx, by := asked(c)
	config, err := h.app.Configs.Get(ctx, by, c.Param("name"))
	return reply(c, http.StatusOK, config, err)
}

func (h handlers) createConfig(c echo.Context) error {
	ctx, by := asked(c)
	in, err := body[configs.CreateInput](c)
	if err != nil {
		return err
	}
	config, err := h.app.Configs.Create(ctx, by, in)
	return reply(c, http.StatusCreated, config, err)
}

func (h handlers) saveConfig(c echo.Context) error {
	ctx, by := asked(c)
	doc, err := configBody(c)
	if err != nil {
		return err
	}
	if doc.Name != "" && doc.Name != c.Param("name") {
		doc.Version = nil // it is another config's
	}
	config, err := h.app.Configs.Save(ctx, by, configs.SaveInput{Name: c.Param("name"), Base: doc.Version, Note: doc.Comment, Config: doc.Config})
	if problems, _ := errors.AsType[app.FieldErrors](err); problems.For("note") != "" {
		err = fields.Invalid("comment", problems.For("note")) // the key that the client sent it under
	}
	return reply(c, http.StatusOK, config, err)
}

// previewRequest reads a draft, and how many results to try it on.
func previewRequest(c echo.Context) (*config.Config, configs.PreviewQuery, error) {
	q, err := query[configs.PreviewQuery](c)
	if err != nil {
		return nil, q, err
	}
	doc, err := configBody(c)
	return &doc.Config, q, err
}

func (h handlers) preview(c echo.Context) error {
	ctx, by := asked(c)
	draft, q, err := previewRequest(c)
	if err != nil {
		return err
	}
	preview, err := h.app.Configs.PreviewScorecards(ctx, by, c.Param("name"), draft, q)
	return reply(c, http.StatusOK, preview, err)
}

func (h handlers) versions(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[app.HistoryQuery](c)
	if err != nil {
		return err
	}
	page, err := h.app.Configs.History(ctx, by, c.Param("name"), q)
	return reply(c, http.StatusOK, struct {
		Versions []configs.Version `json:"versions"`
		Next     *string           `json:"next"`
	}{page.Items, next(page.Next)}, err)
}

func (h handlers) version(c echo.Context) error {
	ctx, by := asked(c)
	version, err := h.app.Configs.Version(ctx, by, VersionParam(c))
	return reply(c, http.StatusOK, version, err)
}

func (h handlers) restoreVersion(c echo.Context) error {
	ctx, by := asked(c)
	q, err := query[struct {
		// Current is the version that the caller believes to be the newest.
		Current *int64 `json:"current"`
	}](c)
	if err != nil {
		return err
	}
	config, err := h.app.Configs.Restore(ctx, by, VersionParam(c), q.Current)
	return reply(c, http.StatusOK, config, err)
}
