package tests

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/testhistory"
	"shipgrade/web/app"
)

// Workflows read the history of a service's tests.
type Workflows struct{ *app.Env }

// Query picks a page of a service's tests.
type Query struct {
	Show   testhistory.View `json:"show" validate:"omitempty,oneof=all flaky failing slow slowing skipped"`
	Search string           `json:"q" validate:"max=200,text"`
	// Job is nil for the listedJobs that sent tests last.
	Job   *string `json:"job" validate:"omitnil,max=200,text"`
	After int     `json:"after" validate:"gte=0,lte=100000000"`
	Limit int     `json:"limit" validate:"gte=0,lte=200"`
}

// listedJobs bounds what one page costs.
const listedJobs = 20

// List is a page of tests.
type List struct {
	app.Page[*testhistory.Test]
	// Total counts those of every page.
	Total int
	// Jobs lists all that have sent tests, the one that did so last first.
	Jobs []string
}

// List returns a page of a service's tests. A test that several jobs run is listed for each.
func (wf *Workflows) List(ctx context.Context, by app.Actor, name string, q Query) (List, error) {
	var windows []*testhistory.Window
	list, err := app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (list List, err error) {
		list.Jobs, err = tx.TestJobs(ctx, service.ID)
		jobs := list.Jobs[:min(len(list.Jobs), listedJobs)]
		if q.Job != nil {
			jobs = []string{*q.Job}
		}
		err, windows = cmp.Or(err, fields.Check(q).Err()), make([]*testhistory.Window, len(jobs))
		for i := 0; err == nil && i < len(jobs); i++ {
			windows[i], err = loadWindow(ctx, tx, service, jobs[i])
		}
		return list, err
	})
	if err != nil {
		return list, err
	}
	size := cmp.Or(q.Limit, app.PageSize)
	list.Items, list.Total = testhistory.List(windows, cmp.Or(q.Show, testhistory.All), q.Search, q.After, size)
	if q.After+size < list.Total {
		list.Next = strconv.Itoa(q.After + size)
	}
	return list, nil
}

// TestQuery names a test of one job.
type TestQuery struct {
	Job   string `json:"job" validate:"max=200,text"`
	Suite string `json:"suite" validate:"max=1000,text"`
	Name  string `json:"name" validate:"max=1000,text"`
}

// Detail is all that is known of one test.
type Detail struct {
	*testhistory.Test
	Line string `json:"history"`
	// Points are its runs, newest first.
	Points []testhistory.Point `json:"points"`
	// Messages are those of its newest failures, each once, newest first.
	Messages []Message `json:"messages"`
	// FindingKey is that of its failure, by which it is accepted.
	FindingKey string `json:"finding_key"`
}

// Message is one way in which a test has failed.
type Message struct {
	Detail string `json:"detail"`
	Count  int    `json:"count"`
	// ReportID is the newest report that has it.
	ReportID string `json:"report_id"`
}

// readFailures is how many of a test's failures its messages are read from.
const readFailures = 30

// Get returns one test, or ErrNotFound if none of its job's recent reports has it.
func (wf *Workflows) Get(ctx context.Context, by app.Actor, name string, q TestQuery) (Detail, error) {
	return app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (d Detail, err error) {
		window, err := loadWindow(ctx, tx, service, q.Job)
		if err = cmp.Or(fields.Check(q).Err(), err); err != nil {
			return d, err
		}
		test := testhistory.Name{Suite: q.Suite, Name: q.Name}
		d.Test = window.Find(test)[test]
		d.Line, d.Points, d.FindingKey = d.Test.Line(""), d.Test.Points(), grader.TestKey(grader.CheckTestFailed, test)
		if len(d.Points) == 0 {
			return d, app.Errorf(app.ErrNotFound, "No recent report of that job has the test %q.", test.String())
		}
		d.Messages, err = messages(ctx, tx, test, d.Points)
		return d, err
	})
}

func messages(ctx context.Context, tx *db.Tx, test testhistory.Name, points []testhistory.Point) (list []Message, err error) {
	checks := map[testhistory.Outcome]string{testhistory.Failed: grader.CheckTestFailed, testhistory.Retried: grader.CheckFlaky}
	points = slices.DeleteFunc(slices.Clone(points), func(p testhistory.Point) bool { return checks[p.Outcome] == "" })
	for _, p := range points[:min(len(points), readFailures)] {
		found, err := tx.Findings(ctx, db.FindingFilter{ReportID: p.ReportID, Family: grader.Regression, Key: grader.TestKey(checks[p.Outcome], test)}, 1)
		if err != nil {
			return nil, err
		} else if len(found) == 0 {
			continue
		}
		detail := found[0].Finding.Detail
		if at := slices.IndexFunc(list, func(m Message) bool { return m.Detail == detail }); at >= 0 {
			list[at].Count++
		} else {
			list = append(list, Message{detail, 1, p.ReportID})
		}
	}
	return list, nil
}
