//go:build unix

package testcommand

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/term"
)

// prepareSignals returns the function that passes a signal on to a command, once it is started.
// The command gets a process group of its own, so that a signal reaches each of its children once.
// One that reads a terminal has to stay in the terminal's group, which gets Ctrl-C by itself.
func prepareSignals(command *exec.Cmd) (forward func(os.Signal)) {
	if stdin, ok := command.Stdin.(*os.File); ok && term.IsTerminal(int(stdin.Fd())) {
		return func(s os.Signal) {
			if s != os.Interrupt && s != syscall.SIGQUIT {
				_ = command.Process.Signal(s) // it may have ended already
			}
		}
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func(s os.Signal) { _ = syscall.Kill(-command.Process.Pid, s.(syscall.Signal)) }
}
