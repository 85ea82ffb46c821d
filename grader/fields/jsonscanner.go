package fields

import "iter"

// JSONScanner finds the punctuation of a JSON text that arrives in pieces, without parsing it.
// Its zero value is at the start of a text.
type JSONScanner struct{ inString, escaped bool }

// Punctuation yields the index and the byte of each comma, colon, brace and bracket of the next
// piece that is outside a string.
func (s *JSONScanner) Punctuation(piece []byte) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		for i, c := range piece {
			switch {
			case s.escaped:
				s.escaped = false
			case c == '"':
				s.inString = !s.inString
			case s.inString:
				s.escaped = c == '\\'
			case c == ',', c == ':', c == '{', c == '[', c == '}', c == ']':
				if !yield(i, c) {
					return
				}
			}
		}
	}
}
