package web

import (
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/views/links"
	"shipgrade/views/serviceview"
	"shipgrade/web/app/references"
)

func (s *Server) referencePage(c echo.Context) error { return s.showReference(c, nil) }

func (s *Server) showReference(c echo.Context, formErr error) error {
	ctx, by := caller(c)
	overview, err := s.app.Services.Overview(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	specs, err := s.app.References.Specs(ctx, by, overview.Name)
	if err != nil {
		return err
	}
	traffic, err := s.app.References.Traffic(ctx, by, overview.Name)
	if err != nil {
		return err
	}
	v := &serviceview.Reference{
		Service: statusView(overview), Specs: convertAll(specs, func(s db.Spec) serviceview.Spec { return serviceview.Spec(s) }),
		Production: traffic.Production, WindowDays: traffic.WindowDays, LastDay: traffic.LastDay,
	}
	return show(c, &v.Form, formErr, serviceview.ReferencePage(v))
}

func (s *Server) backToReference(c echo.Context, err error) error {
	if err != nil {
		return s.showReference(c, err)
	}
	return seeOther(c, links.URL(c.Request().Context(), "services", c.Param("name"), "reference"))
}

func (s *Server) attachSpec(c echo.Context) error {
	ctx, by := caller(c)
	content, err := postedSpec(c.Request())
	if err == nil {
		_, err = s.app.References.AttachSpec(ctx, by, c.Param("name"), content)
	}
	return s.backToReference(c, err)
}

func postedSpec(r *http.Request) ([]byte, error) {
	// The route's limit is no more than this, so no part of the form is written to disk.
	err := r.ParseMultipartForm(references.MaxSpecBytes)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, err
	}
	file, _, err := r.FormFile("spec")
	if err != nil {
		return nil, fields.Invalid("spec", "is required")
	}
	defer file.Close()
	return io.ReadAll(file)
}

func (s *Server) detachSpec(c echo.Context) error {
	ctx, by := caller(c)
	return s.backToReference(c, s.app.References.DetachSpec(ctx, by, c.Param("name")))
}
