package compare

import (
	"encoding/binary"
	"net/http"
	"slices"

	"shipgrade/grader/evidence"
)

// fullCall is a call with all that is kept of it beside its response body.
type fullCall struct {
	*call
	request             request
	responseType, trace string
	// ownIDs are the headers that name this one call, and received those of the response that may hand something out.
	ownIDs, received []header
}

// requestLeaves takes the request apart.
func (h *fullCall) requestLeaves() []leaf { return h.request.leaves(h.resource) }

// responseHeaderLeaves returns what the response gives its caller beside the body.
func (h *fullCall) responseHeaderLeaves() []leaf { return headerLeaves(h.received...) }

func packHead(e *evidence.Exchange, creates bool) []byte {
	packed := make([]byte, 0, 256+len(e.URL.RawQuery))
	add := func(texts ...string) {
		for _, text := range texts {
			packed = append(binary.LittleEndian.AppendUint32(packed, uint32(len(text))), text...)
		}
	}
	addHeaders := func(all http.Header) {
		for _, h := range significantHeaders(all) {
			if h.name != "" {
				add(h.name, h.value)
			}
		}
		add("")
	}
	r := requestOf(e)
	add(r.method, r.path, r.query, r.contentType, r.body)
	addHeaders(e.Request.Header)
	add(e.Response.Header.Get("Content-Type"), e.TraceID())
	for _, name := range requestIDHeaders {
		for _, value := range slices.Concat(e.Request.Header[name], e.Response.Header[name]) {
			add(name, value)
		}
	}
	add("")
	if creates {
		addHeaders(e.Response.Header)
	} else {
		addHeaders(http.Header{"Set-Cookie": e.Response.Header["Set-Cookie"]})
	}
	return packed
}

// unpack unpacks a call of the run.
func (r *Run) unpack(c *call) *fullCall {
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
	h := &fullCall{c, request{next(), next(), next(), next(), next(), headers()}, next(), next(), headers(), headers()}
	if h.trace != "" {
		h.ownIDs = append(h.ownIDs, header{"trace", h.trace})
	}
	return h
}
