package mock

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

type databaseScene struct {
	*Mocks
	t       *testing.T
	conn    *pgx.Conn
	mu      sync.Mutex
	counted []evidence.Statement
}

func secondOf(n int) time.Time { return time.Date(2026, 1, 1, 0, 0, n, 0, time.UTC) }

// databaseOf mocks statements that were recorded a second apart, from second 1 on.
func databaseOf(t *testing.T, inbound []*evidence.Exchange, recording ...*evidence.SQLCall) *databaseScene {
	t.Helper()
	for i, c := range recording {
		c.Start = secondOf(i + 1)
	}
	s := &databaseScene{t: t}
	s.Mocks = replaytest.Must(Start(slices.Values(inbound), Options{
		SQL: recording, Dependencies: []replay.Dependency{{Name: "db", Port: "0"}}, Replayed: inbound != nil,
		Secret: func(name string) (string, bool) { return "filled", name == "KNOWN" },
		OnSQL: func(c *evidence.SQLCall) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if !c.Chatter {
				s.counted = append(s.counted, c.Statement)
			}
		},
	}))
	t.Cleanup(s.Close)
	return s.reconnect("cache_statement")
}

func (s *databaseScene) reconnect(mode string) *databaseScene {
	s.conn = replaytest.Must(pgx.Connect(s.t.Context(), strings.Replace(s.URL("db"), "//", "//anyone:anything@", 1)+"?default_query_exec_mode="+mode))
	return s
}

// ask returns the values of the first row, or an error's code and message.
func (s *databaseScene) ask(sql string, arguments ...any) string {
	rows, _ := s.conn.Query(s.t.Context(), sql, arguments...)
	values, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refused.Code + " " + refused.Message
	} else if err != nil {
		return "no answer"
	} else if len(values) == 0 {
		return ""
	}
	return strings.TrimSpace(fmt.Sprintln(values[0]...))
}

func (s *databaseScene) want(answer, sql string, arguments ...any) {
	s.t.Helper()
	testkit.Same(s.t, sql, s.ask(sql, arguments...), answer)
}

func (s *databaseScene) misses(sql string, arguments ...any) string {
	s.t.Helper()
	answer := s.ask(sql, arguments...)
	if last := s.seen()[len(s.seen())-1]; !strings.HasPrefix(answer, "0A000 shipgrade: ") || last.Mock != evidence.MockMissed || last.Error != "" {
		s.t.Errorf("%s got %q, and counts as %q with the error %q", sql, answer, last.Mock, last.Error)
	}
	return answer
}

func (s *databaseScene) seen() []evidence.Statement {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counted
}

var recordedSQL = replaytest.SQL

func TestAStatementMatchesByShapeAndValuesHoweverItIsSent(t *testing.T) {
	s := databaseOf(t, nil, recordedSQL("SELECT name FROM users WHERE city = $1 | O'Hare", "ann"), recordedSQL("SELECT name FROM users WHERE city = $1 | Oslo", "bob"))
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		s.reconnect(mode).want("bob", "SELECT name FROM users WHERE city = $1", "Oslo")
		s.want("ann", "SELECT name\n  FROM users /* "+mode+" */ WHERE city = $1", "O'Hare")
		s.misses("SELECT name FROM users WHERE city = $1", "Bergen")
		s.misses("SELECT name FROM users WHERE city = $1", nil)
	}
}

func TestATimeIsTheRecordedOneOrAsFarFromItsStatement(t *testing.T) {
	const since, day = "SELECT n FROM t WHERE at > $1", 24 * time.Hour
	text := func(at time.Time) string { return at.UTC().Format(time.RFC3339) }
	recorded, now := secondOf(30).Add(-7*day), time.Now().Truncate(time.Minute).Add(30*time.Second)
	s := databaseOf(t, nil, recordedSQL(since+" | "+text(recorded), "1"), recordedSQL(since+" AND monthly | 2026-01-01T00:00:00Z", "2"))
	s.want("1", since, text(recorded))
	s.want("1", since, text(now.Add(-7*day+14*time.Hour)))
	s.want("2", since+" AND monthly", text(now.Add(-20*day).Truncate(day)))
	for _, other := range []time.Duration{7 * day, -day} {
		if miss := s.misses(since, text(now.Add(other))); !strings.Contains(miss, "value 1 is") {
			t.Error(miss)
		}
	}
}

