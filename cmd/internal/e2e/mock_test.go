package e2e

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/clitest"
	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/har"
	"shipgrade/cmd/internal/replay/mock"
	"shipgrade/cmd/internal/replay/replaytest"
	"shipgrade/grader/evidence"
)

// recordingWithSQL holds one inbound call for each state that a job's row had, and a call to the dependency pay.
func recordingWithSQL(t *testing.T, states ...string) string {
	path := filepath.Join(t.TempDir(), "recording.har")
	file := replaytest.Must(har.Create(path, har.Options{}))
	for i, state := range states {
		e, statement := replaytest.Inbound("GET /jobs/1", "", `{"status":"`+state+`"}`), replaytest.SQL("SELECT state FROM jobs WHERE id = 1", state)
		e.Start, e.Millis = time.Date(2026, 1, 1, 0, 0, i, 0, time.UTC), 900
		statement.Start = e.Start.Add(time.Millisecond)
		clitest.Check(t, errors.Join(file.WriteSQL(statement), file.Write(e)))
	}
	clitest.Check(t, errors.Join(file.Write(replaytest.Outbound("GET /balance", "", "12")), file.Close()))
	return path
}

// startMock returns the address of each dependency of such a recording.
func startMock(t *testing.T, recording string) map[string]string {
	process, addresses := asProgram(t, "mock", recording), map[string]string{}
	lines := bufio.NewScanner(replaytest.Must(process.StdoutPipe()))
	clitest.Check(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() }) // the end of the test kills it
	for len(addresses) < 2 && lines.Scan() {
		name, address, _ := strings.Cut(lines.Text(), "=")
		addresses[name] = address
	}
	return addresses
}

func stateOfJob(ctx context.Context, database, sql string) (state string, err error) {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, sql).Scan(&state)
	return state, err
}

func TestMockServesEveryDependencyOfARecordingAlone(t *testing.T) {
	addresses := startMock(t, recordingWithSQL(t, "done"))
	_, balance := replaytest.Fetch("", "GET", addresses["pay"]+"/balance", "")
	clitest.Equal(t, "answers", []string{balance, replaytest.Must(stateOfJob(t.Context(), addresses["db"], "SELECT state FROM jobs WHERE id = 1"))}, []string{"12", "done"})
	clitest.Run(t, "mock", writeRecording(t, recordedCall{request: "GET /"})).Refused("no outbound call and no statement")
}

// replayOverDatabase replays against a service that answers with what a query gives. Suffix follows the database's port in its flag.
func replayOverDatabase(t *testing.T, recording, sql, suffix string, more ...string) clitest.Result {
	address := clitest.FreeAddress(t)
	target := clitest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		state, _ := stateOfJob(r.Context(), "postgres://"+address, sql)
		fmt.Fprintf(w, `{"status":%q}`, state)
	})
	_, port, _ := strings.Cut(address, ":")
	return clitest.Run(t, append([]string{"replay", recording, "--target", target, "--dependency", "db=" + port + suffix, "--json"}, more...)...)
}

func TestAReplayGoesThroughARecordedPollWithNoDatabaseAndSavesItsStatements(t *testing.T) {
	recording, saved := recordingWithSQL(t, "pending", "pending", "done"), filepath.Join(t.TempDir(), "saved")
	live := replayOverDatabase(t, recording, "SELECT state FROM jobs WHERE id = 1", "", "--save", saved).Want(console.ExitReady).Report()
	clitest.Equal(t, "findings", len(live.Measurements.DataLayer.Findings), 0)
	again := clitest.Run(t, "grade", saved, "--recording", recording, "--json").Want(console.ExitReady).Report()
	clitest.Equal(t, "Data layer, graded again", again.Measurements.DataLayer.Total, live.Measurements.DataLayer.Total)
}

func TestAChangedStatementIsMissedByTheMockAndAnsweredByAnObservedDatabase(t *testing.T) {
	const changed = "SELECT state FROM jobs WHERE id = 1 FOR UPDATE"
	recording := recordingWithSQL(t, "done")
	mocked := replayOverDatabase(t, recording, changed, "").Want(console.ExitNotReady)
	clitest.Contains(t, mocked.Stdout, "no_match", "The nearest recorded statement is SELECT state FROM jobs WHERE id = ?")

	database := replaytest.Must(mock.Start(nil, mock.Options{
		SQL: []*evidence.SQLCall{replaytest.SQL(changed, "done")}, Dependencies: []replay.Dependency{{Name: "db", Port: "0"}},
	}))
	defer database.Close()
	observed := replayOverDatabase(t, recording, changed, ":"+database.URL("db")).Want(console.ExitReady).Report()
	var checks []string
	for _, f := range observed.Measurements.DataLayer.Findings {
		checks = append(checks, f.Endpoint+" "+f.Check)
	}
	slices.Sort(checks)
	clitest.Equal(t, "findings", checks, []string{"GET /jobs/{id} missing_statement", "GET /jobs/{id} new_statement"})
}
