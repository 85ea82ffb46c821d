package compare

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"
)

// runIndex is what one run shows without the other.
type runIndex struct {
	// origins maps the hash of each value that was first seen in the response to a POST, to that call.
	origins map[uint64]int32
	// serials holds the slots of responses whose integers count up.
	serials map[uint64]bool
	// sent holds the hashes of the values in requests that may be different in another run.
	sent map[uint64]bool
	// cookies maps the hash of each long cookie to the call that first set it, whatever its method and status.
	cookies map[uint64]int32
	// bodiesKept holds, by endpoint, how many more response bodies the capture kept than it left out.
	bodiesKept map[string]int
}

// integerSeries is the integers at one slot of the responses to POSTs.
type integerSeries struct {
	samples []sample
	// repeats is true as long as each of them was in its own request.
	repeats bool
}

type sample struct {
	value int64
	call  int32
}

func (r *Run) buildIndex() {
	if r.runIndex != nil {
		return
	}
	r.sortByStart()
	r.digests = nil
	r.runIndex = &runIndex{
		origins: map[uint64]int32{}, serials: map[uint64]bool{}, sent: map[uint64]bool{}, cookies: map[uint64]int32{}, bodiesKept: map[string]int{},
	}
	last := r.findOrigins()
	for i, c := range r.each() {
		h := r.unpack(c)
		r.noteCookies(i, h)
		switch {
		case !c.succeeded(), c.reused:
		case !c.bodyKnown:
			r.bodiesKept[c.name]--
		case c.body.end > c.body.start:
			r.bodiesKept[c.name]++
		}
		for _, l := range h.requestLeaves() {
			if isInteger(l.text) || l.mayDiffer(c.start) {
				r.sent[hash(0, l.text)] = true
			}
			// A request for what does not exist yet shows nothing.
			if c.succeeded() {
				r.dropOrigins(l, func(origin int) bool { return i <= origin })
			}
		}
		for _, id := range h.ownIDs {
			r.dropOrigins(leaf{text: id.value}, func(origin int) bool { return i <= origin })
		}
		if i < last {
			for _, l := range r.response(h) {
				r.dropOrigins(l, func(origin int) bool { return i < origin && !c.overlaps(&r.calls[origin]) })
			}
		}
	}
}

func (r *Run) response(h *fullCall) []leaf {
	return responseLeaves(r.bodyOf(h.call), h.responseType, h.name, h.resource)
}

// findOrigins takes every value that a POST may have generated, and returns the last such call.
func (r *Run) findOrigins() (last int) {
	numbers := map[uint64]*integerSeries{}
	repeated := map[uint64][]uint64{}
	for i, c := range r.each() {
		if !c.creates() {
			continue
		}
		h := r.unpack(c)
		requested := integersIn(h.requestLeaves())
		for _, l := range append(r.response(h), h.responseHeaderLeaves()...) {
			if l.kind == number || l.part == inBody && l.mayBeNewID() {
				r.addSample(numbers, l, i, requested)
			}
			generatedHashes(l, l.mayBeNewID(), func(h uint64) {
				if _, known := r.origins[h]; !known {
					r.origins[h], last = int32(i), i
					if s := numbers[l.slot]; s != nil && s.repeats {
						repeated[l.slot] = append(repeated[l.slot], h)
					}
				}
			})
		}
	}
	for slot, s := range numbers {
		if s.repeats {
			for _, h := range repeated[slot] {
				delete(r.origins, h)
			}
		} else if r.countsUp(s.samples) {
			r.serials[slot] = true
		}
	}
	return last
}

// integersIn hashes each integer of a request with its key.
func integersIn(request []leaf) map[uint64]bool {
	found := map[uint64]bool{}
	for _, l := range request {
		if isInteger(l.text) {
			found[hash(0, l.at.key, l.text)] = true
		}
	}
	return found
}

