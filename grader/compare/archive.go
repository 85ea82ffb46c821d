package compare

import (
	"crypto/sha256"
	"hash/maphash"
	"slices"

	"github.com/klauspost/compress/zstd"
)

const (
	// Larger blocks compress better, but cost more for each call that is read out of order.
	headBlockBytes, bodyBlockBytes = 4 << 10, 16 << 10
	cachedBlocks                   = 251
	// A shelf of up to plainBytes is not compressed: that would save little, and cost each read out of order.
	plainBytes = 16 << 20
)

// archive holds the response bodies of all runs compressed, since no call can be judged before
// the last one is known.
type archive struct {
	bodies *shelf
	// digests finds a body that is there already. It is dropped once the comparing starts.
	digests map[[16]byte]extent
	// seed is that of every hash in a comparison. No result depends on the order of hashes.
	seed maphash.Seed
	// cancelled is asked before each call of each pass.
	cancelled func() bool
}

// shelf is a list of texts. Neighbors share a block, which is what makes small ones compress well.
type shelf struct {
	encoder    *zstd.Encoder
	decoder    *zstd.Decoder
	blockBytes int
	blocks     []block
	// size is that of all blocks' texts. The first packed blocks are compressed.
	size, packed  int
	open, scratch []byte
	cache         [cachedBlocks]plainBlock
	// large is the last block that was too large for the cache.
	large plainBlock
}

// block holds either its text or that compressed.
type block struct {
	text   string
	packed []byte
}

type plainBlock struct {
	number uint32
	text   string
}

// extent is where a text lies on its shelf.
type extent struct{ block, start, end uint32 }

func newArchive() (*archive, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return &archive{
		bodies:  &shelf{encoder: encoder, decoder: decoder, blockBytes: bodyBlockBytes},
		digests: map[[16]byte]extent{}, seed: maphash.MakeSeed(), cancelled: func() bool { return false },
	}, err
}

func (a *archive) newHeadShelf() *shelf {
	return &shelf{encoder: a.bodies.encoder, decoder: a.bodies.decoder, blockBytes: headBlockBytes}
}

// putBody gives equal bodies the same extent.
func (a *archive) putBody(text []byte) extent {
	sum := sha256.Sum256(text)
	at, known := a.digests[[16]byte(sum[:])]
	if !known {
		at = a.bodies.put(text)
		a.digests[[16]byte(sum[:])] = at
	}
	return at
}

func (s *shelf) put(text []byte) extent {
	at := extent{uint32(len(s.blocks)), uint32(len(s.open)), uint32(len(s.open) + len(text))}
	s.open = append(s.open, text...)
	if len(s.open) >= s.blockBytes {
		s.closeBlock()
	}
	return at
}

func (s *shelf) closeBlock() {
	s.size += len(s.open)
	s.blocks, s.open = append(s.blocks, block{text: string(s.open)}), s.open[:0]
	for ; s.size > plainBytes && s.packed < len(s.blocks); s.packed++ {
		s.scratch = s.encoder.EncodeAll([]byte(s.blocks[s.packed].text), s.scratch[:0])
		s.blocks[s.packed] = block{packed: slices.Clone(s.scratch)}
	}
}

// get returns a part of a whole block, so whoever keeps it for long must clone it.
func (s *shelf) get(at extent) string {
	if int(at.block) == len(s.blocks) {
		return string(s.open[at.start:at.end])
	}
	if int(at.block) >= s.packed {
		return s.blocks[at.block].text[at.start:at.end]
	}
	cached := &s.cache[at.block%cachedBlocks]
	if s.large.text != "" && s.large.number == at.block {
		cached = &s.large
	}
	if cached.text == "" || cached.number != at.block {
		var err error
		if s.scratch, err = s.decoder.DecodeAll(s.blocks[at.block].packed, s.scratch[:0]); err != nil {
			panic("compare: a block does not decompress: " + err.Error())
		}
		if len(s.scratch) > 4*s.blockBytes {
			cached = &s.large
		}
		*cached = plainBlock{at.block, string(s.scratch)}
	}
	return cached.text[at.start:at.end]
}

// hash extends the hash h by a text.
func (a *archive) hash(h uint64, text string) uint64 { return mix(h, maphash.String(a.seed, text)) }

// mix extends the hash h by a number. Its results may be added up to hash a set.
func mix(h, n uint64) uint64 {
	h = (h^h>>29)*0x9e3779b97f4a7c15 + n + 1
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return h ^ h>>32
}

// mark returns a function that takes back whatever was put on the shelf since.
func (s *shelf) mark() func() {
	blocks, size, open := len(s.blocks), s.size, slices.Clone(s.open)
	return func() {
		for number := blocks; number < len(s.blocks); number++ {
			s.cache[number%cachedBlocks], s.large = plainBlock{}, plainBlock{}
		}
		s.size, s.packed = size, min(s.packed, blocks)
		s.blocks, s.open = slices.Delete(s.blocks, blocks, len(s.blocks)), append(s.open[:0], open...)
	}
}
