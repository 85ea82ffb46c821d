package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/views/reportview"
	"shipgrade/views/ui"
	"shipgrade/web/app/reports"
)

func (s *Server) familyPage(c echo.Context) error {
	ctx, by := asked(c)
	var q reports.FindingQuery
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	family := grader.Family(c.Param("family"))
	d, err := s.app.Reports.Family(ctx, by, c.Param("id"), family, q)
	if err != nil {
		return err
	}
	info, _ := family.Info()
	return render(c, http.StatusOK, reportview.FamilyPage(&reportview.Family{
		Info: info, Report: d.Report, Grade: d.Grade, Explanation: d.Explanation, Steps: d.Steps,
		Filter: ui.Form{Values: c.QueryParams()}, ComparedWith: d.ComparedWith, Counts: d.Counts, Findings: d.Findings, Next: d.Next,
		Accepted: each(d.Accepted, func(g reports.AcceptedGroup) reportview.AcceptedGroup { return reportview.AcceptedGroup(g) }),
		History:  d.History, EarlierTiming: d.EarlierTiming, MayAccept: d.MayAccept, Policy: d.Policy,
	}))
}
