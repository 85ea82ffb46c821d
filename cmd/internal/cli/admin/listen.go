package admin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/web"
	"shipgrade/web/app/workflows"
)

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

// origin is the address at which a browser on this machine reaches a listener.
func origin(listener net.Listener) string {
	if address, ok := listener.Addr().(*net.TCPAddr); ok && address.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", address.Port)
	}
	return "http://" + listener.Addr().String()
}

// serve answers requests until stopDelay after the context ends, then lets those under way finish.
func serve(c *console.Console, listener net.Listener, a *workflows.Set, options web.Options, sweepEvery, stopDelay time.Duration) error {
	site := web.New(a, options)
	server := &http.Server{
		Handler: site, ErrorLog: slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10, IdleTimeout: 2 * time.Minute,
	}
	ctx, stop := context.WithCancel(c.Ctx)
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
