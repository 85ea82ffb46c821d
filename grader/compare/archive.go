package compare

import (
	"crypto/sha256"
	"hash/maphash"
	"slices"

	"github.com/klauspost/compress/zstd"
)

const (
	blockBytes   = 64 << 10
	cachedBlocks = 16
)

// archive holds the text of all runs compressed, since no call can be judged before the last one
// is known. Neighbors share a block, which is what makes small bodies compress well.
type archive struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
	blocks  [][]byte
	open    []byte
	scratch []byte
	// cache has the block that was used last first.
	cache  []plainBlock
	bodies map[[16]byte]extent
	// seed is that of every hash in a comparison. No result depends on the order of hashes.
	seed maphash.Seed
}

type plainBlock struct {
	number uint32
	text   string
}

// extent is where a text lies in the archive.
type extent struct{ block, start, end uint32 }

func newArchive() (*archive, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return &archive{encoder: encoder, decoder: decoder, bodies: map[[16]byte]extent{}, seed: maphash.MakeSeed()}, err
}

func (a *archive) put(text []byte) extent {
	at := extent{uint32(len(a.blocks)), uint32(len(a.open)), uint32(len(a.open) + len(text))}
	if a.open = append(a.open, text...); len(a.open) >= blockBytes {
		a.scratch = a.encoder.EncodeAll(a.open, a.scratch[:0])
		a.blocks, a.open = append(a.blocks, slices.Clone(a.scratch)), a.open[:0]
	}
	return at
}

// putOnce gives equal texts the same extent.
func (a *archive) putOnce(text []byte) extent {
	sum := sha256.Sum256(text)
	at, known := a.bodies[[16]byte(sum[:])]
	if !known {
		at = a.put(text)
		a.bodies[[16]byte(sum[:])] = at
	}
	return at
}

// get returns a part of a whole block, so whoever keeps it for long must clone it.
func (a *archive) get(at extent) string {
	if int(at.block) == len(a.blocks) {
		return string(a.open[at.start:at.end])
	}
	i := slices.IndexFunc(a.cache, func(b plainBlock) bool { return b.number == at.block })
	if i < 0 {
		var err error
		if a.scratch, err = a.decoder.DecodeAll(a.blocks[at.block], a.scratch[:0]); err != nil {
			panic("compare: a block does not decompress: " + err.Error())
		}
		i = min(len(a.cache), cachedBlocks-1)
		a.cache = append(a.cache[:i], plainBlock{at.block, string(a.scratch)})
	}
	block := a.cache[i]
	copy(a.cache[1:], a.cache[:i])
	a.cache[0] = block
	return block.text[at.start:at.end]
}

// hash extends the hash h by a text.
func (a *archive) hash(h uint64, text string) uint64 { return mix(h, maphash.String(a.seed, text)) }

// mix extends the hash h by a number. Its results may be added up to hash a set.
func mix(h, n uint64) uint64 {
	h = (h^h>>29)*0x9e3779b97f4a7c15 + n + 1
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return h ^ h>>32
}
