package e2e

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"shipgrade/db"
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/quality"
	"shipgrade/grader/report"
	"shipgrade/grader/rollout"
	"shipgrade/web/app/acceptances"
	"shipgrade/web/wire"
)

const (
	writerCount = 16
	// maxStories bounds a writer whom nothing stops.
	maxStories = 500
	// findingsEach is how many findings a whole report has, and how many issues a whole iteration.
	findingsEach = 20
)

var (
	errNoAnswer = errors.New("no answer")
	errStopped  = errors.New("the writers were stopped")
)

var crowdSeed = flag.Uint64("crowd-seed", 0, "repeat the choices of a test with many writers")

// A caller uses the API of one server with a token.
type caller struct{ url, token string }

// An apiError is an answer that is not a success.
type apiError struct{ wire.Problem }

func (d apiError) Error() string { return fmt.Sprintf("%d: %s", d.Status, d.Detail) }

// refusedWith returns the status of the answer that err is, or 0.
func refusedWith(err error) int {
	refusal, _ := errors.AsType[apiError](err)
	return refusal.Status
}

// callAPI makes one attempt, with an Idempotency-Key unless key is empty.
func callAPI[Out, In any](c caller, method, path, key string, in In) (out Out, err error) {
	body, err := json.Marshal(in, json.Deterministic(true))
	if err != nil {
		return out, err
	}
	r, err := http.NewRequest(method, c.url+wire.Prefix+path, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	r.Header = bearer(c.token)
	r.Header.Set("Idempotency-Key", key)
	r.Close = true // on a reused connection, package http would repeat a request with a key by itself
	reply, err := http.DefaultClient.Do(r)
	if err == nil {
		defer reply.Body.Close()
		body, err = io.ReadAll(reply.Body)
	}
	if err != nil {
		return out, fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		var refusal apiError
		err = json.Unmarshal(body, &refusal.Problem)
		return out, errors.Join(refusal, err)
	}
	return out, json.Unmarshal(body, &out)
}

// A writerPool is writers who send every kind of write, and keep a receipt for each that is acknowledged.
type writerPool struct {
	t      *testing.T
	token  string
	random *rand.Rand

	mu       sync.Mutex
	receipts receipts
	stories  int
	answers  int
	repeats  int // requests that went to a second server
	stopped  bool
	// alarm is closed when answers reaches alarmAt.
	alarm   chan struct{}
	alarmAt int
}

// newWriterPool prints its seed. The seed repeats every choice, though not the scheduler's.
func newWriterPool(t *testing.T, token string) *writerPool {
	seed := *crowdSeed
	if seed == 0 {
		seed = rand.Uint64()
	}
	t.Logf("-crowd-seed=%d", seed)
	return &writerPool{t: t, token: token, random: rand.New(rand.NewPCG(seed, 0)), receipts: newReceipts()}
}

// start lets the writers loose, spread over the servers. Each goes on until a request fails, and
// wait returns those failures.
func (c *writerPool) start(urls ...string) (wait func() []error) {
	c.note(func() { c.stopped = false })
	var all sync.WaitGroup
	failures := make([]error, writerCount)
	for i := range writerCount {
		first := i % len(urls)
		w := &writer{writerPool: c, random: rand.New(rand.NewPCG(c.random.Uint64(), 0)), urls: slices.Concat(urls[first:], urls[:first])}
		all.Go(func() { failures[i] = w.work() })
	}
	return func() []error {
		all.Wait()
		return failures
	}
}

// awaitAnswers returns once n more requests are acknowledged, and a random moment has passed.
func (c *writerPool) awaitAnswers(n int) {
	c.t.Helper()
	alarm := make(chan struct{})
	c.note(func() { c.alarm, c.alarmAt = alarm, c.answers+n })
	select {
	case <-alarm:
	case <-time.After(2 * time.Minute):
		c.t.Error("the writers get no answers")
	}
	time.Sleep(time.Duration(c.random.Int64N(int64(10 * time.Millisecond))))
}

// stop makes each writer end with errStopped after the story that it is in.
func (c *writerPool) stop() { c.note(func() { c.stopped = true }) }

// writeSome fails unless the server takes every write for a while.
func (c *writerPool) writeSome(url string) {
	c.t.Helper()
	wait := c.start(url)
	c.awaitAnswers(3 * writerCount)
	c.stop()
	wantAll(c.t, wait(), errStopped)
}

func (c *writerPool) note(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func wantAll(t *testing.T, failures []error, kind error) {
	t.Helper()
	for _, err := range failures {
		if !errors.Is(err, kind) {
			t.Fatalf("a writer ended with %v, want %v", err, kind)
		}
	}
}

type writer struct {
	*writerPool
	random *rand.Rand
	urls   []string      // of the servers that have not failed it
	labels grader.Labels // of the present story, whose build no other has
}

func (w *writer) work() error {
	stories := []func() error{w.graded, w.finished, w.accepted, w.reopened, w.sharded, w.configured, w.iterated, w.rolledOut}
	for range maxStories {
		var stopped bool
		w.note(func() {
			w.stories++
			w.labels.Build, stopped = fmt.Sprint("b", w.stories), w.stopped
		})
		if stopped {
			break
		}
		// New services keep coming, so that their creation is interrupted too.
		w.labels.Service = fmt.Sprint("service-", w.random.IntN(1+w.random.IntN(40)))
		if err := stories[w.random.IntN(len(stories))](); err != nil && (len(w.urls) == 0 || !errors.Is(err, errNoAnswer)) {
			return err
		}
	}
	return errStopped
}

// send sends a step of a story and passes its answer to keep. A server that gives none is not
// asked again; a step with a name has a key, and goes to the next server.
func send[Out, In any](w *writer, method, path, step string, in In, keep func(Out)) (Out, error) {
	var key string
	if step != "" {
		key = w.labels.Build + " " + step
	}
	out, err := callAPI[Out](caller{w.urls[0], w.token}, method, path, key, in)
	if errors.Is(err, errNoAnswer) {
		w.urls = w.urls[1:]
		if key != "" && len(w.urls) > 0 {
			w.note(func() { w.repeats++ })
			return send(w, method, path, step, in, keep)
		}
	}
	if err == nil {
		w.note(func() {
			keep(out)
			w.answers++
			if w.answers == w.alarmAt {
				close(w.alarm)
			}
		})
	}
	return out, err
}

// failing is evidence with one failed test, and a finding that names the build, for each number in a range.
func failing(build string, from, to int) grader.Evidence {
	rate := &grader.Rate{Total: int64(to - from)}
	for i := from; i < to; i++ {
		rate.Findings = append(rate.Findings, grader.Finding{Check: "body", Endpoint: "GET /orders", Field: fmt.Sprintf("$.%s.f%02d", build, i), Count: 1})
	}
	return grader.Evidence{Measurements: &grader.Measurements{Regression: rate}}
}

func (w *writer) evidence() grader.Evidence { return failing(w.labels.Build, 0, findingsEach) }

func (w *writer) submit(step string, in wire.SubmitInput) (report.Report, error) {
	in.Labels = w.labels
	return send(w, http.MethodPost, "/reports", step, in, w.receipts.keepReport)
}

func (w *writer) graded() error {
	_, err := w.submit("report", wire.SubmitInput{Evidence: w.evidence()})
	return err
}

func (w *writer) finished() error {
	r, err := w.submit("start", wire.SubmitInput{})
	if err == nil {
		in := wire.FinishInput{Status: report.Completed, Evidence: w.evidence()}
		_, err = send(w, http.MethodPost, "/reports/"+r.ID+"/finish", "finish", in, w.receipts.keepReport)
	}
	return err
}

func (w *writer) sharded() (err error) {
	const count, each = 2, findingsEach / 2
	for i := 0; i < count && err == nil; i++ {
		_, err = w.submit(fmt.Sprint("shard ", i), wire.SubmitInput{
			ShardInput: wire.ShardInput{RunKey: w.labels.Build, Shard: i + 1, ShardCount: count}, Evidence: failing(w.labels.Build, i*each, (i+1)*each),
		})
	}
	return err
}

func (w *writer) accept() (acceptances.Accepted, error) {
	r, err := w.submit("report", wire.SubmitInput{Evidence: w.evidence()})
	if err != nil {
		return acceptances.Accepted{}, err
	}
	return send(w, http.MethodPost, "/reports/"+r.ID+"/acceptances", "", acceptingFirst(r), w.receipts.keepAcceptance)
}

func acceptingFirst(r report.Report) acceptances.Input {
	return acceptances.Input{
		Choice: grader.Choice{Finding: r.Measurements.Regression.Findings[0].Key},
		Owner:  "payments", Reason: "Known in " + r.Build, Until: time.Now().AddDate(0, 0, 30).Format(time.DateOnly),
	}
}

func (w *writer) accepted() error {
	_, err := w.accept()
	return err
}

func (w *writer) reopened() error {
	made, err := w.accept()
	if err == nil {
		_, err = send(w, http.MethodDelete, "/acceptances/"+made.Acceptance.ID, "", struct{}{}, w.receipts.keepAcceptance)
	}
	return err
}

func (w *writer) configured() error {
	in := struct {
		config.Config
		Comment string `json:"comment"`
	}{Comment: w.labels.Build}
	in.Collection.MergeRetries = w.random.IntN(2) == 0
	_, err := send(w, http.MethodPut, "/configs/"+db.DefaultConfig, "", in, w.receipts.keepConfig)
	return err
}

func (w *writer) iterated() error {
	in := wire.IterationInput{Labels: w.labels, RunLabels: wire.RunLabels{Run: w.labels.Build}}
	for i := range findingsEach {
		in.Issues = append(in.Issues, quality.Issue{Kind: quality.Kind{Dimension: "quality", Severity: "minor"}, Title: fmt.Sprint("Issue ", i)})
	}
	_, err := send(w, http.MethodPost, "/quality/iterations", "iteration", in, w.receipts.keepIteration)
	return err
}

func (w *writer) rolledOut() error {
	in := wire.RolloutInput{Labels: w.labels}
	in.Scenarios = []rollout.Scenario{{Name: w.labels.Build, BaselineFrames: 9, CandidateFrames: 9, MatchedFrames: 9}}
	_, err := send(w, http.MethodPost, "/rollouts", "rollout", in, w.receipts.keepRollout)
	return err
}
