package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
)

// suiteFailing writes the results of four tests, of which the named ones fail.
func suiteFailing(t *testing.T, failed ...string) string {
	var cases string
	for i, name := range []string{"adds", "rounds", "syncs", "totals"} {
		cases += fmt.Sprintf(`<testcase classname="cart" name=%q file="src/cart.test.js" line="%d">`, name, 10+i)
		if slices.Contains(failed, name) {
			cases += `<failure message="` + name + ` went wrong"/>`
		}
		cases += "</testcase>"
	}
	return clitest.Write(t, t.TempDir(), "unit.xml", "<testsuite>"+cases+"</testsuite>")
}

func commentOn(t *testing.T, file string, args ...string) clitest.Result {
	return submit(t, append([]string{file, "--comment"}, args...)...)
}

func TestTheCommentSaysWhoseAFailureIsWhetherItIsFlakyAndWhere(t *testing.T) {
	onEachForge(t, func(t *testing.T, f *standIn) {
		for _, run := range [][]string{{"m1", "syncs"}, {"m1"}, {"m2", "totals"}, {"m3", "totals"}} {
			submit(t, suiteFailing(t, run[1:]...), "--job", "unit", "--branch", "main", "--commit", run[0])
		}
		f.pipeline("c1")
		submit(t, suiteFailing(t, "rounds", "syncs", "totals")).Want(exitNotReady)
		out := gate(t, "--build", "c1", "--comment").Want(exitNotReady)
		sections := strings.Split(f.only(), "\n### ")
		if len(sections) != 5 {
			t.Fatal(f.only())
		}
		clitest.Contains(t, sections[0], "Shipgrade: Not ready")
		clitest.Contains(t, sections[1], "New against `main` at `m3`", "cart · rounds", "`rounds went wrong`", "New: passed on the last 3 builds of main",
			"[`src/cart.test.js:11`](https://git.test/shop/orders/", "blob/c1/src/cart.test.js#L11)", "/families/regression?key=")
		clitest.Contains(t, sections[2], "Known to be flaky", "cart · syncs", "Flaky: 1 of 5 runs")
		clitest.Contains(t, sections[3], "Also on `main`", "cart · totals", "Also fails on main since m2")
		want := []string{
			"::error file=src/cart.test.js,line=11,title=cart · rounds::rounds went wrong%0ANew: passed on the last 3 builds of main",
			"::warning file=src/cart.test.js,line=12,title=cart · syncs::syncs went wrong%0AFlaky: 1 of 5 runs",
		}
		if f.gitLab {
			want = nil
		}
		clitest.Equal(t, "annotations", regexp.MustCompile(`(?m)^::.*`).FindAllString(out.Stdout, -1), want)

		f.pipeline("c2")
		submit(t, suiteFailing(t, "totals")).Want(exitNotReady)
		gate(t, "--build", "c2", "--comment").Want(exitNotReady)
		clitest.Contains(t, f.only(), "**No finding is new against `main` at `m3`.**")
	})
}

func TestEachServiceAndJobKeepsItsOwnCommentAndNoOtherAuthorsIsChanged(t *testing.T) {
	onEachForge(t, func(t *testing.T, f *standIn) {
		f.pipeline("c1")
		commentOn(t, failedFile).Want(exitNotReady)
		first := f.only()
		f.comments = nil
		for range 120 {
			f.add("github-actions[bot]", first)
		}
		f.add(f.self, "Another tool quotes:\n"+first)
		others := slices.Clone(f.comments)
		f.add(f.self, first)
		f.add(f.self, first) // as after a race
		f.pipeline("c2")
		for range 2 {
			commentOn(t, readyFile).Want(exitReady)
			commentOn(t, readyFile, "--job", "e2e").Want(exitReady)
			commentOn(t, readyFile, "--service", "billing").Want(exitReady)
		}
		clitest.Equal(t, "others are unchanged", slices.Equal(f.comments[:len(others)], others), true)
		clitest.Equal(t, "own comments", len(f.comments)-len(others), 3)
		clitest.Contains(t, f.comments[len(others)].body, "Shipgrade: Ready", "build `c2`, job `unit`")
	})
}

