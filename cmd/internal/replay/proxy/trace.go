package proxy

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"net/http"
)

// StartTrace sets a W3C trace id, and the same one in whichever B3 headers the call has.
func StartTrace(h http.Header) {
	var random [24]byte
	for i := 0; i < len(random); i += 8 {
		binary.BigEndian.PutUint64(random[i:], rand.Uint64()|1<<60)
	}
	text := hex.AppendEncode(append(make([]byte, 0, 55), "00-"...), random[:16])
	parent := string(append(hex.AppendEncode(append(text, '-'), random[16:]), "-01"...))
	trace, span := parent[3:35], parent[36:52]
	h["Traceparent"] = []string{parent}
	if h["X-B3-Traceid"] != nil {
		h["X-B3-Traceid"], h["X-B3-Spanid"] = []string{trace}, []string{span}
		delete(h, "X-B3-Parentspanid")
	}
	if h["B3"] != nil {
		h["B3"] = []string{trace + "-" + span + "-1"}
	}
}
