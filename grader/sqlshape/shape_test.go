package sqlshape

import (
	"strings"
	"testing"
)

func TestShapesHoldNoDataAndOneSpacing(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT *\n\tFROM  t WHERE a=$1 AND b = 'it''s';":               "SELECT * FROM t WHERE a = ? AND b = ?",
		`SELECT E'a\'b', X'ff', b'01', 'C:\', $$x'$$, $q$ $$ $q$`:       "SELECT ?, ?, ?, ?, ?, ?",
		"SELECT -1, .5, (.5), 1e-3, 0xff, a-1, a - 1, a=-1, f(-2)":      "SELECT ?, ?, (?), ?, ?, a - ?, a - ?, a = ?, f(?)",
		"SELECT total/100, flags#4, a!=7, t.*, count(*) FROM s.t2":      "SELECT total / ?, flags # ?, a != ?, t.*, count(*) FROM s.t2",
		"-- name\nSELECT a/*x*/FROM t/*y='1'*/ WHERE b=/*z*/2--w":       "SELECT a FROM t WHERE b = ?",
		"SELECT /* a /* b */ it's hidden */ 1, */*c*/ FROM t":           "SELECT ?, * FROM t",
		"SELECT '/* kept open', '--', a FROM t":                         "SELECT ?, ?, a FROM t",
		"INSERT INTO t (a, b) VALUES(NULL, true), (1, false)":           "INSERT INTO t (a, b) VALUES (?, ?), (?, ?)",
		"SELECT a IS NULL, b IS NOT true":                               "SELECT a IS NULL, b IS NOT true",
		`SELECT "t"."a1", d->>'k', '1'::int, d#>'{a}', a[1] FROM "T 2"`: `SELECT "t"."a1", d ->> ?, ?::int, d #> ?, a[?] FROM "T 2"`,
		"a IN(1,2, 3) OR a in ($1)":                                     "a IN (?) OR a in (?)",
		"(a, b) IN ((1, 'x'), (2, 'y')) AND c IN ($1::uuid, $2::uuid)":  "(a, b) IN ((?, ?)) AND c IN (?::uuid)",
		"a = ANY(ARRAY[1, 2]) AND b IN (1, c, 2)":                       "a = ANY(ARRAY[?]) AND b IN (?, c, ?)",
		"a IN (SELECT b, b FROM t)":                                     "a IN (SELECT b, b FROM t)",
		`SAVEPOINT "s1402_x7"; RELEASE SAVEPOINT before_tax`:            "SAVEPOINT ?; RELEASE SAVEPOINT before_tax",
		"SELECT 'cut sho":     "SELECT ?",
		"SELECT 1 /* cut sho": "SELECT ? ?",
		"-- ping":             "",
		";":                   "",
	} {
		if got := Of(sql); got != want {
			t.Errorf("%q\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestFailuresShowOnlyTheServersOwnWords(t *testing.T) {
	for message, want := range map[string]string{
		`duplicate key value violates unique constraint "users_email_key"`: `duplicate key value violates unique constraint "users_email_key"`,
		`invalid input syntax for type uuid: "opensesame"`:                 "invalid input syntax for type uuid",
		`syntax error at or near "'opensesame'"`:                           "syntax error",
		`column t.total does not exist`:                                    "column t.total does not exist",
		"23505":                                                            "23505",
		"wrong password opensesame":                                        unknownFailure,
	} {
		if got := FailureOf(message).Text; got != want {
			t.Errorf("%s gives %s", message, got)
		}
	}
}

func TestFailuresDifferByKindAndNotByValue(t *testing.T) {
	if FailureOf(`cart 17 of "ann" is closed`) != FailureOf(`cart 9 of "bo" is closed`) {
		t.Error("values tell errors apart")
	}
	if FailureOf("cart 17 is closed") == FailureOf("cart 17 is empty") {
		t.Error("two errors are taken for one")
	}
}

func FuzzNoLiteralSurvives(f *testing.F) {
	f.Add(`it's \ /* -- $$`)
	f.Add("a IN (1,(.5 E'")
	f.Fuzz(func(t *testing.T, text string) {
		Of(text)
		FailureOf(text)
		sql := "SELECT a/2 FROM t WHERE b='" + strings.ReplaceAll(text, "'", "''") + "' OR c=E'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'"
		if got := Of(sql); got != "SELECT a / ? FROM t WHERE b = ? OR c = ?" {
			t.Errorf("%q gives %s", sql, got)
		}
	})
}
