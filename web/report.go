package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/views/reportview"
	"shipgrade/views/ui"
	"shipgrade/web/app/reports"
)

func (s *Server) reportsPage(c echo.Context) error {
	services, err := s.serviceNames(c)
	if err != nil {
		return err
	}
	page, err := runQuery(c, s.app.Reports.Summaries)
	grid := &reportview.List{List: ui.List{Filter: queryForm(c), Services: services, Next: page.Next}, Reports: page.Items}
	return show(c, &grid.Filter, err, reportview.ListPage(grid))
}

// showReadiness shows a report, with the reason if an action on it was refused.
func (s *Server) showReadiness(c echo.Context, form ui.Form, formErr error) error {
	ctx, by := caller(c)
	r, err := s.app.Reports.Readiness(ctx, by, c.Param("id"))
	if err != nil {
		return err
	}
	v := &reportview.Readiness{
		Report: r.Report, AwaitsAnalysis: r.AwaitsAnalysis, LastReady: r.LastReady, Base: r.Base, Dropped: r.Dropped, Form: form,
		Failures: r.Failures, MeasuredBefore: r.MeasuredBefore, Config: r.Config, MayAccept: r.MayAccept,
		Grades: convertAll(r.Grades, func(e db.GradeEntry) reportview.GradeEntry { return reportview.GradeEntry(e) }),
	}
	return show(c, &v.Form, formErr, reportview.ReadinessPage(v))
}

func (s *Server) familyPage(c echo.Context, q reports.FindingQuery) error {
	ctx, by := caller(c)
	family := grader.Family(c.Param("family"))
	d, err := s.app.Reports.Family(ctx, by, c.Param("id"), family, q)
	if err != nil {
		return err
	}
	info, _ := family.Info()
	return render(c, http.StatusOK, reportview.FamilyPage(&reportview.Family{
		Info: info, Report: d.Report, Grade: d.Grade, Explanation: d.Explanation, Steps: d.Steps, Tallies: d.Tallies, Config: d.Config,
		Filter: queryForm(c), ComparedWith: d.ComparedWith, BaseBranch: d.BaseBranch, Counts: d.Counts, Findings: d.Findings, Next: d.Next,
		AcceptedNext: d.AcceptedNext, StillAccepted: d.StillAccepted,
		Accepted: convertAll(d.Accepted, func(g reports.AcceptedGroup) reportview.AcceptedGroup { return reportview.AcceptedGroup(g) }),
		History:  d.History, EarlierTiming: d.EarlierTiming, MayAccept: d.MayAccept, Policy: d.Policy,
	}))
}
