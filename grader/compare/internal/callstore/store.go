package callstore

import (
	"crypto/sha256"
	"slices"

	"github.com/klauspost/compress/zstd"
)

const (
	// Larger blocks compress better, but cost more for each call that is read out of order.
	headBlockBytes, bodyBlockBytes = 4 << 10, 16 << 10
	cachedBlocks                   = 251
)

// Store holds the response bodies of all runs, since no call can be judged before the last one is
// known. They are compressed, so that two captures at the limit on a file's size fit in 440 MiB.
type Store struct {
	bodies *blockList
	// digests finds a body that is there already. It is dropped once the comparing starts.
	digests map[[16]byte]extent
	// Cancelled is asked before each call of each pass.
	Cancelled func() bool
}

// blockList is a compressed list of texts. Neighbors share a block, which is what makes small ones compress well.
type blockList struct {
	encoder    *zstd.Encoder
	decoder    *zstd.Decoder
	blockBytes int
	blocks     [][]byte
	// open is the last block, which is not yet compressed.
	open, scratch []byte
	cache         [cachedBlocks]plainBlock
	// large is the last block that was too large for the cache.
	large plainBlock
}

type plainBlock struct {
	number uint32
	text   string
}

// extent is where a text lies in its blockList.
type extent struct{ block, start, end uint32 }

// NewStore returns an empty store.
func NewStore() (*Store, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return &Store{
		bodies:  &blockList{encoder: encoder, decoder: decoder, blockBytes: bodyBlockBytes},
		digests: map[[16]byte]extent{}, Cancelled: func() bool { return false },
	}, err
}

func (a *Store) newHeadList() *blockList {
	return &blockList{encoder: a.bodies.encoder, decoder: a.bodies.decoder, blockBytes: headBlockBytes}
}

// Size is how many bytes the bodies take.
func (a *Store) Size() int {
	size := len(a.bodies.open)
	for _, block := range a.bodies.blocks {
		size += len(block)
	}
	return size
}

// putBody gives equal bodies the same extent.
func (a *Store) putBody(text []byte) extent {
	sum := sha256.Sum256(text)
	at, known := a.digests[[16]byte(sum[:])]
	if !known {
		at = a.bodies.put(text)
		a.digests[[16]byte(sum[:])] = at
	}
	return at
}

func (s *blockList) put(text []byte) extent {
	at := extent{uint32(len(s.blocks)), uint32(len(s.open)), uint32(len(s.open) + len(text))}
	s.open = append(s.open, text...)
	if len(s.open) >= s.blockBytes {
		s.scratch = s.encoder.EncodeAll(s.open, s.scratch[:0])
		s.blocks, s.open = append(s.blocks, slices.Clone(s.scratch)), s.open[:0]
	}
	return at
}

// get returns a part of a whole block, so whoever keeps it for long must clone it.
func (s *blockList) get(at extent) string {
	if int(at.block) == len(s.blocks) {
		return string(s.open[at.start:at.end])
	}
	cached := &s.cache[at.block%cachedBlocks]
	if s.large.text != "" && s.large.number == at.block {
		cached = &s.large
	}
	if cached.text == "" || cached.number != at.block {
		var err error
		if s.scratch, err = s.decoder.DecodeAll(s.blocks[at.block], s.scratch[:0]); err != nil {
			panic("compare: a block does not decompress: " + err.Error())
		}
		if len(s.scratch) > 4*s.blockBytes {
			cached = &s.large
		}
		*cached = plainBlock{at.block, string(s.scratch)}
	}
	return cached.text[at.start:at.end]
}

// Checkpoint lets bodies be added once the comparing has started, and returns a function that removes them again.
func (a *Store) Checkpoint() func() {
	a.digests = map[[16]byte]extent{}
	s := a.bodies
	blocks, open := len(s.blocks), slices.Clone(s.open)
	return func() {
		for number := blocks; number < len(s.blocks); number++ {
			s.cache[number%cachedBlocks], s.large = plainBlock{}, plainBlock{}
		}
		s.blocks, s.open = slices.Delete(s.blocks, blocks, len(s.blocks)), append(s.open[:0], open...)
	}
}
