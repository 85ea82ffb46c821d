package compare

import (
	"cmp"
	"iter"
	"net/http"
	"slices"

	"shipgrade/grader/evidence"
)

// noCall stands for the index of a call where there is none.
const noCall = -1

// Run is the inbound calls of one run.
type Run struct {
	*store
	// heads lie apart from the bodies, as pairing reads them many times over.
	heads     *blockList
	calls     []call
	endpoints map[string]*route
	// runIndex is nil until the run is compared, which also puts calls in start order.
	*runIndex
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

	post, reads, hasStart, requestKnown, bodyKnown, reused bool
}

// creates reports whether the call's response may hold generated values.
func (c *call) creates() bool { return c.post && c.succeeded() }

func (c *call) succeeded() bool { return c.status/100 == 2 }

func (c *call) overlaps(other *call) bool { return c.start < other.end && other.start < c.end }

func newRun(kept *store) *Run {
	return &Run{store: kept, heads: kept.newHeadList(), endpoints: map[string]*route{}}
}

// Len is the number of calls.
func (r *Run) Len() int { return len(r.calls) }

// bodyOf returns a call's response body, as textOrDigest gave it.
func (r *Run) bodyOf(c *call) string { return r.bodies.get(c.body) }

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
		post: e.Method == http.MethodPost, reads: e.Method == http.MethodGet, hasStart: !e.Start.IsZero(),
		requestKnown: e.Request.BodyKnown, bodyKnown: e.Response.BodyKnown, reused: e.Reused,
	}
	if c.hasStart {
		c.start, c.end = e.Start.UnixMicro(), e.End().UnixMicro()
	}
	c.head, c.body = r.heads.put(packHead(e, c.creates())), r.putBody(textOrDigest(e.Response.Body))
	r.calls = append(r.calls, c)
}

// sortByStart moves the heads too, so that each later pass reads each block once. Else it would
// decompress a block for nearly every call.
func (r *Run) sortByStart() {
	byStart := func(a, b call) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.number, b.number)) }
	if slices.IsSortedFunc(r.calls, byStart) {
		return
	}
	slices.SortFunc(r.calls, byStart)
	sorted := r.newHeadList()
	for i := range r.calls {
		r.calls[i].head = sorted.put([]byte(r.heads.get(r.calls[i].head)))
	}
	r.heads = sorted
}
