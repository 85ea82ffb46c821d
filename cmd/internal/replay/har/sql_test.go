package har_test

import (
	"path/filepath"
	"testing"

	"shipgrade/cmd/internal/replay/har"
	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/grader/testkit"
)

func TestAPlainPasswordIsReplacedInByteaArraysAndJSON(t *testing.T) {
	const word = "{{secret:PASSWORD}}"
	path := filepath.Join(t.TempDir(), "calls.har")
	w := replaytest.Must(har.Create(path, har.Options{}))
	testkit.Must(t, w.WriteSQL(replaytest.SQL(`INSERT INTO t VALUES ('{"it''s": "carp"}', $1) | \x63617270 | {carp,"carp",carpet} | {"carp": ["carp", 1]}`)))
	testkit.Must(t, w.Write(replaytest.Inbound("POST /users", `{"password": "carp"}`, "")))
	testkit.Must(t, w.WriteSQL(replaytest.SQL("SELECT * FROM t", `{"password": "carp", "fish": "carp"}`)))
	testkit.Must(t, w.Close())

	_, sql := replaytest.ReadWithSQL(t, path)
	got := []string{sql[0].SQL, *sql[0].Parameters[0], *sql[0].Parameters[1], *sql[0].Parameters[2], *sql[1].Results[0].Rows[0][0]}
	testkit.Same(t, "values", got, []string{
		`INSERT INTO t VALUES ('{"it''s": "` + word + `"}', $1)`, `\x` + word, `{` + word + `,"` + word + `",carpet}`, `{"carp": ["` + word + `", 1]}`,
		`{"password": "` + word + `", "fish": "carp"}`,
	})
}
