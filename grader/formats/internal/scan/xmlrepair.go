package scan

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

const (
	// escapeSign stands for ESC, so that StripEscapes can still take out the sequence that it starts.
	escapeSign = "␛"
	// nulSign stands for a raw NUL, so that XML can refuse one that is not part of a text.
	nulSign     = "␀"
	replacement = "\ufffd"
	// longestReference allows for leading zeros, as in &#x0000001B;.
	longestReference = 12
)

// xmlRepair replaces the characters that XML forbids but test output is full of, whether raw or
// as references.
type xmlRepair struct{ transform.NopResetter }

// Transform implements transform.Transformer.
func (xmlRepair) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		size := validPrefix(rest)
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
		written += n
		if n < len(out) {
			return written, read + n, transform.ErrShortDst
		}
		read += size
	}
	return written, read, nil
}

// validPrefix returns the length of the text before the first character that may need repair.
func validPrefix(text []byte) int {
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < utf8.RuneSelf && c != '&' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if r == '&' || forbidden(r) {
			return i
		}
		i += size
	}
	return len(text)
}

// repaired returns what to write for the first size bytes of text.
func repaired(text []byte) (out []byte, size int) {
	r, size := reference(text)
	if size == 0 {
		r, size = utf8.DecodeRune(text)
	}
	switch {
	case r == 0x1b:
		return []byte(escapeSign), size
	case text[0] == 0:
		return []byte(nulSign), size
	case forbidden(r):
		return []byte(replacement), size
	}
	return text[:size], size
}

// reference reads the numeric character reference that starts text, if one does.
func reference(text []byte) (r rune, length int) {
	number, _, closed := bytes.Cut(text[:min(len(text), longestReference)], []byte(";"))
	digits, numeric := bytes.CutPrefix(number, []byte("&#"))
	if !closed || !numeric {
		return 0, 0
	}
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 31)
	if err != nil {
		return 0, 0
	}
	return rune(code), len(number) + 1
}

// forbidden includes utf8.RuneError, which is what invalid UTF-8 decodes to.
func forbidden(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r >= utf8.RuneError && r <= 0xffff
}
