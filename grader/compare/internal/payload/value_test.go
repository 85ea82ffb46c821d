package payload

import (
	"bytes"
	"testing"
)

func TestABodyOfTooManyValuesIsComparedByItsDigest(t *testing.T) {
	for values, want := range map[int]bool{maxBodyValues: false, maxBodyValues + 1: true} {
		body := "[" + string(bytes.Repeat([]byte("0,"), values-1)) + "0]"
		if got := bytes.HasPrefix(TextOrDigest([]byte(body)), []byte(DigestMark)); got != want {
			t.Errorf("%d values: digested is %v", values, got)
		}
	}
}
