package web

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/grader/formats"
	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
	"shipgrade/views/links"
	"shipgrade/views/qualityview"
	"shipgrade/views/reportview"
	"shipgrade/views/rolloutview"
	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app"
	"shipgrade/web/app/uploads"
	"shipgrade/web/intake"
)

// An uploader takes one scorecard's evidence as files, from its form or through the API.
type uploader[In, Out any] struct {
	server  *Server
	page    func(form *ui.Form, services []string) templ.Component
	files   func(*In) intake.FileFields
	grade   func(context.Context, app.Actor, *In) (Out, error)
	address func(context.Context, Out) string
	send    func(echo.Context, Out) error
}

func (s *Server) reportUploader() *uploader[uploads.Report, *report.Report] {
	kinds := convertAll(formats.Kinds(), func(k formats.Kind) reportview.FileKind { return reportview.FileKind{Name: k.Name, Feeds: k.Feeds} })
	return &uploader[uploads.Report, *report.Report]{
		server: s, grade: s.app.Uploads.Report, send: api.CreatedReport,
		page: func(form *ui.Form, services []string) templ.Component {
			return reportview.UploadPage(form, services, kinds)
		},
		files: func(in *uploads.Report) intake.FileFields {
			return intake.FileFields{intake.EvidenceField: &in.Evidence, "recording": &in.Recording, "noise": &in.Noise, "production": &in.Production, "spec": &in.Spec, "diff": &in.Diff}
		},
		address: func(ctx context.Context, r *report.Report) string { return links.Report(ctx, r.ID) },
	}
}

func (s *Server) iterationUploader() *uploader[uploads.Iteration, *quality.Result] {
	return &uploader[uploads.Iteration, *quality.Result]{
		server: s, grade: s.app.Uploads.Iteration, page: qualityview.UploadPage, send: api.CreatedIteration,
		files: func(in *uploads.Iteration) intake.FileFields {
			return intake.FileFields{intake.EvidenceField: &in.Evidence, "coverage_criteria": &in.Coverage, "diff": &in.Diff}
		},
		address: func(ctx context.Context, r *quality.Result) string { return links.Iteration(ctx, r.ID) },
	}
}

func (s *Server) rolloutUploader() *uploader[uploads.Rollout, *rollout.Record] {
	return &uploader[uploads.Rollout, *rollout.Record]{
		server: s, grade: s.app.Uploads.Rollout, page: rolloutview.UploadPage, send: api.CreatedRollout,
		files: func(in *uploads.Rollout) intake.FileFields {
			return intake.FileFields{
				intake.EvidenceField: &in.Evidence, "baseline": &in.Baseline, "noise": &in.Noise, "candidate": &in.Candidate,
				"bench_before": &in.BenchBefore, "bench_after": &in.BenchAfter,
			}
		},
		address: func(ctx context.Context, r *rollout.Record) string { return links.Rollout(ctx, r.ID) },
	}
}

func (u *uploader[In, Out]) show(c echo.Context, form ui.Form, formErr error) error {
	services, err := u.server.serviceNames(c)
	if err != nil {
		return err
	}
	return show(c, &form, formErr, u.page(&form, services))
}

func (u *uploader[In, Out]) submitForm(c echo.Context) error {
	form := ui.Form{Values: url.Values{}}
	result, err := u.receive(c, form.Values)
	if problems, ok := errors.AsType[app.FieldErrors](err); ok {
		// A problem with what was measured is one with the files.
		err = ui.Blame(problems, intake.EvidenceField, func(name string) bool { return !strings.Contains(name, ".") })
	}
	if err != nil {
		return u.show(c, form, err)
	}
	return seeOther(c, u.address(c.Request().Context(), result))
}

func (u *uploader[In, Out]) submitCall(c echo.Context) error {
	result, err := u.receive(c, url.Values{})
	if err != nil {
		return err
	}
	return u.send(c, result)
}

// receive grades an upload. It leaves the form's text fields in typed, and none of its files anywhere.
func (u *uploader[In, Out]) receive(c echo.Context, typed url.Values) (result Out, err error) {
	in := new(In)
	discard, err := intake.ReceiveUpload(c, u.server.intake, typed, in, u.files(in))
	if err != nil {
		return result, err
	}
	defer discard()
	ctx, by := caller(c)
	return u.grade(ctx, by, in)
}
