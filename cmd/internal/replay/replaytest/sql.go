package replaytest

import (
	"strconv"
	"strings"
	"time"

	"shipgrade/grader/evidence"
)

// SQL is a statement to the database db that was answered with one row of text, or with no rows if none is given.
// Its parameters follow its text, each after " | ".
func SQL(statement string, row ...string) *evidence.SQLCall {
	parts := strings.Split(statement, " | ")
	verb, _, _ := strings.Cut(parts[0], " ")
	c := &evidence.SQLCall{Statement: evidence.Statement{Dependency: "db", SQL: parts[0], Start: time.Now()}}
	for _, parameter := range parts[1:] {
		c.Parameters = append(c.Parameters, &parameter)
	}
	result := evidence.SQLResult{Tag: verb + " 1"}
	for i, value := range row {
		const text = 25
		result.Columns = append(result.Columns, evidence.SQLColumn{Name: "c" + strconv.Itoa(i), Type: text, Size: -1, Modifier: -1})
		if i == 0 {
			result.Rows = [][]evidence.SQLValue{nil}
		}
		result.Rows[0] = append(result.Rows[0], &value)
	}
	c.Results = []evidence.SQLResult{result}
	return c
}
