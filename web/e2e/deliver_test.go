package e2e

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"shipgrade/db"
	"shipgrade/db/dbtest"
	"shipgrade/grader"
	"shipgrade/web"
	"shipgrade/web/app"
	"shipgrade/web/app/workflows"
	"shipgrade/web/webhook"
)

// A receiver is the far end of a webhook. It echoes the path, as some do in their error pages.
type receiver struct {
	url        string
	status     atomic.Int64
	retryAfter atomic.Value // a string
	got        chan received
	hold       sync.Mutex // locked, it keeps the receiver from answering
}

type received struct {
	header http.Header
	body   string
}

const secretPath = "/hooks/s4mple9Qx7Lk2"

func newReceiver(t *testing.T, status int64) *receiver {
	r := &receiver{got: make(chan received, 200)}
	r.status.Store(status)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.got <- received{req.Header, string(body)}
		r.hold.Lock()
		defer r.hold.Unlock()
		if wait, ok := r.retryAfter.Load().(string); ok {
			w.Header().Set("Date", "Tue, 05 Jan 2027 12:00:00 GMT")
			w.Header().Set("Retry-After", wait)
		}
		http.Error(w, req.URL.Path, int(r.status.Load()))
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + secretPath
	return r
}

// verdicts returns the verdict of each message since it was last called.
func (r *receiver) verdicts(t *testing.T) (list []grader.Verdict) {
	for len(r.got) > 0 {
		var m webhook.Message
		check(t, json.Unmarshal([]byte((<-r.got).body), &m))
		list = append(list, m.Verdict)
	}
	return list
}

// sender opens the site's database afresh, as another server or a restarted one would.
func (s *site) sender() *workflows.Set {
	return workflows.New(dbtest.Open(s.t, s.db), workflows.Options{Now: s.now, Sender: webhook.NewSender(), PublicURL: origin})
}

func newSendingSite(t *testing.T) (*site, *client) {
	s := newSite(t)
	s.app = s.sender()
	s.server = web.New(s.app, s.options)
	return s, s.token(app.Admin)
}

func (s *site) deliver() {
	s.t.Helper()
	check(s.t, s.app.Webhooks.Deliver(s.t.Context()))
}

func TestADeliveryIsSignedAndLinksToItsReport(t *testing.T) {
	s, admin := newSendingSite(t)
	far := newReceiver(t, http.StatusOK)
	h := admin.hook("chat", far.url, "")
	r := admin.submit(run{build: "v1", m: tests(passC)})
	s.advance(time.Minute)
	s.deliver()
	got := <-far.got

	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(h.Secret, "whsec_"))
	check(t, err)
	id, timestamp, mac := h.log()[0].ID, strconv.FormatInt(s.now().Unix(), 10), hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "." + got.body))
	equal(t, "headers", []string{got.header.Get("Webhook-Id"), got.header.Get("Webhook-Timestamp"), got.header.Get("Webhook-Signature")},
		[]string{id, timestamp, "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))})
	contains(t, got.body, `"text":"orders is Not ready on main\nBlocked by Regression`, `\nBuild v1\n<`+r.URL+`|Open the report>"`,
		`"event":"verdict_changed"`, `"verdict":"not_ready","previous_verdict":"none"`)
	equal(t, "state", h.log()[0].State, db.Delivered)
}

func TestRetriesBackOffKeepTheOrderAndOutliveARestart(t *testing.T) {
	s, admin := newSendingSite(t)
	far := newReceiver(t, http.StatusServiceUnavailable)
	admin.hook("chat", far.url, "")
	admin.submit(run{m: tests(passA)})
	admin.submit(run{m: tests(passC)})
	for _, wait := range []time.Duration{5 * time.Second, 10 * time.Second, 20 * time.Second} {
		s.deliver()
		equal(t, "when due", far.verdicts(t), []grader.Verdict{grader.Ready})
		s.advance(wait - time.Millisecond)
		s.deliver()
		equal(t, "just before", far.verdicts(t), nil)
		s.advance(time.Millisecond)
	}
	far.status.Store(http.StatusOK)
	check(t, s.sender().Webhooks.Deliver(t.Context()))
	s.advance(time.Hour)
	s.deliver()
	equal(t, "after a restart", far.verdicts(t), []grader.Verdict{grader.Ready, grader.NotReady})
}

func TestARetryWaitsAsLongAsTheReceiverAsksUpToAnHour(t *testing.T) {
	s, admin := newSendingSite(t)
	far := newReceiver(t, http.StatusTooManyRequests)
	h := admin.hook("chat", far.url, "")
	admin.submit(run{m: tests(passA)})
	for _, c := range []struct {
		asked string
		wait  time.Duration
	}{{"0", 5 * time.Second}, {"120", 2 * time.Minute}, {"Tue, 05 Jan 2027 12:45:00 GMT", 45 * time.Minute}, {"999999", time.Hour}, {"later", 80 * time.Second}} {
		far.retryAfter.Store(c.asked)
		s.deliver()
		equal(t, "the wait after Retry-After: "+c.asked, h.log()[0].DueAt.Sub(s.now()), c.wait)
		s.advance(c.wait)
	}
}

func TestAMessageIsGivenUpAfterADayAndLeavesTheLogAfterThirty(t *testing.T) {
	s, admin := newSendingSite(t)
	h := admin.hook("chat", newReceiver(t, http.StatusBadGateway).url, "")
	admin.submit(run{m: tests(passA)})
	s.advance(day - 6*time.Second)
	s.deliver()
	equal(t, "with time for a retry", h.log()[0].State, db.Waiting)
	s.advance(5 * time.Second)
	s.deliver()
	equal(t, "without", h.log()[0].State+": "+h.log()[0].Result, "failed: HTTP 502 Bad Gateway")
	for want, wait := range []time.Duration{29*day + time.Second, time.Millisecond} {
		s.advance(wait)
		check(t, s.app.Sweep(t.Context()))
		equal(t, "deliveries", len(h.log()), 1-want)
	}
}

func TestAClaimKeepsOtherServersFromAWebhookButNotFromOthers(t *testing.T) {
	s, admin := newSendingSite(t)
	slow, quick := newReceiver(t, http.StatusOK), newReceiver(t, http.StatusOK)
	h := admin.hook("slow", slow.url, "")
	admin.submit(run{m: tests(passA)})
	slow.hold.Lock()
	stopping, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.app.Webhooks.Deliver(stopping) }()
	<-slow.got

	admin.hook("quick", quick.url, "")
	admin.submit(run{m: tests(passC)})
	check(t, s.sender().Webhooks.Deliver(t.Context()))
	equal(t, "the claimed webhook", slow.verdicts(t), nil)
	equal(t, "the other", quick.verdicts(t), []grader.Verdict{grader.NotReady})

	stop()
	slow.hold.Unlock()
	check(t, <-done)
	equal(t, "after the first server has stopped", []string{h.log()[0].State, h.log()[1].State}, []string{db.Delivered, db.Waiting})
}

