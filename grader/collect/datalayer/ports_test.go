package datalayer

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

const read, write, count = "SELECT a FROM t", "DELETE FROM t", "SELECT count(*) FROM t"

// comparison feeds both collectors a recording, and then the passes of a replay.
type comparison struct {
	t     *testing.T
	run   *collect.Run
	ports *Ports
	logs  *Logs
	sink  *evidence.Sink
	pass  evidence.Replay
	// now is the clock, and reads goes into the next call.
	now   time.Time
	reads int
	// method and status are those of the calls, and mock the outcome of the statements.
	method string
	status int
	mock   evidence.MockOutcome
}

func recording(t *testing.T, lines ...string) *comparison {
	return recordingOf(t, http.MethodGet, lines...)
}

func recordingOf(t *testing.T, method string, lines ...string) *comparison {
	c := &comparison{method: method, status: http.StatusOK, t: t, run: collect.NewRun(t.Context(), &collect.Request{}), ports: NewPorts(), now: time.Unix(1_700_000_000, 0)}
	c.logs = NewLogs(c.ports)
	c.open(collect.Recording)
	return c.send(lines...)
}

func (c *comparison) open(as collect.Role) {
	file := &collect.Source{Role: as}
	c.run.Route(file)
	c.ports.Listen(file)
	c.logs.Listen(file)
	c.sink = &file.Sink
}

func (c *comparison) replay(lines ...string) *comparison {
	if c.pass.Pass == 0 {
		c.open(collect.ThisRun)
		testkit.Must(c.t, c.sink.StatementLogs.Send(evidence.StatementLog{Dependency: "db"}))
	}
	c.pass = evidence.Replay{Pass: c.pass.Pass + 1, Chaos: c.pass.Chaos}
	return c.send(lines...)
}

// send takes a call as "/path: SQL; SQL", a statement outside any call as "SQL", and a second's pause as "".
func (c *comparison) send(lines ...string) *comparison {
	for _, line := range lines {
		path, statements, _ := strings.Cut(line, ":")
		switch start := c.tick(); {
		case line == "":
			c.now = c.now.Add(time.Second)
		case line[0] != '/':
			c.statement(line, start)
		default:
			for sql := range strings.FieldsFuncSeq(statements, func(r rune) bool { return r == ';' }) {
				c.statement(sql, c.tick())
			}
			c.call(path, start, c.tick())
		}
	}
	return c
}

func (c *comparison) tick() time.Time {
	c.now = c.now.Add(time.Millisecond)
	return c.now
}

// statement takes "SQL ! miss" and "SQL ! ERROR" too.
func (c *comparison) statement(text string, at time.Time) {
	s := evidence.Statement{Dependency: "db", Mock: c.mock, Start: at, Replay: evidence.Replay{Pass: c.pass.Pass, Chaos: c.pass.Chaos}, TraceID: evidence.TraceIDInSQL(text)}
	s.SQL, s.Error, _ = strings.Cut(text, " ! ")
	if s.Error == "miss" {
		s.Error, s.Mock, s.Nearest = "", evidence.MockMissed, &evidence.Nearest{Call: read, Differences: []string{"$1 is 2, recorded 1"}}
	}
	testkit.Must(c.t, c.sink.Statements.Send(s))
}

func trace(pass, call int) string { return fmt.Sprintf("a%015d%016d", pass, call) }

func (c *comparison) call(path string, start, end time.Time) {
	e := &evidence.Exchange{Method: c.method, URL: &url.URL{Path: path}, Status: c.status, Start: start, Millis: end.Sub(start).Seconds() * 1000}
	e.Request.Header = http.Header{"B3": {trace(c.pass.Pass, c.pass.Of)}}
	if c.pass.Pass > 0 {
		e.Replay = c.pass
		e.Replay.Reads, c.reads = c.reads, 0
	}
	c.pass.Of++
	testkit.Must(c.t, c.sink.Exchanges.Send(e))
}

func (c *comparison) measure() (*grader.Rate, []string) {
	var sum grader.Measurements
	var notices collect.Notices
	for _, collector := range []collect.Collector{c.ports, c.logs} {
		measured, err := collector.Measure(&notices)
		testkit.Must(c.t, err)
		if measured != nil {
			sum.Add(measured)
		}
	}
	return sum.DataLayer, notices.List()
}

