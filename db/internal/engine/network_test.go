package engine_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/db/internal/engine"
	"shipgrade/grader/testkit"
)

// A relay stands before PostgreSQL. While it is frozen it takes connections and bytes, and passes nothing on.
type relay struct {
	location string
	frozen   atomic.Bool
}

type relayed struct {
	net.Conn
	*relay
}

func (r relayed) Write(p []byte) (int, error) {
	if r.frozen.Load() {
		return len(p), nil
	}
	return r.Conn.Write(p)
}

func startRelay(t *testing.T) *relay {
	location, err := url.Parse(dbtest.Postgres(t))
	testkit.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	r, server := &relay{}, location.Host
	pass := func(to, from net.Conn) {
		context.AfterFunc(t.Context(), func() { to.Close() })
		_, _ = io.Copy(relayed{to, r}, from)
		to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if far, err := net.Dial("tcp", server); err == nil {
				go pass(far, client)
				go pass(client, far)
			}
		}
	}()
	location.Host = listener.Addr().String()
	r.location = location.String()
	return r
}

func openImpatient(t *testing.T, location string, forProbe, silence time.Duration) engine.DB {
	d, err := engine.Migrations{Files: os.DirFS("../../migrations")}.OpenImpatient(t.Context(), location, forProbe, silence)
	testkit.Must(t, err)
	t.Cleanup(func() { d.Close() })
	return d
}

func statement(t *testing.T, text string) func(*engine.Tx) error {
	return func(tx *engine.Tx) error { _, err := tx.Exec(t.Context(), text); return err }
}

func TestAFrozenPostgresIsUnreachableToAllWhoWait(t *testing.T) {
	for name, waits := range map[string][2]time.Duration{"by a probe": {100 * time.Millisecond, time.Hour}, "by silence": {time.Hour, 100 * time.Millisecond}} {
		r := startRelay(t)
		d := openImpatient(t, r.location, waits[0], waits[1])
		err := d.Update(t.Context(), func(tx *engine.Tx) error {
			r.frozen.Store(true)
			return statement(t, `SELECT 1`)(tx)
		})
		r.frozen.Store(true)
		testkit.Same(t, "a statement under way, found "+name, errors.Is(err, db.ErrUnreachable), true)
		var all sync.WaitGroup
		for range 12 { // more than there are connections
			all.Go(func() {
				if err := d.View(t.Context(), statement(t, `SELECT 1`)); !errors.Is(err, db.ErrUnreachable) {
					t.Errorf("a view, found %s: %v", name, err)
				}
			})
		}
		all.Wait()
	}
}

func TestASlowStatementGoesOnWhilePostgresAnswersOthers(t *testing.T) {
	d := openImpatient(t, dbtest.Postgres(t), time.Hour, time.Hour)
	testkit.Must(t, d.Update(t.Context(), statement(t, `SELECT pg_sleep(0.1)`)))
}

func TestLibpqKeywordsAreTakenOrRefusedByName(t *testing.T) {
	config, err := engine.ParsePostgresURL("postgres://app@db.invalid/ship?sslmode=require&keepalives=1&keepalives_idle=30&keepalives_interval=5" +
		"&keepalives_count=3&tcp_user_timeout=9000&fallback_application_name=gate&gssencmode=disable&sslcompression=0&client_encoding=auto" +
		"&hostaddr=192.0.2.1&ssl_min_protocol_version=TLSv1.3&load_balance_hosts=disable&search_path=ship")
	testkit.Must(t, err)
	testkit.Same(t, "the server's settings", config.RuntimeParams, map[string]string{"application_name": "gate", "client_encoding": "UTF8", "search_path": "ship"})
	addresses, err := config.LookupFunc(t.Context(), config.Host)
	testkit.Must(t, err)
	testkit.Same(t, "addresses", addresses, []string{"192.0.2.1"})
	testkit.Same(t, "the least TLS", config.TLSConfig.MinVersion, tls.VersionTLS13)
	for name, value := range map[string]string{
		"keepalives_idle": "soon", "keepalives_count": "-1", "hostaddr": "db", "ssl_max_protocol_version": "SSLv3", "gssencmode": "require", "sslcrl": "revoked.pem",
	} {
		_, err := engine.ParsePostgresURL("postgres://app@db.invalid/ship?" + name + "=" + value)
		wantError(t, err, name)
	}
}

// startPgBouncer pools transactions on two sessions, behind a socket in a folder of its own.
func startPgBouncer(t *testing.T) (location string) {
	server, err := url.Parse(dbtest.Postgres(t))
	testkit.Must(t, err)
	if _, err := exec.LookPath("pgbouncer"); err != nil {
		t.Skip("pgbouncer is not on PATH")
	}
	dir, err := os.MkdirTemp("/tmp", "shipgrade-pgbouncer-") // TMPDIR may be closed to the user who runs it
	testkit.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	password, _ := server.User.Password()
	settings := filepath.Join(dir, "pgbouncer.ini")
	testkit.Must(t, errors.Join(os.Chmod(dir, 0o777), os.WriteFile(settings, fmt.Appendf(nil, `[databases]
ship = host=%s port=%s dbname=%s user=%s password=%s connect_query='SET search_path = %s'
[pgbouncer]
unix_socket_dir = %s
auth_type = any
pool_mode = transaction
default_pool_size = 2
`, server.Hostname(), server.Port(), server.Path[1:], server.User.Username(), password, server.Query().Get("search_path"), dir), 0o644)))
	pooler := exec.CommandContext(t.Context(), "pgbouncer", "-q", settings)
	if os.Geteuid() == 0 { // it refuses to run as root
		pooler.Args = append(pooler.Args, "-u", "nobody")
	}
	testkit.Must(t, pooler.Start())
	ended := make(chan struct{})
	go func() { _ = pooler.Wait(); close(ended) }()
	t.Cleanup(func() { <-ended })
	for {
		if conn, err := net.Dial("unix", filepath.Join(dir, ".s.PGSQL.6432")); err == nil {
			conn.Close()
			return "postgres:///ship?user=app&port=6432&keepalives=1&host=" + dir
		}
		select {
		case <-ended:
			t.Fatal("pgbouncer did not start")
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func TestPgBouncerWorksInTransactionModeAndKeepsNoSetting(t *testing.T) {
	location := startPgBouncer(t)
	for n := range 2 { // the second meets the sessions that the first has used
		d, err := db.Open(t.Context(), location)
		testkit.Must(t, err)
		testkit.Must(t, addEvent(t, d))
		testkit.Same(t, "events", countEvents(t, d), n+1)
		testkit.Must(t, d.Close())
	}
	testkit.Must(t, openEngine(t, location).View(t.Context(), func(tx *engine.Tx) error {
		left, err := engine.Values[string](t.Context(), tx, `SELECT name FROM pg_prepared_statements
			UNION SELECT name FROM pg_settings WHERE source = 'session' AND name !~ '^(search_path|application_name|transaction_.*)$'`)
		testkit.Same(t, "left on the session", left, nil)
		return err
	}))
	_, err := db.Open(t.Context(), location+"&work_mem=1MB")
	wantError(t, err, "ALTER ROLE")
}
