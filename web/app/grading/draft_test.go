package grading_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/report"
	"shipgrade/grader/testkit"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/app/configs"
	"shipgrade/web/app/reports"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

// many is the fewest findings that are written in more than one step.
const many = db.FindingsAtOnce + 1

// A cluster is two servers on one database. The first can be stopped halfway through writing findings.
type cluster struct {
	*testing.T
	server, other *workflows.Set
	store         *db.DB
	sql           *sql.DB
	now           time.Time
	// halfway runs once, when the server next looks at its clock with a first step's findings written.
	halfway func()
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	location := dbtest.New(t)
	c := &cluster{T: t, now: time.Date(2026, 10, 24, 12, 0, 0, 0, time.UTC), store: dbtest.Open(t, location), sql: dbtest.SQL(t, location)}
	c.other = workflows.New(dbtest.Open(t, location), workflows.Options{Now: func() time.Time { return c.now }})
	c.server = workflows.New(c.store, workflows.Options{Now: func() time.Time {
		if act := c.halfway; act != nil && c.count(`findings JOIN loose_sets ON id = set_id WHERE expires_at <> 0`) == db.FindingsAtOnce {
			c.halfway = nil
			act()
		}
		return c.now
	}})
	t.Cleanup(func() { testkit.Same(t, "nothing was left to do halfway", c.halfway == nil, true) })
	return c
}

func (c *cluster) count(rows string) (n int) {
	testkit.Must(c, c.sql.QueryRow(`SELECT count(*) FROM `+rows).Scan(&n))
	return n
}

// failing has n failed tests, numbered from first, and one that passed.
func failing(build string, first, n int) *wire.SubmitInput {
	rate := &grader.Rate{Passed: 1, Total: int64(n + 1), Parts: []grader.Part{{Name: grader.PartTests, Passed: 1, Total: int64(n + 1)}}}
	for i := range n {
		rate.Findings = append(rate.Findings, grader.Finding{Part: grader.PartTests, Check: grader.CheckTestFailed, Field: fmt.Sprint("case ", first+i), Count: 1})
	}
	return &wire.SubmitInput{Labels: grader.Labels{Service: "orders", Build: build}, Evidence: grader.Evidence{Measurements: &grader.Measurements{Regression: rate}}}
}

func (c *cluster) submit(to *workflows.Set, in *wire.SubmitInput) *report.Report {
	c.Helper()
	r, err := to.Grading.Submit(c.Context(), app.Operator(), in, app.Retry{})
	testkit.Must(c, err)
	return r
}

func (c *cluster) accept(on *workflows.Set, id string, choice grader.Choice) grader.Acceptance {
	c.Helper()
	made, err := on.Acceptances.Accept(c.Context(), app.Operator(), id, acceptances.Input{Choice: choice, Owner: "team", Reason: "Known", Until: "2026-10-30"})
	testkit.Must(c, err)
	return made.Acceptance
}

func (c *cluster) counts(id string) grader.FindingCounts {
	detail, err := c.other.Reports.Family(c.Context(), app.Operator(), id, grader.Regression, reports.FindingQuery{})
	testkit.Must(c, err)
	return detail.Counts
}

// wantSwept checks how many findings are stored after a sweep.
func (c *cluster) wantSwept(findings int) {
	c.Helper()
	testkit.Must(c, c.other.Sweep(c.Context()))
	testkit.Same(c, "findings and loose sets", []int{c.count("findings"), c.count("loose_sets")}, []int{findings, 0})
}

func TestALargeReportShowsNothingUntilItIsWhole(t *testing.T) {
	c := newCluster(t)
	c.halfway = func() { testkit.Same(t, "services and reports", c.count("services")+c.count("reports"), 0) }
	sent := c.submit(c.server, failing("1", 0, many))
	stored, err := c.other.Reports.Get(t.Context(), app.Operator(), sent.ID)
	testkit.Must(t, err)
	testkit.Same(t, "the stored report", stored, sent)
	c.wantSwept(many)
}

