// Command measure runs a program and writes its wall time, processor time and peak memory to a file.
//
// A benchmark cannot ask for these itself: Linux starts a process's peak at that of the process
// that spawned it, so the one that spawns must be small.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

func main() {
	program := exec.Command(os.Args[2], os.Args[3:]...)
	program.Stdout, program.Stderr = os.Stdout, os.Stderr
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that a signal reaches its children too
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM)
	began := time.Now()
	if err := program.Start(); err != nil {
		log.Fatal(err)
	}
	go func() {
		<-stop
		_ = syscall.Kill(-program.Process.Pid, syscall.SIGTERM)
		time.Sleep(10 * time.Second)
		_ = syscall.Kill(-program.Process.Pid, syscall.SIGKILL)
	}()
	_ = program.Wait() // its exit code is passed on
	wall, state := time.Since(began), program.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	if err := os.WriteFile(os.Args[1], fmt.Appendf(nil, "%d %d %d", wall, state.UserTime()+state.SystemTime(), peak), 0o600); err != nil {
		log.Fatal(err)
	}
	os.Exit(state.ExitCode())
}
