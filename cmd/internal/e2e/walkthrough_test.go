package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"

	"shipgrade/cmd/internal/cli"
	"shipgrade/cmd/internal/clitest"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/grader/collect/collecttest"
	"shipgrade/grader/report"
)

// A walkthrough runs the commands of docs/replay.md, on ports that are free.
type walkthrough struct {
	t    *testing.T
	shop string
	// stop ends a command in the background, by the shell's name for it.
	stop map[string]func()
	// server and report are the address and the path of the last stored report.
	server, report string
}

// walkThrough runs a section's commands in an empty folder, with some ports given.
func walkThrough(t *testing.T, heading string, ports map[string]string) {
	_, text, _ := strings.Cut(clitest.Read(t, "../../docs/replay.md"), "\n## "+heading+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	text = regexp.MustCompile(`\b(900\d|5432)\b`).ReplaceAllStringFunc(text, func(port string) string {
		if ports[port] == "" {
			_, ports[port], _ = net.SplitHostPort(clitest.FreeAddress(t))
		}
		return ports[port]
	})
	r := &walkthrough{t: t, shop: clitest.Build(t, "shipgrade/cmd/example-shop"), stop: map[string]func(){}}
	t.Setenv("PATH", filepath.Dir(r.shop)+string(os.PathListSeparator)+os.Getenv("PATH"))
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
}

func TestTheWalkThroughGoesFromRecordToNotReadyToAcceptToReady(t *testing.T) {
	ports := map[string]string{}
	walkThrough(t, "Walk-through", ports)
	args := []string{"replay", "shop.har", "--target", "http://127.0.0.1:" + ports["9004"], "--dependency", "payments=" + ports["9001"]}
	plain := clitest.Run(t, append(args, "--json")...).Report()
	strict := clitest.Run(t, append(args, "--json", "--config", "strict.yaml", "--save", "saved")...).Report()
	clitest.Equal(t, "calls in Regression, with chaos and without", strict.Measurements.Regression.Parts, plain.Measurements.Regression.Parts)
	clitest.Equal(t, "calls in Performance", strict.Measurements.Performance.Transactions, plain.Measurements.Performance.Transactions)
	clitest.Equal(t, "calls in Mock fidelity", strict.Measurements.MockFidelity.Total, plain.Measurements.MockFidelity.Total)
	clitest.Equal(t, "the saved replay's letters", letters(clitest.Run(t, "grade", "saved", "--recording", "shop.har", "--config", "strict.yaml", "--json").Report()), letters(strict))
}

func TestTheWalkThroughWithADatabaseFindsALoopAndALostRace(t *testing.T) {
	database, err := url.Parse(dbtest.Postgres(t))
	clitest.Check(t, err)
	password, _ := database.User.Password()
	t.Setenv("PGUSER", database.User.Username())
	t.Setenv("PGPASSWORD", password)
	t.Setenv("PGOPTIONS", "-c search_path="+database.Query().Get("search_path"))
	ports := map[string]string{"5432": database.Port()}
	walkThrough(t, "Walk-through with a database", ports)

	shop := "127.0.0.1:" + ports["9000"]
	live := clitest.Run(t, "replay", "shop.har", "--target", "http://"+shop, "--dependency", "payments="+ports["9001"], "--dependency", "db="+ports["9006"],
		"--config", "strict.yaml", "--json", "--save", "saved", "--", "example-shop", "serve", "--build", "faulty", "--listen", shop,
		"--payments", "http://127.0.0.1:"+ports["9001"], "--database", "postgres://127.0.0.1:"+ports["9006"]+"/postgres").Report()
	saved := clitest.Run(t, "grade", "saved", "--recording", "shop.har", "--config", "strict.yaml", "--json").Report()
	for _, m := range []*grader.Measurements{live.Measurements, saved.Measurements} {
		collecttest.WantRateOf(t, m.DataLayer, 48, 84, "36 extra_statement: GET /products · SELECT price FROM shop_products WHERE sku = ?")
		collecttest.WantRateOf(t, m.Resilience, 0, 2, "2 error_passed_through: POST /orders · db (SQLSTATE 40001)")
	}
}

func (r *walkthrough) enter(line string) {
	command, outcome, _ := strings.Cut(line, "  # ")
	switch words := strings.Fields(command); {
	case words[0] == "sleep", words[0] == "wait": // background waits for the port, and kill for the end
	case strings.HasSuffix(command, "=$!"):
		r.stop["$"+strings.TrimSuffix(command, "=$!")] = r.stop["$!"]
	case words[0] == "kill":
		for _, name := range words[1:] {
			r.stop[name]()
		}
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
	r.stop["$!"] = func() {
		cancel()
		<-done
	}
	r.t.Cleanup(r.stop["$!"])
	for _, port := range regexp.MustCompile(`(?:--listen \S+:|--dependency \w+=)(\d+)`).FindAllStringSubmatch(strings.Join(words, " "), -1) {
		conn, err := backoff.Retry(ctx, func() (net.Conn, error) { return net.Dial("tcp", "127.0.0.1:"+port[1]) },
			backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
		clitest.Check(r.t, err)
		clitest.Check(r.t, conn.Close())
	}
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
