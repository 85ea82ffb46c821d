package har

import (
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/traffic"
)

// harEntry has every member that HAR 1.2 requires, since browsers refuse a file that lacks one. The
// reader has a struct of its own, which must not fail on members that it has no use for.
type harEntry struct {
	Started  string      `json:"startedDateTime"`
	Time     float64     `json:"time"`
	Request  harRequest  `json:"request"`
	Response harResponse `json:"response"`
	Cache    struct{}    `json:"cache"`
	Timings  harTimings  `json:"timings"`

	TraceID string `json:"_trace_id,omitempty"`
	traffic.HARMarks
	Postgres *traffic.HARPostgres `json:"_postgres,omitzero"`
}

type harTimings struct {
	Send    float64 `json:"send"`
	Wait    float64 `json:"wait"`
	Receive float64 `json:"receive"`
}

type harMessage struct {
	HTTPVersion string            `json:"httpVersion"`
	Headers     []traffic.HARPair `json:"headers"`
	// Cookies stays empty: the headers hold them.
	Cookies     []traffic.HARPair `json:"cookies"`
	HeadersSize int               `json:"headersSize"`
	BodySize    int               `json:"bodySize"`
}

type harRequest struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	harMessage
	QueryString []traffic.HARPair `json:"queryString"`
	PostData    *harBody          `json:"postData,omitzero"`
}

type harResponse struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	harMessage
	Content     harContent `json:"content"`
	RedirectURL string     `json:"redirectURL"`
}

type harBody struct {
	MimeType string  `json:"mimeType"`
	Text     *string `json:"text,omitzero"`
	Encoding string  `json:"encoding,omitempty"`
	LeftOut  bool    `json:"_left_out,omitzero"`
}

type harContent struct {
	Size int `json:"size"`
	harBody
}

// newHAREntry takes the URL as text, since a url.URL would escape the placeholders in it.
func newHAREntry(e *evidence.Exchange, target string) *harEntry {
	_, query, _ := strings.Cut(target, "?")
	h := &harEntry{
		Started: e.Start.UTC().Format("2006-01-02T15:04:05.000000Z"), Time: e.Millis, Timings: harTimings{Wait: e.Millis},
		Request: harRequest{Method: e.Method, URL: target, harMessage: newHARMessage(&e.Request), QueryString: harPairs(evidence.ParseQuery(query))},
		Response: harResponse{
			Status: e.Status, StatusText: http.StatusText(e.Status), harMessage: newHARMessage(&e.Response),
			Content: harContent{len(e.Response.Body), newHARBody(&e.Response)}, RedirectURL: e.Response.Header.Get("Location"),
		},
		TraceID: e.TraceID(), HARMarks: traffic.MarksOf(e),
	}
	if len(e.Request.Body) > 0 || !e.Request.BodyKnown {
		h.Request.PostData = new(newHARBody(&e.Request))
	}
	return h
}

func newHARMessage(m *evidence.Message) harMessage {
	h := harMessage{HTTPVersion: "HTTP/1.1", Headers: harPairs(url.Values(m.Header)), HeadersSize: -1, BodySize: len(m.Body)}
	if !m.BodyKnown {
		h.BodySize = -1
	}
	return h
}

func newHARBody(m *evidence.Message) harBody {
	b := harBody{MimeType: m.Header.Get("Content-Type")}
	switch {
	case !m.BodyKnown:
		b.LeftOut = true
	case utf8.Valid(m.Body):
		b.Text = new(string(m.Body))
	default:
		b.Text, b.Encoding = new(base64.StdEncoding.EncodeToString(m.Body)), "base64"
	}
	return b
}

func harPairs(values url.Values) (pairs []traffic.HARPair) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			pairs = append(pairs, traffic.HARPair{Name: name, Value: value})
		}
	}
	return pairs
}
