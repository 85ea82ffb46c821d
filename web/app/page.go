package app

import (
	"shipgrade/db"
	"shipgrade/grader/fields"
)

// PageSize is the length of a page of any list.
const PageSize = 50

// Page is one page of a list. Next, unless empty, asks for the following one.
type Page[T any] struct {
	Items []T
	Next  string
}

// PageOf cuts to size a list that was asked for one longer.
func PageOf[T any](items []T, size int, cursor func(*T) string) Page[T] {
	if len(items) <= size {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items[:size], Next: cursor(&items[size-1])}
}

// ParseCursor reads the Next of a page whose list is ordered by time.
func ParseCursor(text string) (db.Cursor, error) {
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
