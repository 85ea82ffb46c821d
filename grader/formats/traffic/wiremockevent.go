package traffic

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
)

// serveEvent is one entry of a WireMock journal.
type serveEvent struct {
	ID      string `json:"id"`
	Request struct {
		loggedMessage
		Method      string `json:"method"`
		URL         string `json:"url"`
		AbsoluteURL string `json:"absoluteUrl"`
		Date        int64  `json:"loggedDate"`
	} `json:"request"`
	Response struct {
		loggedMessage
		Status int    `json:"status"`
		Fault  string `json:"fault"`
	} `json:"response"`
	Definition *stubResponse `json:"responseDefinition"`
	WasMatched *bool         `json:"wasMatched"`
	Timing     struct {
		AddedDelay float64 `json:"addedDelay"`
		Total      float64 `json:"totalTime"`
	} `json:"timing"`
	Stub struct {
		Name     string        `json:"name"`
		Response *stubResponse `json:"response"`
		Metadata struct {
			Chaos jsontext.Value `json:"chaos"`
		} `json:"metadata"`
	} `json:"stubMapping"`
}

type loggedMessage struct {
	Headers map[string]headerValues `json:"headers"`
	Base64  []byte                  `json:"bodyAsBase64"`
	Body    *string                 `json:"body"`
}

// headerValues is written as a string, or as a list if the header repeats.
type headerValues []string

// UnmarshalJSONFrom reads either form.
func (h *headerValues) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '[' {
		return json.UnmarshalDecode(dec, (*[]string)(h))
	}
	*h = headerValues{""}
	return json.UnmarshalDecode(dec, &(*h)[0])
}

type stubResponse struct {
	Status      int       `json:"status"`
	Fault       string    `json:"fault"`
	Proxy       string    `json:"proxyBaseUrl"`
	Configured  *bool     `json:"fromConfiguredStub"`
	FixedDelay  float64   `json:"fixedDelayMilliseconds"`
	RandomDelay *struct{} `json:"delayDistribution"`
	Dribble     struct {
		Millis float64 `json:"totalDuration"`
	} `json:"chunkedDribbleDelay"`
}

func (s *serveEvent) exchange() (*evidence.Exchange, error) {
	if s.Definition == nil && s.WasMatched == nil {
		return nil, errors.New("the entry does not say how the call was served; save the answer to GET /__admin/requests")
	}
	s.Definition = cmp.Or(s.Definition, s.Stub.Response, &stubResponse{})
	target, err := parseTarget(cmp.Or(s.Request.AbsoluteURL, s.Request.URL))
	if err != nil {
		return nil, err
	}
	e := &evidence.Exchange{
		ID: s.ID, Outbound: true, Dependency: mockedDependency(target),
		Method: strings.ToUpper(s.Request.Method), URL: target, Status: cmp.Or(s.Response.Status, s.Definition.Status),
		// A call that the service gave up on has no total.
		Millis:  max(s.Timing.Total, s.Timing.AddedDelay, 0),
		Request: s.Request.message(), Response: s.Response.message(), Mock: s.outcome(),
	}
	if s.Request.Date > 0 {
		e.Start = time.UnixMilli(s.Request.Date).UTC()
	}
	if s.brokenConnection() != "" {
		e.Status, e.Response = 0, evidence.Message{Header: http.Header{}}
	}
	if e.Mock != evidence.MockMissed {
		e.Fault = s.fault()
	}
	return e, checkExchange(e)
}

func (m *loggedMessage) message() evidence.Message {
	message := evidence.Message{Header: make(http.Header, len(m.Headers)), Body: m.Base64, BodyKnown: m.Base64 != nil || m.Body != nil}
	for name, values := range m.Headers {
		for _, value := range values {
			message.Header.Add(name, value)
		}
	}
	if len(m.Base64) == 0 && m.Body != nil {
		message.Body = []byte(*m.Body)
	}
	return message
}

// outcome looks at the proxy first, because WireMock calls a proxied call matched.
func (s *serveEvent) outcome() evidence.MockOutcome {
	switch matched := cmp.Or(s.WasMatched, s.Definition.Configured); {
	case s.Definition.Proxy != "":
		return evidence.MockPassthrough
	case matched != nil && !*matched:
		return evidence.MockMissed
	}
	return evidence.MockMatched
}

// brokenConnection is the only sign of a call that got no response: its status is logged as 200.
func (s *serveEvent) brokenConnection() string { return cmp.Or(s.Definition.Fault, s.Response.Fault) }

func (s *serveEvent) fault() *evidence.Fault {
	stub := s.Definition
	status := cmp.Or(stub.Status, s.Response.Status)
	statusName := "status " + strconv.Itoa(status)
	var ownDelay time.Duration
	// The added delay may also be the server's, on every stub alike, which is no fault.
	if stub.FixedDelay > 0 || stub.RandomDelay != nil || stub.Dribble.Millis > 0 {
		ownDelay = s.delay()
	}
	switch {
	case s.brokenConnection() != "":
		return &evidence.Fault{Name: strings.ToLower(strings.ReplaceAll(s.brokenConnection(), "_", " ")), Delay: ownDelay}
	case status >= http.StatusInternalServerError && stub.Proxy == "":
		return &evidence.Fault{Name: statusName, Delay: ownDelay}
	case !s.markedAsChaos():
		return nil
	case status >= http.StatusBadRequest:
		return &evidence.Fault{Name: statusName, Delay: ownDelay}
	case ownDelay > 0:
		return &evidence.Fault{Name: "delay", Delay: ownDelay}
	}
	return &evidence.Fault{Name: "changed response"}
}

func (s *serveEvent) delay() time.Duration {
	millis := max(s.Timing.AddedDelay, s.Definition.FixedDelay, 0) + max(s.Definition.Dribble.Millis, 0)
	return time.Duration(min(millis, evidence.MaxMillis) * float64(time.Millisecond))
}

func (s *serveEvent) markedAsChaos() bool {
	switch strings.ToLower(string(s.Stub.Metadata.Chaos)) {
	case "", "null", "false", "0", `""`, `"false"`:
		return strings.HasPrefix(strings.ToLower(strings.TrimSpace(s.Stub.Name)), "chaos")
	}
	return true
}

var (
	mockHost      = regexp.MustCompile(`^$|mock|stub|(?:^|\.)localhost$|\.(?:docker|containers|testcontainers)\.internal$|^docker$`)
	namingSegment = regexp.MustCompile(`^[a-z][a-z0-9._-]{0,39}$`)
	pathPrefix    = regexp.MustCompile(`^(?:api|rest|v\d[a-z0-9.]*)$`)
)

// mockedDependency names what a mock server stood in for. One server often plays several, so
// unless the host is a dependency's own, the path says which. The stub has no say, as a call that
// missed every stub must get the same name as its neighbors.
func mockedDependency(target *url.URL) string {
	host := strings.ToLower(target.Hostname())
	if _, err := netip.ParseAddr(host); err != nil && !mockHost.MatchString(host) {
		return host
	}
	for segment := range strings.SplitSeq(strings.ToLower(endpoint.Fold(target.EscapedPath())), "/") {
		if namingSegment.MatchString(segment) && !pathPrefix.MatchString(segment) {
			return segment
		}
	}
	return "mock"
}
