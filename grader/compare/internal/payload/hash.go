package payload

import "hash/maphash"

// seed is that of every hash. No result depends on the order of hashes.
var seed = maphash.MakeSeed()

// Hash extends the hash h by each text in turn.
func Hash(h uint64, texts ...string) uint64 {
	for _, text := range texts {
		h = Mix(h, maphash.String(seed, text))
	}
	return h
}

// Mix extends the hash h by a number. Its results may be added up to hash a set.
func Mix(h, n uint64) uint64 {
	h = (h^h>>29)*0x9e3779b97f4a7c15 + n + 1
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return h ^ h>>32
}
