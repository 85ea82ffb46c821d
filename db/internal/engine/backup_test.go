package engine_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"shipgrade/db"
	"shipgrade/db/internal/engine"
	"shipgrade/grader/testkit"
)

func TestABackupLeavesAFileThatTookItsNameMeanwhile(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(t, errors.Join(os.WriteFile("partial", []byte("mine"), 0o600), os.WriteFile("out", []byte("theirs"), 0o600)))
	wantError(t, engine.Publish("partial", "out"), "exists already")
	content, err := os.ReadFile("out")
	testkit.Must(t, err)
	testkit.Same(t, "content", string(content), "theirs")
}

func TestABackupToAURLIsRefusedWithoutItsPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	err := db.Backup(t.Context(), "test.db", "postgres://app:hunter2@db.invalid/ship")
	wantError(t, err, "shipgrade copy")
	testkit.Same(t, "the password is in "+err.Error(), strings.Contains(err.Error(), "hunter2"), false)
}