func TestAValueThatOnlyALaterCallShowsIsGivenBackAsRecorded(t *testing.T) {
	for shownAt, want := range map[time.Time]string{secondOf(0): orderX, secondOf(2): orderA} {
		call := replaytest.Inbound("GET /n", "", `{"ref": "`+orderA+`"}`)
		call.Start, call.Millis = shownAt, 3000
		s := databaseOf(t, []*evidence.Exchange{call}, recordedSQL("INSERT INTO t VALUES ($1) | "+orderA), recordedSQL("SELECT ref FROM t", orderA),
			recordedSQL("DELETE FROM t WHERE ref = $1 | "+orderA))
		s.want("", "INSERT INTO t VALUES ($1)", orderX)
		s.want(want, "SELECT ref FROM t")
		s.want("", "DELETE FROM t WHERE ref = $1", want)
		s.want("", "DELETE FROM t WHERE ref = $1", orderX)
	}
}

func TestASecretComesBackInTheSpellingOfItsColumn(t *testing.T) {
	const insert, word, secret, bytea = "INSERT INTO t VALUES ($1, $2)", "{{secret:WORD}}", `a"b`, 17
	read := recordedSQL("SELECT * FROM t", word, `\x`+word, `{"k": "`+word+`"}`)
	read.Results[0].Columns[1].Type = bytea
	s := databaseOf(t, nil, recordedSQL(insert+" | "+word+` | \x`+word), read)
	s.want("", insert, secret, `\x612262`)
	s.want(`a"b [97 34 98] {"k": "a\"b"}`, "SELECT * FROM t")
}

func TestACallMayNotMakeAnotherCallsWriteInPlaceOfItsOwn(t *testing.T) {
	const move = "UPDATE t SET owner = $1 WHERE owner = $2"
	var calls []*evidence.Exchange
	writes := []*evidence.SQLCall{recordedSQL(move + " | ann | bob"), recordedSQL(move + " | bob | ann")}
	for i, write := range writes {
		e := replaytest.Inbound("POST /moves", "", "")
		e.Start, e.Millis, write.TraceID = secondOf(i+1).Add(-time.Millisecond), 2, "cause"
		calls = append(calls, e)
	}
	s := databaseOf(t, calls, writes...)
	end := s.During(calls[0], "first")
	replaytest.Contains(t, s.misses(move, "bob", "ann"), "value 1 is 'bob', recorded 'ann'")
	s.want("", move, "ann", "bob")
	s.want("", move, "ann", "bob") // as when a transaction is tried again
	end()

	writes[1].TraceID = "" // one that the service puts off may come during any call
	s = databaseOf(t, calls, writes...)
	defer s.During(calls[0], "first")()
	s.want("", move, "bob", "ann")
}

func TestEqualStatementsGetTheirAnswersInRecordedOrderOnAnyConnection(t *testing.T) {
	s := databaseOf(t, nil, recordedSQL("SELECT n FROM t", "1"), recordedSQL("UPDATE t SET n = 2"), recordedSQL("SELECT n FROM t", "2"))
	s.want("1", "SELECT n FROM t")
	s.reconnect("exec").want("2", "SELECT n FROM t")
	s.want("2", "SELECT n FROM t")
	s.Reset(false)
	s.want("1", "SELECT n FROM t")
}

func TestDuringACallTheDatabaseIsAsItWasDuringTheRecordedOne(t *testing.T) {
	var calls []*evidence.Exchange
	for second := range 3 {
		e := replaytest.Inbound("GET /n", "", "")
		e.Start, e.Millis = secondOf(second+1).Add(-time.Millisecond), 2
		calls = append(calls, e)
	}
	s := databaseOf(t, calls, recordedSQL("SELECT n FROM t", "1"), recordedSQL("SELECT n FROM t", "2"), recordedSQL("SELECT n FROM t", "3"))
	s.want("1", "SELECT n FROM t") // as the service starts, which uses nothing up
	end := s.During(calls[0], "first")
	s.want("1", "SELECT n FROM t")
	s.want("1", "SELECT n FROM t") // one too many
	end()
	end = s.During(calls[2], "third") // the second call reads nothing now
	s.want("3", "SELECT n FROM t")
	s.During(calls[1], "second")
	s.want("2", "SELECT n FROM t")
	end()
	var causes []string
	for _, statement := range s.seen() {
		causes = append(causes, statement.TraceID)
	}
	testkit.Same(t, "causes", causes, []string{"", "first", "first", "third", ""})
}

