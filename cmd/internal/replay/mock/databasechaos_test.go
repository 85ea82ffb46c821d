package mock

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"shipgrade/cmd/internal/replay"
	"shipgrade/db/dbtest"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

const nextTicket = "UPDATE tickets SET n = n + 1 RETURNING n"

// faultyDatabase is a database under one chaos rule. It gives out the tickets 1 and 2.
type faultyDatabase struct {
	*Mocks
	t   *testing.T
	url *url.URL

	mu     sync.Mutex
	faults []string
}

// eachDatabase runs a test on a mock and on an observed PostgreSQL, in both of the protocol's modes.
func eachDatabase(t *testing.T, rule string, test func(*testing.T, *faultyDatabase)) {
	for _, name := range []string{"mocked/simple_protocol", "mocked/exec", "observed/simple_protocol", "observed/exec"} {
		t.Run(name, func(t *testing.T) {
			rules, err := config.Parse([]byte("replay: {chaos: [{dependency: db, " + rule + "}]}"))
			testkit.Must(t, err)
			d, port := &faultyDatabase{t: t, url: &url.URL{Scheme: "postgres", User: url.User("any")}}, replay.Dependency{Name: "db", Port: "0"}
			kind, mode, _ := strings.Cut(name, "/")
			if kind == "observed" {
				location := dbtest.Postgres(t)
				_, err = dbtest.SQL(t, location).ExecContext(t.Context(), "CREATE TABLE tickets AS SELECT 0 AS n")
				testkit.Must(t, err)
				d.url, err = url.Parse(location)
				testkit.Must(t, err)
				port.URL = &url.URL{Scheme: "postgres", Host: d.url.Host}
			}
			d.Mocks, err = Start(nil, Options{Config: &rules, Dependencies: []replay.Dependency{port}, OnSQL: d.see, SQL: recordedTickets()})
			testkit.Must(t, err)
			t.Cleanup(d.Close)
			d.url.Host, d.url.RawQuery = strings.TrimPrefix(d.URL("db"), "postgres://"), "default_query_exec_mode="+mode+"&"+d.url.RawQuery
			d.Reset(true)
			test(t, d)
		})
	}
}

func recordedTickets() (calls []*evidence.SQLCall) {
	for i, sql := range []string{nextTicket, nextTicket, "commit"} {
		result := evidence.SQLResult{Tag: "COMMIT"}
		if sql == nextTicket {
			result = evidence.SQLResult{Columns: []evidence.SQLColumn{{Name: "n", Type: 23}}, Rows: [][]evidence.SQLValue{{new(fmt.Sprint(i + 1))}}, Tag: "UPDATE 1"}
		}
		calls = append(calls, &evidence.SQLCall{
			Statement: evidence.Statement{SQL: sql, Dependency: "db", Start: time.Unix(int64(1000+i), 0)}, SQLDetail: evidence.SQLDetail{Results: []evidence.SQLResult{result}},
		})
	}
	return calls
}

func (d *faultyDatabase) see(call *evidence.SQLCall) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if call.Fault != nil {
		d.faults = append(d.faults, call.Fault.Name+call.Error)
	}
}

func (d *faultyDatabase) wantFaults(names ...string) {
	d.t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Equal(d.faults, names) {
		d.t.Errorf("the faults are %q, want %q", d.faults, names)
	}
}

func (d *faultyDatabase) connect() *pgx.Conn {
	conn, err := pgx.Connect(d.t.Context(), d.url.String())
	testkit.Must(d.t, err)
	d.t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

// ticket returns the next one, or the SQLSTATE, or "no answer".
func ticket(conn *pgx.Conn) string {
	var n int
	err := conn.QueryRow(context.Background(), nextTicket).Scan(&n)
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	} else if err != nil {
		return "no answer"
	}
	return fmt.Sprint(n)
}

func wantTickets(t *testing.T, conn *pgx.Conn, want ...string) {
	t.Helper()
	for _, next := range want {
		if got := ticket(conn); got != next {
			t.Errorf("got %s, want %s", got, next)
		}
	}
}

func TestAnSQLStateSparesChatterAbortsTheTransactionAndLeavesTheAnswerForTheRetry(t *testing.T) {
	eachDatabase(t, "fault: sqlstate, sqlstate: 40P01, for_calls: 1", func(t *testing.T, d *faultyDatabase) {
		conn := d.connect()
		testkit.Must(t, conn.Ping(t.Context()))
		tx, err := conn.Begin(t.Context())
		testkit.Must(t, err)
		wantTickets(t, conn, "40P01", "25P02")
		testkit.Must(t, tx.Rollback(t.Context()))
		wantTickets(t, conn, "1", "2")
		d.wantFaults("SQLSTATE 40P01")
	})
}

func TestACommitThatIsMadeToFailEndsItsTransaction(t *testing.T) {
	eachDatabase(t, "fault: sqlstate, statement: COMMIT", func(t *testing.T, d *faultyDatabase) {
		conn := d.connect()
		err := pgx.BeginFunc(t.Context(), conn, func(pgx.Tx) error {
			wantTickets(t, conn, "1")
			return nil
		})
		if failure, _ := errors.AsType[*pgconn.PgError](err); failure == nil || failure.Code != "40001" || conn.IsClosed() || conn.PgConn().TxStatus() != 'I' {
			t.Errorf("got %v in state %c", err, conn.PgConn().TxStatus())
		}
	})
}

func TestAResetOrAStallDeniesAStatementItsAnswer(t *testing.T) {
	for rule, fault := range map[string]string{"fault: reset": "connection reset", "fault: stall, delay_ms: 1": "stall"} {
		eachDatabase(t, rule+", for_calls: 1", func(t *testing.T, d *faultyDatabase) {
			wantTickets(t, d.connect(), "no answer")
			wantTickets(t, d.connect(), "1")
			d.wantFaults(fault)
		})
	}
}

func TestADelayedStatementGetsItsAnswer(t *testing.T) {
	eachDatabase(t, "fault: delay, delay_ms: 5", func(t *testing.T, d *faultyDatabase) {
		conn, began := d.connect(), time.Now()
		wantTickets(t, conn, "1", "2")
		if took := time.Since(began); took < 10*time.Millisecond {
			t.Errorf("two statements took only %v", took)
		}
		d.wantFaults("delay", "delay")
	})
}
