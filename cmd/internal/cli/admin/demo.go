package admin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/demo"
	"shipgrade/db"
	"shipgrade/web"
	"shipgrade/web/app/workflows"
	"shipgrade/web/guard"
)

type demoCommand struct {
	listenFlags
}

func (d *demoCommand) Run(c *console.Console) error {
	if !guard.IsLoopback(d.Listen) {
		return errors.New("--listen: the demo asks for no sign-in, so it listens on loopback only, such as 127.0.0.1:8080")
	}
	listener, err := d.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	dir, err := os.MkdirTemp("", "shipgrade-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store, err := db.Open(c.Ctx, filepath.Join(dir, "demo.db"))
	if err != nil {
		return err
	}
	defer store.Close()
	token, err := demo.Seed(c.Ctx, store, time.Now())
	if err != nil {
		return fmt.Errorf("grading the sample history: %w", err)
	}
	c.Notef("The demo holds sample data and is thrown away when you stop it (Ctrl-C).")
	c.Notef("To send it your own results: SHIPGRADE_TOKEN=%s shipgrade submit FILE --server %s --service mine", token, origin(listener))
	fmt.Fprintln(c.Stdout, origin(listener))
	a := workflows.New(store, workflows.Options{Now: time.Now, Version: c.Version})
	log := (&hostingFlags{LogLevel: "warn"}).logger(c.Stderr)
	return serve(c, listener, a, web.Options{Log: log, UploadDir: dir, Demo: new(demo.Visitor())}, time.Minute, 0)
}
