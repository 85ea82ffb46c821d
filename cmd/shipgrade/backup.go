package main

import (
	"shipgrade/db"
)

type backupCommand struct {
	dbFlags
	Out string `required:"" help:"The SQLite file to write. It must not exist yet." placeholder:"FILE"`
}

func (b *backupCommand) Run(c *console) error {
	if err := b.mustExist(); err != nil {
		return err
	}
	if err := db.Backup(c.ctx, b.DB, b.Out); err != nil {
		return err
	}
	c.notef("Copied %s to %s.", db.Name(b.DB), b.Out)
	return nil
}
