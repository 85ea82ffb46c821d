//go:build unix

package e2e

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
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
		r := clitest.Run(t, "grade", results, "--json", "--", "sh", "-c", "echo running; "+c.script, results).Want(c.exit)
		clitest.Equal(t, c.script, suiteErrors(r.Report()), c.want)
		clitest.Contains(t, r.Stderr, "running")
	}
	clitest.Run(t, "grade", filepath.Join(t.TempDir(), "absent.xml"), "--", "true").Refused("absent.xml")
}

func TestWithNoFileTheCommandsOutputIsTheEvidence(t *testing.T) {
	const events = `{"Action":"output","Package":"p","Test":"TestA","Output":"a log\n"}
{"Action":"pass","Package":"p","Test":"TestA"}
{"Action":"output","Package":"p","Test":"TestB","Output":"    b_test.go:3: got 3\n"}
{"Action":"output","Package":"p","Test":"TestB","Output":"--- FAIL: TestB (0.00s)\n"}
{"Action":"fail","Package":"p","Test":"TestB"}
plain text
{"Action":"output","Package":"p","Output":"FAIL\tp\t0.1s\n"}
{"Action":"fail","Package":"p"}`
	r := clitest.Run(t, "grade", "--json", "--", "sh", "-c", `printf '%s\n' "$0"; exit 1`, events).Want(exitNotReady)
	clitest.Equal(t, "what is shown", r.Stderr, "--- FAIL: TestB (0.00s)\n    b_test.go:3: got 3\nplain text\nFAIL\tp\t0.1s\n")
	rate := r.Report().Measurements.Regression
	clitest.Equal(t, "passed and total", []int64{rate.Passed, rate.Total}, []int64{1, 2})
	clitest.Run(t, "grade", "--", "sh", "-c", "echo 1..1; echo ok 1").Want(exitReady)
	clitest.Contains(t, clitest.Run(t, "grade", "--json", "--", "echo", "fine").Stderr, "the test command's output: it is of no known kind")
	clitest.Run(t, "grade").Refused("name the evidence")
}

func TestFailuresLeftByAnEarlierRunExplainNoExitCode(t *testing.T) {
	old, yesterday := clitest.Write(t, t.TempDir(), "unit.xml", clitest.Read(t, failedFile)), time.Now().AddDate(0, 0, -1)
	clitest.Check(t, os.Chtimes(old, yesterday, yesterday))
	clitest.Equal(t, "suite errors", suiteErrors(clitest.Run(t, "grade", filepath.Dir(old), "--json", "--", "false").Report()), []string{"exit code 1"})
	clitest.Write(t, filepath.Dir(old), "scan.sarif", sarifLog("", `{"ruleId": "a", "level": "error"}`, ""))
	clitest.Equal(t, "beside a new scan", suiteErrors(clitest.Run(t, "grade", filepath.Dir(old), "--json", "--", "false").Report()), []string{"exit code 1"})
}

func TestIterationsThatK6LogsAnExceptionForFail(t *testing.T) {
	summary := clitest.Write(t, t.TempDir(), "k6.json", `{"root_group": {}, "metrics": {"checks": {"passes": 20}, "iterations": {"count": 10}}}`)
	for log, want := range map[string]int{
		`level=error msg="` + strings.Repeat("long ", 9000) + `" executor=constant-vus scenario=default source=stacktrace`: exitNotReady,
		`{"level":"error","msg":"no","scenario":"default","source":"stacktrace","time":"2027-01-04T20:50:24Z"}`:            exitNotReady,
		`level=error msg="the script's own" source=console`:                                                                exitReady,
	} {
		r := clitest.Run(t, "grade", summary, "--json", "--", "sh", "-c", `echo "$0" >&2`, log).Want(want)
		clitest.Contains(t, r.Stderr, log)
		clitest.Equal(t, "parts", r.Report().Measurements.Regression.Parts[1], grader.Part{Name: grader.PartIterations, Passed: int64(10 - want), Total: 10})
	}
}

func TestOnlyAFailureThatAToolExitsForExplainsItsCode(t *testing.T) {
	const scan = `"security": {"findings": [{"check": "rule", "severity": "high"}]}`
	const crossed = `"regression": {"passed": 9, "total": 9, "findings": [{"check": "threshold_crossed"}]}`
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
		{crossed, "99", true},
		{crossed, "2", true},
		{crossed, "107", false},
		{part("tests"), "101", true},
		{part("tests"), "99", false},
		{part("tests"), "127", false},
		{part("tests"), "255", false},
		{`"regression": {"passed": 0, "total": 300}`, "255", true},
		{strings.Replace(scan, "high", "low", 1), "1", false},
		{`"regression": {"passed": 0, "total": 130}`, "130", true},
		{scan, "1", true},
		{scan, "2", false},
		{scan + `, "regression": {"passed": 9, "total": 9}`, "1", false},
	} {
		file := clitest.Write(t, t.TempDir(), "run.json", `{"measurements": {`+c.measured+`}}`)
		clitest.Equal(t, c.measured+" explains "+c.code, suiteErrors(clitest.Run(t, "grade", file, "--exit-code", c.code, "--json").Report()) == nil, c.explained)
	}
	folder := filepath.Dir(clitest.Write(t, t.TempDir(), "run.json", `{"measurements": {`+scan+`}}`))
	clitest.Equal(t, "beside a folder", suiteErrors(clitest.Run(t, "grade", folder, "--exit-code", "1", "--json").Report()), []string{"exit code 1"})
	clitest.Run(t, "grade", readyFile, "--exit-code", "0").Want(exitReady)
}

func TestTheTestCommandGetsItsArgumentsAndNoToken(t *testing.T) {
	b := newBackend(t, nil)
	t.Setenv("OTHER", "kept")
	r := submit(t, readyFile, "--", "sh", "-c", `echo "[$SHIPGRADE_TOKEN] $OTHER $0 $1"`, "--help", "--").Want(exitReady)
	clitest.Contains(t, r.Stdout, "[] kept --help --\nReady")
	clitest.Equal(t, "stored", len(b.stored()), 1)
}

func TestAMisusedTestCommandIsAnError(t *testing.T) {
	clitest.Run(t, "grade", readyFile, "--").Refused("test command")
	clitest.Run(t, "grade", readyFile, "--", "no-such-program-here").Refused("no-such-program-here")
	clitest.Run(t, "grade", readyFile, "--exit-code", "0", "--", "false").Refused("--exit-code")
	clitest.Run(t, "grade", "--help", "--", "false").Want(exitError)
}

func TestASignalReachesTheTestsAndIsNeverReady(t *testing.T) {
	results := filepath.Join(t.TempDir(), "unit.xml")
	command := asProgram(t, "grade", results, "--", "sh", "-c", `trap 'cp testdata/ready.xml "$0"; exit 0' TERM; (echo started; exec sleep 60) & wait`, results)
	pipe, err := command.StdoutPipe()
	clitest.Check(t, err)
	clitest.Check(t, command.Start())
	output := bufio.NewReader(pipe)
	_, err = output.ReadString('\n')
	clitest.Check(t, err)
	clitest.Check(t, command.Process.Signal(syscall.SIGTERM))
	var rest strings.Builder
	_, err = output.WriteTo(&rest) // which ends only once sleep has had the signal too
	clitest.Check(t, err)
	_ = command.Wait()
	clitest.Equal(t, "exit code", command.ProcessState.ExitCode(), exitNotReady)
	clitest.Contains(t, rest.String(), "signal terminated", "unit.xml: JUnit XML")
}
