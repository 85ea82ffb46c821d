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

func TestAConnectionIsQuietUntilItsOtherEndWritesOrCloses(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer listener.Close()
	for _, closes := range []bool{false, true} {
		conn, err := Dial(t.Context(), "tcp", listener.Addr().String())
		testkit.Must(t, err)
		defer conn.Close()
		other, err := listener.Accept()
		testkit.Must(t, err)
		defer other.Close()
		if !IsQuiet(conn) {
			t.Error("a new connection is not quiet")
		}
		if closes {
			other.Close()
		} else {
			_, _ = io.WriteString(other, "HTTP/1.1 408 Request Timeout")
		}
		_, _ = conn.Read(make([]byte, 1)) // waits for it to arrive
		if IsQuiet(conn) {
			t.Errorf("quiet, though the other end has acted (closed: %t)", closes)
		}
	}
}
