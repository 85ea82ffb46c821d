package e2e

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shipgrade/cmd/internal/clitest"
)

// receive returns the address of a webhook's receiver, and the bodies that it gets.
func receive(t *testing.T) (string, chan string) {
	bodies := make(chan string, 10)
	return clitest.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}), bodies
}

func TestServeDeliversWebhooks(t *testing.T) {
	t.Setenv("SHIPGRADE_DB", filepath.Join(t.TempDir(), "test.db"))
	t.Setenv("SHIPGRADE_TOKEN", strings.TrimSpace(clitest.Run(t, "token", "create", "--name", "admin", "--role", "admin").Want(0).Stdout))
	address, _ := start(t, "serve")
	receiver, bodies := receive(t)
	create, err := http.NewRequest(http.MethodPost, address+"/api/v1/webhooks", strings.NewReader(`{"name": "chat", "url": "`+receiver+`"}`))
	clitest.Check(t, err)
	create.Header.Set("Authorization", "Bearer "+os.Getenv("SHIPGRADE_TOKEN"))
	reply, err := http.DefaultClient.Do(create)
	clitest.Check(t, err)
	clitest.Check(t, reply.Body.Close())
	clitest.Equal(t, "status", reply.StatusCode, http.StatusCreated)

	submit(t, readyFile, "--server", address).Want(exitReady)
	select {
	case body := <-bodies:
		clitest.Contains(t, body, `"verdict":"ready"`)
	case <-time.After(time.Minute):
		t.Fatal("no message came")
	}
}

func TestTheDemoSendsNoWebhook(t *testing.T) {
	address, _ := start(t, "demo")
	receiver, bodies := receive(t)
	_, page := visit(t, address+"/webhooks", url.Values{"name": {"chat"}, "url": {receiver}})
	hook := address + page.Find("#webhooks th a").AttrOr("href", "")
	visit(t, hook+"/test", url.Values{})
	_, page = visit(t, hook, nil)
	clitest.Contains(t, page.Find("#deliveries").Text(), "Not sent")
	clitest.Equal(t, "messages", len(bodies), 0)
}
