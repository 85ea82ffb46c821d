package web

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/grader/formats"
	"shipgrade/grader/report"
	"shipgrade/views/links"
	"shipgrade/views/reportview"
	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app/uploads"
)

func (s *Server) uploadPage(c echo.Context) error {
	return s.showUpload(c, ui.Form{Values: c.QueryParams()}, nil)
}

func (s *Server) showUpload(c echo.Context, form ui.Form, attempt error) error {
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	kinds := each(formats.Kinds(), func(k formats.Kind) reportview.FileKind { return reportview.FileKind{Name: k.Name, Feeds: k.Feeds} })
	v := reportview.Upload{Form: form, Services: services, Kinds: kinds}
	return show(c, &v.Form, attempt, func() templ.Component { return reportview.UploadPage(v) })
}

func (s *Server) upload(c echo.Context) error {
	form := ui.Form{Values: url.Values{}}
	report, err := s.gradeUpload(c, form.Values)
	if err != nil {
		return s.showUpload(c, form, err)
	}
	return seeOther(c, links.Report(c.Request().Context(), report.ID))
}

func (s *Server) uploadCall(c echo.Context) error {
	report, err := s.gradeUpload(c, url.Values{})
	return api.SendCreated(c, report, err)
}

// gradeUpload leaves the form's text fields in typed, and none of its files anywhere.
func (s *Server) gradeUpload(c echo.Context, typed url.Values) (*report.Report, error) {
	var in uploads.Report
	discard, err := receiveUpload(c, s.intake, typed, &in, fileFields{
		evidenceField: &in.Evidence, "recording": &in.Recording, "noise": &in.Noise, "production": &in.Production, "spec": &in.Spec,
	})
	if err != nil {
		return nil, err
	}
	defer discard()
	ctx, by := asked(c)
	return s.app.Uploads.Report(ctx, by, &in)
}
