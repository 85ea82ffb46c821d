package webhook

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"shipgrade/grader"
	"shipgrade/grader/report"
)

func TestLinkLocalAddressesAreForbiddenInEverySpelling(t *testing.T) {
	for address, want := range map[string]bool{
		"169.253.255.255": false, "169.254.0.0": true, "169.254.255.255": true, "169.255.0.0": false,
		"fe7f::1": false, "fe80::1": true, "fe80::1%eth0": true, "febf::1": true, "fec0::1": false,
		"::ffff:169.254.0.1": true, "::ffff:192.0.2.1": false, "64:ff9b::a9fe:1": true, "64:ff9b::c000:201": false,
		"fd00:ec2::254": true, "fd00:ec2::255": false, "0.0.0.0": true, "::": true, "224.0.0.1": true, "ff02::1": true,
		"127.0.0.1": false, "::1": false, "10.0.0.1": false,
	} {
		if got := forbidden(netip.MustParseAddr(address)); got != want {
			t.Errorf("forbidden(%s) = %t, want %t", address, got, want)
		}
	}
}

func TestAURLIsRefusedWithoutBeingQuoted(t *testing.T) {
	for text, ok := range map[string]bool{
		"https://chat.example/hooks/hush?key=1": true, "http://user:hush@10.0.0.1:65535": true, "http://[::1]:9/hush": true,
		"chat.example/hush": false, "ftp://chat.example/hush": false, "https:///hush": false, "https://chat.example/hush up": false,
		"https://chat.example:65536/hush": false, "https://chat.example:0/hush": false, "https://chat.example/hush%zz": false,
		"http://169.254.0.1/hush": false, "http://[fe80::1%25eth0]/hush": false,
	} {
		if err := CheckURL(text); (err == nil) != ok || err != nil && strings.Contains(err.Error(), "hush") {
			t.Errorf("CheckURL(%s) = %v", text, err)
		}
	}
}

func sendTo(t *testing.T, s *Sender, url string) Outcome {
	return s.Send(t.Context(), Request{URL: url + "/hush", Secret: NewSecret(), ID: "1", Body: "{}", At: time.Now()})
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func want(t *testing.T, got, want Outcome) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// The guard here refuses loopback, so that the test needs no address but its own server's.
func TestTheGuardJudgesTheAddressBehindAName(t *testing.T) {
	url := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") })
	got := sendTo(t, newSender(Timeout, netip.Addr.IsLoopback), strings.Replace(url, "127.0.0.1", "localhost", 1))
	want(t, got, Outcome{Retry: true, Description: "Not sent: the host is a link-local, multicast or unspecified address"})
}

func TestNoRedirectIsFollowed(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for _, status := range []int{301, 302, 303, 307, 308} {
		got := sendTo(t, NewSender(), serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere, status) }))
		if got.Delivered || !strings.HasSuffix(got.Description, "redirects are not followed") {
			t.Errorf("%d: %+v", status, got)
		}
	}
}

func TestOnlyARefusalOfTheMessageItselfIsFinal(t *testing.T) {
	for status, retry := range map[int]bool{400: false, 401: true, 404: true, 410: false, 413: false, 422: false, 429: true, 500: true} {
		if got := outcomeOf(status); got.Delivered || got.Retry != retry {
			t.Errorf("%d: %+v", status, got)
		}
	}
}

func TestAReceiverThatNeverAnswersTimesOut(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice the client leave
		<-r.Context().Done()
	})
	want(t, sendTo(t, newSender(50*time.Millisecond, forbidden), url), Outcome{Retry: true, Description: "No reply within 50ms"})
}

func TestALongReplyIsNotReadToItsEnd(t *testing.T) {
	var whole atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		chunk := make([]byte, 1<<20)
		for range 128 {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
		whole.Store(true)
	}))
	want(t, sendTo(t, NewSender(), server.URL), Outcome{Delivered: true, Description: "HTTP 200 OK"})
	server.Close()
	if whole.Load() {
		t.Error("the whole reply was read")
	}
}

func TestAFailureIsWordedWithoutItsURL(t *testing.T) {
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	want(t, sendTo(t, NewSender(), untrusted.URL), Outcome{Retry: true, Description: "The host's TLS certificate is not trusted"})
	broken := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	want(t, sendTo(t, NewSender(), broken), Outcome{Retry: true, Description: "The connection broke, or the reply could not be read"})
}

func TestUsersTextNeitherMentionsNorLinks(t *testing.T) {
	const words = "<!channel> <@U1> @here #general ~town &lt; <https://a.example|x> [x](https://a.example) www.a.example mailto:a\nnext"
	const link = "\n<https://ship.example/base/"
	o := Origin{PublicURL: "https://ship.example/base"}
	report := &report.Summary{Verdict: grader.Ready, Summary: words}
	report.Labels = grader.Labels{Build: words, Job: words, Commit: words}
	for lines, m := range map[int]Message{
		3: o.Verdict("orders", words, grader.NotReady, report, true),
		4: o.Ending(&grader.Acceptance{Service: "orders", Match: grader.Match{Title: words}, Owner: words, Reason: words}),
		1: o.Test(words),
	} {
		text, _, linked := strings.Cut(m.Text, link)
		if found := regexp.MustCompile(`[<>]|[@#~]\w|\]\(|:/|[.:][a-z]`).FindString(text); found != "" || !linked || strings.Count(text, "\n") != lines-1 {
			t.Errorf("found %q in\n%s", found, m.Text)
		}
		read := strings.NewReplacer(zeroWidthSpace, "", "&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(text)
		if !strings.Contains(read, strings.ReplaceAll(words, "\n", " ")) {
			t.Errorf("the words no longer read the same: %s", read)
		}
	}
	if m := (Origin{}).Test("v1.4.2 at 99.5%"); m.URL != "" || m.Text != "A test of the Shipgrade webhook v1.4.2 at 99.5%" {
		t.Errorf("without a public URL: %+v", m)
	}
}
