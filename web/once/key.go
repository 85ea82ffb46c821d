package once

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"hash"
	"io"
	"mime"
	"net/http"
	"regexp"
	"strings"

	"shipgrade/web/wire"
)

const keyPrefix = "once."

var postForm = regexp.MustCompile(`<form [^>]*method="post"[^>]*>`)

// Stamp puts a new key into each form of a page that is posted. The key is the name of the form's first
// field, since that is how a browser knows a form again: on Back it then never restores what was typed into
// a page that was rendered anew, where the form may be for another version or have taken effect.
func Stamp(page []byte) []byte {
	return postForm.ReplaceAll(page, []byte(`$0<input type="hidden" name="`+keyPrefix+rand.Text()+`">`))
}

// IsKey reports whether a field is the one that Stamp adds.
func IsKey(name string) bool { return strings.HasPrefix(name, keyPrefix) }

// digester returns a function that gives the digest of a request's address and content, or nil if it has
// no key. The digest of an upload covers what has been read of it.
func digester(request func() *http.Request) func() []byte {
	r, sum := request(), sha256.New()
	_, _ = io.WriteString(sum, r.URL.RequestURI()+"\n")
	if _, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); params["boundary"] != "" {
		body := &uploadBody{ReadCloser: r.Body, sum: sum, boundary: []byte(params["boundary"])}
		r.Body = body
		return body.digest
	}
	return func() []byte {
		r := request()
		r.Body = http.MaxBytesReader(nil, r.Body, wire.MaxBody)
		_ = r.ParseForm() // one that cannot be read has no key
		for name := range r.PostForm {
			if IsKey(name) {
				_, _ = io.WriteString(sum, r.PostForm.Encode())
				return sum.Sum(nil)
			}
		}
		return nil
	}
}

// keyWithin is how far into an upload the name of its first field lies.
const keyWithin = 256

// An uploadBody hashes a multipart body as it is read, less the boundary, which a browser picks anew for each sending.
type uploadBody struct {
	io.ReadCloser
	sum      hash.Hash
	boundary []byte
	head     []byte
	tail     []byte // not hashed yet, since a boundary may start in it
}

func (b *uploadBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.head = append(b.head, p[:min(n, keyWithin-len(b.head))]...)
	b.tail = append(b.tail, p[:n]...)
	text := b.tail
	for {
		before, after, found := bytes.Cut(text, b.boundary)
		if !found {
			break
		}
		b.sum.Write(before)
		text = after
	}
	safe := max(0, len(text)-len(b.boundary))
	b.sum.Write(text[:safe])
	b.tail = append(b.tail[:0], text[safe:]...)
	return n, err
}

// digest leaves out the tail, which at the end is the closing dashes and whatever was read after them.
func (b *uploadBody) digest() []byte {
	if !bytes.Contains(b.head, []byte(`name="`+keyPrefix)) {
		return nil
	}
	return b.sum.Sum(nil)
}
