package e2e

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/intake"
	"shipgrade/web/wire"
)

// padded is a report of exactly so many bytes.
func padded(size int) string {
	body := run{m: tests(passA)}.json()
	return body + strings.Repeat(" ", size-len(body))
}

// heldSite has one turn for large submissions. Each says on begun that it has the turn, and keeps
// it until resume is called.
func heldSite(t *testing.T) (s *site, begun chan struct{}, resume func()) {
	begun, resumed := make(chan struct{}, 100), make(chan struct{})
	resume = sync.OnceFunc(func() { close(resumed) })
	t.Cleanup(resume)
	return newSite(t, func(o *web.Options) {
		o.LargeAtOnce = 1
		o.DuringLarge = func() func() {
			begun <- struct{}{}
			<-resumed
			return func() {}
		}
	}), begun, resume
}

func (s *site) wantNoFilesLeft() {
	s.t.Helper()
	left, err := os.ReadDir(s.options.UploadDir)
	check(s.t, err)
	equal(s.t, "files left in the upload folder", len(left), 0)
}

func TestPagesAndSmallSubmissionsAnswerDuringALargeUpload(t *testing.T) {
	s, begun, resume := heldSite(t)
	member, done := s.token(app.Member), make(chan *reply, 1)
	upload := func(content string) *reply {
		return member.do(http.MethodPost, wire.Prefix+"/uploads", multipartType, strings.NewReader(multipartBody(field("service", "orders"), file("unit.xml", content))))
	}
	go func() { done <- upload(junit(1) + strings.Repeat(" ", wire.MaxBody)) }()
	<-begun
	member.page("/")
	member.page("/reports")
	member.api(http.MethodPost, "/reports", padded(wire.MaxBody)).want(http.StatusCreated)
	upload(junit(1)).want(http.StatusCreated)
	resume()
	(<-done).want(http.StatusCreated)

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, junit(1))
	check(t, packer.Close())
	upload(packed.String()).want(http.StatusCreated)
	equal(t, "turns taken by a small compressed file", len(begun), 1)
	member.api(http.MethodPut, "/services/orders/spec", "{}").want(http.StatusUnprocessableEntity)
	equal(t, "and by a small spec", len(begun), 2)
	s.wantNoFilesLeft()
}

func TestLargeSubmissionsPastTheQueueAreToldToComeBack(t *testing.T) {
	s, begun, resume := heldSite(t)
	ci, body := s.token(app.Submitter), padded(wire.MaxBody+1)
	const admitted = 1 + intake.MaxLargeWaiting
	replies := make(chan *reply, admitted+1)
	for range admitted + 1 {
		go func() { replies <- ci.api(http.MethodPost, "/reports", body) }()
	}
	<-begun
	refused := <-replies
	contains(t, refused.problem(http.StatusServiceUnavailable).Detail, "busy with other large submissions")
	equal(t, "Retry-After", refused.header.Get("Retry-After"), "2")
	for _, route := range s.server.Routes() {
		if route.MaxBody > wire.MaxBody && route.Need == app.MaySubmit {
			unread := httptest.NewRequest(route.Method, origin+route.Path, iotest.ErrReader(io.ErrUnexpectedEOF))
			unread.ContentLength = wire.MaxBody + 1
			ci.send(unread).want(http.StatusServiceUnavailable)
		}
	}
	equal(t, "others that began", len(begun), 0)
	resume()
	for range admitted {
		(<-replies).want(http.StatusCreated)
	}
	s.wantNoFilesLeft()
}

func TestAFormThatMeetsABusyServerKeepsWhatWasTyped(t *testing.T) {
	s, begun, resume := heldSite(t)
	member, ci, body := s.browser(app.Member), s.token(app.Submitter), padded(wire.MaxBody+1)
	const admitted = 1 + intake.MaxLargeWaiting
	replies := make(chan *reply, admitted+1)
	for range admitted + 1 {
		go func() { replies <- ci.api(http.MethodPost, "/reports", body) }()
	}
	<-begun
	(<-replies).want(http.StatusServiceUnavailable)

	// A small file that is compressed asks for its turn only once the form has been read.
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, junit(1))
	check(t, packer.Close())
	form := multipartBody(field("service", "payments"), field("build", "v7"), file("unit.xml.gz", packed.String()))
	refused := member.do(http.MethodPost, "/reports/new", multipartType, strings.NewReader(form)).want(http.StatusServiceUnavailable)
	page := refused.page()
	equal(t, "what was typed", attrs(page.Find(`[name="service"], [name="build"]`), "value"), []string{"payments", "v7"})
	contains(t, text(page.Find(`[role="alert"]`)), "busy with other large submissions")
	equal(t, "Retry-After", refused.header.Get("Retry-After"), "2")
	equal(t, "logged as a fault", strings.Contains(s.log.String(), "request failed"), false)
	resume()
	for range admitted {
		(<-replies).want(http.StatusCreated)
	}
}

