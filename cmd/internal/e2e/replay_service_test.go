//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
)

// TestCountingService is the service that the tests below have started. It counts its calls.
func TestCountingService(t *testing.T) {
	address := os.Getenv("COUNTING_SERVICE")
	if address == "" {
		t.Skip("it runs as another test's child")
	}
	fmt.Printf("started with token %q and proxy %q\n", os.Getenv("SHIPGRADE_TOKEN"), os.Getenv("HTTP_PROXY"))
	var calls atomic.Int64
	t.Fatal(http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, calls.Add(1)) })))
}

func TestTheServiceStartsAfreshForEachRunAndEndsWithItsChildren(t *testing.T) {
	address := clitest.FreeAddress(t)
	self, err := os.Executable()
	clitest.Check(t, err)
	t.Setenv("COUNTING_SERVICE", address)
	t.Setenv("SHIPGRADE_TOKEN", "for-shipgrade-alone")
	ran := clitest.Run(t, "replay", writeRecording(t, recordedCall{request: "POST /count", answer: "1"}), "--target", "http://"+address, "--runs", "2", "--proxy", "0",
		"--", "sh", "-c", `"$0" -test.run '^TestCountingService$' & wait`, self).Want(exitReady)
	clitest.Equal(t, "starts in "+ran.Stderr, strings.Count(ran.Stderr, `started with token "" and proxy "http://127.0.0.1:`), 2)
	// A process that is ending may let go of its output before its port.
	for deadline := time.Now().Add(time.Minute); !clitest.IsFree(address); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the service still listens")
		}
	}
}

func TestAServiceThatCannotStartIsNotGraded(t *testing.T) {
	replay := func(target string, command ...string) clitest.Result {
		return clitest.Run(t, append([]string{"replay", writeRecording(t, recordedCall{request: "GET /a"}), "--target", target, "--"}, command...)...)
	}
	free := "http://" + clitest.FreeAddress(t)
	replay(free).Refused("the command that starts the service")
	replay(free, "no-such-program").Refused("no-such-program")
	clitest.Contains(t, replay(free, "sh", "-c", "exit 7").Want(exitNoVerdict).Stderr, "exit status 7")
	clitest.Contains(t, replay(clitest.Serve(t, answering("")), "true").Want(exitNoVerdict).Stderr, "takes connections before")
}
