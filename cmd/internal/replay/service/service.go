package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// A service has stopGrace to end when it is asked to, and killGrace to let go of its output once it is killed.
const stopGrace, killGrace = 10 * time.Second, time.Second

// Process is a service that was started.
type Process struct {
	command *exec.Cmd
	signals chan os.Signal
	// ended is closed once the command has ended and no child holds its output. Failure is set by then.
	ended   chan struct{}
	failure error
}

// Start starts a command, whose output goes to a writer. The context ends if this process gets a signal that would
// otherwise end it and leave the service behind. The caller must call Stop.
func Start(ctx context.Context, command *exec.Cmd, output io.Writer) (context.Context, *Process, error) {
	p := &Process{command: command, signals: make(chan os.Signal, 2), ended: make(chan struct{})}
	// A writer that is no file gets a pipe, whose end shows that the children have gone too.
	command.Stdout = struct{ io.Writer }{output}
	command.Stderr = command.Stdout
	ownGroup(command)
	signal.Notify(p.signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	if err := command.Start(); err != nil {
		signal.Stop(p.signals)
		return nil, nil, fmt.Errorf("the service's command: %w", err)
	}
	go func() {
		p.failure = command.Wait()
		close(p.ended)
	}()
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		defer cancel(nil)
		for received := range p.signals {
			cancel(errors.New("the replay got the signal " + received.String()))
			for range p.signals {
				kill(command.Process)
			}
		}
	}()
	return ctx, p, nil
}

// Failure says how the command ended if it has, and not with 0. With 0 it may have left the service running.
func (p *Process) Failure() error {
	select {
	case <-p.ended:
		return p.failure
	default:
		return nil
	}
}

// Stop asks the service and its children to end, and kills those that do not. A second signal cuts the wait short.
func (p *Process) Stop() {
	terminate(p.command.Process)
	p.await(stopGrace)
	kill(p.command.Process)
	p.await(killGrace)
	signal.Stop(p.signals)
	close(p.signals)
}

func (p *Process) await(limit time.Duration) {
	select {
	case <-p.ended:
	case <-time.After(limit):
	}
}
