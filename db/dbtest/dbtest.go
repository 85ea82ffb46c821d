package dbtest

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shipgrade/db"
	"shipgrade/grader/testkit"
)

const urlVariable = "TEST_POSTGRES_URL"

// New returns what --db takes for an empty database, which is removed when the test ends.
func New(t testing.TB) string {
	t.Helper()
	if os.Getenv(urlVariable) != "" {
		return Postgres(t)
	}
	return filepath.Join(t.TempDir(), "test.db")
}

// Postgres is New for a test that needs PostgreSQL, and skips the test without it.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv(urlVariable)
	if server == "" {
		t.Skip(urlVariable + " is not set")
	}
	location, err := url.Parse(server)
	testkit.Must(t, err)
	schema, admin := "test_"+db.NewID(), SQL(t, server)
	admin.SetMaxIdleConns(0)
	_, err = admin.ExecContext(t.Context(), `CREATE SCHEMA `+schema)
	testkit.Must(t, err)
	t.Cleanup(func() {
		_, err := admin.ExecContext(context.Background(), `DROP SCHEMA `+schema+` CASCADE`)
		testkit.Must(t, err)
	})
	query := location.Query()
	query.Set("search_path", schema)
	location.RawQuery = query.Encode()
	return location.String()
}

// Open opens a database until the test ends. With TEST_POSTGRES_COLLIDE set, it is made to Collide.
func Open(t testing.TB, location string) *db.DB {
	t.Helper()
	store, err := db.Open(t.Context(), location)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, store.Close()) })
	if db.IsPostgres(location) && os.Getenv("TEST_POSTGRES_COLLIDE") != "" {
		Collide(t, location)
	}
	return store
}

// SQL opens a database past the product, until the test ends.
func SQL(t testing.TB, location string) *sql.DB {
	t.Helper()
	driver := "pgx"
	if !db.IsPostgres(location) {
		driver, location = "sqlite", location+"?_pragma=busy_timeout(10000)"
	}
	pool, err := sql.Open(driver, location)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, pool.Close()) })
	return pool
}

// Collide makes every update of a PostgreSQL database fail at its first commit, as one that met
// another would, so that each workflow has to be right when it runs twice.
func Collide(t testing.TB, location string) {
	t.Helper()
	_, err := SQL(t, location).ExecContext(t.Context(), `DO $$ DECLARE name text; BEGIN
		IF to_regproc('collide') IS NOT NULL THEN RETURN; END IF;
		CREATE FUNCTION collide() RETURNS trigger LANGUAGE plpgsql AS $f$ BEGIN
			IF EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND relation = 'goose_db_version'::regclass AND mode = 'RowExclusiveLock') THEN
				RAISE serialization_failure;
			END IF;
			RETURN NULL;
		END $f$;
		FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename NOT IN ('goose_db_version', 'findings', 'quality_issues') LOOP
			EXECUTE format('CREATE CONSTRAINT TRIGGER collide AFTER INSERT OR UPDATE OR DELETE ON %I
				INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION collide()', name);
		END LOOP;
	END $$`)
	testkit.Must(t, err)
}

// Contents returns all that a database holds: the bytes of SQLite's files, or PostgreSQL's rows as XML.
func Contents(t testing.TB, location string) string {
	t.Helper()
	if db.IsPostgres(location) {
		var rows string
		pool := SQL(t, location)
		defer pool.Close()
		testkit.Must(t, pool.QueryRowContext(t.Context(), `SELECT schema_to_xml(current_schema(), true, true, '')::text`).Scan(&rows))
		return rows
	}
	var all strings.Builder
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile(location + suffix)
		if suffix == "" || !os.IsNotExist(err) {
			testkit.Must(t, err)
		}
		all.Write(content)
	}
	return all.String()
}
