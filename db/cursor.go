package db

import (
	"cmp"
	"fmt"
	"time"
)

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
