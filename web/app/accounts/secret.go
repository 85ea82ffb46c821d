package accounts

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"

	"shipgrade/grader/fields"
)

// Bounds of a password. The upper one is bcrypt's.
const (
	MinPasswordLength   = 10
	maxPasswordBytes    = 72
	defaultPasswordCost = 12
)

const maxWaitingPasswords = 64

// voidPassword stands for the hash of a password that was reset. No password matches it, yet its
// owner still counts as having an account, so the setup link does not come back.
const voidPassword = "reset"

// newSecret returns a random secret and the hash under which it is stored.
func newSecret(prefix string) (secret, hash string) {
	secret = prefix + rand.Text()
	return secret, hashSecret(secret)
}

// hashSecret needs no salt or stretching: it is for random secrets, never for passwords.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (wf *Workflows) hashPassword(ctx context.Context, password string) (string, error) {
	var problems fields.Errors
	if utf8.RuneCountInString(password) < MinPasswordLength {
		problems.Addf("password", "must be at least %d characters", MinPasswordLength)
	} else if len(password) > maxPasswordBytes {
		problems.Addf("password", "must be at most %d bytes", maxPasswordBytes)
	}
	if len(problems) > 0 {
		return "", problems
	}
	leave, err := wf.hashing.Enter(ctx)
	if err != nil {
		return "", err
	}
	defer leave()
	hash, err := bcrypt.GenerateFromPassword([]byte(password), wf.passwordCost)
	return string(hash), err
}

// passwordMatches takes as long with no hash as with one, so that time does not tell who has an account.
func (wf *Workflows) passwordMatches(hash, password string) bool {
	if hash == "" || hash == voidPassword {
		_, _ = bcrypt.GenerateFromPassword(nil, wf.passwordCost)
		return false
	}
	// bcrypt would pass over whatever follows the longest password.
	return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil && len(password) <= maxPasswordBytes
}
