package release

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const checksumKey = "sha256"

// seal sets the checksum. A bundle that cannot be encoded gets none, and cannot be written either.
func (b *Bundle) seal() {
	if text, err := json.Marshal(b, jsontext.AllowInvalidUTF8(true)); err == nil {
		b.Checksum, _ = checksum(text)
	}
}

// Edits compares the checksum with that of the text which the bundle was read from. It finds the
// changes that move no grade, such as to a commit or to the owner of an acceptance.
func (b *Bundle) Edits(text []byte) []Difference {
	sum, err := checksum(text)
	if err == nil && sum == b.Checksum {
		return nil
	}
	return []Difference{{checksumKey, cmp.Or(b.Checksum, absent), cmp.Or(sum, absent) + ", so the file was edited"}}
}

// checksum is taken of the canonical form of RFC 8785, which no tool changes by laying the file
// out anew. It goes by the text, not by a Bundle, whose fields differ between versions.
func checksum(text []byte) (string, error) {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(text, &members); err != nil {
		return "", err
	}
	delete(members, checksumKey)
	rest, err := json.Marshal(members)
	if err != nil {
		return "", err
	}
	canonical := jsontext.Value(rest)
	if err := canonical.Canonicalize(); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", sha256.Sum256(canonical)), nil
}
