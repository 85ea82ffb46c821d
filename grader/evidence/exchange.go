package evidence

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// MaxMillis is the longest that a call or a sample may last: a year.
const MaxMillis = 365 * 24 * 60 * 60 * 1000

// Exchange is one HTTP request with its response. It is raw evidence and may hold secrets.
type Exchange struct {
	// ID is the file's own name for the exchange, and RecordedID that of the recorded exchange it
	// replays. Most formats have neither.
	ID, RecordedID string
	// Outbound marks a call that the service made, not one that it served.
	Outbound bool
	// Dependency is the name of what an outbound call went to, where the file says.
	Dependency string
	// Port is the one at which a recorder stood for that dependency; 0 if none did.
	Port uint16
	// AuthProbe marks an inbound call that was sent again without its credentials.
	AuthProbe bool
	// Replay is the call's part in a replay; zero for one that no replayer made.
	Replay Replay

	Start  time.Time // zero if unknown
	Millis float64
	// Untimed says that Millis is not how long the service took.
	Untimed bool
	// Reused marks an answer below 500 that a cache, a service worker or the test handed to the page.
	// It may repeat the service's, but does not show that the service was asked.
	Reused bool
	// KeepsCookies is whether the tool that captured it is known never to leave Set-Cookie out.
	KeepsCookies bool

	Method string
	URL    *url.URL // never nil
	// Status is 0 when no response came.
	Status            int
	Request, Response Message

	// Mock is how a mock server dealt with an outbound call; empty if none saw it.
	Mock MockOutcome
	// Nearest is the recorded call that a missed one is most like; nil if the mock server did not say.
	Nearest *Nearest
	// Fault is what a chaos rule did to the call; nil if nothing.
	Fault *Fault
}

// Replay places a call in a replay, which goes through a recording's inbound calls once in each pass.
type Replay struct {
	// Pass counts from 1.
	Pass int `json:"pass"`
	// Of is, for an inbound call, which of the recording's it repeats, from 0 in the order of reading.
	Of int `json:"of,omitzero"`
	// Reads is, for an inbound call, how many earlier reads of it the replayer dropped as it waited for a poll to end.
	Reads int `json:"reads,omitzero"`
	// Chaos marks the passes that inject faults and that check recovery. They are compared with nothing.
	Chaos bool `json:"chaos,omitzero"`
}

// Message is the headers and body of a request or a response.
type Message struct {
	Header http.Header // with canonical names
	// Body is decoded: neither compressed nor base64.
	Body []byte
	// BodyKnown is false where the capture left the body out, which is not the same as an empty one.
	BodyKnown bool
}

// MockOutcome is how a mock server dealt with a call.
type MockOutcome string

// The outcomes.
const (
	MockMatched     MockOutcome = "matched"
	MockMissed      MockOutcome = "no_match"
	MockPassthrough MockOutcome = "passthrough"
)

// MockedCall is an outbound call of which only the mock server's outcome is read.
type MockedCall struct {
	Protocol string
	Mock     MockOutcome
}

// Nearest says why no mock matched a call. Its texts are masked.
type Nearest struct {
	// Call is the recorded call's dependency, method and path; empty if none can be named.
	Call string `json:"call"`
	// Differences are phrases such as "amount in the body is 0, recorded 1250".
	Differences []string `json:"differences"`
}

// Explain returns what to say about a missed call. It takes a nil Nearest.
func (n *Nearest) Explain() string {
	switch {
	case n == nil || len(n.Differences) == 0:
		return "No mock matched, so the service got an answer that the real dependency would not have given."
	case n.Call == "":
		return "No mock matched: " + strings.Join(n.Differences, "; ") + "."
	}
	return "No mock matched. The nearest recorded call is " + n.Call + ": " + strings.Join(n.Differences, "; ") + "."
}

// Fault is a failure that was injected on purpose.
type Fault struct {
	Name  string // such as "status 503" or "connection reset"
	Delay time.Duration
}

// Answered reports whether a response came. A 500 is one.
func (e *Exchange) Answered() bool { return e.Status > 0 }

var signInPage = regexp.MustCompile(`(?i)[/_.-](?:(?:log|sign)[-_]?(?:in|on)|sso|saml2?|authorize|sessions?/new)(?:[/.;]|$)`)

// Refused reports whether the caller was turned away: with a 401 or 403, or as pages do it, with a redirect to a sign-in.
func (e *Exchange) Refused() bool {
	if e.Status/100 != 3 {
		return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden
	}
	to, err := url.Parse(e.Response.Header.Get("Location"))
	return err == nil && to.Path != e.URL.Path+"/" && signInPage.MatchString("/"+to.Path)
}

// Bodiless reports whether HTTP rules out a response body.
func (e *Exchange) Bodiless() bool {
	return e.Status < http.StatusOK || e.Status == http.StatusNoContent || e.Status == http.StatusNotModified || e.Method == http.MethodHead
}

// BodyBytes is the size of both bodies.
func (e *Exchange) BodyBytes() int { return len(e.Request.Body) + len(e.Response.Body) }

// End is when the response had arrived.
func (e *Exchange) End() time.Time {
	return e.Start.Add(time.Duration(e.Millis * float64(time.Millisecond)))
}

// TraceID returns the request's W3C or B3 trace id in lower case, or "".
func (e *Exchange) TraceID() string {
	h := e.Request.Header
	_, w3c, _ := strings.Cut(h.Get("Traceparent"), "-")
	for _, value := range []string{w3c, h.Get("X-B3-Traceid"), h.Get("B3")} {
		if id := traceID(value); id != "" {
			return id
		}
	}
	return ""
}

// traceID returns the id that value starts with, or "".
func traceID(value string) string {
	id, _, _ := strings.Cut(value, "-")
	// A 64-bit B3 id is the same trace as its 128-bit form, which is padded with zeros.
	id = strings.TrimPrefix(id, "0000000000000000")
	if (len(id) == 16 || len(id) == 32) && strings.Trim(id, "0") != "" {
		return strings.ToLower(id)
	}
	return ""
}
