package web

import (
	"cmp"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/views/qualityview"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/qualityruns"
)

func (s *Server) runsPage(c echo.Context) error {
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	page, err := runQuery(c, s.app.Quality.Runs)
	v := &qualityview.List{List: ui.List{Filter: queryForm(c), Services: services, Next: page.Next}, Runs: page.Items}
	return show(c, &v.Filter, err, qualityview.ListPage(v))
}

func (s *Server) leaderboardPage(c echo.Context) error {
	board, err := runQuery(c, s.app.Quality.Leaderboard)
	filter := queryForm(c)
	return show(c, &filter, err, qualityview.LeaderboardPage(board, &filter))
}

// showIteration shows an iteration, with the reason if an action on it, or its filter, was refused.
func (s *Server) showIteration(c echo.Context, form ui.Form, formErr error) error {
	ctx, by := caller(c)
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
		Result: result, Form: form, Filter: queryForm(c),
		Issues: convertAll(issues.Items, func(i db.Issue) quality.Counted { return i.Counted }), Next: issues.Next,
	}
	blamed := &v.Filter
	if formErr != nil {
		blamed = &v.Form
	}
	return show(c, blamed, cmp.Or(formErr, err), qualityview.IterationPage(v))
}

// showRun shows a run, with the reason if an action on it was refused.
func (s *Server) showRun(c echo.Context, form ui.Form, formErr error) error {
	ctx, by := caller(c)
	var q qualityruns.TimelineQuery
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	timeline, err := s.app.Quality.Timeline(ctx, by, c.Param("id"), q)
	if err != nil {
		return err
	}
	v := &qualityview.RunTimeline{Timeline: timeline, Filter: queryForm(c), Form: form}
	return show(c, &v.Form, formErr, qualityview.RunPage(v))
}
