package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// columns are the destinations of one row, or the arguments of one statement.
type columns = []any

// all returns every row. It asks into once, for places that it fills again and again.
func all[T any](ctx context.Context, tx *Tx, into func(*T) columns, query string, args ...any) ([]T, error) {
	if slices.ContainsFunc(args, inNoRow) {
		return nil, nil
	}
	if tx.failed != nil {
		return nil, tx.failed
	}
	rows, err := tx.sql.QueryContext(ctx, query, args...)
	tx.failed = err
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var list []T
	var row T
	places := into(&row)
	for blank := row; rows.Next(); list, row = append(list, row), blank {
		if err := rows.Scan(places...); err != nil {
			return nil, err
		}
	}
	tx.failed = rows.Err()
	return list, tx.failed
}

// inNoRow reports whether an argument, such as an id from a URL, is text that is never stored.
// PostgreSQL would fail the transaction over it.
func inNoRow(arg any) bool {
	text, _ := arg.(string)
	return strings.IndexByte(text, 0) >= 0 || !utf8.ValidString(text)
}

// one returns the first row, or ErrNotFound.
func one[T any](ctx context.Context, tx *Tx, into func(*T) columns, query string, args ...any) (T, error) {
	list, err := all(ctx, tx, into, query, args...)
	if err == nil && len(list) > 0 {
		return list[0], nil
	} else if err == nil {
		err = ErrNotFound
	}
	return *new(T), err
}

// value is the destination of a row with a single column.
func value[T any](v *T) columns { return columns{v} }

func (tx *Tx) exec(ctx context.Context, query string, args ...any) error {
	return tx.change(ctx, nil, query, args...)
}

// count runs a statement and returns how many rows it touched.
func (tx *Tx) count(ctx context.Context, query string, args ...any) (int64, error) {
	if tx.failed != nil {
		return 0, tx.failed
	}
	result, err := tx.sql.ExecContext(ctx, query, args...)
	tx.failed = err
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// change runs a statement and returns otherwise if it touched no row.
func (tx *Tx) change(ctx context.Context, otherwise error, query string, args ...any) error {
	if n, err := tx.count(ctx, query, args...); err != nil || n > 0 {
		return err
	}
	return otherwise
}

// conditions builds a WHERE clause whose values travel as arguments.
type conditions struct {
	terms []string
	args  columns
}

// add takes a term with a ? for each argument.
func (c *conditions) add(term string, args ...any) {
	for _, arg := range args {
		c.args = append(c.args, arg)
		term = strings.Replace(term, "?", "$"+strconv.Itoa(len(c.args)), 1)
	}
	c.terms = append(c.terms, term)
}

// equal adds column = text, unless text is empty.
func (c *conditions) equal(column, text string) {
	if text != "" {
		c.add(column+" = ?", text)
	}
}

// shortList is how many texts an IN may have before SQLite's driver is slow to bind them.
const shortList = 25

// in adds column IN (texts); there must be at least one.
func (c *conditions) in(column string, texts []string) {
	marks := make([]string, len(texts))
	for i, text := range texts {
		c.args = append(c.args, text)
		marks[i] = "$" + strconv.Itoa(len(c.args))
	}
	c.terms = append(c.terms, column+" IN ("+strings.Join(marks, ", ")+")")
}

func (c *conditions) where() string {
	if len(c.terms) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.terms, " AND ")
}

func limit(n int) string { return " LIMIT " + strconv.Itoa(n) }

// millis stores a time as Unix milliseconds, and the zero time as 0.
type millis struct{ t *time.Time }

func at(t time.Time) millis { return millis{&t} }

func (m millis) Value() (driver.Value, error) {
	if m.t.IsZero() {
		return int64(0), nil
	}
	return m.t.UnixMilli(), nil
}

func (m millis) Scan(src any) error {
	ms, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", src)
	}
	*m.t = (time.Time{})
	if ms != 0 {
		*m.t = time.UnixMilli(ms).UTC()
	}
	return nil
}

// document stores a value as JSON.
type document[T any] struct{ v *T }

func asJSON[T any](v *T) document[T] { return document[T]{v} }

func (d document[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(d.v, json.Deterministic(true))
	return string(text), err
}

func (d document[T]) Scan(src any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(src); err != nil {
		return err
	}
	return json.Unmarshal(text.V, d.v)
}

// rareList stores a list that is mostly empty, and spares those rows the JSON.
type rareList[T any] struct{ list *[]T }

func rarely[T any](list *[]T) rareList[T] { return rareList[T]{list} }

func (r rareList[T]) Value() (driver.Value, error) {
	if len(*r.list) == 0 {
		return "", nil
	}
	return asJSON(r.list).Value()
}

func (r rareList[T]) Scan(src any) error {
	if src == "" {
		return nil
	}
	return asJSON(r.list).Scan(src)
}
