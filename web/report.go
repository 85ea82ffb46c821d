package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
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
	grid.Reports, grid.Next = page.Items, page.Next
	return show(c, &grid.Filter, err, func() templ.Component { return views.GridPage(grid) })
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
		Report: r.Report, AwaitsAnalysis: r.AwaitsAnalysis, LastReady: r.LastReady, Dropped: r.Dropped, Form: form,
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

func (s *Server) withdraw(c echo.Context) error {
	ctx, by := asked(c)
	var in app.WithdrawInput
	form, err := posted(c, &in)
	if err == nil {
		_, err = s.app.Withdraw(ctx, by, c.Param("id"), in)
	}
	return s.backToReport(c, form, err)
}

func (s *Server) restore(c echo.Context) error {
	ctx, by := asked(c)
	_, err := s.app.Restore(ctx, by, c.Param("id"))
	return s.backToReport(c, views.Form{}, err)
}

func (s *Server) comparePage(c echo.Context) error {
	ctx, by := asked(c)
	if link, err := url.Parse(strings.TrimSpace(c.QueryParam("link"))); err == nil && link.Path != "" {
		rest := link.Path
		if _, after, isLink := strings.Cut(rest, "/reports/"); isLink {
			rest = after
		}
		id, _, _ := strings.Cut(rest, "/")
		return seeOther(c, views.WithQuery(views.URL(ctx, "reports", c.Param("id"), "compare"), url.Values{"with": {id}}))
	}
	r, err := s.app.Readiness(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	others, err := s.app.Summaries(ctx, by, app.ReportQuery{Service: r.Report.Service})
	if err != nil {
		return err
	}
	v := &views.Compare{Report: r.Report, Others: others.Items, Form: views.Form{Values: c.QueryParams()}}
	v.Result, err = s.app.Compare(ctx, by, r.Report.ID, app.CompareQuery{With: c.QueryParam("with")})
	if fieldAtFault(err, "with") && c.QueryParam("with") == "" {
		// Nobody asked for anything wrong: there is only no Ready report to start from.
		v.NoReady, err = true, nil
	}
	return show(c, &v.Form, err, func() templ.Component { return views.ComparePage(v) })
}
