package callstore

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
	"shipgrade/grader/packed"
)

// NoCall stands for the index of a call where there is none.
const NoCall = -1

// Run is the inbound calls of one run.
type Run struct {
	*Store
	// heads lie apart from the bodies, as pairing reads them many times over.
	heads *packed.Texts
	// head is room for packing one.
	head      []byte
	Calls     []Call
	endpoints map[string]*route
	// IDs holds those of the calls that have any, by number.
	IDs map[int32]CallIDs
	// ShowsCookies is whether the capture is known to keep Set-Cookie.
	ShowsCookies bool
	// polls is nil until they are asked for.
	polls []Poll
	// firstWrite is the earliest start of a call that does not only read, if wrote.
	firstWrite int64
	wrote      bool
	// runIndex is nil until the run is compared, which also puts calls in start order.
	*runIndex
	uses     map[uint64]Use
	alsoSent sentCalls
}

// CallIDs are as in evidence.Exchange.
type CallIDs struct{ ID, RecordedID string }

// route is an endpoint, and the resource that its path names.
type route struct{ Name, Resource string }

// Call is the little that stays uncompressed.
type Call struct {
	*route
	Start, End int64 // in Unix microseconds
	head       packed.Extent
	Body       bodyPlace
	// Behaviour is a hash of the response headers that are compared, and read one of the request of a read.
	Behaviour, read uint64
	Number          int32
	Status          int16
	Refused         bool

	effect payload.Effect

	HasStart, RequestKnown, BodyKnown, reused bool
	// HeadersKnown is false where a capture left the response headers out, or a cache made them up.
	HeadersKnown, SetsCookie, safe, deletes bool
}

// Creates reports whether the call may have made something, whose id its response then holds.
func (c *Call) Creates() bool { return c.effect == payload.Creates }

// Generates reports whether a value that the call's response is the first to show may be taken for a generated one.
func (c *Call) Generates() bool { return c.Creates() || c.effect == payload.Searches }

// Reads reports whether the call only shows what is stored.
func (c *Call) Reads() bool { return c.effect <= payload.Searches }

// Succeeded reports whether the status is 2xx.
func (c *Call) Succeeded() bool { return c.Status/100 == 2 }

// Overlaps reports whether two calls ran at the same time.
func (c *Call) Overlaps(other *Call) bool { return c.Start < other.End && other.Start < c.End }

// NewRun returns an empty run that keeps its bodies in the store.
func NewRun(kept *Store) *Run {
	return &Run{Store: kept, heads: kept.newHeadList(), endpoints: map[string]*route{}, IDs: map[int32]CallIDs{}}
}

// Len is the number of calls.
func (r *Run) Len() int { return len(r.Calls) }

// BodyOf returns a call's response body, as TextOrDigest gave it.
func (r *Run) BodyOf(c *Call) string { return r.bodies.Get(c.Body.Extent) }

// Each gives the calls by their index, and stops early if the comparison is cancelled.
func (r *Run) Each() iter.Seq2[int, *Call] {
	return func(yield func(int, *Call) bool) {
		for i := range r.Calls {
			if r.Cancelled() || !yield(i, &r.Calls[i]) {
				return
			}
		}
	}
}

// Add takes a call and its endpoint, such as "GET /orders/{id}". It does not keep e. What it returns is valid until the next call is added.
func (r *Run) Add(e *evidence.Exchange, endpoint string) *Call {
	if r.endpoints[endpoint] == nil {
		r.endpoints[endpoint] = &route{endpoint, payload.ResourceOf(endpoint)}
	}
	request, body := payload.RequestOf(e), payload.TextOrDigest(e.Response.Body)
	c := Call{
		route: r.endpoints[endpoint], Number: int32(len(r.Calls)), Status: int16(e.Status),
		effect: payload.EffectOf(&request, e.Status, body), HasStart: !e.Start.IsZero(),
		RequestKnown: e.Request.BodyKnown, BodyKnown: e.Response.BodyKnown, reused: e.Reused,
	}
	if e.ID != "" || e.RecordedID != "" {
		r.IDs[c.Number] = CallIDs{strings.Clone(e.ID), strings.Clone(e.RecordedID)}
	}
	r.noteHeaders(&c, e)
	if c.HasStart {
		c.Start, c.End = e.Start.UnixMicro(), e.End().UnixMicro()
	}
	if !c.Reads() && !r.WroteBy(c.Start) {
		r.firstWrite, r.wrote = c.Start, true
	}
	r.head = appendHead(r.head[:0], e, &request)
	c.head, c.Body = r.heads.Put(r.head), r.putBody(body)
	r.Calls = append(r.Calls, c)
	return &r.Calls[len(r.Calls)-1]
}

// WroteBy reports whether a call that does not only read had started by a time.
func (r *Run) WroteBy(start int64) bool { return r.wrote && r.firstWrite <= start }

// sortByStart moves the heads too if they are far out of order, so that each later pass reads each block once.
// Else it would decompress a block for nearly every call.
func (r *Run) sortByStart() {
	byStart := func(a, b Call) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Number, b.Number)) }
	if slices.IsSortedFunc(r.Calls, byStart) {
		return
	}
	slices.SortFunc(r.Calls, byStart)
	var furthest uint32
	if !slices.ContainsFunc(r.Calls, func(c Call) bool {
		furthest = max(furthest, c.head.Block)
		return furthest-c.head.Block >= cachedBlocks
	}) {
		return
	}
	sorted := r.newHeadList()
	for i := range r.Calls {
		r.Calls[i].head = sorted.Put([]byte(r.heads.Get(r.Calls[i].head)))
	}
	r.heads = sorted
}
