// Package dbtest gives each test a database of its own, on the engine under test.
package dbtest

import (
	"path/filepath"
	"testing"

	"shipgrade/db"
)

// New returns what --db takes for an empty database, which is removed when the test ends.
func New(t testing.TB) string {
	t.Helper()
	return filepath.Join(t.TempDir(), "test.db")
}

// Open opens a database until the test ends.
func Open(t testing.TB, location string) *db.DB {
	t.Helper()
	store, err := db.Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}
