package admin

import (
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/db"
)

type BackupCommand struct {
	dbFlags
	Out string `required:"" help:"The SQLite file to write. It must not exist yet." placeholder:"FILE"`
}

func (b *BackupCommand) Run(c *console.Console) error {
	if err := b.mustExist(); err != nil {
		return err
	}
	if err := db.Backup(c.Ctx, b.DB, b.Out); err != nil {
		return err
	}
	c.Notef("Copied %s to %s.", db.Name(b.DB), b.Out)
	return nil
}
