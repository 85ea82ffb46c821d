package formats

import (
	"errors"
	"fmt"
	"regexp"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
)

// The columns of a csvlog that matter. Later versions add theirs at the end.
const (
	pgColumnSession   = 5
	pgColumnSeverity  = 11
	pgColumnMessage   = 13
	pgColumnContext   = 18
	pgColumnStatement = 19
	pgFewestColumns   = 22
)

var (
	pgTime    = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`)
	pgSession = regexp.MustCompile(`^[0-9a-f]{8}\.[0-9a-f]+$`)
)

func isPostgresCSV(s *shape) bool { return s.hasTable(startsPostgresTable) }

func startsPostgresTable(row []string, _ bool) bool {
	return len(row) > pgColumnSession && pgTime.MatchString(row[0]) && pgSession.MatchString(row[pgColumnSession])
}

func readPostgresCSV(f *File, sink *evidence.Sink) error {
	return readPostgres(sink, func(take func(*pgRecord) error) error {
		width := pgFewestColumns
		return f.eachRow(startsPostgresTable, func(row []string) error {
			// A server that is upgraded adds columns, and none takes one away.
			if len(row) < width || len(row) >= 2*pgFewestColumns-1 {
				return fmt.Errorf("the record has %s, so it is cut short or has run into the next", grader.Plural(len(row), "column"))
			}
			width = len(row)
			return take(&pgRecord{
				Backend: row[pgColumnSession], Severity: row[pgColumnSeverity], Message: row[pgColumnMessage],
				Context: row[pgColumnContext], Statement: row[pgColumnStatement],
			})
		})
	})
}

func isPostgresJSON(s *shape) bool { return s.jsonKey == "error_severity" }

func readPostgresJSON(f *File, sink *evidence.Sink) error {
	return readPostgres(sink, func(take func(*pgRecord) error) error {
		return eachRecord(f, func(record *pgRecord) error {
			if record.Severity == "" {
				return errors.New("the record has no error_severity")
			}
			return take(record)
		})
	})
}
