package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"shipgrade/grader/evidence"
)

// sqlCall reads an entry with the member _postgres, whose request body is the SQL.
func (h *harEntry) sqlCall() (*evidence.SQLCall, error) {
	var marked evidence.Exchange
	if err := h.apply(&marked); err != nil {
		return nil, err
	}
	start, err := parseStart(h.Started)
	if err != nil {
		return nil, fmt.Errorf("startedDateTime %w", err)
	}
	c := &evidence.SQLCall{SQLDetail: h.Postgres.SQLDetail, Port: marked.Port, Millis: max(*cmp.Or(h.Time, new(0.0)), 0), Statement: evidence.Statement{
		SQL: *cmp.Or(h.Request.PostData.Text, new("")), TraceID: h.Postgres.Cause, Start: start,
		Dependency: marked.Dependency, Mock: marked.Mock, Nearest: marked.Nearest, Fault: marked.Fault, Replay: marked.Replay,
	}}
	c.NoteFailure()
	switch {
	case c.Dependency == "":
		return nil, errors.New("an entry with _postgres must have a _dependency")
	case c.Millis > evidence.MaxMillis:
		return nil, errors.New("the statement lasts more than a year")
	case !slices.Contains([]evidence.SQLStep{evidence.SQLExecute, evidence.SQLPrepare, evidence.SQLConnect}, c.Step):
		return nil, errors.New("_postgres.step must be prepare or connect, or be left out")
	}
	for _, result := range c.Results {
		if result.Columns != nil && slices.ContainsFunc(result.Rows, func(row []evidence.SQLValue) bool { return len(row) != len(result.Columns) }) {
			return nil, errors.New("each row in _postgres.results must have a value for each column")
		}
	}
	return c, nil
}

// HARPostgres is the member _postgres of an entry.
type HARPostgres struct {
	// Cause is the trace id of the inbound call that caused the statement.
	Cause string `json:"cause,omitempty"`
	evidence.SQLDetail
}