func TestAnOlderPipelineLeavesANewerCommitsComment(t *testing.T) {
	onEachForge(t, func(t *testing.T, f *standIn) {
		for _, c := range []struct{ head, commit, stays string }{
			{"c2", "c2", "c2"}, {"c2", "c1", "c2"}, {"c2", "c3", "c2"}, // the head's stays, even against a later pipeline
			{"c9", "c1", "c2"}, {"c9", "c4", "c4"}, // with neither at the head, the later pipeline's
			{"c1", "c1", "c1"}, // after a forced push
		} {
			f.head = c.head
			f.pipeline(c.commit)
			said := commentOn(t, readyFile).Want(exitReady).Stderr
			clitest.Contains(t, f.only(), "build `"+c.stays+"`")
			clitest.Equal(t, said, strings.Contains(said, "about a newer commit"), c.stays != c.commit)
		}
	})
}

func TestAGreenLegDoesNotHideARedOneInTheComment(t *testing.T) {
	f := newStandIn(t, false)
	f.pipeline("c1")
	commentOn(t, suiteFailing(t, "adds")).Want(exitNotReady)
	commentOn(t, suiteFailing(t)).Want(exitReady)
	clitest.Contains(t, f.only(), "Shipgrade: Not ready", "With no base to compare with", "cart · adds")
}

func TestALegThatWritesLastLeavesNoEarlierStateInTheComment(t *testing.T) {
	f, red := newStandIn(t, false), suiteFailing(t, "adds")
	f.fault = func(forge http.Handler, w http.ResponseWriter, r *http.Request) {
		if f.calls == 1 { // the green leg has asked the server, and not written yet
			submit(t, red)
		}
		forge.ServeHTTP(w, r)
	}
	f.pipeline("c1")
	commentOn(t, suiteFailing(t)).Want(exitReady)
	clitest.Contains(t, f.only(), "Shipgrade: Not ready")
}

func TestACommandThatFailsLeavesNoReadyInTheComment(t *testing.T) {
	f := newStandIn(t, false)
	down := clitest.Serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	f.pipeline("c1")
	for _, run := range []func(...string) clitest.Result{
		func(args ...string) clitest.Result { return commentOn(t, readyFile, args...) },
		func(args ...string) clitest.Result { return gate(t, append(args, "--comment", "--build", "c1")...) },
	} {
		f.comments = nil
		run().Want(exitReady)
		run("--server", down, "--retry-for", "0s").Want(exitError)
		clitest.Contains(t, f.only(), "Shipgrade: No verdict", "502")
	}
}

func TestAFailureToCommentIsSaidAndChangesNoExitCode(t *testing.T) {
	elsewhere := clitest.Serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	onEachForge(t, func(t *testing.T, f *standIn) {
		f.pipeline("c1")
		help := map[bool]string{false: "pull-requests: write", true: "CI_JOB_TOKEN cannot write notes: set SHIPGRADE_COMMENT_TOKEN"}[f.gitLab]
		for _, c := range []struct {
			status    int
			remaining string
			says      string
		}{{403, "9", help}, {403, "0", "403: No, ***\n"}, {307, "9", "follows no redirect"}, {200, "9", "is not that of"}} {
			f.calls, f.fault = 0, func(_ http.Handler, w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", elsewhere)
				w.Header().Set("X-RateLimit-Remaining", c.remaining)
				w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
				w.WriteHeader(c.status)
				fmt.Fprintf(w, `{"message": "No, %s"}`, forgeToken)
			}
			said := commentOn(t, readyFile).Want(exitReady).Stderr
			clitest.Contains(t, said, "The comment could not be written", c.says)
			clitest.Equal(t, "the token is in "+said, strings.Contains(said, forgeToken), false)
			clitest.Equal(t, "calls", f.calls, 1)
		}
		t.Setenv("GITHUB_TOKEN", "")
		t.Setenv("GITLAB_TOKEN", "")
		clitest.Contains(t, commentOn(t, failedFile).Want(exitNotReady).Stderr, "no token is set", help)
		onGitHub(t, "1")
		clitest.Contains(t, commentOn(t, readyFile).Want(exitReady).Stderr, "not for a pull request")
		inCI(t, "GITLAB_CI=")
		clitest.Contains(t, commentOn(t, readyFile).Want(exitReady).Stderr, "works in a job of")
	})
}