func (c *comparison) want(passed, total int64, findings ...string) *grader.Rate {
	c.t.Helper()
	rate, _ := c.measure()
	collecttest.WantRateOf(c.t, rate, passed, total, findings...)
	return rate
}

func TestEachWayForAReplayToDifferIsOneFindingOnItsEndpoint(t *testing.T) {
	const zero = " ! division by zero"
	for _, c := range []struct {
		list, item    string
		passed, total int64
		findings      []string
	}{
		{read + ";" + write, read + zero, 3, 3, nil},
		{write, read + ";" + read, 3, 3, nil},
		{read + ";" + write + ";" + read + ";" + read, read, 3, 5, []string{"2 extra_statement: GET /list · " + read}},
		{read + ";" + write, read + ";" + count, 3, 4, []string{"1 new_statement: GET /item · " + count}},
		{read + ";" + write, "", 2, 3, []string{"1 missing_statement: GET /item · " + read}},
		{read + ";" + write + zero, read, 2, 3, []string{"1 new_error: GET /list · " + write}},
		{read + ";" + write, read + " ! miss", 2, 3, []string{"1 no_match: GET /item · " + read}},
		{read + ";" + write + ";" + write + ";" + write + " ! miss", read, 3, 5, []string{"2 extra_statement, no_match: GET /list · " + write}},
		{read + ";" + count + " ! miss", read, 2, 4, []string{"1 missing_statement: GET /list · " + write, "1 new_statement, no_match: GET /list · " + count}},
		{"", "", 0, 3, []string{"1 missing_statement: GET /item · " + read, "1 missing_statement: GET /list · " + write, "1 missing_statement: GET /list · " + read}},
	} {
		recording(t, "/list:"+read+";"+write, "/item:"+read+zero).replay("/list:"+c.list, "/item:"+c.item).want(c.passed, c.total, c.findings...)
	}
}

func TestAFindingHasTheTracesOfItsOwnCallsAndExplainsItself(t *testing.T) {
	rate, _ := recording(t, "/a:"+read, "/a:"+read, "/a:"+read+";"+write, "/a:"+write).
		replay("/a:"+read, "/a:"+read+strings.Repeat(";"+read+" ! miss", 5), "/a:"+read, "/a:"+write).measure()
	slices.SortFunc(rate.Findings, func(a, b grader.Finding) int { return strings.Compare(a.Check, b.Check) })
	collecttest.Equal(t, [][]string{rate.Findings[0].Traces, rate.Findings[1].Traces}, [][]string{{trace(1, 1)}, {trace(1, 2)}})
	collecttest.Equal(t, rate.Findings[0].Detail, "The recording ran it 3 times, and this run 8 times. That is 5 more in 4 calls of this endpoint, as with a query in a loop (N+1). "+
		"The database mock had no answer for it. The nearest recorded statement is SELECT a FROM t ($1 is 2, recorded 1).")
}

func TestEachPassIsComparedOnItsOwnAndAChaosPassWithNothing(t *testing.T) {
	c := recording(t, "/a:"+read).replay("/a:" + read).replay("/a:" + read + ";" + read).replay("/a:")
	c.pass.Chaos = true
	rate := c.replay("/a:"+count).want(2, 4, "1 extra_statement: GET /a · "+read, "1 missing_statement: GET /a · "+read)
	collecttest.Equal(t, rate.Shapes, []grader.Shape{{Shape: read, Recorded: 3, Replayed: 3}})
}

func TestStartUpCountsOnlyWhereTheMockMissed(t *testing.T) {
	recording(t, write, "/a:"+read).replay("/a:"+read).want(1, 1)
	recording(t, write, "/a:"+read).replay("/a:"+write+";"+read).want(2, 2)
	recording(t, "/a:"+write+";"+read).replay(write, "/a:"+read).want(1, 1)
	recording(t, "/a:"+read).replay(count+" ! miss", "/a:"+read).want(1, 2, "1 new_statement, no_match: "+count)
}

func TestWhatBothRunsDidAtStartUpExcusesNothingLater(t *testing.T) {
	recording(t, write, "/a:"+write+";"+read).replay(write, "/a:"+read).want(1, 2, "1 missing_statement: GET /a · "+write)
	recording(t, write, "/a:"+read).replay(write, "/a:"+write+";"+read).want(1, 2, "1 extra_statement: GET /a · "+write)
}

