package sqlshape

import (
	"fmt"
	"testing"

	"shipgrade/grader/testkit"
)

func TestSplitKeepsEveryByteOfEachValue(t *testing.T) {
	outline, values := Split(`SELECT "a'1", t2.b /* 'x' /* 5 */ */ FROM t WHERE c = 'it''s a/b\' AND d IN (E'\'\\'::text, $q$'--$q$, 1.5) AND e = $2 -- 7` + "\nOR f(null, 3)")
	testkit.Same(t, "outline", outline, `SELECT "a'1", t2.b   FROM t WHERE c = ? AND d IN (?::text, ?, ?) AND e = $2  OR f(null, ?)`)
	var told []string
	for _, v := range values {
		told = append(told, fmt.Sprintln(v.Text, v.Parameter, v.Null))
	}
	testkit.Same(t, "values", told, []string{"it's a/b\\ 0 false\n", "'\\ 0 false\n", "'-- 0 false\n", "1.5 0 false\n", "$2 2 false\n", "null 0 true\n", "3 0 false\n"})
}

func TestOnlyTheMembersOfInAndAnyAreASet(t *testing.T) {
	_, values := Split("SELECT min(1, 2) WHERE a IN ('x'::uuid,'y'::uuid) AND b = 3 AND c = ANY(ARRAY[4, 5]) AND (d, e) in ((6, 7))")
	var sets []int
	for _, v := range values {
		sets = append(sets, v.Set)
	}
	testkit.Same(t, "sets", sets, []int{0, 0, 3, 3, 0, 6, 6, 0, 0})
}

func TestANumberedCursorIsFetchedFromUnderOneShape(t *testing.T) {
	testkit.Same(t, "a cursor", Of(`FETCH FORWARD 10 FROM "c_7f1d_1"`), "FETCH FORWARD ? FROM ?")
	testkit.Same(t, "a table", Of(`SELECT a FROM t1`), "SELECT a FROM t1")
}

func FuzzSplit(f *testing.F) {
	f.Add(`SELECT E'\'', $a$b$a$, $1, 'c''' /* d */ IN (1, 2) "e`)
	f.Fuzz(func(t *testing.T, sql string) {
		end := 0
		_, values := Split(sql)
		for _, v := range values {
			if v.Start < end || v.End < v.Start || v.End > len(sql) {
				t.Fatalf("a value stands from %d to %d, after %d", v.Start, v.End, end)
			}
			end = v.End
		}
	})
}
