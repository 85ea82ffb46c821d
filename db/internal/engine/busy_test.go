package engine_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"shipgrade/db/internal/engine"
	"shipgrade/grader/testkit"
)

func TestAFileThatStaysLockedIsSaidInWords(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	holder, waiter := openEngine(t, path), openEngine(t, path)
	engine.LosePatience(waiter)
	write := func() error { return waiter.Update(t.Context(), func(*engine.Tx) error { return nil }) }
	testkit.Must(t, holder.Update(t.Context(), func(*engine.Tx) error {
		if err := write(); !errors.Is(err, engine.ErrUnreachable) || !strings.Contains(err.Error(), "another program has kept its file locked") {
			t.Errorf("beside another writer: %v", err)
		}
		return nil
	}))
	testkit.Must(t, write())
}
