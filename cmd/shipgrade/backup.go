package main

import (
	"fmt"
	"os"

	"shipgrade/db"
)

type backupCommand struct {
	dbFlags
	Out string `required:"" help:"The file to write. It must not exist yet." placeholder:"FILE"`
}

func (b *backupCommand) Run(c *console) error {
	if _, err := os.Stat(b.DB); err != nil {
		return fmt.Errorf("database %s: %w", b.DB, withoutPath(err))
	}
	if err := db.Backup(c.ctx, b.DB, b.Out); err != nil {
		return err
	}
	c.notef("Copied %s to %s.", b.DB, b.Out)
	return nil
}