func TestABodyThatIsStillArrivingHoldsNoTurn(t *testing.T) {
	s := newSite(t, func(o *web.Options) { o.LargeAtOnce = 1 })
	ci, large := s.token(app.Submitter), padded(2*wire.MaxBody)
	for path, body := range map[string]string{"/reports": large, "/uploads": multipartBody(field("service", "orders"), file("unit.xml", junit(1)+strings.Repeat(" ", len(large))))} {
		arriving, sender := io.Pipe()
		done := make(chan *reply, 1)
		go func() { done <- ci.do(http.MethodPost, wire.Prefix+path, multipartType, arriving) }()
		fmt.Fprint(sender, body[:len(body)-1])
		ci.api(http.MethodPost, "/reports", large).want(http.StatusCreated)
		fmt.Fprint(sender, body[len(body)-1:])
		check(t, sender.Close())
		(<-done).want(http.StatusCreated)
	}
}

const shortPatience = 50 * time.Millisecond

// connect sends the start of a request to the site over loopback. Served closes when its handler has returned.
func (c *client) connect(method, path string, length int) (conn net.Conn, served chan struct{}) {
	served = make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(served)
		c.site.server.ServeHTTP(w, r)
	}))
	server.Config.ConnState = func(conn net.Conn, _ http.ConnState) { _ = conn.(*net.TCPConn).SetWriteBuffer(4096) }
	server.Start()
	c.site.t.Cleanup(server.Close)
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	check(c.site.t, err)
	c.site.t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n",
		method, wire.Prefix+path, c.header.Get("Authorization"), multipartType, length)
	return conn, served
}

func statusOn(t *testing.T, conn net.Conn) int {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestABodyThatStallsOrTricklesIsCutOff(t *testing.T) {
	s := newSite(t, func(o *web.Options) { o.Patience = shortPatience })
	admin := s.token(app.Admin)
	// A reply that a loaded machine is too slow to write within the short patience is lost, so the log is asked.
	for i, path := range []string{"/reports", "/uploads", "/tokens"} {
		_, served := admin.connect(http.MethodPost, path, 100)
		<-served
		equal(t, path+": time-outs", strings.Count(s.log.String(), "status=408"), i+1)
	}
	conn, served := admin.connect(http.MethodPost, "/reports", wire.MaxBody)
	for err := error(nil); err == nil; time.Sleep(shortPatience / 10) {
		_, err = conn.Write([]byte(" "))
	}
	<-served
	equal(t, "time-outs", strings.Count(s.log.String(), "status=408"), 4)
	s.wantNothingStored()
	s.wantNoFilesLeft()
}

func TestAReplyThatIsNeverReadIsCutOff(t *testing.T) {
	s := newSite(t, func(o *web.Options) { o.Patience = shortPatience })
	admin := s.token(app.Admin)
	admin.submit(run{m: tests(passA)})
	spec := `{"openapi": "3.0.3", "info": {"title": "a", "version": "1"}, "paths": {"/a": {"get": {"responses": {"200": {"description": ""}}}}}}` + strings.Repeat(" ", 2<<20)
	attached, err := s.app.References.AttachSpec(t.Context(), app.Operator(), "orders", []byte(spec))
	check(t, err)
	conn, served := admin.connect(http.MethodGet, "/services/orders/specs/"+attached.Hash, 0)
	<-served
	if got, _ := io.Copy(io.Discard, conn); got >= int64(len(spec)) {
		t.Errorf("all %d bytes were sent", got)
	}
}

func TestTimeSpentOnTheServerDoesNotCountAgainstTheClient(t *testing.T) {
	const patience = time.Second
	s := newSite(t, func(o *web.Options) {
		o.Patience = patience
		o.DuringLarge = func() func() {
			time.Sleep(patience + shortPatience)
			return func() {}
		}
	})
	body := padded(wire.MaxBody + 1)
	conn, _ := s.token(app.Submitter).connect(http.MethodPost, "/reports", len(body))
	fmt.Fprint(conn, body)
	equal(t, "status", statusOn(t, conn), http.StatusCreated)
}

func TestTheNameOfAnUploadedFileIsBounded(t *testing.T) {
	member := newSite(t).browser(app.Member)
	named := func(length int) *reply {
		return member.upload(field("service", "orders"), file(strings.Repeat("a", length), junit(1)))
	}
	longest := 4096 - len("form-data; "+file("", "").disposition)
	named(longest).redirect()
	contains(t, named(longest+1).want(http.StatusUnprocessableEntity).body, "limit of 4.0 KiB")
}
