package formats

import (
	"bytes"
	"strconv"

	"golang.org/x/text/transform"
)

const (
	// escapeSign stands for ESC, so that plainText can still take out the sequence that it starts.
	escapeSign  = "␛"
	replacement = "\ufffd"
	// longestReference allows for leading zeros, as in &#x0000001B;.
	longestReference = 12
)

// xmlRepair replaces the characters that XML forbids but test output is full of, whether raw or
// as references. A raw NUL stays an error: a run of them is how a crash leaves a hole in a file.
type xmlRepair struct{ transform.NopResetter }

// Transform implements transform.Transformer.
func (xmlRepair) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		size := harmless(rest)
		out := rest[:size]
		if size == 0 {
			if len(rest) < longestReference && !atEOF {
				return written, read, transform.ErrShortSrc
			}
			out, size = repaired(rest)
			if len(out) > len(dst)-written {
				return written, read, transform.ErrShortDst
			}
		}
		n := copy(dst[written:], out)
		if written += n; n < len(out) {
			return written, read + n, transform.ErrShortDst
		}
		read += size
	}
	return written, read, nil
}

// harmless returns the length of the text before the first byte that may need repair.
func harmless(text []byte) int {
	for i, c := range text {
		if c == '&' || c == 0xef || c < ' ' && forbidden(uint64(c)) {
			return i
		}
	}
	return len(text)
}

// repaired returns what to write for the first size bytes of text.
func repaired(text []byte) (out []byte, size int) {
	code, size := uint64(text[0]), 1
	if bytes.HasPrefix(text, []byte("\ufffe")) || bytes.HasPrefix(text, []byte("\uffff")) {
		code, size = 0xffff, 3
	} else if referred, length := reference(text); length > 0 {
		code, size = referred, length
	}
	switch {
	case code == 0x1b:
		return []byte(escapeSign), size
	case forbidden(code) && text[0] != 0:
		return []byte(replacement), size
	}
	return text[:size], size
}

// reference reads the numeric character reference that starts text, if one does.
func reference(text []byte) (code uint64, length int) {
	number, _, closed := bytes.Cut(text[:min(len(text), longestReference)], []byte(";"))
	digits, numeric := bytes.CutPrefix(number, []byte("&#"))
	if !closed || !numeric {
		return 0, 0
	}
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 32)
	if err != nil {
		return 0, 0
	}
	return code, len(number) + 1
}

func forbidden(code uint64) bool {
	return code < ' ' && code != '\t' && code != '\n' && code != '\r' || code == 0xfffe || code == 0xffff
}
