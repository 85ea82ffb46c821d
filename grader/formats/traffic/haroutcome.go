package traffic

import (
	"bytes"
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
)

// harEntryExtensions and harResponseExtensions are what browsers and proxies add to say how a call ended.
// No standard gives their types, so a value of another type is no error.
type harEntryExtensions struct {
	Aborted   anyText `json:"_wasAborted"`   // Playwright: route.abort
	Fulfilled anyText `json:"_wasFulfilled"` // Playwright: route.fulfill
	FromCache anyText `json:"_fromCache"`    // Chrome
	FetchType anyText `json:"_fetchType"`    // Safari
	Error     anyText `json:"_error"`
}

type harResponseExtensions struct {
	FailureText   anyText `json:"_failureText"`  // Playwright
	Error         anyText `json:"_error"`        // Chrome, mitmproxy
	ErrorMessage  anyText `json:"_errorMessage"` // BrowserUp
	CharlesStatus anyText `json:"_charlesStatus"`
	TransferSize  anyText `json:"_transferSize"`
	ServiceWorker anyText `json:"_fetchedViaServiceWorker"`
	FromDiskCache anyText `json:"fromDiskCache"` // chrome-har
}

// anyText is any value as text. It is empty for null and false.
type anyText string

// UnmarshalJSONFrom reads a value of any type.
func (n *anyText) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if kind := value.Kind(); kind != 'n' && kind != 'f' {
		*n = anyText(strings.Trim(string(value), `"`))
	}
	return err
}

// clientTimeoutMillis is the wait after which a client that cancels has given up on the service.
const clientTimeoutMillis = 5000

var (
	blockedByClient = regexp.MustCompile(`(?i)ERR_BLOCKED_BY_(?:CLIENT|ADMINISTRATOR)|ERR_CACHE_MISS|^(?:blocked by web )?inspector|^connection killed`)
	// cancelledByClient must not match a time-out, or a connection that the other end aborted.
	cancelledByClient = regexp.MustCompile(`(?i)ERR_ABORTED|NS_BINDING_(?:ABORTED|CANCELLED)|NS_ERROR_ABORT\b|^(?:load )?(?:request |operation was )?cancell?ed\.?$|` +
		`^frame load interrupted|^client (?:disconnected|closed connection)|^stream reset by client`)
	// refusedByClient is a whole answer that the browser would not show.
	refusedByClient = regexp.MustCompile(`ERR_HTTP_RESPONSE_CODE_FAILURE|ERR_BLOCKED_BY_|ERR_INVALID_AUTH_CREDENTIALS`)
	failedHandshake = regexp.MustCompile(`net::ERR_|NS_ERROR_|response code: 5\d\d`)
)

// The kinds of entry that say nothing about the service, as a notice names them.
const (
	leftOutNoHTTP    = "to an address that is not HTTP, such as data: or ws:"
	leftOutBlocked   = "that the test or the browser blocked"
	leftOutCancelled = "that the client cancelled within 5 s, before any answer"
	leftOutStubbed   = "that the test answered itself"
)

func (h *harEntry) failure() string {
	r := &h.Response
	failure := cmp.Or(r.FailureText, r.Error, r.ErrorMessage, h.Error)
	// Charles also gives an exception to a tunnel that the client closed.
	if (r.CharlesStatus == "FAILED" || r.CharlesStatus == "EXCEPTION") && h.Request.Method != http.MethodConnect {
		failure = cmp.Or(failure, r.CharlesStatus)
	}
	return string(failure)
}

// skipReason says why a call shows nothing about the service, or returns "".
func (h *harEntry) skipReason(e *evidence.Exchange) string {
	switch status, failure := h.Response.Status, h.failure(); {
	case e.Outbound, e.Mock != "":
		return ""
	case h.Fulfilled != "" && e.Response.Header["Date"] == nil:
		// With a Date, the test passed on what a server had said.
		return leftOutStubbed
	case status > 0:
		return ""
	case h.Aborted != "", blockedByClient.MatchString(failure):
		return leftOutBlocked
	case cancelledByClient.MatchString(failure) && e.Millis < clientTimeoutMillis:
		return leftOutCancelled
	}
	return ""
}

// wasInterrupted reports whether the service began an answer and did not finish it.
func (h *harEntry) wasInterrupted() bool {
	failure := h.failure()
	return failure != "" && !cancelledByClient.MatchString(failure) && !refusedByClient.MatchString(failure)
}

// target takes a WebSocket whose handshake failed for the HTTP call that it was.
func (h *harEntry) target() string {
	rest, socket := strings.CutPrefix(h.Request.URL, "ws")
	if socket && (h.Response.Status >= http.StatusInternalServerError || h.Response.Status <= 0 && failedHandshake.MatchString(h.failure())) {
		return "http" + rest
	}
	return h.Request.URL
}

// reused reports whether a cache, a service worker or the test stood between the page and the service.
func (h *harEntry) reused() bool {
	r := &h.Response
	switch {
	case h.Fulfilled != "", r.ServiceWorker != "", h.FetchType == "Service Worker":
		return true
	case r.Status == http.StatusNotModified, h.failure() != "":
		return false
	case h.FromCache != "", r.FromDiskCache != "", strings.HasSuffix(string(h.FetchType), " Cache"):
		return true
	case r.BodySize != nil && *r.BodySize > 0:
		return false
	}
	// Firefox has no mark, but gives such an answer no protocol, no size and no time.
	return r.TransferSize == "0" || r.Version != nil && *r.Version == "" && r.BodySize != nil && *r.BodySize < 0 && h.Time != nil && *h.Time == 0
}

// timed reports whether the entry's time covers the wait for the answer. It is the sum of the
// phases, so with that phase unknown it does only if it exceeds the others.
func (h *harEntry) timed() bool {
	const rounding = 1
	if h.Time == nil || *h.Time < 0 {
		return false
	}
	var phases struct {
		Blocked float64 `json:"blocked"`
		DNS     float64 `json:"dns"`
		Connect float64 `json:"connect"`
		SSL     float64 `json:"ssl"`
		Send    float64 `json:"send"`
		Wait    float64 `json:"wait"`
		Receive float64 `json:"receive"`
	}
	// With no minus sign, no phase is unknown.
	if bytes.IndexByte(h.Timings, '-') < 0 || json.Unmarshal(h.Timings, &phases) != nil || phases.Wait >= 0 {
		return true
	}
	if h.failure() != "" {
		return false // the time is how long the client stayed
	}
	known := 0.0
	for _, millis := range []float64{phases.Blocked, phases.DNS, phases.Connect, phases.SSL, phases.Send, phases.Receive} {
		known += max(millis, 0)
	}
	return *h.Time > known+rounding || known == 0 && *h.Time > 0
}

// applyOutcome corrects a call by how it ended. A 5xx stands, however it came.
func (h *harEntry) applyOutcome(e *evidence.Exchange) {
	reused, sound := e.Answered() && h.reused(), e.Status < http.StatusInternalServerError
	e.Reused, e.Untimed = reused && sound, reused || !h.timed()
	switch {
	case h.wasInterrupted() && sound:
		e.Status, e.Reused, e.Response = 0, false, evidence.Message{Header: http.Header{}}
	case h.failure() != "" && !e.Bodiless():
		e.Response.Body, e.Response.BodyKnown = nil, false
	}
}
