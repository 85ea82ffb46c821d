package admin

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/db"
)

type backupCommand struct {
	dbFlags
	Out string `required:"" help:"The SQLite file to write. It must not exist yet." placeholder:"FILE"`
}

func (b *backupCommand) Run(c *console.Console) error {
	if err := b.mustExist(); err != nil {
		return err
	}
	if err := db.Backup(c.Ctx, b.DB, b.Out); err != nil {
		return err
	}
	c.Notef("Copied %s to %s.", db.Name(b.DB), b.Out)
	return nil
}

type copyCommand struct {
	dbFlags
	To string `required:"" help:"The PostgreSQL database to fill. It must hold no data yet." placeholder:"URL"`
}

func (cp *copyCommand) Run(c *console.Console) error {
	if db.IsPostgres(cp.DB) {
		return errors.New("--db must be a SQLite file; shipgrade backup makes one of a PostgreSQL database")
	} else if !db.IsPostgres(cp.To) {
		return errors.New("--to must be a URL that starts with postgres://")
	} else if err := cp.mustExist(); err != nil {
		return err
	}
	copied, err := db.Copy(c.Ctx, cp.DB, cp.To)
	if err != nil {
		return err
	}
	table := newTable(c, "TABLE\tROWS")
	for _, t := range copied {
		fmt.Fprintf(table, "%s\t%s\n", t.Table, humanize.Comma(t.Rows))
	}
	c.Notef("Copied %s to %s. Give that URL to shipgrade serve as SHIPGRADE_DB.", cp.DB, db.Name(cp.To))
	return table.Flush()
}
