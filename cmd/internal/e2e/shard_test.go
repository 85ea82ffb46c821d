package e2e

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"shipgrade/cmd/internal/clitest"
)

func TestAShardExitsZeroOnlyForAReadyReport(t *testing.T) {
	b := newBackend(t, nil)
	shard := func(file, which string, args ...string) clitest.Result {
		return submit(t, append([]string{file, "--build", "v1", "--run-key", "5", "--shard", which}, args...)...)
	}
	clitest.Contains(t, shard(failedFile, "2/2", "--wait", "1ms").Want(exitNoVerdict).Stdout, "Still grading", "Missing: shard 1.")
	gate(t).Want(exitNoVerdict)
	shard(readyFile, "1/3").Refused("shard_count")
	clitest.Contains(t, shard(readyFile, "1/2").Want(exitNotReady).Stdout, "failed.xml (shard 2)")
	shard(readyFile, "2/2").Want(exitReady)
	gate(t).Want(exitReady)
	clitest.Equal(t, "reports", len(b.stored()), 2)
}

func TestEachGateGradesTheShardsRetriedBeforeIt(t *testing.T) {
	newBackend(t, nil)
	shards := []string{"1/6", "2/6", "3/6", "4/6", "5/6"}
	shard := func(file, which string) { submit(t, file, "--build", "v1", "--run-key", "5", "--shard", which) }
	shard(readyFile, "6/6")
	for _, which := range shards {
		shard(failedFile, which)
	}
	for _, which := range shards {
		gate(t).Want(exitNotReady)
		shard(readyFile, which)
	}
	gate(t).Want(exitReady)
}

func TestAShardDoesNotReplaceThatOfAnotherLeg(t *testing.T) {
	for name, leg := range map[string]func(system, shard string) []string{
		"GitHub": func(system, _ string) []string {
			return []string{"GITHUB_ACTIONS=true", "GITHUB_RUN_ID=5", "GITHUB_JOB=unit", "RUNNER_OS=" + system}
		},
		"GitLab": func(system, shard string) []string {
			return []string{"GITLAB_CI=true", "CI_PIPELINE_ID=5", "CI_PIPELINE_URL=https://git.test/5", "CI_NODE_TOTAL=4", "CI_JOB_NAME=unit: [2, " + system + ", " + shard + "]"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBackend(t, nil)
			for _, s := range [][3]string{{"mac", "1", failedFile}, {"linux", "1", readyFile}, {"mac", "2", readyFile}, {"linux", "2", readyFile}} {
				inCI(t, leg(s[0], s[1])...)
				submit(t, s[2], "--build", "v1", "--run-key", "5", "--shard", s[1]+"/2", "--defer").Want(exitReady)
			}
			gate(t).Want(exitNotReady)
			clitest.Equal(t, "reports", len(b.stored()), 2)
		})
	}
}

func TestLegsThatShareARunKeyAllCountUntilAllRunAgain(t *testing.T) {
	b := newBackend(t, nil)
	attempt := func(number string, shards ...[2]string) {
		inCI(t, "GITHUB_ACTIONS=true", "GITHUB_RUN_ID=5", "GITHUB_JOB=unit", "GITHUB_RUN_ATTEMPT="+number)
		for _, s := range shards {
			submit(t, s[1], "--build", "v1", "--run-key", "5", "--shard", s[0], "--defer").Want(exitReady)
		}
	}
	first, second := [2]string{"1/2", readyFile}, [2]string{"2/2", readyFile}
	attempt("1", first, second, [2]string{"1/2", failedFile})
	gate(t).Want(exitNoVerdict)
	attempt("1", first, second, second)
	gate(t).Want(exitNotReady)
	clitest.Equal(t, "reports", len(b.stored()), 3)
	attempt("2", first, second)
	gate(t).Want(exitNotReady)
	attempt("3", first, first, second, first, second, second)
	gate(t).Want(exitReady)

	attempt("4", [2]string{"1/2", failedFile})
	gate(t).Want(exitNotReady)
	attempt("5", first)
	gate(t).Want(exitNotReady)
	attempt("6", first, first, first)
	gate(t).Want(exitReady)
}

func TestAShardWaitsForTheOthers(t *testing.T) {
	arrived := make(chan struct{})
	newBackend(t, func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
		server.ServeHTTP(w, r)
		if n == 1 {
			close(arrived)
		}
	})
	first := make(chan clitest.Result)
	go func() { first <- submit(t, readyFile, "--run-key", "5", "--shard", "1/2", "--wait", "5m") }()
	<-arrived
	submit(t, failedFile, "--run-key", "5", "--shard", "2/2").Want(exitNotReady)
	(<-first).Want(exitNotReady)
}

func TestALastShardWhoseAnswerWasLostMakesNoSecondReport(t *testing.T) {
	b := newBackend(t, func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
		if n == 2 {
			server.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		server.ServeHTTP(w, r)
	})
	submit(t, readyFile, "--run-key", "5", "--shard", "1/2").Want(exitNoVerdict)
	submit(t, readyFile, "--run-key", "5", "--shard", "2/2").Want(exitReady)
	clitest.Equal(t, "reports", len(b.stored()), 1)
}

func TestHalfAShardIsRefused(t *testing.T) {
	b := newBackend(t, nil)
	submit(t, readyFile, "--shard", "1/2").Refused("--run-key")
	submit(t, readyFile, "--run-key", "5").Refused("--shard")
	for _, which := range []string{"0/2", "3/2", "2", "1/0", "0/0", "a/b", "1/2/3"} {
		submit(t, readyFile, "--run-key", "5", "--shard", which).Refused("--shard")
	}
	submit(t, readyFile, "--run-key", "5", "--shard", "1/501").Refused("at most 500")
	clitest.Equal(t, "requests", b.requests.Load(), 0)
}
