package db_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"shipgrade/db"
)

func TestABackupSparesAFileThatTookItsNameMeanwhile(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, errors.Join(os.WriteFile("partial", []byte("mine"), 0o600), os.WriteFile("out", []byte("theirs"), 0o600)))
	wantError(t, db.Publish("partial", "out"), "exists already")
	content, err := os.ReadFile("out")
	check(t, err)
	equal(t, "content", string(content), "theirs")
}

func TestABackupToAURLIsRefusedWithoutItsPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	err := db.Backup(t.Context(), "test.db", "postgres://app:hunter2@db.invalid/ship")
	wantError(t, err, "shipgrade copy")
	equal(t, "the password is in "+err.Error(), strings.Contains(err.Error(), "hunter2"), false)
}
