package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/wire"
)

func gate(t *testing.T, args ...string) clitest.Result {
	return clitest.Run(t, append([]string{"gate", "--service", "orders", "--build", "v1"}, args...)...)
}

// sendRate stores a report of build v1 in which some of 100 assertions failed, as one finding.
func (b *backend) sendRate(job string, failed int64) *report.Report {
	rate := &grader.Rate{Passed: 100 - failed, Total: 100}
	if failed > 0 {
		rate.Findings = []grader.Finding{{Check: "body", Field: "$.total", Count: failed}}
	}
	in := &wire.SubmitInput{Labels: grader.Labels{Service: "orders", Build: "v1", Job: job}}
	in.Measurements = &grader.Measurements{Regression: rate}
	report, err := b.app.Grading.Submit(b.t.Context(), app.Operator(), in, app.Retry{})
	clitest.Check(b.t, err)
	return report
}

func (b *backend) acceptFirst(r *report.Report) {
	_, err := b.app.Acceptances.Accept(b.t.Context(), app.Operator(), r.ID, acceptances.Input{
		Choice: grader.Choice{Finding: r.Measurements.Regression.Findings[0].Key},
		Owner:  "checkout team", Reason: "On purpose", Until: time.Now().UTC().AddDate(0, 0, 7).Format(time.DateOnly),
	})
	clitest.Check(b.t, err)
}

func TestTheGateExitsWithTheWorstOfTheBuild(t *testing.T) {
	b := newBackend(t, nil)
	clitest.Contains(t, gate(t).Want(exitNoVerdict).Stdout, "No verdict", "Readiness is required")
	b.sendRate("e2e", 0)
	clitest.Contains(t, gate(t).Want(exitReady).Stdout, "Readiness of the job e2e", b.url+"/services/orders/release?build=v1")
	b.sendRate("unit", 4)
	clitest.Contains(t, gate(t).Want(exitNotReady).Stdout, "Readiness of the job unit is Not ready.", "Blocked by Regression at C")
}

func TestTheGateWaitsForARunningReportOnlyWhenAskedTo(t *testing.T) {
	b := newBackend(t, nil)
	running, err := b.app.Grading.Submit(t.Context(), app.Operator(), &wire.SubmitInput{Labels: grader.Labels{Service: "orders", Build: "v1"}}, app.Retry{})
	clitest.Check(t, err)
	clitest.Contains(t, gate(t).Want(exitNoVerdict).Stdout, "Still grading")
	clitest.Contains(t, gate(t, "--wait", "1ms").Want(exitNoVerdict).Stdout, "Still grading")

	// The report ends only after the gate has seen it running.
	proxy := clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		b.server.ServeHTTP(w, r)
		in := &wire.FinishInput{Status: report.Completed}
		in.Measurements = &grader.Measurements{Regression: &grader.Rate{Passed: 1, Total: 1}}
		_, _ = b.app.Grading.Finish(t.Context(), app.Operator(), running.ID, in, app.Retry{}) // the second time, it has ended already
	})
	clitest.Contains(t, gate(t, "--wait", "1h", "--server", proxy).Want(exitReady).Stderr, "Waiting: Readiness is Still grading.")
}

func TestTheGateWaitsThroughAnOutageForAnExpectedJob(t *testing.T) {
	b := newBackend(t, nil)
	for _, build := range []string{"a", "b"} {
		submit(t, readyFile, "--build", build, "--job", "e2e").Want(exitReady)
	}
	b.sendRate("unit", 0)
	clitest.Contains(t, gate(t).Want(exitNoVerdict).Stdout, "Waiting for     Readiness of the job e2e")
	var calls atomic.Int32
	proxy := clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch calls.Add(1) {
		case 1, 3:
			w.WriteHeader(http.StatusBadGateway)
			return
		case 4:
			b.sendRate("e2e", 0)
		}
		b.server.ServeHTTP(w, r)
	})
	clitest.Contains(t, gate(t, "--wait", "1h", "--retry-for", "0s", "--server", proxy).Want(exitReady).Stderr, "Waiting for Readiness of the job e2e", "Trying again")
	down := clitest.Serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	gate(t, "--wait", "100ms", "--retry-for", "0s", "--server", down).Refused("502")
}

