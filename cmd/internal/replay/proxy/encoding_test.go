package proxy

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"testing"
)

func FuzzABodyIsDecodedWithinItsLimitOrLeftOut(f *testing.F) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte("{}")); err != nil || w.Close() != nil {
		f.Fatal("gzip failed")
	}
	f.Add("identity, GZIP", packed.Bytes())
	f.Add("deflate", []byte("\xab\xae\x05\x00"))
	f.Add("br", []byte("\x8b\x00\x80{}\x03"))
	f.Add("zstd", []byte("\x28\xb5\x2f\xfd\x20\x02\x11\x00\x00{}"))
	f.Fuzz(func(t *testing.T, coding string, body []byte) {
		m := DecodeRequest(http.Header{"Content-Encoding": {coding}}, body, true)
		if len(m.Body) > max(MaxBody, len(body)) || !m.BodyKnown && m.Body != nil || m.BodyKnown == (m.Header["Content-Encoding"] != nil) {
			t.Errorf("%d bytes, known %t, under %v", len(m.Body), m.BodyKnown, m.Header)
		}
	})
}
