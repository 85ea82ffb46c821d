package signon

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
)

// An Attempt is the secret that one browser holds during one sign-on. The state, the nonce and the
// PKCE verifier all follow from it and none gives it away, so no server has to remember them.
type Attempt string

// NewAttempt returns a random Attempt.
func NewAttempt() Attempt { return Attempt(rand.Text()) }

// State is what the provider must hand back.
func (a Attempt) State() string { return a.derive("state") }

func (a Attempt) nonce() string    { return a.derive("nonce") }
func (a Attempt) verifier() string { return a.derive("verifier") }

func (a Attempt) derive(purpose string) string {
	sum := sha256.Sum256([]byte(purpose + " " + string(a)))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
