package compare

import (
	"bytes"
	"encoding/binary"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
)

// head is all that is kept of a call beside its response body.
type head struct {
	method, path, query    string
	requestType, request   string
	responseType, trace    string
	ownIDs, sent, received []header
}

type header struct{ name, value string }

// requestIDHeaders name one call. The service may repeat them in its response.
var requestIDHeaders = []string{
	"X-Request-Id", "Request-Id", "X-Correlation-Id", "Correlation-Id", "X-Trace-Id", "Trace-Id", "X-Amzn-Requestid",
	"X-Amzn-Trace-Id", "X-Cloud-Trace-Context", "Traceparent", "X-B3-Traceid", "B3",
}

// transportHeaders say nothing about who calls or what is asked.
var transportHeaders = []string{
	"Host", "Connection", "Keep-Alive", "Content-Length", "Content-Type", "Content-Encoding", "Transfer-Encoding", "Accept-Encoding",
	"User-Agent", "Date", "Referer", "Origin", "Via", "Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip", "Server",
	"Cache-Control", "Tracestate", "Baggage", "X-B3-Spanid", "X-B3-Parentspanid",
}

// isTelling reports whether a header may say who calls, what is asked or what was made.
func isTelling(name string) bool {
	return !slices.Contains(transportHeaders, name) && !slices.Contains(requestIDHeaders, name)
}

func packHead(e *evidence.Exchange, creates bool) []byte {
	packed := make([]byte, 0, 256+len(e.URL.RawQuery))
	add := func(texts ...string) {
		for _, text := range texts {
			packed = append(binary.LittleEndian.AppendUint32(packed, uint32(len(text))), text...)
		}
	}
	addHeaders := func(h http.Header) {
		for _, name := range slices.Sorted(maps.Keys(h)) {
			if name != "" && isTelling(name) {
				for _, value := range h[name] {
					add(name, value)
				}
			}
		}
	}
	add(e.Method, e.URL.EscapedPath(), e.URL.RawQuery, e.Request.Header.Get("Content-Type"), string(textOrDigest(withoutBoundary(&e.Request))),
		e.Response.Header.Get("Content-Type"), e.TraceID())
	for _, name := range requestIDHeaders {
		for _, value := range slices.Concat(e.Request.Header[name], e.Response.Header[name]) {
			add(name, value)
		}
	}
	add("")
	addHeaders(e.Request.Header)
	add("")
	if creates {
		addHeaders(e.Response.Header)
	} else {
		for _, cookie := range e.Response.Header["Set-Cookie"] {
			add("Set-Cookie", cookie)
		}
	}
	add("")
	return packed
}

// withoutBoundary drops the random text that a client puts between the parts of a multipart body.
func withoutBoundary(m *evidence.Message) []byte {
	if kind := m.Header.Get("Content-Type"); strings.HasPrefix(kind, "multipart/") {
		if _, params, err := mime.ParseMediaType(kind); err == nil && params["boundary"] != "" {
			return bytes.ReplaceAll(m.Body, []byte("--"+params["boundary"]), []byte("--"))
		}
	}
	return m.Body
}

func (r *Run) headOf(c *call) *head {
	packed := r.heads.get(c.head)
	next := func() (text string) {
		end := 4 + binary.LittleEndian.Uint32([]byte(packed[:4]))
		text, packed = packed[4:end], packed[end:]
		return text
	}
	headers := func() (list []header) {
		for name := next(); name != ""; name = next() {
			list = append(list, header{name, next()})
		}
		return list
	}
	h := &head{next(), next(), next(), next(), next(), next(), next(), headers(), headers(), headers()}
	if h.trace != "" {
		h.ownIDs = append(h.ownIDs, header{"trace", h.trace})
	}
	return h
}
