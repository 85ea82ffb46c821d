package compare

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"shipgrade/grader/evidence"
)

const (
	// A body past either limit is compared byte for byte, by its digest.
	maxBodyBytes  = 16 << 20
	maxBodyValues = 2_000_000
	// digestMark starts what stands for such a body, or a binary one. No text starts with it.
	digestMark = "\xff"
)

// Run is the inbound calls of one run.
type Run struct {
	*archive
	// heads lie apart from the bodies, as pairing reads them many times over.
	heads     *shelf
	calls     []call
	endpoints map[string]*route
	// survey is nil until the run is compared, which also puts calls in start order.
	*survey
}

// route is an endpoint, and the resource that its path names.
type route struct{ name, resource string }

// call is the little that stays uncompressed.
type call struct {
	*route
	start, end     int64 // in Unix microseconds
	id, recordedID string
	head, body     extent
	number         int32
	status         int16

	post, reads, timed, requestKnown, bodyKnown bool
}

// creates reports whether the call's response may hold generated values.
func (c *call) creates() bool { return c.post && c.succeeded() }

func (c *call) succeeded() bool { return c.status/100 == 2 }

func (c *call) overlaps(other *call) bool { return c.start < other.end && other.start < c.end }

func newRun(kept *archive) *Run {
	return &Run{archive: kept, heads: kept.newHeadShelf(), endpoints: map[string]*route{}}
}

// Len is the number of calls.
func (r *Run) Len() int { return len(r.calls) }

// each gives the calls by their index, and stops early if the comparison is cancelled.
func (r *Run) each() iter.Seq2[int, *call] {
	return func(yield func(int, *call) bool) {
		for i := range r.calls {
			if r.cancelled() || !yield(i, &r.calls[i]) {
				return
			}
		}
	}
}

// Add takes a call and its endpoint, such as "GET /orders/{id}". It does not keep e.
func (r *Run) Add(e *evidence.Exchange, endpoint string) {
	if r.endpoints[endpoint] == nil {
		r.endpoints[endpoint] = &route{endpoint, resourceOf(endpoint)}
	}
	c := call{
		route: r.endpoints[endpoint], id: e.ID, recordedID: e.RecordedID, number: int32(len(r.calls)), status: int16(e.Status),
		post: e.Method == http.MethodPost, reads: e.Method == http.MethodGet, timed: !e.Start.IsZero(),
		requestKnown: e.Request.BodyKnown, bodyKnown: e.Response.BodyKnown,
	}
	if c.timed {
		c.start, c.end = e.Start.UnixMicro(), e.End().UnixMicro()
	}
	c.head, c.body = r.heads.put(packHead(e, c.creates())), r.putBody(textOrDigest(e.Response.Body))
	r.calls = append(r.calls, c)
}

// sortByStart moves the heads too, so that each later pass reads each block once.
func (r *Run) sortByStart() {
	slices.SortFunc(r.calls, func(a, b call) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.number, b.number)) })
	sorted := r.newHeadShelf()
	for i := range r.calls {
		r.calls[i].head = sorted.put([]byte(r.heads.get(r.calls[i].head)))
	}
	r.heads = sorted
}

// fitsInMemory reports whether a body may be taken apart. It counts values by what parts or opens them.
func fitsInMemory(body []byte) bool {
	if len(body) <= maxBodyValues {
		return true
	}
	count := func(mark string) int { return bytes.Count(body, []byte(mark)) }
	return len(body) <= maxBodyBytes && count(",")+count("[")+count("&") <= maxBodyValues
}

func textOrDigest(body []byte) []byte {
	if fitsInMemory(body) && utf8.Valid(body) {
		return evidence.WithoutMark(body)
	}
	return fmt.Appendf(nil, "%s%d bytes with SHA-256 %x", digestMark, len(body), sha256.Sum256(body))
}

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
	var packed []byte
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
	if add(""); creates {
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
