package web

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/views/links"
	"shipgrade/views/qualityview"
	"shipgrade/views/ui"
	"shipgrade/web/api"
	"shipgrade/web/app"
	"shipgrade/web/app/qualityruns"
	"shipgrade/web/app/uploads"
)

func (s *Server) runsPage(c echo.Context) error {
	ctx, by := asked(c)
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	var q qualityruns.RunQuery
	var page app.Page[quality.Run]
	if err = fields.DecodeValues(c.QueryParams(), &q); err == nil {
		page, err = s.app.Quality.Runs(ctx, by, q)
	}
	v := &qualityview.List{List: ui.List{Filter: ui.Form{Values: c.QueryParams()}, Services: services, Next: page.Next}, Runs: page.Items}
	return show(c, &v.Filter, err, func() templ.Component { return qualityview.ListPage(v) })
}

func (s *Server) leaderboardPage(c echo.Context) error {
	ctx, by := asked(c)
	var q qualityruns.LeaderboardQuery
	var board []quality.LeaderboardRow
	err := fields.DecodeValues(c.QueryParams(), &q)
	if err == nil {
		board, err = s.app.Quality.Leaderboard(ctx, by, q)
	}
	filter := ui.Form{Values: c.QueryParams()}
	return show(c, &filter, err, func() templ.Component { return qualityview.LeaderboardPage(board, filter) })
}

func (s *Server) iterationPage(c echo.Context) error { return s.showIteration(c, ui.Form{}, nil) }

// showIteration shows an iteration, with the reason if an action on it, or its filter, was refused.
func (s *Server) showIteration(c echo.Context, form ui.Form, attempt error) error {
	ctx, by := asked(c)
	result, err := s.app.Quality.Iteration(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	var q qualityruns.IssueQuery
	var issues app.Page[db.Issue]
	if err = fields.DecodeValues(c.QueryParams(), &q); err == nil {
		issues, err = s.app.Quality.Issues(ctx, by, result.ID, q)
	}
	v := &qualityview.Iteration{
		Result: result, Form: form, Filter: ui.Form{Values: c.QueryParams()},
		Issues: each(issues.Items, func(i db.Issue) quality.Counted { return i.Counted }), Next: issues.Next,
	}
	blamed := &v.Filter
	if attempt != nil {
		blamed = &v.Form
	}
	return show(c, blamed, cmp.Or(attempt, err), func() templ.Component { return qualityview.IterationPage(v) })
}

func (s *Server) withdrawIteration(c echo.Context) error {
	ctx, by := asked(c)
	var in app.WithdrawInput
	form, err := posted(c, &in)
	if err == nil {
		_, err = s.app.Quality.Withdraw(ctx, by, c.Param("id"), in)
	}
	if err != nil {
		return s.showIteration(c, form, err)
	}
	return seeOther(c, links.Iteration(ctx, c.Param("id")))
}

func (s *Server) restoreIteration(c echo.Context) error {
	ctx, by := asked(c)
	if _, err := s.app.Quality.Restore(ctx, by, c.Param("id")); err != nil {
		return s.showIteration(c, ui.Form{}, err)
	}
	return seeOther(c, links.Iteration(ctx, c.Param("id")))
}

func (s *Server) runPage(c echo.Context) error { return s.showRun(c, ui.Form{}, nil) }

// showRun shows a run, with the reason if an action on it was refused.
func (s *Server) showRun(c echo.Context, form ui.Form, attempt error) error {
	ctx, by := asked(c)
	var q qualityruns.TimelineQuery
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	timeline, err := s.app.Quality.Timeline(ctx, by, c.Param("id"), q)
	if err != nil {
		return err
	}
	v := &qualityview.RunTimeline{Timeline: timeline, Filter: ui.Form{Values: c.QueryParams()}, Form: form}
	return show(c, &v.Form, attempt, func() templ.Component { return qualityview.RunPage(v) })
}

func (s *Server) addNote(c echo.Context) error {
	ctx, by := asked(c)
	var in qualityruns.NoteInput
	form, err := posted(c, &in)
	if err == nil {
		_, err = s.app.Quality.AddNote(ctx, by, c.Param("id"), in)
	}
	if err != nil {
		return s.showRun(c, form, err)
	}
	return seeOther(c, links.Run(ctx, c.Param("id"))+"#timeline")
}

func (s *Server) finishRun(c echo.Context) error {
	ctx, by := asked(c)
	if _, err := s.app.Quality.FinishRun(ctx, by, c.Param("id")); err != nil {
		return s.showRun(c, ui.Form{}, err)
	}
	return seeOther(c, links.Run(ctx, c.Param("id")))
}

func (s *Server) qualityUploadPage(c echo.Context) error {
	return s.showQualityUpload(c, ui.Form{Values: c.QueryParams()}, nil)
}

func (s *Server) showQualityUpload(c echo.Context, form ui.Form, attempt error) error {
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	return show(c, &form, attempt, func() templ.Component { return qualityview.UploadPage(form, services) })
}

func (s *Server) uploadIteration(c echo.Context) error {
	form := ui.Form{Values: url.Values{}}
	r, err := s.gradeIterationUpload(c, form.Values)
	if err != nil {
		return s.showQualityUpload(c, form, err)
	}
	return seeOther(c, links.Iteration(c.Request().Context(), r.ID))
}

func (s *Server) uploadIterationCall(c echo.Context) error {
	r, err := s.gradeIterationUpload(c, url.Values{})
	return api.SendIteration(c, http.StatusCreated, r, err)
}

func (s *Server) gradeIterationUpload(c echo.Context, typed url.Values) (*quality.Result, error) {
	var in uploads.Iteration
	discard, err := receiveUpload(c, s.intake, typed, &in, fileFields{evidenceField: &in.Evidence, "coverage_criteria": &in.Coverage})
	if err != nil {
		return nil, err
	}
	defer discard()
	ctx, by := asked(c)
	return s.app.Uploads.Iteration(ctx, by, &in)
}
