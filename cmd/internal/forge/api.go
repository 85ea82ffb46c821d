package forge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/wording"
	"shipgrade/web/wire"
)

const (
	callTimeout = 20 * time.Second
	// maxAnswerBytes holds a page of the longest comments that GitHub allows.
	maxAnswerBytes = 32 << 20
)

var errNoToken = errors.New("no token is set")

// An api calls a forge. Every address is made from the one that the runner gave, never from an
// answer, so the token reaches no other host.
type api struct {
	name string
	// Variable is the one that the token was taken from, or empty.
	Variable string
	// The token is sent in the header, after the scheme.
	header, scheme, token string
}

// A refusal is an answer other than a success.
type refusal struct {
	status int
	text   string
	// limited is set for a rate limit, and wait is how long the forge asks to be left alone.
	limited bool
	wait    time.Duration
}

func (r *refusal) Error() string { return r.text }

// isDenied reports whether the token may not do something. Both forges hide what it may not see behind a 404.
func isDenied(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && !r.limited && (r.status == http.StatusUnauthorized || r.status == http.StatusForbidden || r.status == http.StatusNotFound)
}

// An unreachable is a call that got no whole answer.
type unreachable struct{ error }

func (a *api) call(ctx context.Context, method string, to *url.URL, members map[string]string) ([]byte, http.Header, error) {
	if a.token == "" {
		return nil, nil, errNoToken
	}
	if strings.ContainsFunc(a.token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, nil, fmt.Errorf("%s must hold a token and nothing else", a.Variable)
	}
	var body []byte
	if members != nil {
		body, _ = json.Marshal(members, jsontext.AllowInvalidUTF8(true)) // strings cannot fail
	}
	req, err := http.NewRequestWithContext(ctx, method, to.String(), bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	req.Header.Set(a.header, a.scheme+a.token)
	req.Header.Set("User-Agent", "shipgrade")
	req.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: callTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Do(req)
	if err == nil {
		defer reply.Body.Close()
		body, err = io.ReadAll(io.LimitReader(reply.Body, maxAnswerBytes))
	}
	if err != nil {
		return nil, nil, unreachable{fmt.Errorf("%s could not be reached: %s", a.name, a.quote(err.Error()))}
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		return nil, nil, a.refusal(reply, body)
	}
	return body, reply.Header, nil
}

// quote makes another's words safe to print.
func (a *api) quote(text string) string {
	return wording.Clip(wording.CleanName(strings.ReplaceAll(text, a.token, "***")), 200)
}

func (a *api) refusal(reply *http.Response, body []byte) *refusal {
	var said struct {
		Message string `json:"message"`
		Error   string `json:"error"`
	}
	_ = decode(body, &said) // a proxy's page says nothing of use
	message, h := a.quote(cmp.Or(said.Message, said.Error, http.StatusText(reply.StatusCode))), reply.Header
	r := &refusal{status: reply.StatusCode, text: fmt.Sprintf("%s answered %d: %s", a.name, reply.StatusCode, message)}
	if r.status < http.StatusBadRequest {
		r.text += ", and the token follows no redirect"
	}
	wait, asked := wire.RetryAfter(h, time.Now())
	spent := cmp.Or(h.Get("X-RateLimit-Remaining"), h.Get("RateLimit-Remaining")) == "0"
	r.limited = r.status == http.StatusTooManyRequests || r.status == http.StatusForbidden && (asked || spent || strings.Contains(message, "rate limit"))
	reset, err := strconv.ParseInt(cmp.Or(h.Get("X-RateLimit-Reset"), h.Get("RateLimit-Reset")), 10, 64)
	switch {
	case asked:
		r.wait = wait
	case r.limited && spent && err == nil:
		r.wait = time.Until(time.Unix(reset, 0))
	case r.limited:
		r.wait = time.Minute // the least that GitHub asks for
	}
	return r
}

func decode[T any](text []byte, into *T) error {
	return json.Unmarshal(text, into, jsontext.AllowInvalidUTF8(true))
}

func get[T any](ctx context.Context, a *api, from *url.URL) (answer T, h http.Header, err error) {
	text, h, err := a.call(ctx, http.MethodGet, from, nil)
	if err == nil && decode(text, &answer) != nil {
		err = fmt.Errorf("the answer from %s is not that of %s's API", from.Host, a.name)
	}
	return answer, h, err
}
