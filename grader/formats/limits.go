package formats

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"shipgrade/grader"
)

// MaxFileBytes is the most that one file may hold, before or after decompression.
const MaxFileBytes = 8 << 30

type limits struct {
	fileBytes int64
	// Past freeBytes of text, gzip may give at most ratio bytes for each one it reads.
	freeBytes, ratio  int64
	tokenBytes        int64
	depth             int
	measurementsBytes int64
	listLength        int64
}

func standardLimits() limits {
	return limits{
		fileBytes: MaxFileBytes, freeBytes: 64 << 20, ratio: 300,
		tokenBytes: 64 << 20, depth: 200,
		measurementsBytes: 256 << 20, listLength: grader.MaxFindings,
	}
}

// limitError says which limit a file went past.
type limitError string

func (e limitError) Error() string { return string(e) }

func tooLarge(what string, limit int64) error {
	return limitError(fmt.Sprintf("%s is larger than the limit of %s", what, humanize.IBytes(uint64(limit))))
}

func (l limits) tooDeep() error {
	return limitError(fmt.Sprintf("the nesting is deeper than the limit of %d levels", l.depth))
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
		return 0, tooLarge("a single tag, text or value", g.limit)
	}
	n, err := g.r.Read(p[:min(int64(len(p)), room)])
	g.read += int64(n)
	return n, err
}