func TestACommitFindsItsBuildButItsVariableDoesNotStandInForOne(t *testing.T) {
	newBackend(t, nil)
	submit(t, readyFile, "--build", "v0", "--commit", "8f3c").Want(exitReady)
	clitest.Run(t, "gate", "--service", "orders").Refused("--build or --commit")
	bundle := filepath.Join(t.TempDir(), "release.json")
	clitest.Contains(t, gate(t, "--commit", "8f3c", "--bundle", bundle).Want(exitReady).Stdout, "orders v0")
	clitest.Contains(t, clitest.Run(t, "verify", bundle).Want(0).Stdout, "orders v0 was Ready")
	t.Setenv("SHIPGRADE_COMMIT", "8f3c")
	gate(t).Want(exitNoVerdict)
	clitest.Run(t, "gate", "--service", "orders").Want(exitReady)
}

func TestDeferLeavesEachFailureToTheGateWhoseFilesNameIt(t *testing.T) {
	newBackend(t, nil)
	dir, stored := t.TempDir(), []string{"--service", "orders", "--build", "v1", "--defer"}
	for _, build := range []string{"a", "b"} {
		submit(t, readyFile, "--build", build, "--job", "smoke").Want(exitReady)
	}
	issues := clitest.Write(t, dir, "quality.json", `{"issues": [{"dimension": "integrity", "severity": "critical", "title": "Broken import"}]}`)
	for _, command := range [][]string{
		{"submit", "--job", "<b>unit", clitest.Write(t, dir, "unit.xml", `<testsuite><testcase name="rounds cents"><failure message="got 3"/></testcase></testsuite>`)},
		{"quality", issues},
		{"rollout", "--baseline", clitest.Write(t, dir, "old.txt", "10\n"), "--candidate", clitest.Write(t, dir, "new.txt", "11\n")},
	} {
		clitest.Run(t, append(command, stored...)...).Want(0)
	}
	submit(t, filepath.Join(dir, "lost.xml"), "--defer").Refused("lost.xml")
	clitest.Run(t, "quality", issues, "--defer", "--server", "").Refused("--defer needs --server")

	markdown, junit, html := filepath.Join(dir, "gate.md"), filepath.Join(dir, "gate.xml"), filepath.Join(dir, "gate.html")
	files := []string{"--markdown", markdown, "--junit", junit, "--html", html}
	for _, text := range []string{gate(t, files...).Want(exitNotReady).Stdout, clitest.Read(t, markdown), clitest.Read(t, junit), clitest.Read(t, html)} {
		clitest.Contains(t, text, "Not ready", "unit", "rounds cents", "got 3", "Broken import", "1 diverged scenario", "the job smoke")
	}
	clitest.Contains(t, clitest.Read(t, junit), `tests="4" failures="4"`)
	clitest.Contains(t, clitest.Read(t, html), "&lt;b&gt;unit")

	for _, mistake := range [][]string{{"--no-such-flag"}, {"--server", "ftp://x"}, {"--bundle", html}} {
		gate(t, append(files, "--build", "b")...).Want(exitReady)
		clitest.Contains(t, clitest.Read(t, junit), `failures="0"`)
		gate(t, append(files, mistake...)...).Want(2)
		for _, path := range []string{markdown, junit, html} {
			clitest.Contains(t, clitest.Read(t, path), "No verdict", "did not finish")
		}
		clitest.Contains(t, clitest.Read(t, junit), `failures="1"`)
	}
}

