package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/notify"
	"shipgrade/web/app/workflows"
	"shipgrade/web/wire"
)

// A hook is a webhook whose log a test reads.
type hook struct {
	notify.NewWebhook
	admin *client
	read  int
}

// hook adds a webhook. more holds further keys of the request, each after a comma.
func (c *client) hook(name, url, more string) *hook {
	c.site.t.Helper()
	r := c.api(http.MethodPost, "/webhooks", `{"name": "`+name+`", "url": "`+url+`"`+more+`}`).want(http.StatusCreated)
	return &hook{NewWebhook: decode[notify.NewWebhook](r), admin: c}
}

// log returns the deliveries, oldest first.
func (h *hook) log() []db.Delivery {
	h.admin.site.t.Helper()
	list := decode[struct {
		Deliveries []db.Delivery `json:"deliveries"`
	}](h.admin.api(http.MethodGet, "/webhooks/"+h.ID+"/deliveries", "").want(http.StatusOK)).Deliveries
	slices.Reverse(list)
	return list
}

// wantNews checks the headlines that were queued since it was last called.
func (h *hook) wantNews(after string, want ...string) {
	h.admin.site.t.Helper()
	var got []string
	for _, d := range h.log()[h.read:] {
		got = append(got, d.Headline)
	}
	h.read += len(got)
	equal(h.admin.site.t, "news for "+h.Name+" after "+after, got, want)
}

func newHook(t *testing.T) (*site, *client, *hook) {
	s := newDocumentedSite(t)
	admin := s.token(app.Admin)
	return s, admin, admin.hook("chat", unsentURL, "")
}

const (
	firstReady   = "orders is Ready on main"
	turnedReady  = "orders is Ready on main (was Not ready)"
	turnedBad    = "orders is Not ready on main (was Ready)"
	turnedSilent = "orders has no verdict on main (was Ready)"
)

func TestOnlyAChangeOfVerdictOnTheDefaultBranchIsAnnounced(t *testing.T) {
	_, admin, h := newHook(t)
	admin.submit(run{m: tests(passA)})
	h.wantNews("the first report", firstReady)
	admin.submit(run{branch: "main", m: tests(passB)})
	admin.submit(run{branch: "feature", m: tests(passC)})
	admin.api(http.MethodPost, "/reports", run{rerunOf: "unknown", m: tests(passC)}.json()).want(http.StatusUnprocessableEntity)
	h.wantNews("the same verdict, another branch and a refused report")
	bad := admin.submit(run{branch: "main", m: tests(passC)})
	h.wantNews("a fall", turnedBad)
	admin.accept(bad, terms(worst(bad), 30))
	h.wantNews("an acceptance, which moves no verdict")
	admin.submit(run{m: tests(passC)})
	h.wantNews("the next report", turnedReady)
	admin.api(http.MethodPatch, "/services/orders", `{"default_branch": "trunk"}`).want(http.StatusOK)
	h.wantNews("a default branch that shows the same verdict")
	admin.submit(run{branch: "main", m: failingWith(fault("GET /carts", "$.size", 400))})
	admin.api(http.MethodPatch, "/services/orders", `{"default_branch": "main"}`).want(http.StatusOK)
	h.wantNews("a default branch that shows another", turnedBad)
}

func TestOneJobsReadyIsNotAnnouncedOverAnothersNotReady(t *testing.T) {
	_, admin, h := newHook(t)
	admin.submit(run{build: "v1", job: "api", m: tests(passC)})
	admin.submit(run{build: "v1", job: "ui", m: tests(passA)})
	h.wantNews("both jobs", "orders is Not ready on main")
	admin.submit(run{build: "v1", job: "api", m: tests(passA)})
	h.wantNews("the blocked job passes", turnedReady)
}

func TestStillGradingIsNotAnnouncedButItsTimeOutIs(t *testing.T) {
	s, admin, h := newHook(t)
	admin.submit(run{m: tests(passA)})
	admin.finish(admin.submit(run{}).ID, completed(tests(passA))).want(http.StatusOK)
	admin.submit(run{job: "slow"})
	admin.submit(run{m: tests(passA)})
	s.advance(workflows.DefaultRunTimeout)
	check(t, s.app.Sweep(t.Context()))
	h.wantNews("runs", firstReady)
	s.advance(time.Second)
	check(t, s.app.Sweep(t.Context()))
	check(t, s.app.Sweep(t.Context()))
	h.wantNews("the time-out", turnedSilent)
	admin.submit(run{job: "slow", m: tests(passA)})
	admin.finish(admin.submit(run{}).ID, wire.FinishInput{Status: report.Canceled}).want(http.StatusOK)
	h.wantNews("a pass and a cancellation", "orders is Ready on main (had no verdict)", turnedSilent)
}

