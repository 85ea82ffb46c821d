package main

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"shipgrade/db"
)

type copyCommand struct {
	dbFlags
	To string `required:"" help:"The PostgreSQL database to fill. It must hold no data yet." placeholder:"URL"`
}

func (cp *copyCommand) Run(c *console) error {
	if db.IsPostgres(cp.DB) {
		return errors.New("--db must be a SQLite file; shipgrade backup makes one of a PostgreSQL database")
	} else if !db.IsPostgres(cp.To) {
		return errors.New("--to must be a URL that starts with postgres://")
	} else if err := cp.mustExist(); err != nil {
		return err
	}
	copied, err := db.Copy(c.ctx, cp.DB, cp.To)
	if err != nil {
		return err
	}
	table := newTable(c, "TABLE\tROWS")
	for _, t := range copied {
		fmt.Fprintf(table, "%s\t%s\n", t.Table, humanize.Comma(t.Rows))
	}
	c.notef("Copied %s to %s. Give that URL to shipgrade serve as SHIPGRADE_DB.", cp.DB, db.Name(cp.To))
	return table.Flush()
}
