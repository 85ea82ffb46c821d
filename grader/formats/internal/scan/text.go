package scan

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/transform"
)

// Text is a file's content, decompressed and without its byte order mark.
type Text struct {
	io.Reader
	fallback noBOM
}

// noBOM is the transformer for text with no byte order mark. It changes nothing.
type noBOM struct {
	transform.NopResetter
	used bool
}

func (u *noBOM) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	u.used = true
	return transform.Nop.Transform(dst, src, atEOF)
}

// decoded reports, once reading has begun, whether a byte order mark settled the encoding.
func (t *Text) decoded() bool { return !t.fallback.used }

// GzipMagic starts gzip data.
const GzipMagic = "\x1f\x8b"

// Decompressed returns the bytes of raw, after gunzip if they are gzip data.
func Decompressed(raw io.Reader, l Limits) (io.Reader, error) {
	stored := &limitedReader{r: raw, limit: l.FileBytes}
	buffered := bufio.NewReaderSize(stored, 32<<10)
	magic, err := buffered.Peek(len(GzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) != GzipMagic {
		return buffered, nil
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, brokenGzip(err, stored.read)
	}
	return &inflater{limitedReader{r: unzipped, limit: l.FileBytes}, stored, l}, nil
}

// ReadLimited is io.ReadAll, but fails once more than limit bytes have passed.
func ReadLimited(r io.Reader, limit int64) ([]byte, error) {
	return io.ReadAll(&limitedReader{r: r, limit: limit})
}

// limitedReader fails once more than limit bytes have passed.
type limitedReader struct {
	r           io.Reader
	read, limit int64
}

func (c *limitedReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.read += int64(n)
	if c.read > c.limit {
		return 0, TooLarge("the file", c.limit)
	}
	return n, err
}

type inflater struct {
	plain  limitedReader
	stored *limitedReader
	limits Limits
}

func (i *inflater) Read(p []byte) (int, error) {
	n, err := i.plain.Read(p)
	if i.plain.read > max(i.limits.FreeBytes, i.limits.Ratio*i.stored.read) {
		return 0, LimitError(fmt.Sprintf("the gzip data expands more than the limit of %d times; decompress it first", i.limits.Ratio))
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
