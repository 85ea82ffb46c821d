package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
	"time"

	"shipgrade/web/wire"
)

// Timeout bounds an attempt, from looking up the name to the end of the reply.
const Timeout = 10 * time.Second

// MaxWait bounds a Retry-After, so that one mistaken reply cannot hold up a webhook until its messages expire.
const MaxWait = time.Hour

const (
	maxReply     = 64 << 10 // of the headers, and again of the body
	secretPrefix = "whsec_"
)

// NewSecret returns a signing secret in the form of the Standard Webhooks specification.
func NewSecret() string {
	var key [32]byte
	_, _ = rand.Read(key[:]) // it never fails
	return secretPrefix + base64.StdEncoding.EncodeToString(key[:])
}

// Request is one attempt to deliver a message. ID and Body are the same on every attempt.
type Request struct {
	URL, Secret string
	ID, Body    string
	At          time.Time
}

func (r *Request) signed(ctx context.Context) (*http.Request, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(r.Secret, secretPrefix))
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, strings.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	timestamp, mac := strconv.FormatInt(r.At.Unix(), 10), hmac.New(sha256.New, key)
	mac.Write([]byte(r.ID + "." + timestamp + "." + r.Body))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "Shipgrade")
	req.Header.Set("Webhook-Id", r.ID)
	req.Header.Set("Webhook-Timestamp", timestamp)
	req.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return req, nil
}

// Outcome is what came of an attempt.
type Outcome struct {
	Delivered bool
	// Retry is whether the same message could fare better later.
	Retry bool
	// Wait is how long the receiver asked to be left alone, up to MaxWait.
	Wait        time.Duration
	Description string
}

// A Sender posts messages, through the proxy that the environment names, if any.
type Sender struct{ client http.Client }

// NewSender returns a Sender.
func NewSender() *Sender { return newSender(Timeout, forbidden) }

var errForbidden = errors.New("forbidden address")

func newSender(timeout time.Duration, refuse func(netip.Addr) bool) *Sender {
	// Control sees the very address that is about to be dialled, so a name cannot change its answer after the check.
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || refuse(to.Addr()) {
			return errForbidden
		}
		return nil
	}, Timeout: timeout}
	return &Sender{http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, TLSHandshakeTimeout: timeout,
			MaxResponseHeaderBytes: maxReply, DisableKeepAlives: true, DisableCompression: true,
		},
	}}
}

// Send makes one attempt.
func (s *Sender) Send(ctx context.Context, r Request) Outcome {
	req, err := r.signed(ctx)
	if err != nil {
		return Outcome{Description: "The stored URL or secret cannot be read"}
	}
	reply, err := s.client.Do(req)
	if err != nil {
		return Outcome{Retry: true, Description: s.describe(err)}
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, maxReply) // the status has decided already
	outcome := outcomeOf(reply.StatusCode)
	wait, _ := wire.RetryAfter(reply.Header, r.At)
	outcome.Wait = min(wait, MaxWait)
	return outcome
}

func outcomeOf(status int) Outcome {
	description := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
	switch status / 100 {
	case 2:
		return Outcome{Delivered: true, Description: description}
	case 3:
		description += "; redirects are not followed"
	}
	switch status {
	case http.StatusBadRequest, http.StatusGone, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return Outcome{Description: description} // trying again would only hold up the messages behind it
	}
	return Outcome{Retry: true, Description: description}
}

// describe words an error afresh, since its own text quotes the URL.
func (s *Sender) describe(err error) string {
	if errors.Is(err, errForbidden) {
		return "Not sent: the host is " + forbiddenKinds
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "The host's name could not be looked up"
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "No reply within " + s.client.Timeout.String()
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "The host's TLS certificate is not trusted"
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "proxyconnect" {
		return "Could not connect to the proxy"
	} else if ok && failure.Op == "dial" {
		return "Could not connect"
	}
	return "The connection broke, or the reply could not be read"
}
