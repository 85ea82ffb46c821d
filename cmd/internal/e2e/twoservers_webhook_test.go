package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"shipgrade/cmd/internal/clitest"
	"shipgrade/grader"
	"shipgrade/web/app/notify"
	"shipgrade/web/webhook"
)

// An inbox is the receiver of a webhook for every service.
type inbox struct {
	mu       sync.Mutex
	ids      []string
	messages []webhook.Message
}

// subscribe calls first before it answers the first message.
func (p *pair) subscribe(first func()) *inbox {
	box := &inbox{}
	address := clitest.Serve(p.t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && box.add(p.t, r) == 1 {
			first()
		}
	})
	if status, _ := visit(p.t, address, nil); status != http.StatusOK {
		p.t.Fatalf("the receiver answers %d", status)
	}
	must[notify.NewWebhook](p, 0, http.MethodPost, "/webhooks", notify.WebhookInput{Name: "chat", URL: address})
	return box
}

func (b *inbox) add(t *testing.T, r *http.Request) (count int) {
	var m webhook.Message
	clitest.Equal(t, "the error in reading a message", json.UnmarshalRead(r.Body, &m), nil)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ids, b.messages = append(b.ids, r.Header.Get("Webhook-Id")), append(b.messages, m)
	return len(b.ids)
}

func (b *inbox) received() ([]string, []webhook.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.ids), slices.Clone(b.messages)
}

// awaitNo returns once there are no such rows.
func (s tables) awaitNo(rows string) {
	s.t.Helper()
	for patience := time.After(2 * time.Minute); s.count(rows) > 0; {
		select {
		case <-patience:
			s.t.Fatalf("there are still %s", rows)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// awaitDeliveries returns the ids of all messages, in the order of their queue, once none is waiting.
func (p *pair) awaitDeliveries() []string {
	p.tables.awaitNo(`deliveries WHERE state = 'waiting'`)
	var ids string
	clitest.Check(p.t, p.tables.pool.QueryRow(`SELECT string_agg(id, ' ' ORDER BY number) FROM deliveries`).Scan(&ids))
	return strings.Fields(ids)
}

// alternating is evidence that is Ready for an even n, and otherwise Not ready.
func alternating(n int) grader.Evidence {
	return grader.Evidence{Measurements: &grader.Measurements{Regression: &grader.Rate{Passed: int64(1 - n%2), Total: 1}}}
}

func TestTwoServersDeliverEachMessageOnceAndInOrder(t *testing.T) {
	p := newPair(t)
	// The slow answer lets both servers look for work while a message is under way.
	box := p.subscribe(func() { time.Sleep(1500 * time.Millisecond) })
	concurrently(func(n int) bool {
		for i := range 4 {
			p.submit(n, "orders", alternating(i))
		}
		return true
	})
	queued := p.awaitDeliveries()
	ids, messages := box.received()
	clitest.Equal(t, "messages", ids, queued)
	known := webhook.NoVerdict
	for _, m := range messages {
		clitest.Equal(t, "the verdict before "+m.Report.ID, m.Previous, known)
		known = m.Verdict
	}
	clitest.Equal(t, "the last verdict", known, grader.NotReady)
}

func TestAMessageWhoseServerDiesIsSentAgainByTheOther(t *testing.T) {
	p := newPair(t)
	p.servers[1].kill() // so that the first takes the message
	arrived, dead := make(chan struct{}), p.servers[0].ended
	box := p.subscribe(func() {
		close(arrived)
		select {
		case <-dead:
		case <-t.Context().Done():
		}
	})
	for n := range 3 {
		p.submit(0, "orders", alternating(n))
	}
	<-arrived
	p.servers[0].kill()
	launch(t, p.database).url()
	// This stands in for the minute after which a claim lapses.
	_, err := p.tables.pool.Exec(`UPDATE deliveries SET held_until = held_until - 60000 WHERE number = 1 AND attempts = 1`)
	clitest.Check(t, err)
	queued := p.awaitDeliveries()
	ids, _ := box.received()
	clitest.Equal(t, "messages", ids, []string{queued[0], queued[0], queued[1], queued[2]})
}

func TestTwoServersEndASilentReportOnce(t *testing.T) {
	p := newPair(t, "--run-timeout", "1s")
	box := p.subscribe(func() {})
	want := map[string]int{}
	// The second wave keeps both servers sweeping after the first has ended.
	for wave := range 2 {
		for n := range 4 {
			want[p.submit(n, fmt.Sprintf("service-%d-%d", wave, n), grader.Evidence{}).ID] = 1
		}
		p.tables.awaitNo(`reports WHERE status <> 'error'`)
	}
	p.awaitDeliveries()
	_, messages := box.received()
	got := map[string]int{}
	for _, m := range messages {
		got[m.Report.ID]++
		clitest.Equal(t, "verdict", m.Verdict, grader.NotGraded)
	}
	clitest.Equal(t, "messages for each report", got, want)
}
