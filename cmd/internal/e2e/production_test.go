package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/web/app"
)

const oneCall = `{"log":{"version":"1.2","entries":[{"startedDateTime":"2026-10-01T10:00:00Z","time":5,
"request":{"method":"GET","url":"http://127.0.0.1/carts/mine","headers":[]},
"response":{"status":200,"headers":[{"name":"Content-Type","value":"application/json"}],"content":{"text":"{\"total\":\"5\"}"}}}]}}`

func cartSpec(total string) string {
	return `{"openapi":"3.0.3","info":{"title":"Carts","version":"1"},"paths":{"/carts/{name}":{"get":{"responses":{"200":{"description":"",
"content":{"application/json":{"schema":{"properties":{"total":` + total + `}}}}}}}}}}`
}

func TestSubmitUsesTheAttachedSpecAndTheCountsThatProductionSent(t *testing.T) {
	b, dir := newBackend(t, nil), t.TempDir()
	var log strings.Builder
	for _, path := range []string{"/carts/mine?coupon=private-words", "/carts/yours", "/carts/theirs", "/search"} {
		fmt.Fprintf(&log, "192.0.2.77 - - [%s] \"GET %s HTTP/1.1\" 200 5\n", time.Now().UTC().Format("02/Jan/2006:15:04:05 -0700"), path)
	}
	run := clitest.Write(t, dir, "run.har", oneCall)
	submit(t, run).Want(exitReady)
	_, err := b.app.References.AttachSpec(t.Context(), app.Operator(), "orders", []byte(cartSpec(`{"type":"integer"}`)))
	clitest.Check(t, err)
	for range 2 {
		sent := clitest.Run(t, "production", clitest.Write(t, dir, "access.log", log.String()), "--service", "orders").Want(0)
		clitest.Equal(t, "output", sent.Stdout, "Sent the counts of 4 requests on 1 day. The coverage window of 14 days now holds 4 requests on 1 day.\n")
	}

	traffic, err := b.app.References.Traffic(t.Context(), app.Operator(), "orders")
	clitest.Check(t, err)
	clitest.Equal(t, "all that was stored", traffic.Busiest(), []grader.EndpointCalls{{Endpoint: "GET /carts/{name}", Calls: 3}, {Endpoint: "GET /search", Calls: 1}})
	card := submit(t, run, "--json").Report().Readiness
	clitest.Equal(t, "measures", []string{card.Row(grader.SpecAdherence).Measured, card.Row(grader.Coverage).Measured}, []string{"0% conform", "75% covered"})
}

func TestProductionRefusesWhatIsNoAccessLog(t *testing.T) {
	newBackend(t, nil)
	clitest.Run(t, "production", clitest.Write(t, t.TempDir(), "run.har", oneCall), "--service", "orders").Refused("run.har")
}

func TestASpecMayReferToAFileAboveItsFolder(t *testing.T) {
	dir := t.TempDir()
	clitest.Check(t, os.Mkdir(filepath.Join(dir, "api"), 0o700))
	clitest.Write(t, dir, "total.yaml", "type: string")
	clitest.Write(t, dir, "api/openapi.json", cartSpec(`{"$ref":"../total.yaml"}`))
	t.Chdir(filepath.Join(dir, "api"))
	card := clitest.Run(t, "grade", clitest.Write(t, dir, "run.har", oneCall), "--spec", "openapi.json", "--json").Report().Readiness
	clitest.Equal(t, "measure", card.Row(grader.SpecAdherence).Measured, "100% conform")
}