func TestAWithdrawalAndItsUndoingAreAnnounced(t *testing.T) {
	_, admin, h := newHook(t)
	first, second := admin.submit(run{m: tests(passC)}), admin.submit(run{m: tests(passA)})
	h.wantNews("two reports", "orders is Not ready on main", turnedReady)
	admin.withdraw(second)
	admin.withdraw(first)
	admin.api(http.MethodPost, "/reports/"+second.ID+"/restore", "").want(http.StatusOK)
	h.wantNews("withdrawals", turnedBad, "orders has no verdict on main (was Not ready)", firstReady)
}

func TestImportedHistoryIsNotAnnounced(t *testing.T) {
	s, admin, h := newHook(t)
	admin.submit(run{started: s.now().Add(-day - time.Second), m: tests(passC)})
	h.wantNews("a report from more than a day ago")
	admin.submit(run{started: s.now().Add(-day + time.Second), m: tests(passA)})
	h.wantNews("one from less than a day ago", firstReady)
	imported := admin.submit(run{job: "old", ungraded: true, m: tests(passC)})
	admin.submit(run{m: tests(passA)})
	h.wantNews("a report that is not to be graded")
	admin.api(http.MethodPost, "/reports/"+imported.ID+"/reanalyze", "").want(http.StatusOK)
	h.wantNews("its grading", turnedBad)
}

func TestAWebhookHearsOfItsServiceAndEventsFromItsCreationOn(t *testing.T) {
	s, admin := siteWithToken(t, app.Admin)
	admin.submit(run{m: tests(passA)})
	verdicts := admin.hook("verdicts", unsentURL, `, "service": "orders", "acceptance_ending": false`)
	endings := admin.hook("endings", unsentURL, `, "service": "orders", "verdict_changed": false`)
	admin.submit(run{m: tests(passA)})
	for _, service := range []string{"orders", "search"} {
		r := admin.submit(run{service: service, m: tests(passC)})
		admin.accept(r, terms(worst(r), 1))
	}
	check(t, s.app.Sweep(t.Context()))
	verdicts.wantNews("two services", turnedBad)
	endings.wantNews("two services", "An acceptance of orders ends after "+daysOn(1)+" (UTC)")
}

func TestAnEndingIsAnnouncedOnceForEachEndDate(t *testing.T) {
	s, admin, h := newHook(t)
	r := admin.submit(run{branch: "feature", m: tests(passC)})
	admin.reopen(admin.accept(r, terms(worst(r), 7))).want(http.StatusOK)
	kept := admin.accept(r, terms(worst(r), 7))
	sweepAt := func(days int, offset time.Duration) {
		s.advanceTo(days, offset)
		check(t, s.app.Sweep(t.Context()))
	}
	sweepAt(4, -time.Millisecond)
	h.wantNews("the last moment before")
	sweepAt(4, 0)
	sweepAt(5, 0)
	h.wantNews("three days before", "An acceptance of orders ends after "+daysOn(7)+" (UTC)")
	admin.extend(kept, 14).want(http.StatusOK)
	sweepAt(10, 0)
	h.wantNews("an extension")
	sweepAt(14, 0)
	h.wantNews("its last day", "An acceptance of orders ends after "+daysOn(14)+" (UTC)")
	late := admin.hook("late", unsentURL, "")
	sweepAt(15, 0)
	late.wantNews("its end")
}

func TestAShardedReportIsAnnouncedWhenItsLastShardArrives(t *testing.T) {
	_, admin, h := newHook(t)
	send := func(shard string) {
		admin.api(http.MethodPost, "/reports", `{"service": "orders", "run_key": "run", "shard_count": 2, "shard": `+shard+
			`, "measurements": {"regression": {"passed": 9, "total": 9}}}`).want(http.StatusCreated)
	}
	send("1")
	h.wantNews("the first shard")
	send("2")
	h.wantNews("the last", firstReady)
}
