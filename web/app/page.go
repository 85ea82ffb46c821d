package app

import (
	"shipgrade/db"
	"shipgrade/grader/fields"
)

// defaultPageSize is the length of a page of any list.
const defaultPageSize = 50

// Page is one page of a list. Next, unless empty, asks for the following one.
type Page[T any] struct {
	Items []T
	Next  string
}

// pageOf cuts to size a list that was asked for one longer.
func pageOf[T any](items []T, size int, cursor func(*T) string) Page[T] {
	if len(items) <= size {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items[:size], Next: cursor(&items[size-1])}
}

func parseCursor(text string) (db.Cursor, error) {
	cursor, ok := db.ParseCursor(text)
	if !ok {
		return cursor, fields.Invalid("after", `must be the "next" of an earlier page`)
	}
	return cursor, nil
}

// HistoryQuery pages through a list that is numbered.
type HistoryQuery struct {
	After int64 `json:"after"`
}