func TestALargeReportFollowsWhatChangesWhileItIsWritten(t *testing.T) {
	t.Run("an acceptance", func(t *testing.T) {
		c := newCluster(t)
		first := c.submit(c.other, failing("1", 0, 3))
		c.halfway = func() { c.accept(c.other, first.ID, grader.Choice{Kind: grader.AcceptBaseline}) }
		testkit.Same(t, "findings", c.counts(c.submit(c.server, failing("2", 0, many)).ID), grader.FindingCounts{New: many - 3, Accepted: 3})
	})
	t.Run("a reopening", func(t *testing.T) {
		c := newCluster(t)
		made := c.accept(c.other, c.submit(c.other, failing("1", 0, many)).ID, grader.Choice{Kind: grader.AcceptBaseline})
		c.halfway = func() {
			_, err := c.other.Acceptances.Reopen(t.Context(), app.Operator(), made.ID)
			testkit.Must(t, err)
		}
		r := c.submit(c.server, failing("2", 0, many))
		testkit.Same(t, "verdict", r.Readiness.Verdict, grader.NotReady)
		testkit.Same(t, "findings", c.counts(r.ID), grader.FindingCounts{Still: many})
	})
	t.Run("the config", func(t *testing.T) {
		c := newCluster(t)
		c.halfway = func() {
			advises := config.Config{Readiness: config.Readiness{Families: map[grader.Family]config.Family{grader.Regression: {Role: grader.Advises}}}}
			_, err := c.other.Configs.Save(t.Context(), app.Operator(), configs.SaveInput{Name: db.DefaultConfig, Config: advises})
			testkit.Must(t, err)
		}
		r := c.submit(c.server, failing("1", 0, many))
		testkit.Same(t, "version", r.Config.Version, 2)
		testkit.Same(t, "verdict", r.Readiness.Verdict, grader.NotGraded)
		c.wantSwept(many)
	})
	t.Run("its base", func(t *testing.T) {
		c := newCluster(t)
		c.halfway = func() { c.submit(c.other, failing("1", -1, 3)) }
		testkit.Same(t, "findings", c.counts(c.submit(c.server, failing("2", 0, many)).ID), grader.FindingCounts{New: many - 2, Still: 2, Gone: 1})
	})
}

func TestABusyJobCannotHoldOffALargeReport(t *testing.T) {
	c, tries := newCluster(t), 0
	var another func()
	another = func() {
		tries++
		c.halfway = another
		if tries > 5 {
			t.Fatal("it is still being written")
		}
		c.submit(c.other, failing(fmt.Sprint(tries), 0, 1))
	}
	c.halfway = another
	testkit.Same(t, "verdict", c.submit(c.server, failing("large", 0, many)).Readiness.Verdict, grader.NotReady)
	c.halfway = nil
	c.wantSwept(many + tries)
}

func TestFindingsThatWereHalfWrittenAreDeleted(t *testing.T) {
	t.Run("at the next sweep if the request ends", func(t *testing.T) {
		c := newCluster(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c.halfway = cancel
		_, err := c.server.Grading.Submit(ctx, app.Operator(), failing("1", 0, many), app.Retry{})
		testkit.Same(t, "canceled", errors.Is(err, context.Canceled), true)
		c.wantSwept(0)
	})
	t.Run("later if the server stands still, which then stores nothing", func(t *testing.T) {
		c := newCluster(t)
		c.halfway = func() {
			testkit.Must(t, c.other.Sweep(t.Context()))
			testkit.Same(t, "findings while it may be alive", c.count("findings"), db.FindingsAtOnce)
			c.now = c.now.Add(reports.StageLife + time.Second)
			c.wantSwept(0)
		}
		_, err := c.server.Grading.Submit(t.Context(), app.Operator(), failing("1", 0, many), app.Retry{})
		testkit.Same(t, "busy", errors.Is(err, app.ErrBusy), true)
		testkit.Same(t, "reports and findings", c.count("reports")+c.count("findings"), 0)
	})
}

func TestALargeAcceptanceShowsAtOnceAndMissesNoOther(t *testing.T) {
	c := newCluster(t)
	r := c.submit(c.server, failing("1", 0, many+1))
	c.halfway = func() {
		testkit.Same(t, "accepted halfway", c.counts(r.ID).Accepted, 0)
		c.accept(c.other, r.ID, grader.Choice{Finding: r.Measurements.Regression.Findings[0].Key})
	}
	c.accept(c.server, r.ID, grader.Choice{Kind: grader.AcceptBaseline})
	testkit.Same(t, "findings", c.counts(r.ID), grader.FindingCounts{Accepted: many + 1})
	testkit.Same(t, "grades", c.count("grades"), 3)
	c.wantSwept(many + 1)
}

func TestALargeReportIsReanalyzedInSteps(t *testing.T) {
	c := newCluster(t)
	c.submit(c.server, failing("1", 0, 1))
	in := failing("2", 0, many)
	in.Grade = new(false)
	id := c.submit(c.server, in).ID
	c.halfway = func() { testkit.Same(t, "findings halfway", c.counts(id), grader.FindingCounts{Still: many}) }
	_, err := c.server.Grading.Reanalyze(t.Context(), app.Operator(), id)
	testkit.Must(t, err)
	testkit.Same(t, "findings", c.counts(id), grader.FindingCounts{New: many - 1, Still: 1})
	c.wantSwept(many + 1)
}
