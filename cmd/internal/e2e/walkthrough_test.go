package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"

	"shipgrade/cmd/internal/cli"
	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/grader/report"
)

// A walkthrough runs the commands of docs/replay.md, on ports that are free.
type walkthrough struct {
	t    *testing.T
	shop string
	// stopLast ends the last command that was put in the background.
	stopLast func()
	// server and report are the address and the path of the last stored report.
	server, report string
}

func TestTheWalkThroughGoesFromRecordToNotReadyToAcceptToReady(t *testing.T) {
	_, text, _ := strings.Cut(clitest.Read(t, "../../docs/replay.md"), "\n## Walk-through\n")
	text, _, _ = strings.Cut(text, "\n## ")
	ports := map[string]string{}
	text = regexp.MustCompile(`\b900\d\b`).ReplaceAllStringFunc(text, func(port string) string {
		if ports[port] == "" {
			_, ports[port], _ = net.SplitHostPort(clitest.FreeAddress(t))
		}
		return ports[port]
	})
	r := &walkthrough{t: t, shop: clitest.Build(t, "shipgrade/cmd/example-shop")}
	t.Chdir(t.TempDir())
	for part := range strings.SplitSeq(text, "```") {
		switch kind, body, _ := strings.Cut(part, "\n"); {
		case kind == "sh":
			for line := range strings.Lines(body) {
				r.enter(strings.TrimSpace(line))
			}
		case kind == "yaml":
			clitest.Write(t, ".", "strict.yaml", body)
		case strings.Contains(body, "accept the finding"):
			r.accept()
		}
	}

	args := []string{"replay", "shop.har", "--target", "http://127.0.0.1:" + ports["9004"], "--dependency", "payments=" + ports["9001"]}
	plain := clitest.Run(t, append(args, "--json")...).Report()
	strict := clitest.Run(t, append(args, "--json", "--config", "strict.yaml", "--save", "saved")...).Report()
	clitest.Equal(t, "calls in Regression, with chaos and without", strict.Measurements.Regression.Parts, plain.Measurements.Regression.Parts)
	clitest.Equal(t, "calls in Performance", strict.Measurements.Performance.Transactions, plain.Measurements.Performance.Transactions)
	clitest.Equal(t, "calls in Mock fidelity", strict.Measurements.MockFidelity.Total, plain.Measurements.MockFidelity.Total)
	clitest.Equal(t, "the saved replay's letters", letters(clitest.Run(t, "grade", "saved", "--recording", "shop.har", "--config", "strict.yaml", "--json").Report()), letters(strict))
}

func (r *walkthrough) enter(line string) {
	command, outcome, _ := strings.Cut(line, "  # ")
	switch words := strings.Fields(command); {
	case words[0] == "sleep", words[0] == "wait": // background waits for the port, and kill for the end
	case command == "kill $!":
		r.stopLast()
	case words[0] == "export":
		name, value, _ := strings.Cut(strings.TrimPrefix(command, "export "), "=")
		if inner, runs := strings.CutPrefix(value, "$(shipgrade "); runs {
			value = strings.TrimSpace(clitest.Run(r.t, strings.Fields(strings.TrimSuffix(inner, ")"))...).Want(0).Stdout)
		}
		r.t.Setenv(name, value)
	case words[len(words)-1] == "&":
		r.background(words[:len(words)-1])
	case words[0] == "example-shop":
		clitest.Check(r.t, exec.CommandContext(r.t.Context(), r.shop, words[1:]...).Run())
	default:
		verdict, blockers, _ := strings.Cut(outcome, ": ")
		printed := clitest.Run(r.t, words[1:]...).Want(map[string]int{"Ready": exitReady, "Not ready": exitNotReady}[verdict]).Stdout
		clitest.Contains(r.t, printed, append(strings.Split(blockers, ", "), verdict+"\n")...)
		if slices.Contains(words, "--server") {
			r.server, r.report = words[slices.Index(words, "--server")+1], regexp.MustCompile(`/reports/\w+`).FindString(printed)
		}
	}
}

func (r *walkthrough) background(words []string) {
	ctx, cancel := context.WithCancel(r.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if words[0] == "shipgrade" {
			cli.Run(ctx, clitest.Version, words[1:], nil, io.Discard, r.t.Output())
		} else {
			_ = exec.CommandContext(ctx, r.shop, words[1:]...).Run() // it ends by being killed
		}
	}()
	r.stopLast = func() {
		cancel()
		<-done
	}
	r.t.Cleanup(r.stopLast)
	conn, err := backoff.Retry(ctx, func() (net.Conn, error) { return net.Dial("tcp", words[slices.Index(words, "--listen")+1]) },
		backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	clitest.Check(r.t, err)
	clitest.Check(r.t, conn.Close())
}

// accept does by the API what the reader does on the report's page.
func (r *walkthrough) accept() {
	token := strings.TrimSpace(clitest.Run(r.t, "token", "create", "--db", "shop.db", "--name", "reader", "--role", "member").Want(0).Stdout)
	server := caller{r.server, token}
	stored, err := callAPI[report.Report](server, http.MethodGet, r.report, "", struct{}{})
	clitest.Check(r.t, err)
	findings := stored.Measurements.Findings(grader.Regression)
	clitest.Equal(r.t, "the findings", fmt.Sprint(len(findings), " ", findings[0].Field, " ", findings[0].Count), "1 $.total 8")
	_, err = callAPI[struct{}](server, http.MethodPost, r.report+"/acceptances", "", acceptingFirst(stored))
	clitest.Check(r.t, err)
}
