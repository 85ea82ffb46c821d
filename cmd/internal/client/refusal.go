package client

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"

	"shipgrade/web/wire"
)

// refusal turns a failed reply into an error, which is permanent unless trying again may help.
func refusal(reply *http.Response) error {
	err := fmt.Errorf("the server answered %s", reply.Status)
	var problem wire.Problem
	if json.UnmarshalRead(reply.Body, &problem) == nil && problem.Detail != "" {
		err = fmt.Errorf("%w: %w", err, problem)
	} else if location, missing := reply.Location(); missing == nil {
		err = fmt.Errorf("%w, pointing to %s://%s; check --server", err, location.Scheme, location.Host)
	}
	if reply.StatusCode >= http.StatusInternalServerError || reply.StatusCode == http.StatusRequestTimeout || reply.StatusCode == http.StatusTooManyRequests {
		wait, _ := wire.RetryAfter(reply.Header, time.Now())
		if wait > 0 {
			return retryAfterError{err, wait}
		}
		return err
	}
	return backoff.Permanent(err)
}

// retryAfterError is a failed reply that said when to try again.
type retryAfterError struct {
	error
	wait time.Duration
}

func (e retryAfterError) Unwrap() error { return e.error }

func errNotShipgrade(base *url.URL) error {
	return fmt.Errorf("%s did not answer as a Shipgrade server does; check --server", base.Redacted())
}

// Refused reports whether err is the server's refusal with the given status.
func Refused(err error, status int) bool {
	problem, ok := errors.AsType[wire.Problem](err)
	return ok && problem.Status == status
}
