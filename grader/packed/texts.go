package packed

import (
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// Codec compresses blocks. Both functions may use the memory of their first argument.
type Codec struct {
	encode func(into, plain []byte) []byte
	decode func(into, block []byte) ([]byte, error)
}

// Quick returns a codec that is several times as fast as Small, and leaves about twice as much.
func Quick() Codec { return Codec{s2.Encode, s2.Decode} }

// Small returns a codec for one goroutine at a time.
func Small() (Codec, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	if err != nil {
		return Codec{}, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return Codec{
		func(into, plain []byte) []byte { return encoder.EncodeAll(plain, into[:0]) },
		func(into, block []byte) ([]byte, error) { return decoder.DecodeAll(block, into[:0]) },
	}, err
}

// Texts is a compressed list of texts. Neighbors share a block, which is what makes small ones compress well.
// Even reading it is for one goroutine at a time.
type Texts struct {
	codec                    Codec
	blockBytes, cachedBlocks int
	blocks                   [][]byte
	// open is the last block, which is not yet compressed.
	open, scratch []byte
	// cache is nil until a block is decompressed.
	cache []plainBlock
	// large is the last block that was too large for the cache.
	large plainBlock
}

type plainBlock struct {
	number uint32
	text   string
}

// Extent is where a text lies in its list.
type Extent struct{ Block, Start, End uint32 }

// NewTexts returns an empty list. Larger blocks compress better, but cost more for each text that is read out of order.
// It keeps up to cachedBlocks decompressed.
func NewTexts(codec Codec, blockBytes, cachedBlocks int) *Texts {
	return &Texts{codec: codec, blockBytes: blockBytes, cachedBlocks: cachedBlocks}
}

// Size is how many bytes the texts take.
func (s *Texts) Size() int {
	size := len(s.open)
	for _, block := range s.blocks {
		size += len(block)
	}
	return size
}

// Put adds a copy of a text.
func (s *Texts) Put(text []byte) Extent {
	at := Extent{uint32(len(s.blocks)), uint32(len(s.open)), uint32(len(s.open) + len(text))}
	s.open = append(s.open, text...)
	if len(s.open) >= s.blockBytes {
		s.scratch = s.codec.encode(s.scratch[:cap(s.scratch)], s.open)
		s.blocks, s.open = append(s.blocks, slices.Clone(s.scratch)), s.open[:0]
	}
	return at
}

// Get returns a part of a whole block, so whoever keeps it for long must clone it.
func (s *Texts) Get(at Extent) string {
	if int(at.Block) == len(s.blocks) {
		return string(s.open[at.Start:at.End])
	}
	if s.cache == nil {
		s.cache = make([]plainBlock, s.cachedBlocks)
	}
	cached := &s.cache[int(at.Block)%len(s.cache)]
	if s.large.text != "" && s.large.number == at.Block {
		cached = &s.large
	}
	if cached.text == "" || cached.number != at.Block {
		var err error
		if s.scratch, err = s.codec.decode(s.scratch[:cap(s.scratch)], s.blocks[at.Block]); err != nil {
			panic("packed: a block does not decompress: " + err.Error())
		}
		if len(s.scratch) > 4*s.blockBytes {
			cached = &s.large
		}
		*cached = plainBlock{at.Block, string(s.scratch)}
	}
	return cached.text[at.Start:at.End]
}
