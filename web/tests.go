package web

import (
	"strings"

	"github.com/labstack/echo/v4"

	"shipgrade/grader/fields"
	"shipgrade/grader/testhistory"
	"shipgrade/views/links"
	"shipgrade/views/testview"
	"shipgrade/views/ui"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/tests"
)

func (s *Server) testsPage(c echo.Context, q tests.Query) error {
	ctx, by := caller(c)
	overview, err := s.app.Services.Overview(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	q.Job, q.Limit = nil, 0
	untrim(c, "job")
	if job := c.QueryParam("job"); job != "" {
		q.Job = new(strings.TrimPrefix(job, testview.UnnamedJob))
	}
	tab, err := s.app.Tests.Tab(ctx, by, overview.Name, q)
	v := &testview.List{
		Service: statusView(overview), Filter: queryForm(c), Show: tab.Show, Counts: tab.Counts, Jobs: tab.Jobs,
		Tests: tab.Items, Quarantined: tab.Quarantined, Next: tab.Next,
	}
	return show(c, &v.Filter, err, testview.ListPage(v))
}

func (s *Server) showTest(c echo.Context, form ui.Form, formErr error) error {
	ctx, by := caller(c)
	var q tests.TestQuery
	untrim(c, "job", "suite", "name")
	if err := fields.DecodeValues(c.QueryParams(), &q); err != nil {
		return err
	}
	overview, err := s.app.Services.Overview(ctx, by, c.Param("name"))
	if err != nil {
		return err
	}
	d, err := s.app.Tests.Get(ctx, by, overview.Name, q)
	if err != nil {
		return err
	}
	if formErr == nil {
		form.Values = s.suggestedTerms(by, d.Policy)
		if d.Flaky() {
			form.Values.Set("reason", d.Line)
		}
	}
	v := &testview.Test{
		Test: d.Test, Service: statusView(overview), Form: form, Acceptances: d.Acceptances, Steadiness: d.Steadiness,
		Messages:   convertAll(d.Messages, func(m tests.Message) testview.Message { return testview.Message(m) }),
		AcceptFrom: d.AcceptFrom, FindingKey: d.FindingKey, Policy: d.Policy,
	}
	return show(c, &v.Form, formErr, testview.TestPage(v))
}

func (s *Server) quarantine(c echo.Context, in acceptances.Input, form ui.Form) error {
	ctx, by := caller(c)
	if _, err := s.app.Acceptances.Accept(ctx, by, form.Get("report"), in); err != nil {
		return s.showTest(c, form, err)
	}
	return seeOther(c, links.WithQuery(links.URL(ctx, "services", c.Param("name"), "test"), c.QueryParams()))
}

func (s *Server) testOfFinding(c echo.Context) error {
	ctx, by := caller(c)
	service, q, err := s.app.Tests.OfFinding(ctx, by, c.Param("id"), c.QueryParam("key"))
	if err != nil {
		return err
	}
	return seeOther(c, links.Test(ctx, service, q.Job, testhistory.Name{Suite: q.Suite, Name: q.Name}))
}
