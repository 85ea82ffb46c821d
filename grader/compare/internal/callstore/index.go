package callstore

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strconv"

	"shipgrade/grader/compare/internal/payload"
)

// runIndex is what one run shows without the other.
type runIndex struct {
	// Origins maps the hash of each value that was first seen in the response to a POST, to that call.
	Origins map[uint64]int32
	// Serials holds the slots of responses whose integers count up.
	Serials map[uint64]bool
	// Sent holds the hashes of the values in requests that may be different in another run.
	Sent map[uint64]bool
	// Cookies maps the hash of each long cookie to the call that first set it, whatever its method and status.
	Cookies map[uint64]int32
	// BodiesKept holds, by endpoint, how many more response bodies the capture kept than it left out.
	BodiesKept map[string]int
	// whole is false as long as only Origins and Serials are filled.
	whole bool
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

// FindGenerated is BuildIndex for those who need only Origins and Serials, which is little work if there are none.
func (r *Run) FindGenerated() {
	if r.runIndex != nil {
		return
	}
	r.sortByStart()
	if !r.StaysOpen {
		r.digests = nil
	}
	r.runIndex = &runIndex{
		Origins: map[uint64]int32{}, Serials: map[uint64]bool{}, Sent: map[uint64]bool{}, Cookies: map[uint64]int32{}, BodiesKept: map[string]int{},
	}
	if last := r.findOrigins(); len(r.Origins) > 0 {
		r.indexEachCall(last)
	}
}

// BuildIndex puts the calls in start order and indexes them, once. No call may be added afterwards.
func (r *Run) BuildIndex() {
	r.FindGenerated()
	if !r.whole {
		r.indexEachCall(0)
	}
}

// indexEachCall takes the last call that is an origin.
func (r *Run) indexEachCall(last int) {
	r.whole = true
	for i, c := range r.Each() {
		h := r.Unpack(c)
		r.noteCookies(i, h)
		switch {
		case !c.Succeeded(), c.reused:
		case !c.BodyKnown:
			r.BodiesKept[c.Name]--
		case c.Body.End > c.Body.Start:
			r.BodiesKept[c.Name]++
		}
		for _, l := range h.RequestLeaves() {
			if payload.IsInteger(l.Text) || l.MayDiffer(c.Start) {
				r.Sent[payload.Hash(0, l.Text)] = true
			}
			// A request for what does not exist yet shows nothing.
			if c.Succeeded() {
				r.dropOrigins(l, func(origin int) bool { return i <= origin })
			}
		}
		for _, id := range h.OwnIDs {
			r.dropOrigins(payload.Leaf{Text: id.Value}, func(origin int) bool { return i <= origin })
		}
		if i < last {
			for _, l := range r.response(h) {
				r.dropOrigins(l, func(origin int) bool { return i < origin && !c.Overlaps(&r.Calls[origin]) })
			}
		}
	}
}

func (r *Run) response(h *FullCall) []payload.Leaf {
	return payload.ResponseLeaves(r.BodyOf(h.Call), h.ResponseType, h.Name, h.Resource)
}

// newInResponse leaves out the hits of a search, which are stored records.
func (r *Run) newInResponse(h *FullCall) []payload.Leaf {
	if h.Creates() {
		return r.response(h)
	}
	return payload.BodyLeaves(new(payload.Parse(r.BodyOf(h.Call), h.ResponseType)).WithoutLists(), payload.Location{Owner: h.Resource}, payload.Hash(0, h.Name))
}

// findOrigins takes every value that a POST may have generated, and returns the last such call.
func (r *Run) findOrigins() (last int) {
	numbers := map[uint64]*integerSeries{}
	repeated := map[uint64][]uint64{}
	for i, c := range r.Each() {
		if !c.Generates() {
			continue
		}
		h := r.Unpack(c)
		requested := integersIn(h.RequestLeaves())
		for _, l := range append(r.newInResponse(h), h.ResponseHeaderLeaves()...) {
			if l.Kind == payload.Number || l.Part == payload.InBody && l.MayBeNewID() {
				r.addSample(numbers, l, i, requested)
			}
			generatedHashes(l, l.MayBeNewID(), func(h uint64) {
				if _, known := r.Origins[h]; !known {
					r.Origins[h], last = int32(i), i
					if s := numbers[l.Slot]; s != nil && s.repeats {
						repeated[l.Slot] = append(repeated[l.Slot], h)
					}
				}
			})
		}
	}
	for slot, s := range numbers {
		if s.repeats {
			for _, h := range repeated[slot] {
				delete(r.Origins, h)
			}
		} else if r.countsUp(s.samples) {
			r.Serials[slot] = true
		}
	}
	return last
}

// integersIn hashes each integer of a request with its key.
func integersIn(request []payload.Leaf) map[uint64]bool {
	found := map[uint64]bool{}
	for _, l := range request {
		if payload.IsInteger(l.Text) {
			found[payload.Hash(0, l.At.Key, l.Text)] = true
		}
	}
	return found
}

func (r *Run) addSample(numbers map[uint64]*integerSeries, l payload.Leaf, i int, requested map[uint64]bool) {
	if !payload.IsInteger(l.Text) {
		return
	}
	if numbers[l.Slot] == nil {
		numbers[l.Slot] = &integerSeries{repeats: true}
	}
	s := numbers[l.Slot]
	// POST /orders/5/cancel answers with the id that it was given. That POST /users/1/orders
	// creates order 1 is chance.
	s.repeats = s.repeats && requested[payload.Hash(0, l.At.Key, l.Text)] && (!l.MayBeNewID() || r.Calls[i].Status != http.StatusCreated)
	if n, err := strconv.ParseInt(l.Text, 10, 64); err == nil && !l.MayBeNewID() {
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
	slices.SortStableFunc(ended, func(a, b sample) int { return cmp.Compare(r.Calls[a.call].End, r.Calls[b.call].End) })
	highest := int64(math.MinInt64)
	for _, s := range samples {
		for len(ended) > 0 && ended[0].call < s.call && r.Calls[ended[0].call].End <= r.Calls[s.call].Start {
			highest, ended = max(highest, ended[0].value), ended[1:]
		}
		if s.value <= highest {
			return false
		}
	}
	return true
}

// generatedHashes gives the hash of each value in a leaf that has the shape of a generated one.
func generatedHashes(l payload.Leaf, isID bool, each func(uint64)) {
	if isID && (payload.IsInteger(l.Text) || l.Kind == payload.Text && l.Text != "" && len(l.Text) < payload.MinRandomLength) {
		each(payload.Hash(0, l.At.Name(), l.Text))
	}
	if len(l.Text) < payload.MinRandomLength || l.Kind == payload.Number || l.Kind == payload.Digested {
		return
	}
	if payload.IsBase64Token(l.Text) {
		each(payload.Hash(0, l.Text))
	}
	for p := range payload.SplitWords(l.Text, nil) {
		if p.IsLong() {
			each(payload.Hash(0, p.Text))
		}
	}
}

// dropOrigins takes back the origin of each value in the leaf that was seen before it.
func (r *Run) dropOrigins(l payload.Leaf, before func(origin int) bool) {
	generatedHashes(l, l.At.IsID(), func(h uint64) {
		if origin, ok := r.Origins[h]; ok && before(int(origin)) {
			delete(r.Origins, h)
		}
	})
}

// OriginOf returns the call that generated a value in the leaf, or NoCall.
func (r *Run) OriginOf(l payload.Leaf) int {
	found := NoCall
	if len(r.Origins) > 0 {
		generatedHashes(l, l.At.IsID(), func(h uint64) {
			if origin, ok := r.Origins[h]; ok {
				found = int(origin)
			}
		})
	}
	return found
}

// GeneratedBy reports whether a value was first seen in c, or in a POST that ran beside it.
func (r *Run) GeneratedBy(c *Call, h uint64) bool {
	origin, ok := r.Origins[h]
	return ok && c.Generates() && (&r.Calls[origin] == c || r.Calls[origin].Overlaps(c))
}

// LongCookies returns the cookies that a response sets and that could name a session. One may start with a redirect
// or a GET. No rule excuses a value that is handed out so, but it still tells one caller's requests from another's.
func (h *FullCall) LongCookies() (found []payload.Leaf) {
	for _, l := range h.ResponseHeaderLeaves() {
		if l.At.Key == payload.CookieKey && len(l.Text) >= payload.MinRandomLength {
			found = append(found, l)
		}
	}
	return found
}

func (r *Run) noteCookies(i int, h *FullCall) {
	for _, l := range h.LongCookies() {
		if r.SetterOf(l) == NoCall {
			r.Cookies[payload.Hash(0, l.Text)] = int32(i)
		}
	}
}

// SetterOf returns the call that set the cookie in the leaf, or NoCall.
func (r *Run) SetterOf(l payload.Leaf) int {
	if l.At.Key == payload.CookieKey {
		if i, ok := r.Cookies[payload.Hash(0, l.Text)]; ok {
			return int(i)
		}
	}
	return NoCall
}
