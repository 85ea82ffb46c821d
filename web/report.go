package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/views"
	"shipgrade/web/app"
)

func (s *Server) reportsGrid(c echo.Context) error {
	ctx, by := asked(c)
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	grid := views.Grid{Filter: views.Form{Values: c.QueryParams()}, Services: services}
	var q app.ReportQuery
	var page app.Page[grader.Summary]
	if err = fields.DecodeValues(c.QueryParams(), &q); err == nil {
		page, err = s.app.Summaries(ctx, by, q)
	}
	if status, ok := refused(&grid.Filter, err); ok {
		return render(c, status, views.GridPage(grid))
	} else if err != nil {
		return err
	}
	grid.Reports, grid.Next = page.Items, page.Next
	return render(c, http.StatusOK, views.GridPage(grid))
}

// serviceNames lists the services for a form to offer; none to someone who may not read.
func (s *Server) serviceNames(c echo.Context) ([]string, error) {
	ctx, by := asked(c)
	if !by.Can(app.MayRead) {
		return nil, nil
	}
	services, err := s.app.Services(ctx, by)
	return each(services, func(s db.Service) string { return s.Name }), err
}

func (s *Server) readinessTab(c echo.Context) error {
	return s.showReadiness(c, http.StatusOK, views.Form{})
}

func (s *Server) showReadiness(c echo.Context, status int, form views.Form) error {
	ctx, by := asked(c)
	r, err := s.app.Readiness(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	return render(c, status, views.ReadinessPage(views.Readiness{
		Report: r.Report, AwaitsAnalysis: r.AwaitsAnalysis, Form: form,
		Grades: each(r.Grades, func(e db.GradeEntry) views.GradeEntry { return views.GradeEntry(e) }),
	}))
}

// backToReport shows a report after an action on it, with the reason if the action was refused.
func (s *Server) backToReport(c echo.Context, form views.Form, err error) error {
	if status, ok := refused(&form, err); ok {
		return s.showReadiness(c, status, form)
	} else if err != nil {
		return err
	}
	return seeOther(c, views.ReportURL(c.Request().Context(), c.Param("id")))
}

func (s *Server) reanalyze(c echo.Context) error {
	ctx, by := asked(c)
	_, err := s.app.Reanalyze(ctx, by, c.Param("id"))
	return s.backToReport(c, views.Form{}, err)
}
