package proxy

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"shipgrade/grader/testkit"
)

func TestAServerThatWritesInPartsWaitsForNoAcknowledgement(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush()
		_, _ = io.WriteString(w, "body")
	}))
	server.Config.ConnState = func(conn net.Conn, _ http.ConnState) { _ = conn.(*net.TCPConn).SetNoDelay(false) }
	server.Start()
	defer server.Close()
	client, fastest := http.Client{Transport: &http.Transport{DialContext: Dial}}, time.Hour
	for call := range 20 {
		began := time.Now()
		reply, err := client.Get(server.URL)
		testkit.Must(t, err)
		_, err = io.ReadAll(reply.Body)
		testkit.Must(t, err)
		testkit.Must(t, reply.Body.Close())
		if call > 2 { // a new connection acknowledges at once anyway
			fastest = min(fastest, time.Since(began))
		}
	}
	if fastest > 30*time.Millisecond {
		t.Errorf("the fastest call on a reused connection took %s", fastest)
	}
}
