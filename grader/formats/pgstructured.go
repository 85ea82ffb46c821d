package formats

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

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

// pgCSVStart is a record's time, user, database, process, client and session.
var pgCSVStart = regexp.MustCompile(`^"?\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[^,\n]*,(?:(?:"(?:[^"\n]|"")*"|[^,"\n]*),){4}"?[0-9a-f]+\.[0-9a-f]+"?,`)

func isPostgresCSV(s *shape) bool { return s.jsonKey == "" && pgCSVStart.Match(s.head) }

func readPostgresCSV(f *File, sink *evidence.Sink) error {
	text, err := f.text()
	if err != nil {
		return err
	}
	defer text.Close()
	guard := &tokenGuard{r: text, limit: f.limits.tokenBytes}
	rows := csv.NewReader(guard)
	rows.FieldsPerRecord, rows.ReuseRecord = -1, true
	return readPostgres(sink, func(take func(*pgRecord) error) error {
		for {
			record, err := nextPostgresRow(rows)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if errors.As(err, new(limitError)) {
				return fmt.Errorf("byte %d: %w", guard.start, err)
			}
			if err == nil {
				guard.start, err = rows.InputOffset(), take(record)
			}
			if err != nil {
				return err
			}
		}
	})
}

func nextPostgresRow(rows *csv.Reader) (*pgRecord, error) {
	row, err := rows.Read()
	for err == nil && len(row) == 1 && strings.TrimSpace(row[0]) == "" {
		row, err = rows.Read()
	}
	if broken, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, fmt.Errorf("line %d: the CSV is cut short or broken: %w", broken.Line, broken.Err)
	}
	if err != nil {
		return nil, err
	}
	if len(row) < pgFewestColumns || len(row) >= 2*pgFewestColumns-1 {
		line, _ := rows.FieldPos(0)
		return nil, fmt.Errorf("line %d: the record has %s, so it is cut short or has run into the next", line, grader.Plural(len(row), "column"))
	}
	return &pgRecord{
		Backend: row[pgColumnSession], Severity: row[pgColumnSeverity], Message: row[pgColumnMessage],
		Context: row[pgColumnContext], Statement: row[pgColumnStatement],
	}, nil
}

func isPostgresJSON(s *shape) bool { return s.jsonKey == "error_severity" }

func readPostgresJSON(f *File, sink *evidence.Sink) error {
	text, err := f.text()
	if err != nil {
		return err
	}
	defer text.Close()
	tokens := newJSONTokens(text, f.limits)
	return readPostgres(sink, func(take func(*pgRecord) error) error {
		return tokens.documents(func() error {
			var record pgRecord
			if err := tokens.decode(&record); err != nil {
				return err
			}
			if record.Severity == "" {
				return tokens.at(errors.New("the record has no error_severity"))
			}
			return take(&record)
		})
	})
}
