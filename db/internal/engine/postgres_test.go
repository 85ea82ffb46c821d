package engine_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/db/internal/engine"
	"shipgrade/grader/testkit"
)

func TestANameNeverHoldsThePassword(t *testing.T) {
	for location, want := range map[string]string{
		"data/shipgrade.db": "data/shipgrade.db",
		"postgres://app:hunter2@db.example:5432/ship?sslmode=verify-full": "postgres://db.example:5432/ship",
		"postgresql://db.example/ship?password=hunter2":                   "postgresql://db.example/ship",
		"postgres://app:hun%40ter2@db.example/ship":                       "postgres://db.example/ship",
		"postgres://app:hun@ter2/x@db.example/ship":                       "postgres://…",
		"postgres://app:12/hunter2@db.example/ship":                       "postgres://…",
		"postgres://app:hunter2#@db.example/ship":                         "postgres://…",
		"postgres://db.example/ship&password=hunter2":                     "postgres://…",
		"postgres:/app:hunter2@db.example/ship":                           "…",
		"app:hunter2@db.example/ship":                                     "…",
		"user=app password = hunter2":                                     "…",
		"Server=db.example;Password=hunter2":                              "…",
		"password=hunter2 sslrootcert=file://ca":                          "…",
		`C:\Users\me@corp\ship.db`:                                        `C:\Users\me@corp\ship.db`,
		"backups/12:00@host=a.db":                                         "backups/12:00@host=a.db",
		"mysql://app:hunter2@db.example/ship":                             "mysql://db.example/ship",
	} {
		testkit.Same(t, location, db.Name(location), want)
	}
}

func TestALocationThatIsNeitherKindIsRefusedWithoutItsPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for location, says := range map[string]string{
		"postgres://app:hunter2#@db.invalid/ship":              "percent-encode",
		"postgres://app:hunter2@db.invalid/ship?sslmode=maybe": "sslmode",
		"mysql://app:hunter2@db.invalid/ship":                  "postgres://",
		"user=app password=hunter2":                            "postgres://",
		"postgres://db.invalid/ship&password=hunter2":          "sslmode",
		"host=db.invalid user=app password=hunter2":            "postgres://",
	} {
		_, err := db.Open(t.Context(), location)
		wantError(t, err, says)
		testkit.Same(t, "the password is in "+fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "hunter2"), false)
	}
}

// Each would be right alone and they write different rows, so only serializable isolation tells.
func TestOfTwoUpdatesThatEachRuleOutTheOtherOneFails(t *testing.T) {
	location, taken := dbtest.Postgres(t), errors.New("there is one already")
	var haveRead, both sync.WaitGroup
	haveRead.Add(2)
	results := make([]error, 2)
	for i := range results {
		server, meet := dbtest.Open(t, location), sync.OnceFunc(func() { haveRead.Done(); haveRead.Wait() })
		both.Go(func() {
			results[i] = server.Update(t.Context(), func(tx *db.Tx) error {
				users, err := tx.Users(t.Context())
				meet()
				if len(users) > 0 {
					return taken
				}
				return errors.Join(err, tx.CreateUser(t.Context(), db.User{ID: db.NewID(), Name: db.NewID()}))
			})
		})
	}
	both.Wait()
	if !errors.Is(errors.Join(results...), taken) || results[0] != nil && results[1] != nil {
		t.Errorf("got %v, want one success and one refusal", results)
	}
}

func TestAnUpdateThatCollidesRunsOnceMoreAndCountsOnce(t *testing.T) {
	location, runs := dbtest.Postgres(t), 0
	d := dbtest.Open(t, location)
	dbtest.Collide(t, location)
	testkit.Must(t, d.Update(t.Context(), func(tx *db.Tx) error {
		runs++
		return tx.AddEvent(t.Context(), db.Event{})
	}))
	testkit.Same(t, "runs and events", []int{runs, countEvents(t, d)}, []int{2, 1})
}

func TestAServerStopsWritingOnceANewerOneHasMigrated(t *testing.T) {
	location := dbtest.Postgres(t)
	d := dbtest.Open(t, location)
	execute(t, location, becomeNewer)
	wantError(t, addEvent(t, d), "a newer Shipgrade")
	testkit.Same(t, "events", countEvents(t, d), 0)
}

func TestServersThatStartTogetherMigrateOnce(t *testing.T) {
	location := dbtest.Postgres(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if d, err := db.Open(t.Context(), location); err != nil || d.Close() != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	var runs int64
	testkit.Must(t, dbtest.SQL(t, location).QueryRowContext(t.Context(), `SELECT count(*) FROM goose_db_version WHERE version_id > 0`).Scan(&runs))
	testkit.Same(t, "migrations run", runs, db.Format())
}

func TestConnectionsThatPostgresDropsAreMadeAgain(t *testing.T) {
	location, name := dbtest.Postgres(t), db.NewID()
	d := dbtest.Open(t, location+"&application_name="+name)
	testkit.Must(t, addEvent(t, d))
	execute(t, location, `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE application_name = '`+name+`'`)
	if err := addEvent(t, d); err != nil { // one that was in use within the last second is not pinged first
		testkit.Must(t, addEvent(t, d))
	}
	testkit.Same(t, "events", countEvents(t, dbtest.Open(t, location)), 2)
}

// A frozen server's waiting writers would otherwise each hold the lock in turn.
func TestAWriterLeavesTheLineForALockAndJoinsItAgain(t *testing.T) {
	location := dbtest.Postgres(t)
	d, runs := dbtest.Open(t, location), 0
	holder, err := dbtest.SQL(t, location).BeginTx(t.Context(), nil)
	testkit.Must(t, err)
	_, err = holder.ExecContext(t.Context(), `SET LOCAL idle_in_transaction_session_timeout = '1min'; LOCK TABLE audit`)
	testkit.Must(t, err)
	testkit.Must(t, d.Update(t.Context(), func(tx *db.Tx) error {
		runs++
		if runs == 2 {
			testkit.Must(t, holder.Rollback())
		}
		return tx.AddEvent(t.Context(), db.Event{})
	}))
	testkit.Same(t, "whether it ran again, and events", []any{runs > 1, countEvents(t, d)}, []any{true, 1})
}

func TestAConnectionThatBreaksIsUnreachable(t *testing.T) {
	for name, cut := range map[string]func(*engine.Tx) error{
		"by PostgreSQL": func(tx *engine.Tx) error {
			_, err := tx.Exec(t.Context(), `SELECT pg_terminate_backend(pg_backend_pid())`)
			return err
		},
		"without a word": func(*engine.Tx) error { return io.ErrUnexpectedEOF },
	} {
		d := openEngine(t, dbtest.Postgres(t))
		testkit.Same(t, "an update cut "+name, errors.Is(d.Update(t.Context(), cut), db.ErrUnreachable), true)
		testkit.Same(t, "a view cut "+name, errors.Is(d.View(t.Context(), cut), db.ErrUnreachable), true)
		err := d.Update(t.Context(), func(tx *engine.Tx) error { _, err := tx.Exec(t.Context(), `SELECT 1 / 0`); return err })
		testkit.Same(t, "a failed statement", err != nil && !errors.Is(err, db.ErrUnreachable), true)
	}
}
