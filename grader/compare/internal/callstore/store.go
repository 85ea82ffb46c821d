package callstore

import (
	"crypto/sha256"

	"shipgrade/grader/packed"
)

const (
	headBlockBytes, bodyBlockBytes = 4 << 10, 16 << 10
	cachedBlocks                   = 251
)

// Store holds the response bodies of some runs, since no call can be judged before the last one is
// known. They are compressed, so that two captures at the limit on a file's size fit in 440 MiB.
type Store struct {
	codec  packed.Codec
	bodies *packed.Texts
	// digests finds a body that is there already. It is dropped once the comparing starts, unless the store StaysOpen for more runs.
	digests   map[[16]byte]packed.Extent
	StaysOpen bool
	// isSide tells the bodies of a Side from those of the store that it is beside.
	isSide bool
	// Cancelled is asked before each call of each pass.
	Cancelled func() bool
}

// bodyPlace is equal only for equal bodies, among those of one store and one Side of it.
type bodyPlace struct {
	packed.Extent
	inSide bool
}

// NewStore returns an empty store.
func NewStore(codec packed.Codec) *Store {
	return &Store{codec: codec, bodies: packed.NewTexts(codec, bodyBlockBytes, cachedBlocks), digests: map[[16]byte]packed.Extent{}, Cancelled: func() bool { return false }}
}

// Side returns an empty store for a run that is compared with those of this one, and then dropped.
func (a *Store) Side() *Store {
	side := NewStore(a.codec)
	side.isSide, side.Cancelled = true, a.Cancelled
	return side
}

func (a *Store) newHeadList() *packed.Texts {
	return packed.NewTexts(a.codec, headBlockBytes, cachedBlocks)
}

// Size is how many bytes the bodies take.
func (a *Store) Size() int { return a.bodies.Size() }

// putBody gives equal bodies the same place.
func (a *Store) putBody(text []byte) bodyPlace {
	sum := sha256.Sum256(text)
	at, known := a.digests[[16]byte(sum[:])]
	if !known {
		at = a.bodies.Put(text)
		a.digests[[16]byte(sum[:])] = at
	}
	return bodyPlace{at, a.isSide}
}
