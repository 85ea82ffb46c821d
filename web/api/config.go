package api

import (
	"context"
	"errors"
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
	text, err := rawBody(c)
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

func (h handlers) saveConfig(c echo.Context) error {
	ctx, by := caller(c)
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

func (h handlers) version(c echo.Context) error {
	ctx, by := caller(c)
	version, err := h.app.Configs.Version(ctx, by, VersionParam(c))
	return reply(c, http.StatusOK, version, err)
}

func (h handlers) restoreVersion(c echo.Context) error {
	ctx, by := caller(c)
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

// preview handles a call that tries the draft in its body on the results of one scorecard.
func preview[Out any](run func(context.Context, app.Actor, string, *config.Config, configs.PreviewQuery) (Out, error), send sender[Out]) echo.HandlerFunc {
	return func(c echo.Context) error {
		return with(query, func(ctx context.Context, by app.Actor, q configs.PreviewQuery) (out Out, err error) {
			draft, err := configBody(c)
			if err != nil {
				return out, err
			}
			return run(ctx, by, c.Param("name"), &draft.Config, q)
		}, send)(c)
	}
}
