package linemap

import (
	"iter"
	"math/bits"
	"strconv"
)

// MaxLine is the highest number that a line may have.
const MaxLine = 2_000_000

// A Set holds line n in bit n%8 of byte n/8. In JSON it is those bytes in base64.
type Set []byte

// Add adds a line from 1 to MaxLine.
func (s *Set) Add(line int) {
	s.grow(line/8 + 1)
	(*s)[line/8] |= 1 << (line % 8)
}

func (s *Set) grow(size int) {
	if size > len(*s) {
		*s = append(*s, make([]byte, size-len(*s))...)
	}
}

// Unite adds the lines of another set.
func (s *Set) Unite(other Set) {
	s.grow(len(other))
	for i, b := range other {
		(*s)[i] |= b
	}
}

// Has reports whether the set holds a line.
func (s Set) Has(line int) bool { return line >= 0 && s.byteAt(line/8)&(1<<(line%8)) != 0 }

func (s Set) byteAt(i int) byte {
	if i >= len(s) {
		return 0
	}
	return s[i]
}

// Within returns the lines that are also in another set.
func (s Set) Within(other Set) Set { return s.masked(other, 0) }

// Without returns the lines that are not in another set.
func (s Set) Without(other Set) Set { return s.masked(other, 0xff) }

func (s Set) masked(other Set, flip byte) Set {
	kept := make(Set, len(s))
	for i, b := range s {
		kept[i] = b & (other.byteAt(i) ^ flip)
	}
	return kept
}

// Count returns the number of lines.
func (s Set) Count() (n int64) {
	for _, b := range s {
		n += int64(bits.OnesCount8(b))
	}
	return n
}

// Ranges gives the runs of lines, in order.
func (s Set) Ranges() iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for line := 0; line < 8*len(s); line++ {
			if !s.Has(line) {
				continue
			}
			first := line
			for s.Has(line + 1) {
				line++
			}
			if !yield(Range{first, line}) {
				return
			}
		}
	}
}

// A Range is a first and a last line.
type Range [2]int

// String reads "7" or "7-9".
func (r Range) String() string {
	if r[0] == r[1] {
		return strconv.Itoa(r[0])
	}
	return strconv.Itoa(r[0]) + "-" + strconv.Itoa(r[1])
}
