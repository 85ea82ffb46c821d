package web

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/views/links"
	"shipgrade/views/reportview"
	"shipgrade/views/ui"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
)

func (s *Server) reportsGrid(c echo.Context) error {
	ctx, by := asked(c)
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	grid := &reportview.List{List: ui.List{Filter: ui.Form{Values: c.QueryParams()}, Services: services}}
	var q reports.Query
	var page app.Page[report.Summary]
	if err = fields.DecodeValues(c.QueryParams(), &q); err == nil {
		page, err = s.app.Reports.Summaries(ctx, by, q)
	}
	grid.Reports, grid.Next = page.Items, page.Next
	return show(c, &grid.Filter, err, func() templ.Component { return reportview.ListPage(grid) })
}

func (s *Server) readinessTab(c echo.Context) error { return s.showReadiness(c, ui.Form{}, nil) }

// showReadiness shows a report, with the reason if an action on it was refused.
func (s *Server) showReadiness(c echo.Context, form ui.Form, attempt error) error {
	ctx, by := asked(c)
	r, err := s.app.Reports.Readiness(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	v := reportview.Readiness{
		Report: r.Report, AwaitsAnalysis: r.AwaitsAnalysis, LastReady: r.LastReady, Dropped: r.Dropped, Form: form,
		Grades: each(r.Grades, func(e db.GradeEntry) reportview.GradeEntry { return reportview.GradeEntry(e) }),
	}
	return show(c, &v.Form, attempt, func() templ.Component { return reportview.ReadinessPage(v) })
}

func (s *Server) backToReport(c echo.Context, form ui.Form, err error) error {
	if err != nil {
		return s.showReadiness(c, form, err)
	}
	return seeOther(c, links.Report(c.Request().Context(), c.Param("id")))
}

func (s *Server) reanalyze(c echo.Context) error {
	ctx, by := asked(c)
	_, err := s.app.Grading.Reanalyze(ctx, by, c.Param("id"))
	return s.backToReport(c, ui.Form{}, err)
}

func (s *Server) withdraw(c echo.Context) error {
	ctx, by := asked(c)
	var in app.WithdrawInput
	form, err := posted(c, &in)
	if err == nil {
		_, err = s.app.Grading.Withdraw(ctx, by, c.Param("id"), in)
	}
	return s.backToReport(c, form, err)
}

func (s *Server) restore(c echo.Context) error {
	ctx, by := asked(c)
	_, err := s.app.Grading.Restore(ctx, by, c.Param("id"))
	return s.backToReport(c, ui.Form{}, err)
}
