package engine

import (
	"context"
	"database/sql/driver"
	"strconv"
	"strings"
)

// maxBatchBytes bounds the text that an Inserter holds back.
const maxBatchBytes = 4 << 20

// An Inserter adds many rows to one table, in statements of the size that suits the engine.
type Inserter struct {
	tx        *Tx
	table     string
	names     []string
	fields    []any
	fullBatch string // the statement for BatchRows rows

	args  []any
	bytes int
}

// Inserter takes the names of a table's columns, and for each a value or a pointer to one.
func (tx *Tx) Inserter(table string, names []string, fields []any) *Inserter {
	return &Inserter{tx: tx, table: table, names: names, fields: fields, fullBatch: InsertStatement(table, names, tx.batch)}
}

// Add adds a row of what the fields hold at this moment. Call Flush after the last.
func (in *Inserter) Add(ctx context.Context) error {
	for _, field := range in.fields {
		arg, err := driver.DefaultParameterConverter.ConvertValue(field)
		if err != nil {
			return err
		}
		text, _ := arg.(string)
		in.args, in.bytes = append(in.args, arg), in.bytes+len(text)
	}
	if len(in.args) < in.tx.batch*len(in.names) && in.bytes < maxBatchBytes {
		return nil
	}
	return in.Flush(ctx)
}

// Flush inserts the rows that are held back.
func (in *Inserter) Flush(ctx context.Context) error {
	statement, rows := in.fullBatch, len(in.args)/len(in.names)
	if rows == 0 {
		return nil
	} else if rows < in.tx.batch {
		statement = InsertStatement(in.table, in.names, rows)
	}
	_, err := in.tx.Exec(ctx, statement, in.args...)
	in.args, in.bytes = in.args[:0], 0
	return err
}

// InsertStatement returns an INSERT of some rows, whose arguments are the named columns of each in turn.
func InsertStatement(table string, names []string, rows int) string {
	tuples, marks := make([]string, rows), make([]string, len(names))
	for row := range tuples {
		for i := range marks {
			marks[i] = "$" + strconv.Itoa(row*len(names)+i+1)
		}
		tuples[row] = "(" + strings.Join(marks, ", ") + ")"
	}
	return `INSERT INTO ` + table + ` (` + strings.Join(names, ", ") + `) VALUES ` + strings.Join(tuples, ", ")
}