func TestGeneratedValuesStandInForTheRecordedOnesInStatementsAndRows(t *testing.T) {
	const insert, read = "INSERT INTO users VALUES ($1, $2, $3, $4)", "SELECT * FROM users WHERE id = $1"
	const hashA, hashX = "$2b$12$Kx9/fQ2mZr7LwP.aT4vYcO1hN8sBd3JgE6uXq/Wi0RzCt5MyVbHn.", "$2b$12$.p4Wd8ZsLq1NcXv6RtG3Ue/Ja7YkB0mHf2Oi9EwTx5CrQn.gDzSlM"
	s := databaseOf(t, nil,
		recordedSQL(insert+" | "+orderA+" | "+hashA+" | 2026-01-01T00:00:01Z | {{secret:TOKEN}}"),
		recordedSQL(insert+" | "+orderB+" | none | 2026-01-01T00:00:01Z | {{secret:KNOWN}}"),
		recordedSQL(read+" | "+orderA, orderA, hashA, "2026-01-01 00:00:01+00", "{{secret:TOKEN}}"),
		recordedSQL(read+" | "+orderB, "/users/"+orderB, "none", "2026-01-01 00:00:01+00", "{{secret:KNOWN}}"))
	s.misses(insert, orderX, strings.Replace(hashX, "$12$", "$04$", 1), "2026-01-02T10:00:00Z", "live")
	s.want("", insert, orderX, hashX, "2026-01-02T12:00:00.5+02:00", "live")
	s.want("", insert, orderY, "none", "2026-01-02T10:00:01Z", "filled")
	s.want("/users/"+orderY+" none 2026-01-02 10:00:01+00 filled", read, orderY)
	s.want(orderX+" "+hashX+" 2026-01-02 10:00:00.5+00 live", read, orderX)
	s.misses(read, "0c1f7e52-93ab-4d68-b2e4-6a5d8c7f9013") // no row was written under it
}

func TestAValueThatACallerOrTheDatabaseGaveMustBeEqual(t *testing.T) {
	call := replaytest.Inbound("GET /orders/"+orderA, "", "")
	call.Start = secondOf(0)
	s := databaseOf(t, []*evidence.Exchange{call}, recordedSQL("SELECT b FROM t WHERE a = $1 | "+orderA, orderB), recordedSQL("DELETE FROM u WHERE b = $1 | "+orderB))
	s.misses("SELECT b FROM t WHERE a = $1", orderX)
	s.want(orderB, "SELECT b FROM t WHERE a = $1", orderA)
	s.misses("DELETE FROM u WHERE b = $1", orderY)
	s.want("", "DELETE FROM u WHERE b = $1", orderB)
}

func TestOrderMeansNothingInASetOrInJSONAndEverythingElsewhere(t *testing.T) {
	s := databaseOf(t, nil, recordedSQL("SELECT n FROM t WHERE a IN (1, 2, 3) AND b = ANY($1) | {x,y}", "set"),
		recordedSQL(`SELECT f($1) | {"a": 1, "b": [1, 2]}`, "json"), recordedSQL("SELECT g(1, 2)", "call"))
	s.want("set", "SELECT n FROM t WHERE a IN (3, 1, 2) AND b = ANY($1)", "{y,x}")
	s.misses("SELECT n FROM t WHERE a IN (3, 1, 1) AND b = ANY($1)", "{y,x}")
	s.misses("SELECT n FROM t WHERE a IN (1, 2) AND b = ANY($1)", "{x,y}")
	s.want("json", "SELECT f($1)", `{"b":[1,2],"a":1}`)
	s.misses("SELECT f($1)", `{"b":[2,1],"a":1}`)
	s.misses("SELECT g(2, 1)")
}

