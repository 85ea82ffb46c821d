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
	// Origin is the scheme and host that the request went to, or "".
	Origin    string
	behaviour []payload.Header
}

// RequestLeaves takes the request apart.
func (h *FullCall) RequestLeaves() []payload.Leaf { return h.request.Leaves(h.Resource) }

// ResponseHeaderLeaves returns what the response gives its caller beside the body.
func (h *FullCall) ResponseHeaderLeaves() []payload.Leaf { return payload.HeaderLeaves(h.received...) }

// BehaviourHeaders returns the response headers that are compared.
func (h *FullCall) BehaviourHeaders() http.Header {
	all := http.Header{}
	for _, header := range h.behaviour {
		all[header.Name] = append(all[header.Name], header.Value)
	}
	return all
}

// noteHeaders sets what a call's headers say of it. Readers fill in a Content-Type, so that alone shows no headers.
func (r *Run) noteHeaders(c *Call, e *evidence.Exchange) {
	h := e.Response.Header
	c.Behaviour, c.HeadersKnown = payload.HashBehaviour(h), !e.Reused && len(h) > min(len(h["Content-Type"]), 1)
	c.Refused, c.SetsCookie = e.Refused(), h[payload.SetCookie] != nil
	r.ShowsCookies = r.ShowsCookies || e.KeepsCookies || c.SetsCookie
	c.safe, c.deletes = e.Method == http.MethodGet || e.Method == http.MethodHead || e.Method == http.MethodOptions, e.Method == http.MethodDelete
	if c.safe {
		sent := e.Request.Header
		c.read = payload.Hash(0, e.Method, e.URL.EscapedPath(), e.URL.RawQuery, sent.Get("Accept"), sent.Get("Accept-Language"), sent.Get("Cookie"))
		for name, values := range sent {
			if payload.HidesValue(name) {
				c.read += payload.Hash(0, values...)
			}
		}
	}
}

// SameHeaders reports whether two responses give their callers the same beside the body.
func (h *FullCall) SameHeaders(other *FullCall) bool { return slices.Equal(h.received, other.received) }

func appendHead(packed []byte, e *evidence.Exchange, r *payload.Request) []byte {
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
	add(r.Method, r.Path, r.Query, r.ContentType, r.Body)
	addHeaders(e.Request.Header)
	add(e.Response.Header.Get("Content-Type"), e.TraceID())
	for _, name := range payload.RequestIDHeaders {
		for _, header := range [...]http.Header{e.Request.Header, e.Response.Header} {
			for _, value := range header[name] {
				add(name, value)
			}
		}
	}
	add("")
	addHeaders(e.Response.Header)
	if e.URL.Host == "" {
		add("")
	} else {
		add(e.URL.Scheme + "://" + e.URL.Host)
	}
	for _, h := range payload.BehaviourHeaders(e.Response.Header) {
		add(h.Name, h.Value)
	}
	add("")
	return packed
}

// Unpack unpacks a call of the run.
func (r *Run) Unpack(c *Call) *FullCall {
	packed := r.heads.Get(c.head)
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
	h := &FullCall{c, request, next(), next(), headers(), headers(), next(), headers()}
	if h.Trace != "" {
		h.OwnIDs = append(h.OwnIDs, payload.Header{Name: "trace", Value: h.Trace})
	}
	return h
}
