package callstore

import (
	"encoding/binary"
	"net/http"
	"slices"

	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
)

// FullCall is a call with all that is kept of it beside its response body.
type FullCall struct {
	*Call
	request             payload.Request
	ResponseType, Trace string
	// OwnIDs are the headers that name this one call, and received those of the response that may hand something out.
	OwnIDs, received []payload.Header
}

// RequestLeaves takes the request apart.
func (h *FullCall) RequestLeaves() []payload.Leaf { return h.request.Leaves(h.Resource) }

// ResponseHeaderLeaves returns what the response gives its caller beside the body.
func (h *FullCall) ResponseHeaderLeaves() []payload.Leaf { return payload.HeaderLeaves(h.received...) }

func packHead(e *evidence.Exchange, creates bool) []byte {
	packed := make([]byte, 0, 256+len(e.URL.RawQuery))
	add := func(texts ...string) {
		for _, text := range texts {
			packed = append(binary.LittleEndian.AppendUint32(packed, uint32(len(text))), text...)
		}
	}
	addHeaders := func(all http.Header) {
		for _, h := range payload.SignificantHeaders(all) {
			if h.Name != "" {
				add(h.Name, h.Value)
			}
		}
		add("")
	}
	r := payload.RequestOf(e)
	add(r.Method, r.Path, r.Query, r.ContentType, r.Body)
	addHeaders(e.Request.Header)
	add(e.Response.Header.Get("Content-Type"), e.TraceID())
	for _, name := range payload.RequestIDHeaders {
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

// Unpack unpacks a call of the run.
func (r *Run) Unpack(c *Call) *FullCall {
	packed := r.heads.get(c.head)
	next := func() (text string) {
		end := 4 + binary.LittleEndian.Uint32([]byte(packed[:4]))
		text, packed = packed[4:end], packed[end:]
		return text
	}
	headers := func() (list []payload.Header) {
		for name := next(); name != ""; name = next() {
			list = append(list, payload.Header{Name: name, Value: next()})
		}
		return list
	}
	request := payload.Request{Method: next(), Path: next(), Query: next(), ContentType: next(), Body: next(), Headers: headers()}
	h := &FullCall{c, request, next(), next(), headers(), headers()}
	if h.Trace != "" {
		h.OwnIDs = append(h.OwnIDs, payload.Header{Name: "trace", Value: h.Trace})
	}
	return h
}
