package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"shipgrade/db"
	"shipgrade/views"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/webhook"
)

// dbFlags name the database that a command works on directly.
type dbFlags struct {
	DB string `default:"shipgrade.db" help:"The SQLite database." placeholder:"PATH"`
}

// withApp opens the database, creating it if it is missing.
func (f *dbFlags) withApp(c *console, options app.Options, fn func(*app.App) error) error {
	store, err := db.Open(c.ctx, f.DB)
	if err != nil {
		return err
	}
	options.Now, options.Version = time.Now, version()
	return errors.Join(fn(app.New(store, options)), store.Close())
}

// withExisting is withApp for a command that a mistyped path should stop, not answer from nothing.
func (f *dbFlags) withExisting(c *console, fn func(*app.App) error) error {
	if _, err := os.Stat(f.DB); err != nil {
		return fmt.Errorf("database %s: %w", f.DB, withoutPath(err))
	}
	return f.withApp(c, app.Options{}, fn)
}

type listenFlags struct {
	Listen string `default:"127.0.0.1:8080" help:"The address to listen on." placeholder:"ADDR"`
}

func (f *listenFlags) listen() (net.Listener, error) {
	if f.Listen == "" { // which net.Listen takes for every interface
		return nil, errors.New("--listen must be an address such as 127.0.0.1:8080")
	}
	listener, err := net.Listen("tcp", f.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	return listener, nil
}

type serveCommand struct {
	dbFlags
	listenFlags
	hostingFlags
	signOnFlags
	RunTimeout time.Duration `default:"2h" help:"How long a running report may stay silent before it ends in Error."`
}

func (s *serveCommand) Run(c *console) error {
	if s.RunTimeout < time.Second {
		return errors.New("--run-timeout must be at least 1s")
	}
	if s.StopDelay < 0 {
		return errors.New("--stop-delay must not be negative")
	}
	publicURL, err := s.publicURL()
	if err != nil {
		return err
	}
	proxies, err := s.proxies()
	if err != nil {
		return err
	}
	log := s.logger(c.stderr)
	provider, roles, err := s.provider(c, publicURL, log)
	if err != nil {
		return err
	}
	listener, err := s.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	return s.withApp(c, app.Options{RunTimeout: s.RunTimeout, PublicURL: publicURL, GroupRoles: roles, Sender: webhook.NewSender()}, func(a *app.App) error {
		secret, err := a.SetupLink(c.ctx)
		if err != nil {
			return err
		}
		uploads := s.DB + ".uploads"
		if err := errors.Join(os.RemoveAll(uploads), os.Mkdir(uploads, 0o700)); err != nil {
			return err
		}
		defer os.RemoveAll(uploads)
		s.announce(c, log, fmt.Sprintf("Shipgrade is serving %s at %s", s.DB, origin(listener)))
		if secret != "" {
			s.announce(c, log, "Open this one-time link to create the first admin:")
			fmt.Fprintln(c.stdout, cmp.Or(publicURL, origin(listener))+views.WelcomeURL(c.ctx, secret))
		}
		options := web.Options{Log: log, UploadDir: uploads, Proxies: proxies, SignOn: provider}
		return serve(c, listener, a, options, min(s.RunTimeout/4, time.Minute), s.StopDelay)
	})
}

// origin is the address at which a browser on this machine reaches a listener.
func origin(listener net.Listener) string {
	if address, ok := listener.Addr().(*net.TCPAddr); ok && address.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", address.Port)
	}
	return "http://" + listener.Addr().String()
}

// serve answers requests until stopDelay after the context ends, then lets those under way finish.
func serve(c *console, listener net.Listener, a *app.App, options web.Options, sweepEvery, stopDelay time.Duration) error {
	site := web.New(a, options)
	server := &http.Server{
		Handler: site, ErrorLog: slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	ctx, stop := context.WithCancel(c.ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	background.Go(func() { sweep(ctx, a, sweepEvery, options.Log) })
	background.Go(func() { deliver(ctx, a, options.Log) })
	background.Go(func() {
		<-ctx.Done()
		site.Drain()
		options.Log.Info("stopping")
		time.Sleep(stopDelay)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
		defer cancel()
		if err := server.Shutdown(grace); err != nil {
			options.Log.Warn("stopped with requests under way", "error", errors.Join(err, server.Close()))
		}
	})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func sweep(ctx context.Context, a *app.App, every time.Duration, log *slog.Logger) {
	for tick := time.Tick(every); ; {
		if err := a.Sweep(ctx); err != nil && ctx.Err() == nil {
			log.Error("ending silent reports failed", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
