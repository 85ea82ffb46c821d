package logs

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// The columns of a csvlog that matter. Later versions add theirs at the end.
const (
	pgColumnSession     = 5
	pgColumnSeverity    = 11
	pgColumnMessage     = 13
	pgColumnDetail      = 14
	pgColumnContext     = 18
	pgColumnStatement   = 19
	pgColumnBackendType = 23
	pgFewestColumns     = 22
)

var (
	pgTime    = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`)
	pgSession = regexp.MustCompile(`^[0-9a-f]{8}\.[0-9a-f]+$`)
)

// IsPostgresCSV recognizes PostgreSQL's csvlog.
func IsPostgresCSV(head *scan.Head) bool { return head.HasTable(startsPostgresTable) }

func startsPostgresTable(row []string, _ bool) bool {
	return len(row) > pgColumnSession && pgTime.MatchString(row[0]) && pgSession.MatchString(row[pgColumnSession])
}

// ReadPostgresCSV sends each logged statement, with its error.
func ReadPostgresCSV(f *scan.Source, sink *evidence.Sink) error {
	return readPostgres(sink, func(take func(*pgRecord) error) error {
		width := pgFewestColumns
		return f.EachRow(startsPostgresTable, func(row []string) error {
			// A server that is upgraded adds columns, and none takes one away.
			if len(row) < width || len(row) >= 2*pgFewestColumns-1 {
				return fmt.Errorf("the record has %s, so it is cut short or has run into the next", wording.Plural(len(row), "column"))
			}
			width = len(row)
			record := &pgRecord{
				Backend: sessionProcess(row[pgColumnSession]), Severity: row[pgColumnSeverity], Message: row[pgColumnMessage],
				Detail: row[pgColumnDetail], Context: row[pgColumnContext], Statement: row[pgColumnStatement],
			}
			if width > pgColumnBackendType {
				record.BackendType = row[pgColumnBackendType]
			}
			return take(record)
		})
	})
}

// IsPostgresJSON recognizes PostgreSQL's jsonlog.
func IsPostgresJSON(head *scan.Head) bool { return head.JSONKey == "error_severity" }

// ReadPostgresJSON sends each logged statement, with its error.
func ReadPostgresJSON(f *scan.Source, sink *evidence.Sink) error {
	return readPostgres(sink, func(take func(*pgRecord) error) error {
		return scan.EachRecord(f, func(record *pgJSON) error {
			if record.Severity == "" {
				return errors.New("the record has no error_severity")
			}
			return take(record.record())
		})
	})
}

// pgJSON is a record as jsonlog writes it, or with CloudNativePG's names for the columns of a csvlog.
type pgJSON struct {
	Session     string `json:"session_id"`
	PID         scalar `json:"pid"`
	ProcessID   scalar `json:"process_id"`
	BackendType string `json:"backend_type"`
	Severity    string `json:"error_severity"`
	Message     string `json:"message"`
	Detail      string `json:"detail"`
	Context     string `json:"context"`
	Statement   string `json:"statement"`
	Query       string `json:"query"`
	// Nested is where CloudNativePG puts the record, within a line of its own log.
	Nested *pgJSON `json:"record"`
}

func (j *pgJSON) record() *pgRecord {
	return &pgRecord{
		Backend: cmp.Or(string(j.PID), string(j.ProcessID), sessionProcess(j.Session)), BackendType: j.BackendType,
		Severity: j.Severity, Message: j.Message, Detail: j.Detail, Context: j.Context, Statement: cmp.Or(j.Statement, j.Query),
	}
}

func mayBePostgresJSON(text string) bool {
	return strings.HasPrefix(text, "{") && strings.Contains(text, `"error_severity"`)
}

// pgRecordIn returns nil unless a line is a record in JSON.
func pgRecordIn(text string) (record *pgRecord, nested bool) {
	if !mayBePostgresJSON(text) {
		return nil, false
	}
	line, ok := decodeLogJSON[pgJSON](text)
	if found := cmp.Or(line.Nested, &line); ok && found.Severity != "" {
		return found.record(), line.Nested != nil
	}
	return nil, false
}

// sessionProcess returns the process id in a session id, whose second part is that in hexadecimal.
func sessionProcess(session string) string {
	_, digits, _ := strings.Cut(session, ".")
	pid, err := strconv.ParseUint(digits, 16, 32)
	if err != nil {
		return session
	}
	return strconv.FormatUint(pid, 10)
}
