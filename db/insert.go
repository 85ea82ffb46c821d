package db

import (
	"context"
	"strconv"
	"strings"
)

// maxBatchBytes bounds the text that an inserter holds back.
const maxBatchBytes = 4 << 20

// An inserter adds many rows to one table, in statements of the size that suits the engine.
type inserter struct {
	tx          *Tx
	into        string
	args        columns
	rows, bytes int
	last        string // the statement of the last batch
	lastRows    int
}

// inserter takes a table and its columns, as they follow INSERT INTO. Call flush after the last row.
func (tx *Tx) inserter(into string) *inserter { return &inserter{tx: tx, into: into} }

func (in *inserter) add(ctx context.Context, row ...any) error {
	in.args, in.rows = append(in.args, row...), in.rows+1
	for _, arg := range row {
		text, _ := arg.(string)
		in.bytes += len(text)
	}
	if in.rows < in.tx.batch && in.bytes < maxBatchBytes {
		return nil
	}
	return in.flush(ctx)
}

func (in *inserter) flush(ctx context.Context) error {
	if in.rows == 0 {
		return nil
	} else if in.rows != in.lastRows {
		in.last, in.lastRows = in.statement(), in.rows
	}
	err := in.tx.exec(ctx, in.last, in.args...)
	in.args, in.rows, in.bytes = in.args[:0], 0, 0
	return err
}

func (in *inserter) statement() string {
	var values strings.Builder
	for i, width := 0, len(in.args)/in.rows; i < len(in.args); i++ {
		if i%width != 0 {
			values.WriteString(", ")
		} else if i > 0 {
			values.WriteString("), (")
		}
		values.WriteString("$" + strconv.Itoa(i+1))
	}
	return `INSERT INTO ` + in.into + ` VALUES (` + values.String() + `)`
}