func TestAMissNamesTheNearestStatementAndNoSecret(t *testing.T) {
	s := databaseOf(t, nil, recordedSQL("SELECT total FROM orders WHERE state = 'paid' LIMIT 5", "1"), recordedSQL("SELECT id FROM users WHERE pin = $1 | 4711", "1"),
		recordedSQL("INSERT INTO logins VALUES ($1, $2) | ann | {{secret:PASSWORD}}"))
	replaytest.Contains(t, s.misses("SELECT total FROM orders WHERE state = 'paid' LIMIT 50"), "SELECT total FROM orders WHERE state = ? LIMIT ?", "value 2 is 50, recorded 5")
	replaytest.Contains(t, s.misses("SELECT total, tax FROM orders WHERE state = 'paid' LIMIT 5"), "SELECT total FROM orders WHERE state = ? LIMIT ?")
	said := s.misses("SELECT id FROM users WHERE pin = $1", "1234") + s.misses("INSERT INTO logins VALUES ($1, $2)", "hunter", "ann")
	replaytest.Contains(t, said, "value 1 differs")
	if strings.Contains(said, "4711") || strings.Contains(said, "1234") || strings.Contains(said, "hunter") {
		t.Errorf("a secret is in %s", said)
	}
}

func TestChatterIsAnsweredAndNotCountedEvenIfItWasNotRecorded(t *testing.T) {
	s := databaseOf(t, nil, recordedSQL("UPDATE t SET n = 1"))
	testkit.Must(t, s.conn.Ping(t.Context()))
	for _, sql := range []string{"BEGIN", "SET statement_timeout = 5", "COMMIT", "ROLLBACK", "DEALLOCATE PREPARE unused_1"} {
		s.want("", sql)
	}
	s.want("1", "select 1")
	s.want("UTC", "SHOW timezone")
	testkit.Same(t, "statements", len(s.seen()), 0)
	for _, sql := range []string{"BEGIN", "UPDATE t SET n = 1", "COMMIT"} {
		s.want("", sql)
	}
	testkit.Same(t, "statements, with the COMMIT of some work", len(s.seen()), 2)
	s.misses("SET app.tenant = 7")
	s.misses("SET ROLE admin")
}

func TestAnErrorAbortsItsTransactionUntilARollback(t *testing.T) {
	refused := recordedSQL("INSERT INTO t VALUES (1)")
	refused.Results, refused.Failure = nil, map[string]string{"severity": "ERROR", "code": "23505", "message": "duplicate key"}
	s := databaseOf(t, nil, refused, recordedSQL("SELECT n FROM t", "1"), recordedSQL("SAVEPOINT s_1")).reconnect("exec")
	for _, step := range [][3]string{
		{"BEGIN", "", "T"}, {"SAVEPOINT s_9", "", "T"}, {"INSERT INTO t VALUES (1)", "23505", "E"}, {"SELECT n FROM t", "25P02", "E"},
		{"ROLLBACK TO SAVEPOINT s_9", "", "T"}, {"SELECT n FROM t", "1", "T"}, {"SELECT nothing", "0A000", "E"},
	} {
		answer, _, _ := strings.Cut(s.ask(step[0]), " ")
		testkit.Same(t, step[0], [2]string{answer, string(s.conn.PgConn().TxStatus())}, [2]string(step[1:]))
	}
	testkit.Same(t, "its answer to COMMIT", replaytest.Must(s.conn.Exec(t.Context(), "COMMIT")).String(), "ROLLBACK")
	testkit.Same(t, "the recorded error", s.seen()[1].Error, "duplicate key")
}

func TestWhatTheRecordingCannotAnswerIsAMissAndWhatGotNoAnswerAReset(t *testing.T) {
	copied, lost := recordedSQL("COPY t FROM STDIN"), recordedSQL("SELECT slow()")
	copied.Unsupported, lost.Unanswered = "COPY", true
	s := databaseOf(t, nil, copied, lost)
	replaytest.Contains(t, s.misses("COPY t FROM STDIN"), "cannot answer COPY")
	s.want("no answer", "SELECT slow()")
}
