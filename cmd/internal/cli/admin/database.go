package admin

import (
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/db"
	"shipgrade/web/app/workflows"
	"shipgrade/web/intake"
)

// dbFlags name the database that a command works on directly.
type dbFlags struct {
	DB string `default:"shipgrade.db" help:"The database: a SQLite file, or a postgres:// URL." placeholder:"PATH|URL"`
}

// withApp opens the database, creating it if it is missing.
func (f *dbFlags) withApp(c *console.Console, options workflows.Options, fn func(*workflows.Set) error) error {
	store, err := db.Open(c.Ctx, f.DB)
	if err != nil {
		return err
	}
	options.Now, options.Version = time.Now, c.Version
	return errors.Join(fn(workflows.New(store, options)), store.Close())
}

// withNewOrExisting is withApp for a command that may come before the first serve. It says when it creates the
// file, since a server that runs on another would not know what the command adds.
func (f *dbFlags) withNewOrExisting(c *console.Console, fn func(*workflows.Set) error) error {
	isNew := f.mustExist() != nil
	return f.withApp(c, workflows.Options{}, func(a *workflows.Set) error {
		if isNew {
			c.Notef("Created the database %s. If your server has another, name that with --db.", db.Name(f.DB))
		}
		return fn(a)
	})
}

// withExisting is withApp for a command that a mistyped path should stop, not answer from nothing.
func (f *dbFlags) withExisting(c *console.Console, fn func(*workflows.Set) error) error {
	if err := f.mustExist(); err != nil {
		return err
	}
	return f.withApp(c, workflows.Options{}, fn)
}

func (f *dbFlags) mustExist() error {
	if _, err := os.Stat(f.DB); err != nil && !db.IsPostgres(f.DB) {
		return fmt.Errorf("database %s: %w", db.Name(f.DB), console.WithoutPath(err))
	}
	return nil
}

// openUploadDir returns the folder through which a server's uploads pass, which other servers may be using.
// What a crash left there is cleared now, and again by closeDir.
func (f *dbFlags) openUploadDir() (dir string, closeDir func(), err error) {
	if db.IsPostgres(f.DB) {
		sweep := func() { intake.Sweep(os.TempDir(), intake.TempPrefix) }
		sweep()
		probe, err := os.MkdirTemp("", intake.TempPrefix) // a folder that takes no upload stops the start
		_ = os.Remove(probe)
		return os.TempDir(), sweep, err
	}
	dir = f.DB + ".uploads"
	closeDir = func() {
		intake.Sweep(dir, "")
		_ = os.Remove(dir) // unless it holds another server's upload
	}
	closeDir()
	return dir, closeDir, os.MkdirAll(dir, 0o700)
}

func newTable(c *console.Console, header string) *tabwriter.Writer {
	table := tabwriter.NewWriter(c.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	return table
}
