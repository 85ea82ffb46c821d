package scan

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"shipgrade/grader"
)

// MaxFileBytes is the most that one file may hold, before or after decompression.
const MaxFileBytes = 8 << 30

// Limits bound the memory and the work that reading one file takes.
type Limits struct {
	FileBytes int64
	// Past FreeBytes of text, gzip may give at most Ratio bytes for each one it reads.
	FreeBytes, Ratio int64
	// TokenBytes is for one tag, value, line or record.
	TokenBytes int64
	Depth      int
	// DocumentBytes is for a document that is decoded whole.
	DocumentBytes int64
	// ListLength is for the results that a reader holds at once.
	ListLength int64
}

// DefaultLimits are those that the manual states.
func DefaultLimits() Limits {
	return Limits{
		FileBytes: MaxFileBytes, FreeBytes: 64 << 20, Ratio: 300,
		TokenBytes: 64 << 20, Depth: 200,
		DocumentBytes: 256 << 20, ListLength: grader.MaxFindings,
	}
}

// LimitError says which limit a file went past.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// TooLarge is the error for something of more than limit bytes.
func TooLarge(what string, limit int64) error {
	return LimitError(fmt.Sprintf("%s is larger than the limit of %s", what, humanize.IBytes(uint64(limit))))
}

func (l Limits) tooDeep() error {
	return LimitError(fmt.Sprintf("the nesting is deeper than the limit of %d levels", l.Depth))
}

// tokenGuard keeps a decoder from buffering a token of any size. The decoder's user sets start
// to the decoder's offset after each token.
type tokenGuard struct {
	r                  io.Reader
	limit, start, read int64
}

func (g *tokenGuard) Read(p []byte) (int, error) {
	// A decoder may need the byte after a token to see that the token has ended.
	room := g.start + g.limit + 1 - g.read
	if room <= 0 {
		return 0, TooLarge("a single tag, text or value", g.limit)
	}
	n, err := g.r.Read(p[:min(int64(len(p)), room)])
	g.read += int64(n)
	return n, err
}
