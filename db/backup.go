package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup writes a consistent copy of the database at path, which a server may be using, to a new
// file for its owner alone. It changes nothing in the database, whatever its version, and the
// copy appears under its name only once it is whole and on disk.
func Backup(ctx context.Context, path, out string) error {
	if _, err := os.Lstat(out); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already, and a backup replaces nothing", out)
	}
	partial, err := os.CreateTemp(filepath.Dir(out), "."+filepath.Base(out)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(copyInto(ctx, path, partial.Name()), partial.Sync(), partial.Close()); err != nil {
		return fmt.Errorf("database %s: %w", path, err)
	}
	return os.Rename(partial.Name(), out)
}

func copyInto(ctx context.Context, path, empty string) error {
	source, err := connect(path, 1, "mode=ro")
	if err != nil {
		return err
	}
	defer source.Close()
	// An empty file is a database to SQLite, and its copy would pass for a backup.
	if _, err := source.ExecContext(ctx, `SELECT count(*) FROM configs`); err != nil {
		return fmt.Errorf("it cannot be read as Shipgrade's: %w", err)
	}
	target, err := filepath.Abs(empty)
	if err == nil {
		_, err = source.ExecContext(ctx, `VACUUM INTO $1`, target)
	}
	return err
}
