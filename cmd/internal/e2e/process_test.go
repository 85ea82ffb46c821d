package e2e

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"shipgrade/cmd/internal/clitest"
)

// asProgram returns a command that runs the test binary as shipgrade, which TestMain tells by its name.
func asProgram(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	clitest.Check(t, err)
	command := exec.CommandContext(t.Context(), self, args...)
	command.Args[0] = "shipgrade"
	return command
}

// A process is `serve` on loopback as a program of its own, which can be killed.
type process struct {
	t       *testing.T
	command *exec.Cmd
	stdout  clitest.Output
	stderr  clitest.Output
	ended   chan struct{}
	// url waits until the server listens.
	url func() string
}

// launch starts a server and does not wait for it.
func launch(t *testing.T, database string, args ...string) *process {
	t.Helper()
	p := &process{t: t, ended: make(chan struct{})}
	p.command = asProgram(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--db", database}, args...)...)
	p.command.Dir, p.command.Stdout, p.command.Stderr = t.TempDir(), &p.stdout, &p.stderr
	p.command.Env = append(os.Environ(), "TMPDIR="+p.command.Dir) // what a killed server leaves goes with the test
	clitest.Check(t, p.command.Start())
	go func() {
		_ = p.command.Wait() // it ends by a signal
		close(p.ended)
	}()
	p.url = sync.OnceValue(func() string { return p.announced(&p.stderr) })
	t.Cleanup(func() {
		p.kill()
		if _, race, found := strings.Cut(p.stderr.String(), "DATA RACE"); found {
			t.Errorf("the server had a data race:%.5000s", race)
		}
	})
	return p
}

func (p *process) announced(a *clitest.Output) string {
	select {
	case address := <-a.Address():
		return address
	case <-p.ended:
		p.t.Fatalf("the server ended: %s", p.stderr.String())
		return ""
	}
}

// setupLink waits for the link that creates the first admin.
func (p *process) setupLink() string {
	p.announced(&p.stdout)
	return p.stdout.String()
}

// kill sends SIGKILL and waits for the end.
func (p *process) kill() {
	_ = p.command.Process.Kill() // it may have ended already
	<-p.ended
}
