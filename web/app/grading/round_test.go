package grading_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/grader/testkit"
	"shipgrade/web/app"
	"shipgrade/web/app/grading"
	"shipgrade/web/wire"
)

const shardCount = 8

func shardOf(number, count, failures int) *wire.SubmitInput {
	in := failing("1", number*100_000, failures)
	in.ShardInput = wire.ShardInput{RunKey: "5", Shard: number, ShardCount: count}
	return in
}

func (c *cluster) shard(number, failures int) *report.Report {
	return c.submit(c.server, shardOf(number, shardCount, failures))
}

func (c *cluster) runAll(failed ...int) (last *report.Report) {
	for n := 1; n <= shardCount; n++ {
		last = c.shard(n, 1+min(slices.Index(failed, n), 0))
	}
	return last
}

func (c *cluster) decision(by app.Actor, gate bool) grader.Verdict {
	r, err := c.other.Releases.Get(c.Context(), by, "orders", wire.DecisionQuery{ReleaseQuery: wire.ReleaseQuery{Build: "1"}, Gate: gate})
	testkit.Must(c, err)
	return r.Decision.Verdict
}

func (c *cluster) gate() grader.Verdict { return c.decision(app.Actor{Role: app.Submitter}, true) }

func (c *cluster) poll() grader.Verdict { return c.decision(app.Actor{Role: app.Submitter}, false) }

func (c *cluster) page() grader.Verdict {
	return c.decision(app.Actor{Role: app.Member, Person: true}, false)
}

func TestRunningAllShardsAgainMakesTwoReports(t *testing.T) {
	c := newCluster(t)
	c.runAll(3)
	testkit.Same(t, "again", c.runAll().Readiness.Verdict, grader.Ready)
	testkit.Same(t, "and again", c.runAll(5).Readiness.Verdict, grader.NotReady)
	testkit.Same(t, "reports", c.count("reports"), 5)
}

func TestAShardThatFailsOnItsSecondRunEndsReadyAtOnce(t *testing.T) {
	c := newCluster(t)
	c.runAll()
	c.shard(1, 0)
	for n := 2; n < shardCount; n++ {
		c.shard(n, 1)
		if page, poll := c.page(), c.poll(); page != grader.StillGrading || poll == grader.Ready {
			t.Errorf("after shard %d the page says %s and a poll %s", n, page, poll)
		}
	}
	c.shard(shardCount, 0)
	testkit.Same(t, "in the end", c.page(), grader.NotReady)
	testkit.Same(t, "reports, with a poll after each shard", c.count("reports"), 5)
}

func TestSomeShardsThatRunAgainAreGradedForAGateOrAfterASilence(t *testing.T) {
	c := newCluster(t)
	c.runAll(2, 3)
	testkit.Same(t, "the first alone", c.shard(2, 0).Readiness.Verdict, grader.NotReady)
	testkit.Same(t, "the second", c.shard(3, 0).Readiness.Summary, "2 of 8 shards ran again. It is graded once all have, or after 10 minutes in which none has.")
	testkit.Same(t, "the gate", c.gate(), grader.Ready)

	c.shard(4, 1)
	for _, want := range []grader.Verdict{grader.StillGrading, grader.NotReady} {
		c.now = c.now.Add(grading.RoundSilence - time.Second)
		testkit.Must(t, c.other.Sweep(t.Context()))
		testkit.Same(t, "the page", c.page(), want)
	}
	testkit.Same(t, "one that comes much later", c.shard(5, 0).Readiness.Verdict, grader.NotReady)
}

func TestAGateGetsItsVerdictHoweverOftenOthersHaveAsked(t *testing.T) {
	c := newCluster(t)
	c.runAll(1, 2, 3, 4, 5, 6)
	for n := 1; n <= 5; n++ {
		c.shard(n, 0)
		c.poll()
	}
	testkit.Same(t, "with one still failed", c.gate(), grader.NotReady)
	c.shard(6, 0)
	testkit.Same(t, "with all retried", c.gate(), grader.Ready)
}

func TestTheLastShardGetsTheVerdictThoughAGateGradedItFirst(t *testing.T) {
	c := newCluster(t)
	c.submit(c.server, shardOf(1, 2, 0))
	c.halfway = func() { testkit.Same(t, "the gate", c.gate(), grader.NotReady) }
	last := shardOf(2, 2, 2*many)
	for i := range last.Measurements.Regression.Findings { // too long to merge within the transaction
		last.Measurements.Regression.Findings[i].Detail = fmt.Sprint("got ", uint64(i)*0x9e3779b97f4a7c15)
	}
	testkit.Same(t, "the shard", c.submit(c.server, last).Readiness.Verdict, grader.NotReady)
	testkit.Same(t, "reports", c.count("reports"), 1)
	c.wantSwept(2 * many)
}

func TestARerunThatWaitsForShardsCanOnlyBeGivenUp(t *testing.T) {
	c := newCluster(t)
	c.runAll()
	c.shard(1, 0)
	id := c.shard(2, 1).ID
	_, err := c.server.Grading.Finish(t.Context(), app.Operator(), id, &wire.FinishInput{Status: report.Completed, Evidence: failing("1", 0, 0).Evidence}, app.Retry{})
	testkit.Same(t, "conflict", errors.Is(err, app.ErrConflict), true)
	_, err = c.server.Grading.Finish(t.Context(), app.Operator(), id, &wire.FinishInput{Status: report.Canceled}, app.Retry{})
	testkit.Must(t, err)
	testkit.Same(t, "the gate", c.gate(), grader.NotGraded)
	testkit.Same(t, "shards of the next report", len(c.shard(2, 0).Shards.Arrived), 1)
}

func TestLargeShardsAreMergedAgainIfOneChangesMeanwhile(t *testing.T) {
	c := newCluster(t)
	const large = 2 * many
	c.submit(c.server, shardOf(1, 2, 1))
	c.halfway = func() { c.submit(c.other, shardOf(1, 2, 2)) }
	c.submit(c.server, shardOf(2, 2, large))
	testkit.Same(t, "the gate", c.page(), grader.NotReady)
	c.wantSwept(large + 2)
}
