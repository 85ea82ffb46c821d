//go:build unix

package main

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/report"
)

// suiteErrors lists the fields of a report's suite errors.
func suiteErrors(r report.Report) (fields []string) {
	for _, f := range r.Measurements.Findings(grader.Regression) {
		if f.Check == grader.CheckSuiteError {
			fields = append(fields, f.Field)
		}
	}
	return fields
}

func TestTheTestCommandsEndCounts(t *testing.T) {
	for _, c := range []struct {
		script string
		exit   int
		want   []string
	}{
		{`cp testdata/ready.xml "$0"`, exitReady, nil},
		{`cp testdata/ready.xml "$0"; exit 2`, exitNotReady, []string{"exit code 2"}},
		{`cp testdata/failed.xml "$0"; exit 2`, exitNotReady, nil},
		{`cp testdata/failed.xml "$0"; kill -9 $$`, exitNotReady, []string{"signal killed"}},
		{`cp testdata/failed.xml "$0"; exit 137`, exitNotReady, []string{"exit code 137"}},
		{`echo '<testsuite' > "$0"; exit 1`, exitNotReady, []string{grader.FieldNoResults}},
		{`exit 1`, exitNotReady, []string{grader.FieldNoResults}},
	} {
		results := filepath.Join(t.TempDir(), "unit.xml")
		r := shipgrade(t, "grade", results, "--json", "--", "sh", "-c", "echo running; "+c.script, results).want(c.exit)
		equal(t, c.script, suiteErrors(r.report()), c.want)
		contains(t, r.stderr, "running")
	}
	shipgrade(t, "grade", filepath.Join(t.TempDir(), "absent.xml"), "--", "true").refused("absent.xml")
}

func TestFailuresLeftByAnEarlierRunExplainNoExitCode(t *testing.T) {
	old, yesterday := write(t, t.TempDir(), "unit.xml", read(t, failedFile)), time.Now().AddDate(0, 0, -1)
	check(t, os.Chtimes(old, yesterday, yesterday))
	equal(t, "suite errors", suiteErrors(shipgrade(t, "grade", filepath.Dir(old), "--json", "--", "false").report()), []string{"exit code 1"})
}

func TestOnlyAFailureThatAToolExitsForExplainsItsCode(t *testing.T) {
	const scan = `"security": {"findings": [{"check": "rule", "severity": "low"}]}`
	part := func(name string) string {
		return `"regression": {"passed": 999, "total": 1000, "parts": [{"name": "` + name + `", "passed": 999, "total": 1000}]}`
	}
	for _, c := range []struct {
		measured, code string
		explained      bool
	}{
		{part("tests"), "1", true},
		{part("contract"), "1", true},
		{part("traffic"), "1", false},
		{part("load"), "107", false},
		{`"regression": {"passed": 9, "total": 9, "findings": [{"check": "threshold_crossed"}]}`, "99", true},
		{`"regression": {"passed": 0, "total": 130}`, "130", true},
		{scan, "1", true},
		{scan, "2", false},
		{scan + `, "regression": {"passed": 9, "total": 9}`, "1", false},
	} {
		file := write(t, t.TempDir(), "run.json", `{"measurements": {`+c.measured+`}}`)
		equal(t, c.measured+" explains "+c.code, suiteErrors(shipgrade(t, "grade", file, "--exit-code", c.code, "--json").report()) == nil, c.explained)
	}
	shipgrade(t, "grade", readyFile, "--exit-code", "0").want(exitReady)
}

func TestTheTestCommandGetsItsArgumentsAndNoToken(t *testing.T) {
	b := newBackend(t, nil)
	t.Setenv("OTHER", "kept")
	r := submit(t, readyFile, "--", "sh", "-c", `echo "[$SHIPGRADE_TOKEN] $OTHER $0 $1"`, "--help", "--").want(exitReady)
	contains(t, r.stdout, "[] kept --help --\nReady")
	equal(t, "stored", len(b.stored()), 1)
}

func TestAMisusedTestCommandIsAnError(t *testing.T) {
	shipgrade(t, "grade", readyFile, "--").refused("test command")
	shipgrade(t, "grade", readyFile, "--", "no-such-program-here").refused("no-such-program-here")
	shipgrade(t, "grade", readyFile, "--exit-code", "0", "--", "false").refused("--exit-code")
	shipgrade(t, "grade", "--help", "--", "false").want(exitError)
}

func TestASignalReachesTheTestsAndIsNeverReady(t *testing.T) {
	results := filepath.Join(t.TempDir(), "unit.xml")
	command := asProgram(t, "grade", results, "--", "sh", "-c", `trap 'cp testdata/ready.xml "$0"; exit 0' TERM; (echo started; exec sleep 60) & wait`, results)
	pipe, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	output := bufio.NewReader(pipe)
	_, err = output.ReadString('\n')
	check(t, err)
	check(t, command.Process.Signal(syscall.SIGTERM))
	var rest strings.Builder
	_, err = output.WriteTo(&rest) // which ends only once sleep has had the signal too
	check(t, err)
	_ = command.Wait()
	equal(t, "exit code", command.ProcessState.ExitCode(), exitNotReady)
	contains(t, rest.String(), "signal terminated", "unit.xml: JUnit XML")
}
