package tests

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/testhistory"
	"shipgrade/grader/wording"
	"shipgrade/web/app"
	"shipgrade/web/app/reports"
)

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
	// AcceptFrom is the newest graded report that has that finding, unless the test is in quarantine or
	// the one who asked may not put it there.
	AcceptFrom string `json:"accept_from,omitempty"`
	// Steadiness is set while it is in quarantine.
	Steadiness *testhistory.Steadiness `json:"steadiness,omitzero"`
	// Acceptances are the newest that cover its failure, or did.
	Acceptances []grader.Acceptance `json:"acceptances"`
	Policy      grader.Policy       `json:"-"`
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
		if problems := fields.Check(q); problems != nil {
			return d, problems
		}
		windows := NewWindows(tx)
		window, err := windows.of(ctx, service, q.Job)
		if err != nil {
			return d, err
		}
		test := testhistory.Name{Suite: q.Suite, Name: q.Name}
		d.Test = window.Find(test)[test]
		d.Line, d.Points, d.FindingKey = d.Test.Line(""), d.Test.Points(), grader.TestFinding(grader.CheckTestFailed, test).Key
		if len(d.Points) == 0 {
			return d, app.Errorf(app.ErrNotFound, "No recent report of that job has the test %q.", test.String())
		}
		if d.Messages, err = messages(ctx, tx, test, d.Points); err != nil {
			return d, err
		}
		return d, wf.addQuarantine(ctx, windows, by, service, &d)
	})
}

// OfFinding names the test that a finding of a report is about, and its service.
func (wf *Workflows) OfFinding(ctx context.Context, by app.Actor, reportID, key string) (service string, q TestQuery, err error) {
	service, err = app.View(ctx, wf.Env, by, app.MayRead, func(tx *db.Tx) (string, error) {
		r, err := reports.Find(ctx, tx, by, reportID)
		if err != nil {
			return "", err
		}
		found, err := tx.Findings(ctx, db.FindingFilter{ReportID: r.ID, Family: grader.Regression, Key: key}, 1)
		tests := testsOf(found)
		if key == "" || len(tests) == 0 {
			return "", cmp.Or(err, app.Errorf(app.ErrNotFound, "The report has no failed test with that key."))
		}
		q = TestQuery{Job: r.Job, Suite: tests[0].Suite, Name: tests[0].Name}
		return r.Service, nil
	})
	return service, q, err
}

func messages(ctx context.Context, tx *db.Tx, test testhistory.Name, points []testhistory.Point) (list []Message, err error) {
	checks := map[testhistory.Outcome]string{testhistory.Failed: grader.CheckTestFailed, testhistory.Retried: grader.CheckFlaky}
	points = slices.DeleteFunc(slices.Clone(points), func(p testhistory.Point) bool { return checks[p.Outcome] == "" })
	for _, p := range points[:min(len(points), readFailures)] {
		found, err := tx.Findings(ctx, db.FindingFilter{ReportID: p.ReportID, Family: grader.Regression, Key: grader.TestFinding(checks[p.Outcome], test).Key}, 1)
		if err != nil {
			return nil, err
		} else if len(found) == 0 {
			continue
		}
		detail := found[0].Finding.Detail
		if at := slices.IndexFunc(list, func(m Message) bool { return sameReason(m.Detail, detail) }); at >= 0 {
			list[at].Count++
		} else {
			list = append(list, Message{detail, 1, p.ReportID})
		}
	}
	return list, nil
}

// sameReason looks past what follows the reason, such as a stack whose lines move with every commit.
func sameReason(a, b string) bool {
	a, _ = wording.SplitDetail(a)
	b, _ = wording.SplitDetail(b)
	return a == b
}

// numbered matches a word with a digit in it, such as a time, a port or an id.
var numbered = regexp.MustCompile(`[\w-]*\d[\w-]*`)

// alikeReason also looks past what differs from one run to the next.
func alikeReason(a, b string) bool {
	return sameReason(numbered.ReplaceAllString(a, "0"), numbered.ReplaceAllString(b, "0"))
}
