package tests

import (
	"cmp"
	"context"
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

	windows []*testhistory.Window
}

// Tab is a List with what the page says around it.
type Tab struct {
	List
	// Show is the view that is listed, and Counts has how many tests the search finds in each.
	Show   testhistory.View
	Counts map[testhistory.View]int
	// Quarantined has those of the page whose failure an acceptance covers on every build.
	Quarantined map[testhistory.Name]bool
}

// Tab is List for a person. Asked for no view and no search, it shows the flaky tests, or else the
// failing ones, or else all.
func (wf *Workflows) Tab(ctx context.Context, by app.Actor, name string, q Query) (Tab, error) {
	var open []grader.Acceptance
	list, err := app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (list List, err error) {
		if open, err = tx.OpenAcceptances(ctx, service.ID, wf.Now()); err != nil {
			return list, err
		}
		return loadList(ctx, tx, service, q)
	})
	tab := Tab{List: list, Show: testhistory.All, Counts: map[testhistory.View]int{}, Quarantined: map[testhistory.Name]bool{}}
	if err != nil {
		return tab, err
	}
	for _, view := range testhistory.Views() {
		_, tab.Counts[view] = testhistory.List(list.windows, view, q.Search, 0, 0)
		if q.Show == "" && q.Search == "" && tab.Counts[view] > 0 && (view == testhistory.Flakiest || view == testhistory.Failing) {
			q.Show = view
		}
	}
	tab.Show = cmp.Or(q.Show, tab.Show)
	tab.fill(q)
	for _, test := range tab.Items {
		tab.Quarantined[test.Name] = isQuarantined(open, grader.TestFinding(grader.CheckTestFailed, test.Name))
	}
	return tab, nil
}

// List returns a page of a service's tests. A test that several jobs run is listed for each.
func (wf *Workflows) List(ctx context.Context, by app.Actor, name string, q Query) (List, error) {
	list, err := app.ViewService(ctx, wf.Env, by, name, func(tx *db.Tx, service db.Service) (List, error) { return loadList(ctx, tx, service, q) })
	if err == nil {
		list.fill(q)
	}
	return list, err
}

func loadList(ctx context.Context, tx *db.Tx, service db.Service, q Query) (list List, err error) {
	list.Jobs, err = tx.TestJobs(ctx, service.ID)
	jobs := list.Jobs[:min(len(list.Jobs), listedJobs)]
	if q.Job != nil {
		jobs = []string{*q.Job}
	}
	err, list.windows = cmp.Or(err, fields.Check(q).Err()), make([]*testhistory.Window, len(jobs))
	for i := 0; err == nil && i < len(jobs); i++ {
		list.windows[i], err = loadWindow(ctx, tx, service, jobs[i])
	}
	return list, err
}

func (l *List) fill(q Query) {
	size := cmp.Or(q.Limit, app.PageSize)
	l.Items, l.Total = testhistory.List(l.windows, cmp.Or(q.Show, testhistory.All), q.Search, q.After, size)
	if q.After+size < l.Total {
		l.Next = strconv.Itoa(q.After + size)
	}
}
