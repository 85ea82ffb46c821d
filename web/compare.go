package web

import (
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/views/links"
	"shipgrade/views/reportview"
	"shipgrade/web/app/reports"
)

func (s *Server) comparePage(c echo.Context) error {
	ctx, by := caller(c)
	if link, err := url.Parse(strings.TrimSpace(c.QueryParam("link"))); err == nil && link.Path != "" {
		rest := link.Path
		if _, after, isLink := strings.Cut(rest, "/reports/"); isLink {
			rest = after
		}
		id, _, _ := strings.Cut(rest, "/")
		return seeOther(c, links.WithQuery(links.URL(ctx, "reports", c.Param("id"), "compare"), url.Values{"with": {id}}))
	}
	r, err := s.app.Reports.Readiness(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	others, err := s.app.Reports.Summaries(ctx, by, reports.Query{Service: r.Report.Service})
	if err != nil {
		return err
	}
	v := &reportview.Compare{Report: r.Report, Others: others.Items, Form: queryForm(c)}
	q := reports.CompareQuery{With: c.QueryParam("with"), Family: grader.Family(c.QueryParam("family")), InOrder: true}
	v.Result, err = s.app.Reports.Compare(ctx, by, r.Report.ID, q)
	if isFieldError(err, "with") && c.QueryParam("with") == "" {
		// Nobody asked for anything wrong: there is only no Ready report to start from.
		v.NoReady, err = true, nil
	}
	return show(c, &v.Form, err, reportview.ComparePage(v))
}
