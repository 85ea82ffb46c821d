package evidence

import "strings"

// SQLCall is what a service asked of PostgreSQL through a recorder's or a replayer's port, with the
// answer. It is raw evidence and may hold secrets.
type SQLCall struct {
	Statement
	Millis float64
	// Port is as in an Exchange.
	Port uint16
	SQLDetail
}

// SQLDetail is what a mock needs to know of a call, in the form in which a recording holds it.
type SQLDetail struct {
	// Chatter marks what a driver or a pool asks for its own sake. It is no Statement of the service.
	Chatter bool    `json:"chatter,omitzero"`
	Step    SQLStep `json:"step,omitempty"`
	// ParameterTypes holds an OID for each parameter, which is 0 or absent if neither side named it.
	ParameterTypes []uint32   `json:"parameter_types,omitempty"`
	Parameters     []SQLValue `json:"parameters,omitempty"`
	// Results has one for each command that began to answer.
	Results []SQLResult `json:"results,omitempty"`
	// Failure holds the fields of the error that came after them, such as "code" and "message".
	Failure map[string]string `json:"error,omitempty"`
	// Settings are those that the server announced, such as TimeZone.
	Settings map[string]string `json:"settings,omitempty"`
	// Unsupported names what was passed on and cannot be answered from the recording, such as "COPY".
	Unsupported string `json:"unsupported,omitempty"`
	// Unanswered says that the connection ended first.
	Unanswered bool `json:"unanswered,omitzero"`
}

// SQLStep is how far a call went.
type SQLStep string

// The steps.
const (
	SQLExecute SQLStep = ""
	// SQLPrepare has no values yet. Its answer is a description or an error.
	SQLPrepare SQLStep = "prepare"
	// SQLConnect has no SQL. Its answer is the settings.
	SQLConnect SQLStep = "connect"
)

// SQLResult is the answer to one command.
type SQLResult struct {
	Columns []SQLColumn  `json:"columns,omitzero"`
	Rows    [][]SQLValue `json:"rows,omitempty"`
	// Tag is such as "UPDATE 1". It is empty if the command had no SQL, failed, or was not read to its end.
	Tag string `json:"tag,omitempty"`
}

// SQLColumn describes a column of a result as the protocol does.
type SQLColumn struct {
	Name     string `json:"name"`
	Type     uint32 `json:"type"`
	Size     int16  `json:"size"`
	Modifier int32  `json:"modifier"`
	Table    uint32 `json:"table,omitzero"`
	Number   uint16 `json:"number,omitzero"`
}

// SQLValue is a value in PostgreSQL's text form, whichever form it was sent in, or nil for NULL.
// One that has no such form is RawSQLValue and then its bytes in hexadecimal.
type SQLValue = *string

// RawSQLValue is a character that no text of PostgreSQL's can hold.
const RawSQLValue = "\x00"

// IsSQLContainer reports whether a value is written as an array or as JSON with members.
func IsSQLContainer(value string) bool {
	return strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{") && !strings.HasPrefix(value, placeholderStart)
}

// NoteFailure sets Error from Failure, unless that is a mock's or a chaos rule's own.
func (c *SQLCall) NoteFailure() {
	if c.Mock != MockMissed && (c.Fault == nil || c.Fault.Name == "delay") {
		c.Error = c.Failure["message"]
	}
}

// MapTexts returns the detail with each value and each field of its error passed through change, which is also
// given the value's column and row, or else zero values. It shares what does not change.
func (d SQLDetail) MapTexts(change func(text string, in SQLColumn, row []SQLValue) string) SQLDetail {
	mapRow := func(row []SQLValue, columns []SQLColumn) ([]SQLValue, bool) {
		return mapShared(row, func(i int, value SQLValue) (SQLValue, bool) {
			if value == nil {
				return nil, false
			}
			var column SQLColumn
			if i < len(columns) {
				column = columns[i]
			}
			if text := change(*value, column, row); text != *value {
				return new(text), true
			}
			return value, false
		})
	}
	d.Parameters, _ = mapRow(d.Parameters, nil)
	d.Results, _ = mapShared(d.Results, func(_ int, r SQLResult) (_ SQLResult, changed bool) {
		r.Rows, changed = mapShared(r.Rows, func(_ int, row []SQLValue) ([]SQLValue, bool) { return mapRow(row, r.Columns) })
		return r, changed
	})
	if fields := d.Failure; fields != nil {
		d.Failure = make(map[string]string, len(fields))
		for name, text := range fields {
			d.Failure[name] = change(text, SQLColumn{}, nil)
		}
	}
	return d
}

// mapShared copies a list only if an item changes.
func mapShared[T any](list []T, change func(int, T) (T, bool)) (_ []T, copied bool) {
	for i, item := range list {
		next, changed := change(i, item)
		if changed && !copied {
			list, copied = append([]T(nil), list...), true
		}
		if changed {
			list[i] = next
		}
	}
	return list, copied
}

// SendSQL sends a call, and its statement unless it is chatter.
func (s *Sink) SendSQL(c *SQLCall) error {
	if err := s.SQLCalls.Send(c); err != nil || c.Chatter {
		return err
	}
	return s.Statements.Send(c.Statement)
}
