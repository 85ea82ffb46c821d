package db

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// formatTable is where goose notes the migrations that have run.
const formatTable = "goose_db_version"

// Format is the format that this version writes: the number of its migrations.
func Format() int64 {
	files, _ := migrations.ReadDir("migrations") // it is embedded
	return int64(len(files))
}

// format returns a database's format, 0 if it is empty, given the engine's query for its tables.
// It refuses one that is newer than this version or is another program's.
func (tx *Tx) format(ctx context.Context, listTables string) (int64, error) {
	tables, err := all(ctx, tx, value[string], listTables)
	switch {
	case err != nil:
		return 0, err
	case len(tables) == 0 || slices.Equal(tables, []string{formatTable}):
		return 0, nil
	case !slices.Contains(tables, formatTable) || !slices.Contains(tables, "config_versions"):
		return 0, errors.New("it holds another program's tables, and Shipgrade needs a database of its own")
	}
	return tx.knownFormat(ctx)
}

func (tx *Tx) knownFormat(ctx context.Context) (int64, error) {
	format, err := one(ctx, tx, value[int64], `SELECT max(version_id) FROM `+formatTable)
	if err == nil && format > Format() {
		err = fmt.Errorf("a newer Shipgrade wrote it (format %d; this one reads up to %d)", format, Format())
	}
	return format, err
}

func migrate(ctx context.Context, pool *sql.DB, dialect goose.Dialect, format int64) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, files)
	if err == nil {
		_, err = provider.UpTo(ctx, format)
	}
	return err
}
