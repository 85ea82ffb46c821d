package compare

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// header is one value of an HTTP header.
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

// isSignificant reports whether a header may say who calls, what is asked or what was made.
func isSignificant(name string) bool {
	return !slices.Contains(transportHeaders, name) && !slices.Contains(requestIDHeaders, name)
}

// significantHeaders returns the values of the headers for which isSignificant holds, in the order of their names.
func significantHeaders(h http.Header) (list []header) {
	for _, name := range slices.Sorted(maps.Keys(h)) {
		if isSignificant(name) {
			for _, value := range h[name] {
				list = append(list, header{name, value})
			}
		}
	}
	return list
}

// headerLeaves returns the leaves of headers, with one for each cookie.
func headerLeaves(headers ...header) []leaf {
	var w leafWalk
	for _, h := range headers {
		w.header(h)
	}
	return w.leaves
}

// cookieKey is the key of every cookie's location.
const cookieKey = "session"

var credentialHeaders = []string{"Authorization", "X-Api-Key", "Api-Key", "X-Auth-Token", "X-Access-Token"}

func (w *leafWalk) header(h header) {
	slot := hash(4, h.name)
	w.part = inHeader
	switch {
	case h.name == "Cookie" || h.name == "Set-Cookie":
		for cookie := range strings.SplitSeq(h.value, ";") {
			name, content, _ := strings.Cut(strings.TrimSpace(cookie), "=")
			w.add(content, location{key: cookieKey}, hash(slot, name))
			if h.name == "Set-Cookie" {
				break
			}
		}
	case slices.Contains(credentialHeaders, h.name):
		w.part = inCredential
		scheme, token, hasScheme := strings.Cut(h.value, " ")
		if hasScheme {
			slot = hash(slot, strings.ToLower(scheme))
		} else {
			token = h.value
		}
		w.add(token, location{key: "token"}, slot)
	case h.name == "Location":
		target, _, _ := strings.Cut(strings.TrimRight(h.value, "/"), "?")
		if segments := strings.Split(target, "/"); len(segments) > 1 {
			// The last segment is the new resource's id as much as one under the key is.
			w.add(segments[len(segments)-1], location{owner: segments[len(segments)-2], key: "id"}, mix(slot, 0))
		}
		fallthrough
	default:
		w.add(h.value, location{key: strings.TrimPrefix(h.name, "X-")}, slot)
	}
}