func TestATimersStatementsMayBeFewerButNotWithoutEnd(t *testing.T) {
	for _, recorded := range [][]string{{"/a:" + read + ";" + count, "", count}, {count, "", count, "/a:" + read + ";" + count}} {
		recording(t, recorded...).replay("/a:"+read).want(1, 1)
		recording(t, recorded...).replay("/a:"+read+";"+count+";"+count).want(3, 3)
		if rate, _ := recording(t, recorded...).replay("/a:" + read + strings.Repeat(";"+count, 20)).measure(); len(rate.Findings) != 1 {
			t.Errorf("a loop of the timer's statement gave %v", rate.Findings)
		}
	}
}

func TestWorkJustAfterAnAnswerBelongsToItsCall(t *testing.T) {
	recording(t, "/a:"+read, write, "/b:"+read).replay("/a:"+read, "/b:"+read+";"+write).want(3, 3)
	recording(t, "/a:"+read, write, "/b:"+read).replay("/a:"+read, "/b:"+read).want(2, 3, "1 missing_statement: GET /a · "+write)
}

func TestEachFurtherReadOfAPollMayRunItsStatementsAgain(t *testing.T) {
	for reads, findings := range map[int][]string{1: {"1 extra_statement: GET /job · " + read}, 2: nil} {
		c := recording(t, "/job:"+read)
		c.reads = reads
		c.replay("/job:"+read+";"+read+";"+read).want(3-int64(len(findings)), 3, findings...)
	}
}

func TestADatabaseWithNoPortInTheReplayIsNotGraded(t *testing.T) {
	c := recording(t, "/a:"+read)
	c.open(collect.ThisRun)
	c.pass = evidence.Replay{Pass: 1}
	if rate, notices := c.send("/a:").measure(); rate != nil || len(notices) != 1 || !strings.Contains(notices[0], "--dependency db=PORT") {
		t.Errorf("got %v and %q", rate, notices)
	}
}

func TestWithNoRecordedStatementsAnObservedReplayIsShownButNotGraded(t *testing.T) {
	rate, _ := recording(t, "/a:").replay("/a:" + read).measure()
	collecttest.Equal(t, rate.Cause, grader.NoRecordedSQL)
}

func TestATraceCommentNamesTheCallAmongThoseInFlight(t *testing.T) {
	c := recording(t, "/slow:"+read, "/quick:").replay()
	start := c.tick()
	c.statement(read, c.tick())
	c.statement(count+" /*traceparent='00-"+trace(1, 0)+"-00f067aa0ba902b7-01'*/", c.tick())
	c.call("/slow", start, start.Add(time.Second))
	c.call("/quick", start, c.tick())
	c.want(1, 2, "1 new_statement: GET /slow · "+count)
}

// overlapping sends calls from several clients at once. Both /list and /item read, and /slow is nearly always in flight.
func (c *comparison) overlapping(random *rand.Rand, clients, loop int) *comparison {
	free := slices.Repeat([]time.Time{c.now}, clients)
	for n := range 120 {
		slices.SortFunc(free, time.Time.Compare)
		start, kind := free[0], n%4
		step := func() time.Time {
			free[0] = free[0].Add(time.Duration(1+random.IntN([]int{1000, 1000, 1000, 20_000}[kind])) * time.Microsecond)
			return free[0]
		}
		for _, sql := range [][]string{slices.Repeat([]string{read}, 1+loop), {read}, {read, write}, {write}}[kind] {
			c.statement(sql, step())
		}
		c.call([]string{"/list", "/item", "/item", "/slow"}[kind], start, step())
	}
	return c
}

func TestOverlappingCallsRaiseNoAlarmAndALoopAmongThemIsOneFinding(t *testing.T) {
	for seed := range uint64(40) {
		random, clients := rand.New(rand.NewPCG(seed, 0)), 1+int(seed%4)
		recording(t).overlapping(random, clients, 0).replay().overlapping(random, 8, 0).want(150, 150)
		recording(t).overlapping(random, clients, 0).replay().overlapping(random, 8, 3).want(150, 240, "90 extra_statement: GET /list · "+read)
		recording(t).overlapping(random, clients, 3).replay().overlapping(random, 8, 0).want(150, 240, "90 missing_statement: GET /list · "+read)
	}
}
