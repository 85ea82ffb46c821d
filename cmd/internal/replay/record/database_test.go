package record

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/mock"
	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/db/dbtest"
	"shipgrade/grader/evidence"
	"shipgrade/grader/testkit"
)

// mockedDatabase returns the address of a database that gives recorded answers.
func mockedDatabase(t *testing.T, sql ...*evidence.SQLCall) string {
	mocks := replaytest.Must(mock.Start(nil, mock.Options{SQL: sql, Dependencies: []replay.Dependency{{Name: "db", Port: "0"}}}))
	t.Cleanup(mocks.Close)
	return mocks.URL("db")
}

func recorderOfDatabase(t *testing.T, database string, service http.HandlerFunc) *recorderScene {
	return recorderOf(t, Options{Upstream: serverOf(t, service), Dependencies: replaytest.Must(replay.ParseDependencies([]string{"db=0:" + database}))})
}

func TestACallsStatementsAreInTheFileWithItAndHoldNoneOfItsSecrets(t *testing.T) {
	const token, password = "k7Qx92LmZp04RvTc81NwYb35", "it's"
	const signIn, issue = "SELECT id FROM users WHERE word = $1", "INSERT INTO grants VALUES ($1, $2)"
	var s *recorderScene
	s = recorderOfDatabase(t, mockedDatabase(t, replaytest.SQL(signIn+" | "+password, "7"), replaytest.SQL(issue+" | "+token+` | \x`+hex.EncodeToString([]byte(token))),
		replaytest.SQL("ALTER ROLE app PASSWORD 'opensesame'")), func(w http.ResponseWriter, r *http.Request) {
		for _, mode := range []string{"cache_statement", "simple_protocol"} {
			conn := replaytest.Must(pgx.Connect(r.Context(), s.URLs["db"]+"?user=someone&password=letmein&default_query_exec_mode="+mode))
			defer conn.Close(r.Context())
			replaytest.Must(conn.Exec(r.Context(), signIn, password))
			replaytest.Must(conn.Exec(r.Context(), issue, token, `\x`+hex.EncodeToString([]byte(token))))
			replaytest.Must(conn.Exec(r.Context(), "ALTER ROLE app PASSWORD 'opensesame'"))
		}
		_, _ = io.WriteString(w, `{"access_token": "`+token+`"}`)
	})
	status, _ := replaytest.Fetch("", "POST", s.URL+"/sessions", `{"user": "ann", "password": "`+password+`"}`)
	testkit.Same(t, "status", status, http.StatusOK)

	// The recorder is still running, so this is what a kill would leave.
	calls, sql := replaytest.ReadWithSQL(t, s.path)
	counted := 0
	for _, c := range sql {
		if !c.Chatter {
			counted++
			testkit.Same(t, "the cause of "+c.SQL, c.TraceID, calls[0].TraceID())
		}
	}
	testkit.Same(t, "statements", counted, 6)
	file := string(replaytest.Must(os.ReadFile(s.path)))
	replaytest.Contains(t, file, `"parameters":["{{secret:PASSWORD}}"]`, `'{{secret:PASSWORD}}'`, `["{{secret:ACCESS_TOKEN}}","\\x{{secret:ACCESS_TOKEN}}"]`, "{{secret:DATABASE_PASSWORD}}")
	for _, secret := range []string{token, hex.EncodeToString([]byte(token)), password, "it''s", "opensesame", "letmein", "someone"} {
		if strings.Contains(file, secret) {
			t.Errorf("the file holds %s", secret)
		}
	}
}

func TestATokenInAnEarlierRowIsReplacedOnceTheServiceIssuesIt(t *testing.T) {
	const token = "k7Qx92LmZp04RvTc81NwYb35"
	s := recorderOfDatabase(t, mockedDatabase(t, replaytest.SQL("SELECT k FROM grants", token)), func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			_, _ = io.WriteString(w, `{"access_token": "`+token+`"}`)
		}
	})
	replaytest.Must(replaytest.Must(pgx.Connect(t.Context(), s.URLs["db"])).Exec(t.Context(), "SELECT k FROM grants"))
	replaytest.Fetch("", "GET", s.URL+"/", "")
	replaytest.Fetch("", "POST", s.URL+"/sessions", "")
	_, sql := replaytest.ReadWithSQL(t, s.path)
	testkit.Same(t, "the row", *sql[len(sql)-1].Results[0].Rows[0][0], "{{secret:ACCESS_TOKEN}}")
}

func TestADatabaseThatLacksTheTLSAskedForIsNamedToBothSides(t *testing.T) {
	s := recorderOfDatabase(t, mockedDatabase(t, replaytest.SQL("SELECT 2"))+"?sslmode=require", nil)
	_, err := pgx.Connect(t.Context(), s.URLs["db"])
	s.Close()
	replaytest.Contains(t, fmt.Sprint(err), "08006", "offers no TLS")
	replaytest.Contains(t, s.notes.String(), "offers no TLS")
}

