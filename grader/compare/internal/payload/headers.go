package payload

import (
	"net/http"
	"slices"
	"strings"
)

// Header is one value of an HTTP header.
type Header struct{ Name, Value string }

// RequestIDHeaders name one call. The service may repeat them in its response.
var RequestIDHeaders = []string{
	"X-Request-Id", "Request-Id", "X-Correlation-Id", "Correlation-Id", "X-Trace-Id", "Trace-Id", "X-Amzn-Requestid",
	"X-Amzn-Trace-Id", "X-Cloud-Trace-Context", "Traceparent", "X-B3-Traceid", "B3",
}

// transportHeaders say nothing about who calls or what is asked.
var transportHeaders = []string{
	"Host", "Connection", "Keep-Alive", "Content-Length", "Content-Type", "Content-Encoding", "Transfer-Encoding", "Accept-Encoding",
	"User-Agent", "Date", "Referer", "Origin", "Via", "Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip", "Server",
	"Cache-Control", "Tracestate", "Baggage", "X-B3-Spanid", "X-B3-Parentspanid",
}

// IsSignificant reports whether a header may say who calls, what is asked or what was made.
func IsSignificant(name string) bool {
	return !slices.Contains(transportHeaders, name) && !slices.Contains(RequestIDHeaders, name)
}

// SignificantHeaders returns the values of the headers for which IsSignificant holds, in the order of their names.
func SignificantHeaders(h http.Header) []Header { return headerValues(h, IsSignificant) }

func headerValues(h http.Header, wanted func(name string) bool) (list []Header) {
	for name, values := range h {
		if wanted(name) {
			for _, value := range values {
				list = append(list, Header{name, value})
			}
		}
	}
	slices.SortStableFunc(list, func(a, b Header) int { return strings.Compare(a.Name, b.Name) })
	return list
}

// SortedNames returns the names of the headers that are wanted.
func SortedNames(h http.Header, wanted func(name string) bool) (names []string) {
	for name := range h {
		if wanted(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// HeaderLeaves returns the leaves of headers, with one for each cookie.
func HeaderLeaves(headers ...Header) []Leaf {
	var w leafWalk
	for _, h := range headers {
		w.header(h)
	}
	return w.leaves
}

// CookieKey is the key of every cookie's location.
const CookieKey = "session"

var credentialHeaders = []string{"Authorization", "X-Api-Key", "Api-Key", "X-Auth-Token", "X-Access-Token"}

func (w *leafWalk) header(h Header) {
	slot := Hash(4, h.Name)
	w.part = InHeader
	switch {
	case h.Name == "Cookie" || h.Name == "Set-Cookie":
		for cookie := range strings.SplitSeq(h.Value, ";") {
			name, content, _ := strings.Cut(strings.TrimSpace(cookie), "=")
			w.add(content, Location{Key: CookieKey}, Hash(slot, name))
			if h.Name == "Set-Cookie" {
				break
			}
		}
	case slices.Contains(credentialHeaders, h.Name):
		w.part = InCredential
		scheme, token, hasScheme := strings.Cut(h.Value, " ")
		if hasScheme {
			slot = Hash(slot, strings.ToLower(scheme))
		} else {
			token = h.Value
		}
		w.add(token, Location{Key: "token"}, slot)
	case h.Name == "Location":
		target, _, _ := strings.Cut(strings.TrimRight(h.Value, "/"), "?")
		if segments := strings.Split(target, "/"); len(segments) > 1 {
			// The last segment is the new resource's id as much as one under the key is.
			w.add(segments[len(segments)-1], Location{Owner: segments[len(segments)-2], Key: "id"}, Mix(slot, 0))
		}
		fallthrough
	default:
		w.add(h.Value, Location{Key: strings.TrimPrefix(h.Name, "X-")}, slot)
	}
}