func TestARateLimitIsWaitedOutAndALostAnswerMakesNoSecondComment(t *testing.T) {
	f, started := newStandIn(t, false), time.Now()
	f.fault = func(forge http.Handler, w http.ResponseWriter, r *http.Request) {
		switch f.calls {
		case 1:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusForbidden)
		case 2:
			clitest.Equal(t, "it waited", time.Since(started) >= time.Second, true)
			forge.ServeHTTP(w, r)
		case 3:
			forge.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		default:
			forge.ServeHTTP(w, r)
		}
	}
	f.pipeline("c1")
	commentOn(t, readyFile).Says("comment is up to date")
	clitest.Contains(t, f.only(), "Shipgrade: Ready")
}

func TestAWorkflowRunFindsTheForksPullRequest(t *testing.T) {
	f := newStandIn(t, false)
	f.pipeline("c1")
	event := `{"workflow_run": {"event": "pull_request", "head_branch": "fix", "head_sha": "c5", "head_repository": {"full_name": "guest/orders"}}}`
	for name, value := range map[string]string{"EVENT_NAME": "workflow_run", "HEAD_REF": "", "REF": "refs/heads/main", "EVENT_PATH": clitest.Write(t, t.TempDir(), "event.json", event)} {
		t.Setenv("GITHUB_"+name, value)
	}
	commentOn(t, readyFile).Want(exitReady)
	clitest.Contains(t, f.only(), "build `c5`")
}

func TestTheTestCommandDoesNotGetTheCommentsToken(t *testing.T) {
	f := newStandIn(t, false)
	f.pipeline("c1")
	show := []string{"--", "sh", "-c", `echo "<$GITHUB_TOKEN|$SHIPGRADE_COMMENT_TOKEN>"`}
	commentOn(t, readyFile, show...).Says("<|>")
	t.Setenv("GITHUB_TOKEN", "for-tests")
	t.Setenv("SHIPGRADE_COMMENT_TOKEN", forgeToken)
	commentOn(t, readyFile, show...).Says("<for-tests|>", "comment is up to date")
}

func TestEvidenceStaysTextInTheCommentAndTheLog(t *testing.T) {
	const name, message = "@all ##[error]x `<img src=x>`", "::add-mask::a\n/merge\n##[group]b @all"
	f := newStandIn(t, false)
	f.pipeline("c1")
	file := clitest.Write(t, t.TempDir(), "unit.xml", `<testsuite><testcase name="`+html.EscapeString(name)+`" file="a.js" line="3"><failure>`+message+`</failure></testcase></testsuite>`)
	asJSON := commentOn(t, file, "--json").Want(exitNotReady)
	clitest.Equal(t, "the name in JSON", asJSON.Report().Measurements.Regression.Findings[0].Field, name)
	for _, r := range []clitest.Result{asJSON, commentOn(t, file), gate(t, "--build", "c1", "--comment", "--json")} {
		commands := regexp.MustCompile(`(?m)^\s*::\S+|##\[`).FindAllString(r.Stdout+r.Stderr, -1)
		clitest.Equal(t, "commands", slices.Compact(commands), []string{"::error"})
	}
	for _, c := range f.comments {
		clitest.Contains(t, c.body, "`` "+name+" ``", "/merge")
		outsideCode := regexp.MustCompile("`` .*? ``|`.*?`").ReplaceAllString(c.body, "")
		clitest.Equal(t, "markup", regexp.MustCompile(`@all|<img|/merge`).FindString(outsideCode), "")
	}
}

func TestTheCommentHasTheCoverageOfAChangeThoughTheJobHasNoBase(t *testing.T) {
	f := newStandIn(t, false)
	f.pipeline("c1")
	mergedPullRequest(t)
	out := commentOn(t, clitest.Write(t, t.TempDir(), "lcov.info", seventhRan), "--base", "main")
	clitest.Contains(t, f.only(), "Code coverage: 50% of changed lines covered", "`Lines that no test ran: 8`")
	clitest.Contains(t, out.Stdout, "::warning file=a.py,line=8,endLine=8")
}
