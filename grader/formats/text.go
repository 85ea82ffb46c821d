package formats

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// text is a file's content, decompressed and without its byte order mark.
type text struct {
	io.Reader
	io.Closer
	fallback unmarked
}

// unmarked is the transformer for text with no byte order mark. It changes nothing.
type unmarked struct {
	transform.NopResetter
	used bool
}

func (u *unmarked) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	u.used = true
	return transform.Nop.Transform(dst, src, atEOF)
}

// decoded reports, once reading has begun, whether a byte order mark settled the encoding.
func (t *text) decoded() bool { return !t.fallback.used }

func (f *File) text() (*text, error) {
	raw, err := f.open()
	if err != nil {
		return nil, err
	}
	plain, err := decompressed(raw, f.limits)
	if err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	t := &text{Closer: raw}
	t.Reader = transform.NewReader(plain, unicode.BOMOverride(&t.fallback))
	return t, nil
}

const gzipMagic = "\x1f\x8b"

// IsCompressed reports whether a file would be decompressed for reading.
func IsCompressed(file io.ReaderAt) bool {
	magic := make([]byte, len(zipMagic))
	n, _ := file.ReadAt(magic, 0)
	return strings.HasPrefix(string(magic[:n]), gzipMagic) || string(magic[:n]) == zipMagic
}

func decompressed(raw io.Reader, l limits) (io.Reader, error) {
	stored := &counter{r: raw, limit: l.fileBytes}
	buffered := bufio.NewReaderSize(stored, 32<<10)
	magic, err := buffered.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) != gzipMagic {
		return buffered, nil
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, brokenGzip(err, stored.read)
	}
	return &inflater{counter{r: unzipped, limit: l.fileBytes}, stored, l}, nil
}

// counter fails once more than limit bytes have passed.
type counter struct {
	r           io.Reader
	read, limit int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.read += int64(n)
	if c.read > c.limit {
		return 0, tooLarge("the file", c.limit)
	}
	return n, err
}

type inflater struct {
	plain  counter
	stored *counter
	limits limits
}

func (i *inflater) Read(p []byte) (int, error) {
	n, err := i.plain.Read(p)
	if i.plain.read > max(i.limits.freeBytes, i.limits.ratio*i.stored.read) {
		return 0, limitError(fmt.Sprintf("the gzip data expands more than the limit of %d times; decompress it first", i.limits.ratio))
	}
	return n, brokenGzip(err, i.stored.read)
}

// brokenGzip does not wrap io.ErrUnexpectedEOF, which a decoder would take for the end of its text.
func brokenGzip(err error, offset int64) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the gzip data is cut short after %d bytes", offset)
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return fmt.Errorf("the gzip data is broken within its first %d bytes: %w", offset, err)
	}
	return err
}
