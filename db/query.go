package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"shipgrade/db/internal/engine"
)

// columns maps each column of a row to its field: a pointer, or a wrapper of one from values.go. The
// one list serves SELECT, Scan and INSERT. A plain name is a column of the row's own table. Any
// other key, such as "s.name" or "count(*)", is only read. What is only written may be a plain value.
type columns map[string]any

// with adds more columns to c, in place of any of the same name.
func (c columns) with(more columns) columns {
	maps.Copy(c, more)
	return c
}

func isPlainName(key string) bool { return !strings.Contains(key, ".") && !strings.Contains(key, "(") }

// split returns the keys in order, so that a statement's text is always the same, and their fields.
func (c columns) split() (keys []string, fields []any) {
	keys, fields = slices.AppendSeq(make([]string, 0, len(c)), maps.Keys(c)), make([]any, len(c))
	slices.Sort(keys)
	for i, key := range keys {
		fields[i] = c[key]
	}
	return keys, fields
}

// writable removes from c what is only read.
func (c columns) writable() columns {
	maps.DeleteFunc(c, func(key string, _ any) bool { return !isPlainName(key) })
	return c
}

// all returns every row of SELECT columns FROM from. From starts with the rows' own table, which may
// have an alias in lower case.
func all[T any](ctx context.Context, tx *Tx, columnsOf func(*T) columns, from string, args ...any) ([]T, error) {
	words := strings.SplitN(from, " ", 3)
	table := words[0]
	if len(words) > 1 && words[1] == strings.ToLower(words[1]) {
		table = words[1]
	}
	var row T
	keys, fields := columnsOf(&row).split()
	from, args = tx.scope.narrow(from, args)
	var list []T
	blank := row
	keep := func() { list, row = append(list, row), blank }
	if err := tx.sql().Scan(ctx, fields, keep, selectText(keys, table, from), args...); err != nil {
		return nil, err
	}
	return list, nil
}

func selectText(keys []string, table, from string) string {
	var text strings.Builder
	text.Grow(24*len(keys) + len(from))
	before := "SELECT "
	for _, key := range keys {
		text.WriteString(before)
		if isPlainName(key) {
			text.WriteString(table)
			text.WriteByte('.')
		}
		text.WriteString(key)
		before = ", "
	}
	text.WriteString(" FROM ")
	text.WriteString(from)
	return text.String()
}

// one is all for the first row, and returns ErrNotFound if there is none.
func one[T any](ctx context.Context, tx *Tx, columnsOf func(*T) columns, from string, args ...any) (T, error) {
	return first(all(ctx, tx, columnsOf, from, args...))
}

// page is all for the first n rows that meet some conditions.
func page[T any](ctx context.Context, tx *Tx, columnsOf func(*T) columns, from string, c conditions, order string, n int) ([]T, error) {
	return all(ctx, tx, columnsOf, from+c.where()+` ORDER BY `+order+limit(n), c.args...)
}

// byID is all for the rows whose column holds one of some ids.
func byID[T any](ctx context.Context, tx *Tx, columnsOf func(*T) columns, from, column string, ids []string, idOf func(*T) string) (map[string]*T, error) {
	found := make(map[string]*T, len(ids))
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), tx.maxInList()) {
		var c conditions
		c.in(column, some)
		rows, err := all(ctx, tx, columnsOf, from+c.where(), c.args...)
		if err != nil {
			return nil, err
		}
		for i := range rows {
			found[idOf(&rows[i])] = &rows[i]
		}
	}
	return found, nil
}

// values runs a whole query of one column.
func values[T any](ctx context.Context, tx *Tx, query string, args ...any) ([]T, error) {
	return engine.Values[T](ctx, tx.sql(), query, args...)
}

// value is values for the first row, and returns ErrNotFound if there is none.
func value[T any](ctx context.Context, tx *Tx, query string, args ...any) (T, error) {
	return first(values[T](ctx, tx, query, args...))
}

// jsonValue is value for a column of JSON.
func jsonValue[T any](ctx context.Context, tx *Tx, query string, args ...any) (v T, err error) {
	text, err := value[string](ctx, tx, query, args...)
	if err == nil {
		err = asJSON(&v).Scan(text)
	}
	return v, err
}

// timeValue is value for a time.
func timeValue(ctx context.Context, tx *Tx, query string, args ...any) (t time.Time, err error) {
	ms, err := value[int64](ctx, tx, query, args...)
	if err == nil {
		err = millis{&t}.Scan(ms)
	}
	return t, err
}

func first[T any](list []T, err error) (row T, _ error) {
	if err != nil || len(list) == 0 {
		return row, cmp.Or(err, ErrNotFound)
	}
	return list[0], nil
}

func ignoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

func (tx *Tx) exec(ctx context.Context, statement string, args ...any) error {
	return tx.change(ctx, nil, statement, args...)
}

