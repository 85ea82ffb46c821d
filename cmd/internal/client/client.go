package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"

	"shipgrade/web/wire"
)

// attemptTimeout leaves room to upload and grade the largest report.
const attemptTimeout = 5 * time.Minute

// Client calls one server with one token.
type Client struct {
	base       *url.URL
	token      string
	http       *http.Client
	retryFor   time.Duration
	retryUntil time.Time
	onRetry    func(error)
}

// New returns a client that retries, for up to retryFor, whatever failed without the server
// refusing it. Within that time it waits as long as a Retry-After asks. It calls onRetry
// before each new attempt.
func New(server, token string, retryFor time.Duration, onRetry func(error)) (*Client, error) {
	base, err := url.Parse(server)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("--server must be an address such as https://shipgrade.example.com")
	}
	return &Client{
		base: base.JoinPath(wire.Prefix), token: token, retryFor: retryFor, onRetry: onRetry,
		http: &http.Client{
			Timeout: attemptTimeout,
			// A redirect would turn a POST into a GET, or take the token elsewhere.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// RetryUntil makes later calls keep trying until a moment, if their own time for retries ends sooner.
func (c *Client) RetryUntil(moment time.Time) { c.retryUntil = moment }

type request struct {
	method string
	url    *url.URL
	body   []byte
	key    string // makes a POST safe to repeat
}

func get[T any](ctx context.Context, c *Client, from *url.URL, valid func(*T) bool) (*T, error) {
	return call(ctx, c, request{method: http.MethodGet, url: from}, valid)
}

// send makes a request with in as its body.
func send[In, Out any](ctx context.Context, c *Client, r request, in In, valid func(*Out) bool) (out *Out, err error) {
	if r.body, err = json.Marshal(in); err != nil {
		return nil, err
	}
	return call(ctx, c, r, valid)
}

// postOnce returns a request with a new idempotency key, so the server acts on it once however often it arrives.
func (c *Client) postOnce(path ...string) request {
	return request{method: http.MethodPost, url: c.base.JoinPath(path...), key: rand.Text()}
}

// call makes a request, with retries. A reply for which valid is false came from some other kind of
// server; a nil valid accepts any.
func call[T any](ctx context.Context, c *Client, r request, valid func(*T) bool) (*T, error) {
	// The time for retries starts with the first failure, however long that attempt took.
	var deadline time.Time
	result, err := backoff.Retry(ctx, func() (*T, error) {
		result, err := attempt[T](ctx, c, r)
		if deadline.IsZero() {
			deadline = time.Now().Add(max(c.retryFor, time.Until(c.retryUntil)))
		}
		if err != nil && !time.Now().Before(deadline) {
			return nil, backoff.Permanent(err)
		}
		if after, ok := errors.AsType[retryAfterError](err); ok {
			wait := min(after.wait, time.Until(deadline).Round(time.Millisecond)+time.Millisecond)
			return nil, fmt.Errorf("%w (%w)", err, &backoff.RetryAfterError{Duration: wait})
		}
		return result, err
	},
		backoff.WithBackOff(&backoff.ExponentialBackOff{
			InitialInterval: 250 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.3, MaxInterval: 4 * time.Second,
		}),
		backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) { c.onRetry(err) }))
	if err == nil && valid != nil && !valid(result) {
		return nil, errNotShipgrade(c.base)
	}
	return result, err
}

func attempt[T any](ctx context.Context, c *Client, r request) (*T, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, r.url.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if r.key != "" {
		req.Header.Set("Idempotency-Key", r.key)
	}
	if len(r.body) > 1<<20 {
		req.Header.Set("Expect", "100-continue") // hear a refusal before sending all of it
	}
	reply, err := c.http.Do(req)
	if err != nil {
		return nil, fmt.Errorf("the server could not be reached: %w", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return nil, refusal(reply)
	}
	var result T
	if _, none := any(result).(noContent); none {
		return &result, nil
	}
	if !strings.HasPrefix(reply.Header.Get("Content-Type"), "application/json") {
		return nil, backoff.Permanent(errNotShipgrade(c.base))
	}
	if err := json.UnmarshalRead(reply.Body, &result); err != nil {
		return nil, fmt.Errorf("the server's answer could not be read: %w", err)
	}
	return &result, nil
}

// noContent is the result of a call that answers 204.
type noContent struct{}
