package e2e

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"testing"
	"unicode/utf8"

	"modernc.org/sqlite"

	"shipgrade/db"
	"shipgrade/db/dbtest"
)

// The driver keeps one list of functions for the whole process, and gives it to new connections only.
var _ = func() bool {
	sqlite.MustRegisterDeterministicScalarFunction("unfit", 1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		text, _ := args[0].([]byte)
		return bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text), nil
	})
	return true
}()

// These write the triggers that count changes. SQLite's also refuse NUL and invalid UTF-8, as PostgreSQL does by itself.
const (
	sqliteTriggers = `SELECT group_concat(statement, '') FROM (
		SELECT format('CREATE TRIGGER %s_%s AFTER %s ON %s BEGIN UPDATE changes SET n = n + 1;', t.name, event, event, t.name) ||
			group_concat(iif(event = 'DELETE', '', format('SELECT RAISE(ABORT, ''unfit text in %s.%s'') WHERE unfit(CAST(NEW."%s" AS BLOB));',
				t.name, c.name, c.name)), '') || 'END;' AS statement
		FROM sqlite_schema t, pragma_table_info(t.name) c, (SELECT 'INSERT' AS event UNION SELECT 'UPDATE' UNION SELECT 'DELETE')
		WHERE t.type = 'table' AND t.name != 'changes' AND t.name NOT LIKE 'sqlite%' GROUP BY t.name, event)`
	postgresTriggers = `SELECT 'CREATE FUNCTION count_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE changes SET n = n + 1; RETURN NULL; END $$;' ||
		string_agg(format('CREATE TRIGGER count_change AFTER INSERT OR UPDATE OR DELETE ON %I FOR EACH ROW EXECUTE FUNCTION count_change();', tablename), '')
		FROM pg_tables WHERE schemaname = current_schema() AND tablename != 'changes'`
)

// A changeCounter tells whether anything was stored, at a cost that does not grow with the database.
type changeCounter struct{ pool *sql.DB }

func countChanges(t testing.TB, location string) changeCounter {
	pool, query, triggers := dbtest.SQL(t, location), sqliteTriggers, ""
	if db.IsPostgres(location) {
		query = postgresTriggers
	}
	check(t, pool.QueryRowContext(t.Context(), query).Scan(&triggers))
	_, err := pool.ExecContext(t.Context(), `CREATE TABLE changes (n BIGINT); INSERT INTO changes VALUES (0);`+triggers)
	check(t, err)
	return changeCounter{pool}
}

func (c changeCounter) count(t *testing.T) (n int64) {
	check(t, c.pool.QueryRowContext(t.Context(), `SELECT n FROM changes`).Scan(&n))
	return n
}

func TestTheChangeCounterSeesWritesAndRefusesUnfitText(t *testing.T) {
	s := newSite(t)
	changes := countChanges(t, s.db)
	for name, want := range map[string]int64{"a\x00b": 0, "a\xffb": 0, "é": 1} {
		before := changes.count(t)
		_, err := changes.pool.ExecContext(t.Context(), `UPDATE config_versions SET note = $1`, name)
		equal(t, name+" is taken", err == nil, want > 0)
		equal(t, "changes for "+name, changes.count(t)-before, want)
	}
}
