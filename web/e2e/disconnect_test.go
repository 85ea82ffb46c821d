package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"shipgrade/grader/report"
	"shipgrade/web/app"
	"shipgrade/web/wire"
)

func sampleUpload() string {
	return multipartBody(field("service", "orders"), file("a.xml", junit(20)), file("b.xml", junit(0, "expected 1")))
}

// wantNoTrace fails if there is a row, a file, or a fault of the server in its log or its metrics.
func (s *site) wantNoTrace(admin *client) {
	s.t.Helper()
	s.wantNothingStored()
	left, err := os.ReadDir(s.options.UploadDir)
	check(s.t, err)
	equal(s.t, "files left in the upload folder", len(left), 0)
	equal(s.t, "an error is logged", strings.Contains(s.log.String(), "level=ERROR"), false)
	equal(s.t, "a 500 is counted", strings.Contains(admin.get("/metrics").want(http.StatusOK).body, `status="500"`), false)
}

// disconnect sends the head of a POST over a real connection, and the start of its body once the server
// reads it. It then drops the connection, and returns when the server is done with the request.
func (c *client) disconnect(path, contentType, framing, start string, reset bool) {
	t := c.site.t
	server := httptest.NewServer(c.site.server)
	defer server.Close()
	conn, err := net.DialTCP("tcp", nil, server.Listener.Addr().(*net.TCPAddr))
	check(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\nContent-Type: %s\r\nIdempotency-Key: once\r\nExpect: 100-continue\r\n%s\r\n\r\n",
		path, c.header.Get("Authorization"), contentType, framing)
	check(t, err)
	const goOn = "HTTP/1.1 100 Continue\r\n\r\n"
	answer, err := io.ReadAll(io.LimitReader(conn, int64(len(goOn))))
	check(t, err)
	equal(t, "the answer to the head", string(answer), goOn)
	_, err = io.WriteString(conn, start)
	check(t, err)
	if reset {
		check(t, conn.SetLinger(0))
	}
}

func TestAClientThatVanishesWhileSendingLeavesNothing(t *testing.T) {
	s, admin := siteWithToken(t, app.Admin)
	report, upload := run{m: everyFamily()}.json(), sampleUpload()
	for _, sent := range []struct{ path, contentType, body string }{
		{wire.Prefix + "/reports", "application/json", report}, {wire.Prefix + "/uploads", multipartType, upload}, {"/reports/new", multipartType, upload},
	} {
		for _, n := range []int{1, len(sent.body) / 2, len(sent.body) - 1} {
			for _, reset := range []bool{false, true} {
				admin.disconnect(sent.path, sent.contentType, fmt.Sprint("Content-Length: ", len(sent.body)), sent.body[:n], reset)
				admin.disconnect(sent.path, sent.contentType, "Transfer-Encoding: chunked", fmt.Sprintf("%x\r\n%s\r\n", n, sent.body[:n]), reset)
				s.wantNoTrace(admin)
			}
		}
	}
	// The key was not spent either.
	admin.with("Idempotency-Key", "once").submit(run{m: tests(passA)})
	admin.uploadRaw(upload).redirect()
}

// A fuse is a request's context that ends when the server has consulted it a number of times.
type fuse struct {
	context.Context
	end  context.CancelFunc
	left atomic.Int64
}

func (f *fuse) Done() <-chan struct{} {
	if f.left.Add(-1) == 0 {
		f.end()
	}
	return f.Context.Done()
}

func (f *fuse) Err() error {
	f.Done()
	return f.Context.Err()
}

func TestAClientThatVanishesAtAnyStepOfAnUploadLeavesAllOrNothing(t *testing.T) {
	processors := runtime.GOMAXPROCS(1) // which gives the site one place for analyses
	s := newSite(t)
	runtime.GOMAXPROCS(processors)
	admin := s.token(app.Admin)
	// An upload that waits this long does so for a place that another has kept.
	patience, giveUp := context.WithTimeout(t.Context(), 5*time.Minute)
	defer giveUp()
	for step := int64(1); len(admin.reports("").Reports) == 0; step++ {
		s.wantNoTrace(admin)
		f := &fuse{}
		f.Context, f.end = context.WithCancel(patience)
		f.left.Store(step)
		r := httptest.NewRequestWithContext(f, http.MethodPost, origin+wire.Prefix+"/uploads", strings.NewReader(sampleUpload()))
		r.Header.Set("Content-Type", multipartType)
		admin.send(r)
		f.end()
		check(t, patience.Err())
	}
	stored := admin.report(admin.reports("").Reports[0].ID)
	rate := stored.Measurements.Regression
	equal(t, "passed, total and findings", []int64{rate.Passed, rate.Total, int64(len(rate.Findings))}, []int64{20, 21, 1})
	equal(t, "status", stored.Status, report.Completed)
}
