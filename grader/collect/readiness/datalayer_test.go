package readiness

import (
	"fmt"
	"strings"
	"testing"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/collect/datalayer"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

// postgresLog writes a line for each statement, and for "SQL ! MESSAGE" also its error.
func postgresLog(statements ...string) string {
	log := "[1] LOG:  database system is ready to accept connections\n"
	for _, s := range statements {
		sql, failure, failed := strings.Cut(s, " ! ")
		log += "[2] LOG:  statement: " + sql + "\n"
		if failed {
			log += "[2] ERROR:  " + failure + "\n[2] STATEMENT:  " + sql + "\n"
		}
	}
	return log
}

func comparingSQL(recorded string, replayed ...string) collect.Request {
	return loadRequest(replayed, recorded)
}

func TestEachWayForStatementsToDifferIsOneFinding(t *testing.T) {
	const read, write, zero = "SELECT a FROM t", "DELETE FROM t", " ! division by zero"
	recorded := postgresLog(read, read+zero, write)
	for _, c := range []struct {
		replayed      []string
		passed, total int64
		findings      []string
	}{
		{[]string{write, read + zero, read, "-- ping"}, 3, 3, nil},
		{[]string{read, read, write}, 3, 3, nil},
		{[]string{read, read, write, write}, 3, 4, []string{"1 extra_statement: " + write}},
		{[]string{read, read, write, "SELECT 1", "SELECT 2"}, 3, 5, []string{"2 new_statement: SELECT ?"}},
		{[]string{read, write}, 2, 3, []string{"1 missing_statement: " + read}},
		{[]string{read + zero, read + zero, write}, 2, 3, []string{"1 new_error: " + read}},
		{[]string{read, read + " ! deadlock detected", write}, 2, 3, []string{"1 new_error: " + read}},
		{[]string{read, read, write + zero, write}, 3, 4, []string{"1 extra_statement, new_error: " + write}},
		{nil, 0, 3, []string{"1 missing_statement: " + write, "2 missing_statement: " + read}},
	} {
		collecttest.WantRateOf(t, mustRun(t, comparingSQL(recorded, postgresLog(c.replayed...))).Measurements.DataLayer, c.passed, c.total, c.findings...)
	}
}

func TestARunWithoutItsDatabaseLogDoesNotPass(t *testing.T) {
	got := mustRun(t, comparingSQL(postgresLog("BEGIN"), suite(passing)))
	collecttest.WantRateOf(t, got.Measurements.DataLayer, 0, 1, "1 missing_statement: BEGIN")
	wantNoticeWith(t, got, "Give this run's database log")
}

func TestStatementsWithoutARecordingAreShownButNotGraded(t *testing.T) {
	got := mustRun(t, collect.Request{Evidence: collecttest.NamedInputs("log", postgresLog("SELECT 1", "SELECT 2 ! e"))}).Measurements.DataLayer
	collecttest.Equal(t, got.Cause, grader.NoRecordedSQL)
	collecttest.Equal(t, got.Shapes, []grader.Shape{{Shape: "SELECT ?", Replayed: 2, Errors: 1}})
}

func TestOneLogInTwoFormatsCountsOnceButTwoLogsAddUp(t *testing.T) {
	const asJSON = `{"error_severity": "LOG", "message": "statement: SELECT 1"}`
	log := postgresLog("SELECT 1")
	collecttest.WantRateOf(t, mustRun(t, comparingSQL(log, log, asJSON)).Measurements.DataLayer, 1, 1)
	collecttest.WantRateOf(t, mustRun(t, comparingSQL(log, asJSON, log, postgresLog("SELECT 2"))).Measurements.DataLayer, 1, 2, "1 extra_statement: SELECT ?")
}

func TestNoDataFromAStatementOrItsErrorIsKept(t *testing.T) {
	got := mustRun(t, comparingSQL(postgresLog("BEGIN"), postgresLog(
		`SELECT f('opensesame') /* opensesame */ ! invalid input syntax for type uuid: "opensesame"`, "SELECT g() ! refused opensesame")))
	if text := fmt.Sprintf("%+v", got.Measurements.DataLayer); strings.Contains(text, "opensesame") || !strings.Contains(text, "for type uuid") {
		t.Error(text)
	}
}

func TestAReplaysStatementsDoNotHideTheCallsThatMissedTheirMock(t *testing.T) {
	m, file := newMockFidelity(datalayer.NewPorts().LostWrites), &collect.Source{}
	m.Listen(file)
	testkit.Must(t, file.Sink.MockedCalls.Send(evidence.MockedCall{Protocol: "grpc", Mock: evidence.MockMissed}))
	for _, s := range []evidence.Statement{
		{Mock: evidence.MockMatched}, {Mock: evidence.MockMatched}, {Mock: evidence.MockMissed}, {}, {Mock: evidence.MockMissed, Replay: evidence.Replay{Pass: 2, Chaos: true}},
	} {
		s.SQL, s.Dependency = "SELECT 1", "db"
		testkit.Must(t, file.Sink.Statements.Send(s))
	}
	got, err := m.Measure(&collect.Notices{})
	testkit.Must(t, err)
	collecttest.WantRateOf(t, got.MockFidelity, 2, 4, "1 no_match: db · SELECT ?", "1 no_match: grpc")
	collecttest.Equal(t, got.MockFidelity.Parts, []grader.Part{{Name: "database", Passed: 2, Total: 3}, {Total: 1}})
}

func TestALostWriteCountsAgainstTheDatabaseMock(t *testing.T) {
	got, err := newMockFidelity(func() []grader.Finding {
		return []grader.Finding{{Check: grader.CheckWriteLost, Endpoint: "POST /a", Field: "COMMIT", Count: 2}}
	}).Measure(&collect.Notices{})
	testkit.Must(t, err)
	collecttest.WantRateOf(t, got.MockFidelity, 0, 2, "2 write_lost: POST /a · COMMIT")
}

func TestMockOutcomesGiveTheRateWithoutRecordedStatements(t *testing.T) {
	d, file := datalayer.NewLogs(datalayer.NewPorts()), &collect.Source{}
	d.Listen(file)
	for _, mock := range []evidence.MockOutcome{evidence.MockMatched, evidence.MockMissed, evidence.MockPassthrough, ""} {
		testkit.Must(t, file.Sink.Statements.Send(evidence.Statement{SQL: "SELECT 1", Mock: mock, TraceID: "t" + string(mock)}))
	}
	got, err := d.Measure(&collect.Notices{})
	testkit.Must(t, err)
	collecttest.WantRateOf(t, got.DataLayer, 1, 3, "1 no_match: SELECT ?", "1 passthrough: SELECT ?")
	collecttest.Equal(t, got.DataLayer.Findings[0].Traces, []string{"tno_match"})
	collecttest.Equal(t, got.DataLayer.LeftOut, []grader.LeftOut{{Reason: "statements that no mock saw", Count: 1}})
}
