package admin

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/db"
	"shipgrade/views/links"
	"shipgrade/web"
	"shipgrade/web/app/workflows"
	"shipgrade/web/webhook"
)

type serveCommand struct {
	dbFlags
	listenFlags
	hostingFlags
	signOnFlags
	RunTimeout time.Duration `default:"2h" help:"How long a running report may stay silent before it ends in Error."`
	retentionFlags
}

func (s *serveCommand) Run(c *console.Console) error {
	if err := s.checkTimes(); err != nil {
		return err
	}
	publicURL, err := s.publicURL()
	if err != nil {
		return err
	}
	proxies, err := s.proxies()
	if err != nil {
		return err
	}
	log := s.logger(c.Stderr)
	provider, roles, err := s.provider(c, publicURL, log)
	if err != nil {
		return err
	}
	listener, err := s.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	return s.withApp(c, workflows.Options{RunTimeout: s.RunTimeout, PublicURL: publicURL, GroupRoles: roles, Sender: webhook.NewSender()}, func(a *workflows.Set) error {
		secret, err := a.Accounts.SetupLink(c.Ctx)
		if err != nil {
			return err
		}
		uploads, closeUploads, err := s.openUploadDir()
		if err != nil {
			return err
		}
		defer closeUploads()
		s.announce(c, log, fmt.Sprintf("Shipgrade is serving %s at %s", db.Name(s.DB), origin(listener)))
		if secret != "" {
			s.announce(c, log, "Open this one-time link to create the first admin:")
			fmt.Fprintln(c.Stdout, cmp.Or(publicURL, origin(listener))+links.Welcome(c.Ctx, secret))
		}
		options := web.Options{Log: log, UploadDir: uploads, Proxies: proxies, SignOn: provider}
		defer s.retain(c.Ctx, a, log)()
		return serve(c, listener, a, options, min(s.RunTimeout/4, time.Minute), s.StopDelay)
	})
}

func (s *serveCommand) checkTimes() error {
	if s.RunTimeout < time.Second {
		return errors.New("--run-timeout must be at least 1s")
	}
	if s.StopDelay < 0 {
		return errors.New("--stop-delay must not be negative")
	}
	return s.checkRetention()
}
