package security

import (
	"hash/maphash"
	"sync/atomic"

	"shipgrade/grader/evidence"
)

// CleanBodies remembers answers whose bodies give nothing away whatever the request was, so that
// the same answer is not searched again in each pass of a replay. It is safe for concurrent use.
type CleanBodies struct {
	seed maphash.Seed
	// keys holds each key in the one place that it picks, until another takes that.
	keys [1 << 16]atomic.Uint64
}

// NewCleanBodies returns one that knows none.
func NewCleanBodies() *CleanBodies { return &CleanBodies{seed: maphash.MakeSeed()} }

// has returns a hash of an answer's status, type and body, and whether that is known to be clean.
func (c *CleanBodies) has(e *evidence.Exchange) (key uint64, clean bool) {
	if c == nil {
		return 0, false
	}
	key = maphash.Comparable(c.seed, [3]uint64{
		uint64(e.Status), maphash.String(c.seed, e.Response.Header.Get("Content-Type")), maphash.Bytes(c.seed, e.Response.Body),
	})
	return key, c.keys[uint16(key)].Load() == key
}

func (c *CleanBodies) add(key uint64) {
	if c != nil {
		c.keys[uint16(key)].Store(key)
	}
}