func TestServersSideBySideSendEachMessageOnceAndInOrder(t *testing.T) {
	s, admin := newSendingSite(t)
	far := newReceiver(t, http.StatusOK)
	admin.hook("chat", far.url, "")
	var want []grader.Verdict
	for i := range 10 {
		want = append(want, admin.submit(run{m: tests([]int64{passA, passC}[i%2])}).Readiness.Verdict)
	}
	var servers sync.WaitGroup
	for _, a := range []*workflows.Set{s.app, s.app, s.sender(), s.sender()} {
		servers.Go(func() {
			if err := a.Webhooks.Deliver(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	servers.Wait()
	equal(t, "messages", far.verdicts(t), want)
}

func TestTheClaimOfAServerThatDiedRunsOut(t *testing.T) {
	s, admin := newSendingSite(t)
	far := newReceiver(t, http.StatusOK)
	h := admin.hook("chat", far.url, "")
	admin.submit(run{m: tests(passA)})
	s.update(func(tx *db.Tx) error {
		_, err := tx.ClaimDelivery(t.Context(), h.ID, s.now(), s.now().Add(time.Minute))
		return err
	})
	for sent, wait := range []time.Duration{time.Minute - time.Millisecond, time.Millisecond} {
		s.advance(wait)
		s.deliver()
		equal(t, "messages", len(far.got), sent)
	}
}

func TestATestGoesPastTheQueueAndIfItArrivesEndsTheWait(t *testing.T) {
	s, admin := newSendingSite(t)
	far := newReceiver(t, http.StatusNotFound)
	admin.hook("chat", far.url, "")
	admin.submit(run{m: tests(passA)})
	s.deliver()
	test := func() string {
		page := admin.land(admin.open("/webhooks", `#webhooks form[action$="/test"]`).press("Send a test"))
		s.deliver()
		return strings.Join(texts(page.Find("#deliveries tbody tr").First().Find("span")), " ")
	}
	equal(t, "a test that fails", test(), "Failed HTTP 404 Not Found")
	far.status.Store(http.StatusOK)
	equal(t, "one that arrives", test(), "Delivered HTTP 200 OK")
	equal(t, "messages", far.verdicts(t), []grader.Verdict{grader.Ready, "", "", grader.Ready})
}

func TestNothingIsSentWithoutASenderOrAfterADeletion(t *testing.T) {
	s := newSite(t)
	admin, far := s.token(app.Admin), newReceiver(t, http.StatusOK)
	h := admin.hook("chat", far.url, "")
	admin.submit(run{m: tests(passA)})
	admin.api(http.MethodPost, "/webhooks/"+h.ID+"/test", "").want(http.StatusOK)
	s.deliver()
	equal(t, "result", h.log()[0].Result, "Not sent: this server sends no webhooks")
	admin.submit(run{m: tests(passC)})
	admin.open("/webhooks/"+h.ID, "#delete form").press("Delete chat").redirect()
	check(t, s.sender().Webhooks.Deliver(t.Context()))
	equal(t, "messages", len(far.got), 0)
	admin.get("/webhooks/" + h.ID).want(http.StatusNotFound)
}

func TestAWebhooksURLAndSecretAreNeverShownAgain(t *testing.T) {
	s, admin := newSendingSite(t)
	far := newReceiver(t, http.StatusInternalServerError)
	create := func(name string) *reply {
		return admin.open("/webhooks", "#create").set("name", name, "url", far.url).press("Create")
	}
	created := create("<b>chat").want(http.StatusOK)
	secret, path := text(created.page().Find("#secret code")), created.page().Find("#webhooks th a").AttrOr("href", "")
	contains(t, secret, "whsec_")
	admin.submit(run{build: "<b>v1", m: tests(passA)})
	s.deliver()
	seen := []*reply{
		create("<b>chat").want(http.StatusUnprocessableEntity),
		admin.api(http.MethodPost, "/webhooks", `{"name": "other", "url": "x`+far.url+`"}`).want(http.StatusUnprocessableEntity),
		admin.api(http.MethodPost, path+"/test", ""), admin.api(http.MethodGet, "/webhooks", ""), admin.api(http.MethodGet, path+"/deliveries", ""),
		admin.get("/webhooks"), admin.get(path), admin.api(http.MethodDelete, path, ""), admin.api(http.MethodGet, "/audit", ""),
		{request: "the log", body: s.log.String(), t: t},
	}
	for _, r := range seen {
		if strings.Contains(r.body, secretPath) || strings.Contains(r.body, secret[len(secret)-20:]) {
			t.Errorf("%s shows a secret", r.request)
		}
	}
	equal(t, "the URL on the page that shows the secret", strings.Contains(created.body, secretPath), false)
	equal(t, "injected elements", seen[5].page().Find("b").Length()+seen[6].page().Find("b").Length(), 0)
	contains(t, seen[8].body, "webhook.create", "webhook.test", "webhook.delete")
}

func TestABadWebhookNamesItsFieldAndIsNotStored(t *testing.T) {
	admin := newSite(t).token(app.Admin)
	for _, c := range [][2]string{
		{"name", `"name": " ", "url": "` + unsentURL + `"`},
		{"name", `"name": "` + unsentURL + `", "url": "` + unsentURL + `"`},
		{"url", `"name": "chat"`},
		{"url", `"name": "chat", "url": "chat.example/hook"`},
		{"service", `"name": "chat", "url": "` + unsentURL + `", "service": "unknown"`},
		{"verdict_changed", `"name": "chat", "url": "` + unsentURL + `", "verdict_changed": false, "acceptance_ending": false`},
	} {
		admin.api(http.MethodPost, "/webhooks", "{"+c[1]+"}").blames(c[0])
	}
	contains(t, admin.api(http.MethodGet, "/webhooks", "").body, `"webhooks":[]`)
}

func TestAFailingReceiverIsShownAsSuchAndCanBeSentToAgain(t *testing.T) {
	s, admin := newSendingSite(t)
	far := newReceiver(t, http.StatusServiceUnavailable)
	h := admin.hook("chat", far.url, "")
	const resendForm = `form[action$="/resend"]`
	admin.submit(run{m: tests(passA)})
	admin.submit(run{m: tests(passC)})
	contains(t, text(admin.page("/webhooks").Find("#webhooks")), "Waiting")
	s.deliver()
	contains(t, text(admin.page("/webhooks").Find("#webhooks")), "Failing", "HTTP 503")

	far.status.Store(http.StatusGone)
	admin.visit(admin.open("/webhooks", resendForm).press("Send again").redirect())
	far.status.Store(http.StatusOK)
	s.deliver()
	equal(t, "states", []string{h.log()[0].State, h.log()[1].State}, []string{db.Failed, db.Delivered})
	far.verdicts(t)

	form := admin.open("/webhooks/"+h.ID, resendForm)
	for range 2 {
		form.press("Send again").redirect()
	}
	equal(t, "sent again, once", far.verdicts(t), []grader.Verdict{grader.Ready})
	equal(t, "offers once all has arrived", admin.page("/webhooks/"+h.ID).Find(resendForm).Length(), 0)
}