// frozenBundle has a Not ready report that an acceptance lifted, and a later one that it made Ready.
func frozenBundle(t *testing.T) string {
	b := newBackend(t, nil)
	b.sendRate("unit", 0)
	b.acceptFirst(b.sendRate("unit", 4))
	b.sendRate("e2e", 4)
	path := filepath.Join(t.TempDir(), "release.json")
	gate(t, "--bundle", path).Want(exitNotReady)
	return path
}

func TestABundleAgreesWithItselfThoughAVerdictIsFrozen(t *testing.T) {
	path := frozenBundle(t)
	clitest.Contains(t, clitest.Read(t, path), `"frozen_note"`, `"letter_without_acceptances": "C"`)
	clitest.Contains(t, clitest.Run(t, "verify", path).Want(0).Stdout, "agrees with itself", "orders v1 was Not ready")
	saved := clitest.Write(t, t.TempDir(), "windows.json", "\ufeff"+strings.ReplaceAll(clitest.Read(t, path), "\n", "\r\n"))
	clitest.Run(t, "verify", saved).Want(0)
}

func TestVerifyNamesWhatWasChangedInABundle(t *testing.T) {
	text := clitest.Read(t, frozenBundle(t))
	for name, c := range map[string]struct{ from, to, named string }{
		"every verdict":       {`"not_ready"`, `"ready"`, "readiness.1.readiness.verdict"},
		"a letter":            {`"letter_without_acceptances": "C"`, `"letter_without_acceptances": "B"`, "letter_without_acceptances"},
		"a total":             {`"total": 100,`, `"total": 104,`, "value"},
		"counts that clash":   {`"passed": 96`, `"passed": 100`, "measurements.regression.findings"},
		"a finding":           {`"field": "$.total"`, `"field": "$.tax"`, "readiness.0.readiness.verdict"},
		"a floor":             {`"floor": "B"`, `"floor": "C"`, "decision.verdict"},
		"a weight of nothing": {`"weight": 1`, `"weight": 0`, "must have a role, a floor and a weight"},
		"an end date":         {`"until": "2`, `"until": "1`, "readiness.0.readiness.verdict"},
		"an owner":            {`"checkout team"`, `"another team"`, "the file was edited"},
		"a status":            {`"completed"`, `"error"`, "the file was edited"},
		"what was required":   {`"required": [`, `"required": ["quality",`, "decision.missing.0"},
	} {
		t.Run(name, func(t *testing.T) {
			clitest.Contains(t, text, c.from)
			changed := clitest.Write(t, t.TempDir(), "changed.json", strings.ReplaceAll(text, c.from, c.to))
			clitest.Contains(t, clitest.Run(t, "verify", changed, "--json").Want(1).Stdout, `"agrees": false`, c.named)
		})
	}
}

func TestVerifyRefusesWhatItCannotGradeAgain(t *testing.T) {
	text, dir := clitest.Read(t, frozenBundle(t)), t.TempDir()
	clitest.Run(t, "verify", clitest.Write(t, dir, "cut.json", text[:len(text)/2])).Refused("cut.json", "cut short")
	clitest.Run(t, "verify", clitest.Write(t, dir, "empty.json", "{}")).Refused("empty.json", "release_bundle")
	clitest.Run(t, "verify", clitest.Write(t, dir, "later.json", strings.ReplaceAll(text, `"rules_version": 2`, `"rules_version": 99`))).Refused("rules_version")
}

// A released version wrote the file, which is never written again. Each of its reports would be graded otherwise today.
func TestABundleVerifiesUnderTheRulesThatItNames(t *testing.T) {
	const path = "testdata/bundle-rules-1.json"
	clitest.Contains(t, clitest.Run(t, "verify", path).Want(0).Stdout, "sample v1 was Ready")
	relabelled := clitest.Write(t, t.TempDir(), "bundle.json", strings.ReplaceAll(clitest.Read(t, path), `"rules_version": 1`, `"rules_version": 2`))
	clitest.Contains(t, clitest.Run(t, "verify", relabelled).Want(1).Stdout, "decision.verdict")
}
