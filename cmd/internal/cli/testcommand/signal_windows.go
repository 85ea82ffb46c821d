package testcommand

import (
	"os"
	"os/exec"
)

// prepareSignals has nothing to pass on: Windows sends an interrupt to every process of the console.
func prepareSignals(*exec.Cmd) (forward func(os.Signal)) { return func(os.Signal) {} }
