package web

import (
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/grader/fields"
	"shipgrade/grader/rollout"
	"shipgrade/views/links"
	"shipgrade/views/rolloutview"
	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app"
	"shipgrade/web/app/rollouts"
	"shipgrade/web/app/uploads"
)

func (s *Server) rolloutList(c echo.Context) error {
	ctx, by := asked(c)
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	var q rollouts.Query
	var list rollouts.List
	if err = fields.DecodeValues(c.QueryParams(), &q); err == nil {
		list, err = s.app.Rollouts.List(ctx, by, q)
	}
	v := &rolloutview.List{
		List: ui.List{Filter: ui.Form{Values: c.QueryParams()}, Services: services, Next: list.Next}, Results: list.Items, Lanes: list.Lanes,
	}
	return show(c, &v.Filter, err, func() templ.Component { return rolloutview.ListPage(v) })
}

func (s *Server) rolloutPage(c echo.Context) error { return s.showRollout(c, ui.Form{}, nil) }

// showRollout shows a result, with the reason if an action on it was refused.
func (s *Server) showRollout(c echo.Context, form ui.Form, attempt error) error {
	ctx, by := asked(c)
	r, err := s.app.Rollouts.Get(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	return show(c, &form, attempt, func() templ.Component { return rolloutview.ResultPage(r, form) })
}

func (s *Server) withdrawRollout(c echo.Context) error {
	ctx, by := asked(c)
	var in app.WithdrawInput
	form, err := posted(c, &in)
	if err == nil {
		_, err = s.app.Rollouts.Withdraw(ctx, by, c.Param("id"), in)
	}
	if err != nil {
		return s.showRollout(c, form, err)
	}
	return seeOther(c, links.Rollout(ctx, c.Param("id")))
}

func (s *Server) restoreRollout(c echo.Context) error {
	ctx, by := asked(c)
	if _, err := s.app.Rollouts.Restore(ctx, by, c.Param("id")); err != nil {
		return s.showRollout(c, ui.Form{}, err)
	}
	return seeOther(c, links.Rollout(ctx, c.Param("id")))
}

func (s *Server) rolloutUploadPage(c echo.Context) error {
	return s.showRolloutUpload(c, ui.Form{Values: c.QueryParams()}, nil)
}

func (s *Server) showRolloutUpload(c echo.Context, form ui.Form, attempt error) error {
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	return show(c, &form, attempt, func() templ.Component { return rolloutview.UploadPage(form, services) })
}

func (s *Server) uploadRollout(c echo.Context) error {
	form := ui.Form{Values: url.Values{}}
	r, err := s.gradeRolloutUpload(c, form.Values)
	if err != nil {
		return s.showRolloutUpload(c, form, err)
	}
	return seeOther(c, links.Rollout(c.Request().Context(), r.ID))
}

func (s *Server) uploadRolloutCall(c echo.Context) error {
	r, err := s.gradeRolloutUpload(c, url.Values{})
	return api.SendRollout(c, http.StatusCreated, r, err)
}

func (s *Server) gradeRolloutUpload(c echo.Context, typed url.Values) (*rollout.Record, error) {
	var in uploads.Rollout
	discard, err := receiveUpload(c, s.intake, typed, &in, fileFields{
		evidenceField: &in.Evidence, "baseline": &in.Baseline, "candidate": &in.Candidate,
		"bench_before": &in.BenchBefore, "bench_after": &in.BenchAfter,
	})
	if err != nil {
		return nil, err
	}
	defer discard()
	ctx, by := asked(c)
	return s.app.Uploads.Rollout(ctx, by, &in)
}