func (r *Run) addSample(numbers map[uint64]*integerSeries, l leaf, i int, requested map[uint64]bool) {
	if !isInteger(l.text) {
		return
	}
	if numbers[l.slot] == nil {
		numbers[l.slot] = &integerSeries{repeats: true}
	}
	s := numbers[l.slot]
	// POST /orders/5/cancel answers with the id that it was given. That POST /users/1/orders
	// creates order 1 is chance.
	s.repeats = s.repeats && requested[hash(0, l.at.key, l.text)] && (!l.mayBeNewID() || r.calls[i].status != http.StatusCreated)
	if n, err := strconv.ParseInt(l.text, 10, 64); err == nil && !l.mayBeNewID() {
		s.samples = append(s.samples, sample{n, int32(i)})
	}
}

// countsUp is the rule for a serial. The samples are in start order.
func (r *Run) countsUp(samples []sample) bool {
	values := make([]int64, len(samples))
	for i, s := range samples {
		values[i] = s.value
	}
	slices.Sort(values)
	values = slices.Compact(values)
	if len(values) < 3 || values[len(values)-1]-values[0] > 2*int64(len(values)) {
		return false
	}
	ended := slices.Clone(samples)
	slices.SortStableFunc(ended, func(a, b sample) int { return cmp.Compare(r.calls[a.call].end, r.calls[b.call].end) })
	highest := int64(math.MinInt64)
	for _, s := range samples {
		for len(ended) > 0 && ended[0].call < s.call && r.calls[ended[0].call].end <= r.calls[s.call].start {
			highest, ended = max(highest, ended[0].value), ended[1:]
		}
		if s.value <= highest {
			return false
		}
	}
	return true
}

// generatedHashes gives the hash of each value in a leaf that has the shape of a generated one.
func generatedHashes(l leaf, isID bool, each func(uint64)) {
	if isID && isInteger(l.text) {
		each(hash(0, l.at.name(), l.text))
	}
	if len(l.text) < minRandomLength || l.kind == number || l.kind == digested {
		return
	}
	if isBase64Token(l.text) {
		each(hash(0, l.text))
	}
	for p := range splitWords(l.text, nil) {
		if p.isLong() {
			each(hash(0, p.text))
		}
	}
}

// dropOrigins takes back the origin of each value in the leaf that was seen before it.
func (r *Run) dropOrigins(l leaf, before func(origin int) bool) {
	generatedHashes(l, l.at.isID(), func(h uint64) {
		if origin, ok := r.origins[h]; ok && before(int(origin)) {
			delete(r.origins, h)
		}
	})
}

// originOf returns the call that generated a value in the leaf, or noCall.
func (r *Run) originOf(l leaf) int {
	found := noCall
	if len(r.origins) > 0 {
		generatedHashes(l, l.at.isID(), func(h uint64) {
			if origin, ok := r.origins[h]; ok {
				found = int(origin)
			}
		})
	}
	return found
}

// generatedBy reports whether a value was first seen in c, or in a POST that ran beside it.
func (r *Run) generatedBy(c *call, h uint64) bool {
	origin, ok := r.origins[h]
	return ok && c.creates() && (&r.calls[origin] == c || r.calls[origin].overlaps(c))
}

// longCookies returns the cookies that a response sets and that could name a session. One may start with a redirect
// or a GET. No rule excuses a value that is handed out so, but it still tells one caller's requests from another's.
func (h *fullCall) longCookies() (found []leaf) {
	for _, l := range h.responseHeaderLeaves() {
		if l.at.key == cookieKey && len(l.text) >= minRandomLength {
			found = append(found, l)
		}
	}
	return found
}

func (r *Run) noteCookies(i int, h *fullCall) {
	for _, l := range h.longCookies() {
		if r.setterOf(l) == noCall {
			r.cookies[hash(0, l.text)] = int32(i)
		}
	}
}

// setterOf returns the call that set the cookie in the leaf, or noCall.
func (r *Run) setterOf(l leaf) int {
	if l.at.key == cookieKey {
		if i, ok := r.cookies[hash(0, l.text)]; ok {
			return int(i)
		}
	}
	return noCall
}
