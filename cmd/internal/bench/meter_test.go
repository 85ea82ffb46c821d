package bench

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
)

// benchTimeout is the longest that a measured program may run.
const benchTimeout = 10 * time.Minute

// A cost is what one run of a program took. Of a program with children, peakMiB is the largest one's.
type cost struct {
	wall, cpu time.Duration
	peakMiB   float64
}

// A meter runs programs as processes, and measures them.
type meter struct {
	binary, measure string
}

func newMeter(b *testing.B) meter {
	return meter{builtBinary(b), clitest.Build(b, "./testdata/measure")}
}

// A metered is a program under way.
type metered struct {
	b              *testing.B
	command        *exec.Cmd
	costFile       string
	stdout, stderr clitest.Output
}

// start runs a program in a folder of its own, which is also its place for temporary files.
func (m meter) start(b *testing.B, program string, args ...string) *metered {
	ctx, cancel := context.WithTimeout(b.Context(), benchTimeout)
	dir := b.TempDir()
	p := &metered{b: b, costFile: filepath.Join(dir, "cost")}
	p.command = exec.CommandContext(ctx, m.measure, append([]string{p.costFile, program}, args...)...)
	p.command.Dir, p.command.Env, p.command.Stdout, p.command.Stderr = dir, append(os.Environ(), "TMPDIR="+dir), &p.stdout, &p.stderr
	p.command.Cancel = func() error { return p.command.Process.Signal(syscall.SIGTERM) }
	clitest.Check(b, p.command.Start())
	b.Cleanup(func() {
		cancel()
		_ = p.command.Wait() // it has most often ended already
	})
	return p
}

// url waits for the address that the program prints.
func (p *metered) url() string {
	select {
	case address := <-p.stdout.Address():
		return address
	case <-time.After(time.Minute):
		p.b.Fatalf("no address was printed: %s", p.stderr.String())
		return ""
	}
}

func (p *metered) wait() (r clitest.Result, c cost) {
	_ = p.command.Wait() // the result has the exit code
	_, err := fmt.Sscan(clitest.Read(p.b, p.costFile), &c.wall, &c.cpu, &c.peakMiB)
	clitest.Check(p.b, err)
	c.peakMiB /= 1 << 20
	return clitest.Result{T: p.b, Args: p.command.Args[3:], Exit: p.command.ProcessState.ExitCode(), Stdout: p.stdout.String(), Stderr: p.stderr.String()}, c
}

func (p *metered) stop() (clitest.Result, cost) {
	clitest.Check(p.b, p.command.Cancel())
	return p.wait()
}

// run runs the built binary. Under -cpuprofile it runs the command in this process, for the profile to see.
func (m meter) run(b *testing.B, args ...string) (clitest.Result, cost) {
	if flag.Lookup("test.cpuprofile").Value.String() == "" {
		return m.start(b, m.binary, args...).wait()
	}
	began := time.Now()
	r := clitest.Run(b, args...)
	return r, cost{wall: time.Since(began)}
}

// reportCost measures once in each iteration, and reports and returns the medians.
func reportCost(b *testing.B, measure func() cost) cost {
	var costs []cost
	for b.Loop() {
		costs = append(costs, measure())
	}
	c := medianCost(costs)
	b.ReportMetric(0, "ns/op")
	c.report(b, "")
	return c
}

func medianCost(costs []cost) cost {
	var walls, cpus []time.Duration
	var peaks []float64
	for _, c := range costs {
		walls, cpus, peaks = append(walls, c.wall), append(cpus, c.cpu), append(peaks, c.peakMiB)
	}
	return cost{median(walls), median(cpus), median(peaks)}
}

func (c cost) report(b *testing.B, whose string) {
	b.ReportMetric(c.wall.Seconds()*1000, whose+"ms")
	b.ReportMetric(c.peakMiB, whose+"MiB")
	if c.cpu > 0 {
		b.ReportMetric(c.cpu.Seconds()*1000, whose+"cpu-ms")
	}
}

// benchName joins words to the name of one sub-benchmark.
func benchName(words string) string { return strings.ReplaceAll(words, " ", "-") }