// change runs a statement and returns otherwise if it touched no row.
func (tx *Tx) change(ctx context.Context, otherwise error, statement string, args ...any) error {
	n, err := tx.sql().Exec(ctx, statement, args...)
	if err != nil || n > 0 {
		return err
	}
	return otherwise
}

func (c columns) insertInto(table string) (statement string, args []any) {
	names, args := c.writable().split()
	return engine.InsertStatement(table, names, 1), args
}

func (tx *Tx) insert(ctx context.Context, table string, row columns) error {
	statement, args := row.insertInto(table)
	return tx.exec(ctx, statement, args...)
}

// insertUnique returns ErrConflict, and leaves the transaction usable, if a key of the row is taken.
func (tx *Tx) insertUnique(ctx context.Context, table string, row columns) error {
	statement, args := row.insertInto(table)
	return tx.change(ctx, ErrConflict, statement+` ON CONFLICT DO NOTHING`, args...)
}

// upsert inserts a row or, if its key is taken, updates the named columns of the row that has it.
func (tx *Tx) upsert(ctx context.Context, table string, row columns, key string, updated ...string) error {
	statement, args := row.insertInto(table)
	return tx.exec(ctx, statement+onConflict(key, updated...), args...)
}

func onConflict(key string, updated ...string) string {
	terms := make([]string, len(updated))
	for i, name := range updated {
		terms[i] = name + " = excluded." + name
	}
	return ` ON CONFLICT (` + key + `) DO UPDATE SET ` + strings.Join(terms, ", ")
}

// inserter adds a row, with what the fields then hold, at each Add.
func (tx *Tx) inserter(table string, row columns) *engine.Inserter {
	names, fields := row.writable().split()
	return tx.sql().Inserter(table, names, fields)
}

// update sets some columns of the row with an id.
func (tx *Tx) update(ctx context.Context, table, id string, set columns) error {
	return tx.updateWhere(ctx, nil, table, set, "id = ?", id)
}

// updateWhere sets some columns of the rows that meet a term, and returns otherwise if there is none.
func (tx *Tx) updateWhere(ctx context.Context, otherwise error, table string, set columns, term string, args ...any) error {
	names, fields := set.split()
	for i := range names {
		names[i] += " = $" + strconv.Itoa(i+1)
	}
	c := conditions{args: fields}
	c.add(term, args...)
	return tx.change(ctx, otherwise, `UPDATE `+table+` SET `+strings.Join(names, ", ")+c.where(), c.args...)
}

// conditions builds a WHERE clause whose values travel as arguments.
type conditions struct {
	terms []string
	args  []any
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

// equalIfSet adds column = *text, unless text is nil.
func (c *conditions) equalIfSet(column string, text *string) {
	if text != nil {
		c.add(column+" = ?", *text)
	}
}

// below adds column < bound, unless bound is 0.
func (c *conditions) below(column string, bound int64) {
	if bound > 0 {
		c.add(column+" < ?", bound)
	}
}

// after adds that a row comes after a cursor, in a list that descends by key: a time column, then the id.
func (c *conditions) after(key string, cursor Cursor) {
	if cursor.ID != "" {
		c.add("("+key+") < (?, ?)", at(cursor.CreatedAt), cursor.ID)
	}
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// search adds that every word must occur in a text expression, whatever its case.
func (c *conditions) search(text, words string) {
	for word := range strings.FieldsSeq(words) {
		c.add(`lower(`+text+`) LIKE lower(?) ESCAPE '\'`, "%"+likeEscaper.Replace(word)+"%")
	}
}

// maxInList is how many texts to give one IN. Above 25, SQLite's driver is slow to bind them.
func (tx *Tx) maxInList() int { return max(tx.sql().BatchRows(), 25) }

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

// Cursor is a place in a list that runs newest first. Its zero value is the top.
type Cursor struct {
	StartedAt, CreatedAt time.Time
	ID                   string
}

func (c Cursor) String() string {
	return fmt.Sprintf("%d_%d_%s", max(c.StartedAt.UnixMilli(), 0), c.CreatedAt.UnixMilli(), c.ID)
}

// ParseCursor reads what Cursor.String wrote; the empty string is the top.
func ParseCursor(text string) (c Cursor, ok bool) {
	if text == "" {
		return Cursor{}, true
	}
	var started, created int64
	_, err := fmt.Sscanf(text, "%d_%d_%s", &started, &created, &c.ID)
	c.StartedAt, c.CreatedAt = time.UnixMilli(started), time.UnixMilli(created)
	return c, err == nil
}

// Compare is negative if c is the older place.
func (c Cursor) Compare(other Cursor) int {
	return cmp.Or(c.StartedAt.Compare(other.StartedAt), c.CreatedAt.Compare(other.CreatedAt), cmp.Compare(c.ID, other.ID))
}
