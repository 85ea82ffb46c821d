package e2e

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/web/wire"
)

// The server is a program of its own, since a process reads the system's certificates only once.
func TestAWebhookGoesOverTLSOnlyToAReceiverThatTheSystemTrusts(t *testing.T) {
	var signed atomic.Int64
	receiver := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Header.Get("Webhook-Signature"), "v1,") {
			signed.Add(1)
		}
	}))
	defer receiver.Close()
	sendTest := func() string {
		database := filepath.Join(t.TempDir(), "shipgrade.db")
		token, server := clitest.AdminToken(t, database), launch(t, database)
		post := func(path, body string) (reply struct {
			ID     string `json:"id"`
			Result string `json:"result"`
		},
		) {
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.url()+wire.Prefix+path, strings.NewReader(body))
			clitest.Check(t, err)
			req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
			got, err := http.DefaultClient.Do(req)
			clitest.Check(t, err)
			defer got.Body.Close()
			clitest.Check(t, json.UnmarshalRead(got.Body, &reply))
			return reply
		}
		return post("/webhooks/"+post("/webhooks", `{"name": "chat", "url": "`+receiver.URL+`"}`).ID+"/test", "").Result
	}
	clitest.Equal(t, "to a stranger", sendTest(), "The host's TLS certificate is not trusted")
	clitest.Equal(t, "messages", signed.Load(), 0)

	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: receiver.Certificate().Raw})
	t.Setenv("SSL_CERT_FILE", clitest.Write(t, t.TempDir(), "ca.pem", string(certificate)))
	clitest.Equal(t, "once it is trusted", sendTest(), "HTTP 200 OK")
	clitest.Equal(t, "messages", signed.Load(), 1)
}
