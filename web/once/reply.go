package once

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"
)

// A reply is an http.ResponseWriter that holds back what is written.
type reply struct {
	To      string      `json:"to"` // the id of whoever sent the form
	Status  int         `json:"status"`
	Headers http.Header `json:"headers"`
	Body    []byte      `json:"body"`
}

func (r *reply) Header() http.Header    { return r.Headers }
func (r *reply) WriteHeader(status int) { r.Status = status }

func (r *reply) Write(p []byte) (int, error) {
	r.Body = append(r.Body, p...)
	return len(p), nil
}

func (r *reply) send(w *echo.Response) error {
	maps.Copy(w.Header(), r.Headers)
	w.WriteHeader(r.Status)
	_, err := w.Write(r.Body)
	return err
}

// isFor reports whether someone may see the reply again. One that starts a session answered a
// password, which its repeat carries too.
func (r *reply) isFor(actorID string) bool {
	return r.To == actorID || r.Headers.Get(echo.HeaderSetCookie) != ""
}

// idOf is what a form is stored under. Its digest cannot be worked out from that.
func idOf(digest []byte) string {
	sum := sha256.Sum256(digest)
	return hex.EncodeToString(sum[:])
}

func cipherOf(digest []byte) cipher.AEAD {
	// Only a key of another size, or another kind of block, is an error.
	block, _ := aes.NewCipher(digest)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func (r *reply) seal(digest []byte) (string, error) {
	text, err := json.Marshal(r)
	return base64.StdEncoding.EncodeToString(cipherOf(digest).Seal(nil, nil, text, nil)), err
}

func unseal(sealed string, digest []byte) (r *reply, err error) {
	text, err := base64.StdEncoding.DecodeString(sealed)
	if err == nil {
		text, err = cipherOf(digest).Open(nil, nil, text, nil)
	}
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	return r, err
}
