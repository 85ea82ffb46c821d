package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pressly/goose/v3"
)

// Migrations is a folder of goose migrations, numbered from 1, which defines a database's tables.
type Migrations struct{ Files fs.FS }

// formatTable is where goose notes the migrations that have run.
const formatTable = "goose_db_version"

// Format is the format that this version writes: the number of its migrations.
func (m Migrations) Format() int64 {
	files, _ := fs.ReadDir(m.Files, ".") // it is embedded
	return int64(len(files))
}

// formatOf returns a database's format, 0 if it is empty, given the engine's query for its tables.
// It refuses one that is newer than this version or is another program's.
func (m Migrations) formatOf(ctx context.Context, tx *Tx, listTables string) (int64, error) {
	tables, err := Values[string](ctx, tx, listTables)
	switch {
	case err != nil:
		return 0, err
	case len(tables) == 0 || slices.Equal(tables, []string{formatTable}):
		return 0, nil
	case !slices.Contains(tables, formatTable) || !slices.Contains(tables, "config_versions"):
		return 0, errors.New("it holds another program's tables, and Shipgrade needs a database of its own")
	}
	return m.knownFormat(ctx, tx)
}

func (m Migrations) knownFormat(ctx context.Context, tx *Tx) (int64, error) {
	format, err := value[int64](ctx, tx, `SELECT max(version_id) FROM `+formatTable)
	if err == nil && format > m.Format() {
		err = fmt.Errorf("a newer Shipgrade wrote it (format %d; this one reads up to %d)", format, m.Format())
	}
	return format, err
}

func (m Migrations) migrate(ctx context.Context, pool *sql.DB, dialect goose.Dialect, format int64) error {
	provider, err := goose.NewProvider(dialect, pool, m.Files)
	if err == nil {
		_, err = provider.UpTo(ctx, format)
	}
	return err
}
