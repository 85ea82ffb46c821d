// Package client calls a Shipgrade server's API.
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

	"shipgrade/grader"
	"shipgrade/web/api"
	"shipgrade/web/app"
)

// attemptTimeout leaves room to upload and grade the largest report.
const attemptTimeout = 5 * time.Minute

// Client calls one server with one token.
type Client struct {
	base     *url.URL
	token    string
	http     *http.Client
	retryFor time.Duration
	onRetry  func(error)
}

// New returns a client that retries, for up to retryFor, whatever failed without the server
// refusing it. It calls onRetry before each new attempt.
func New(server, token string, retryFor time.Duration, onRetry func(error)) (*Client, error) {
	base, err := url.Parse(server)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("--server must be an address such as https://shipgrade.example.com")
	}
	return &Client{
		base: base.JoinPath(api.Prefix), token: token, retryFor: retryFor, onRetry: onRetry,
		http: &http.Client{
			Timeout: attemptTimeout,
			// A redirect would turn a POST into a GET, or take the token elsewhere.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Rules returns what a service's next report will be collected and graded with.
func (c *Client) Rules(ctx context.Context, service string) (*app.Rules, error) {
	return call[app.Rules](ctx, c, request{method: http.MethodGet, url: c.base.JoinPath("services", service, "rules")})
}

// Submit stores a report. However often it has to try, the server stores one.
func (c *Client) Submit(ctx context.Context, in *app.SubmitInput) (*grader.Report, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	report, err := call[grader.Report](ctx, c, request{method: http.MethodPost, url: c.base.JoinPath("reports"), body: body, key: rand.Text()})
	if err == nil && (report.ID == "" || report.Readiness.Verdict == "") {
		return nil, errNotShipgrade(c.base)
	}
	return report, err
}

// SaveProduction stores counts of a service's production traffic. Sending them twice changes nothing.
func (c *Client) SaveProduction(ctx context.Context, service string, counts *grader.Production) (*app.Traffic, error) {
	body, err := json.Marshal(counts)
	if err != nil {
		return nil, err
	}
	return call[app.Traffic](ctx, c, request{method: http.MethodPost, url: c.base.JoinPath("services", service, "production"), body: body})
}

type request struct {
	method string
	url    *url.URL
	body   []byte
	key    string // makes a POST safe to repeat
}

func call[T any](ctx context.Context, c *Client, r request) (*T, error) {
	// The time for retries starts with the first failure, however long that attempt took.
	var deadline time.Time
	return backoff.Retry(ctx, func() (*T, error) {
		result, err := attempt[T](ctx, c, r)
		if deadline.IsZero() {
			deadline = time.Now().Add(c.retryFor)
		}
		if err != nil && !time.Now().Before(deadline) {
			return nil, backoff.Permanent(err)
		}
		return result, err
	},
		backoff.WithBackOff(&backoff.ExponentialBackOff{
			InitialInterval: 250 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.3, MaxInterval: 4 * time.Second,
		}),
		backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) { c.onRetry(err) }))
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

func errNotShipgrade(base *url.URL) error {
	return fmt.Errorf("%s did not answer as a Shipgrade server does; check --server", base.Redacted())
}

// refusal turns a failed reply into an error, which is permanent unless trying again may help.
func refusal(reply *http.Response) error {
	err := fmt.Errorf("the server answered %s", reply.Status)
	var problem api.Problem
	if json.UnmarshalRead(reply.Body, &problem) == nil && problem.Detail != "" {
		err = fmt.Errorf("%w: %w", err, problem)
	} else if location, missing := reply.Location(); missing == nil {
		err = fmt.Errorf("%w, pointing to %s://%s; check --server", err, location.Scheme, location.Host)
	}
	if reply.StatusCode >= http.StatusInternalServerError || reply.StatusCode == http.StatusRequestTimeout || reply.StatusCode == http.StatusTooManyRequests {
		return err
	}
	return backoff.Permanent(err)
}