// workload uses most of the protocol, and returns all that it saw. Its ids and times are new in each run.
func workload(t *testing.T, address *url.URL) (saw []string) {
	ctx := t.Context()
	see := func(values ...any) { saw = append(saw, fmt.Sprint(values...)) }
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		conn := replaytest.Must(pgx.Connect(ctx, address.String()+"&default_query_exec_mode="+mode))
		defer conn.Close(ctx)
		query := func(sql string, arguments ...any) {
			rows, _ := conn.Query(ctx, sql, arguments...)
			values, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
			see(sql, values, rows.CommandTag(), err, string(conn.PgConn().TxStatus()))
		}
		replaytest.Must(conn.Exec(ctx, "CREATE TEMP TABLE t (id uuid, at timestamptz, n int UNIQUE DEFERRABLE INITIALLY DEFERRED); SET TimeZone = 'Asia/Tokyo'"))
		see(conn.PgConn().ParameterStatus("TimeZone"), conn.Ping(ctx))

		id, now := pgtype.UUID{Valid: true}, time.Now().Truncate(time.Microsecond)
		replaytest.Must(rand.Read(id.Bytes[:]))
		query("INSERT INTO t VALUES ($1, $2, $3) RETURNING n", id, now, 1)
		var storedID pgtype.UUID
		var stored time.Time
		see(conn.QueryRow(ctx, "SELECT id, at FROM t WHERE id = $1", id).Scan(&storedID, &stored), storedID == id, stored.Equal(now))
		query(`SELECT $1::numeric, $2::bytea, $3::text[], '{{1},{2}}'::int[], '{"b": 1}'::jsonb, NULL, '', 1.5::float8, true, '1 day'::interval`, "10.50", []byte{0, 255}, []string{"a,b", ""})
		query("INSERT INTO t (n) VALUES (1)") // fails only as it is committed
		query("SELECT 10 / (3 - i) FROM generate_series(1, 5) i")
		query("SELECT nothing FROM t WHERE n = $1", 1)
		for _, sql := range []string{"BEGIN", "UPDATE t SET n = 2", "SAVEPOINT a", "SELECT 1 / 0", "SELECT n FROM t", "ROLLBACK TO a", "SELECT n FROM t", "COMMIT"} {
			query(sql)
		}

		batch := &pgx.Batch{}
		for _, n := range []int{1, 0, 2} {
			batch.Queue("UPDATE t SET n = 6 / $1", n)
		}
		results := conn.SendBatch(ctx, batch)
		see(results.Exec())
		see(results.Close())
		see(inParts(t, conn.PgConn()))
	}
	return saw
}

// inParts reads two rows of a portal twice, and leaves the rest.
func inParts(t *testing.T, conn *pgconn.PgConn) (saw string) {
	for _, m := range []pgproto3.FrontendMessage{
		&pgproto3.Parse{Query: "SELECT generate_series(1, 9)"}, &pgproto3.Bind{DestinationPortal: "p"},
		&pgproto3.Execute{Portal: "p", MaxRows: 2}, &pgproto3.Execute{Portal: "p", MaxRows: 2}, &pgproto3.Sync{},
	} {
		conn.Frontend().Send(m)
	}
	testkit.Must(t, conn.Frontend().Flush())
	for !strings.Contains(saw, "ReadyForQuery") {
		m := replaytest.Must(conn.ReceiveMessage(t.Context()))
		saw += fmt.Sprintf("%T %[1]v ", m)
	}
	return saw
}

func recorderOfPostgres(t *testing.T) (s *recorderScene, direct, through *url.URL) {
	direct = replaytest.Must(url.Parse(dbtest.Postgres(t)))
	s, through = recorderOfDatabase(t, "postgres://"+direct.Host, nil), new(*direct)
	through.Host = strings.TrimPrefix(s.URLs["db"], "postgres://")
	return s, direct, through
}

func TestADriverCannotTellPostgreSQLFromItsRecorderOrItsMock(t *testing.T) {
	s, direct, address := recorderOfPostgres(t)
	want := workload(t, direct)
	testkit.Same(t, "through the recorder", workload(t, address), want)
	s.stop()
	if password, _ := direct.User.Password(); password != "" && strings.Contains(string(replaytest.Must(os.ReadFile(s.path))), password) {
		t.Error("the file holds the password")
	}
	_, sql := replaytest.ReadWithSQL(t, s.path)
	address.Host, address.User = strings.TrimPrefix(mockedDatabase(t, sql...), "postgres://"), url.UserPassword("other", "other")
	testkit.Same(t, "from the mock", workload(t, address), want)
}

func TestWhatCannotBeMockedIsPassedOnAndNamed(t *testing.T) {
	s, _, address := recorderOfPostgres(t)
	conn := replaytest.Must(pgx.Connect(t.Context(), address.String()))
	defer conn.Close(t.Context())
	replaytest.Must(conn.Exec(t.Context(), "CREATE TEMP TABLE t (n int); LISTEN recorded; NOTIFY recorded, 'hello'"))
	testkit.Same(t, "notification", replaytest.Must(conn.WaitForNotification(t.Context())).Payload, "hello")
	testkit.Same(t, "rows copied", replaytest.Must(conn.CopyFrom(t.Context(), pgx.Identifier{"t"}, []string{"n"}, pgx.CopyFromRows([][]any{{1}, {2}}))), 2)
	var large string
	testkit.Must(t, conn.QueryRow(t.Context(), "SELECT $1::text", strings.Repeat("x", 17<<20)).Scan(&large))
	testkit.Same(t, "bytes", len(large), 17<<20)
	s.stop()
	replaytest.Contains(t, s.notes.String(), "LISTEN", "COPY", "over 16 MiB")
	var unsupported []string
	_, sql := replaytest.ReadWithSQL(t, s.path)
	for _, c := range sql {
		if c.Unsupported != "" {
			unsupported = append(unsupported, c.Unsupported)
		}
	}
	testkit.Same(t, "in the file", unsupported, []string{"COPY", "a statement or an answer of over 16 MiB"})
}
