package mask

import "strings"

// Marker stands where a secret was.
const Marker = "[masked]"

// Text replaces each secret in s by Marker. Masking the result again changes nothing, even after
// it was cut short and ended with "…" or with "… #" and a hexadecimal digest.
func Text(s string) string { return replace(s, false) }

// Detail is Text for what no key is taken of. It leaves the scheme of a quoted credential, such as
// 'Bearer', which is often what a test compares.
func Detail(s string) string { return replace(s, true) }

func replace(s string, showsSchemes bool) string {
	for {
		body, tail := splitEllipsis(s)
		masked, changed := text{body, tail != "", showsSchemes}.pass()
		if !changed {
			return s
		}
		// A marker can give its neighbor the boundary that a rule was waiting for.
		s = masked + tail
	}
}

func splitEllipsis(s string) (body, tail string) {
	body, cut := strings.CutSuffix(s, "…")
	if !cut {
		body, cut = strings.CutSuffix(s[:hexDigit.runBack(s, len(s), len(s))], "… #")
	}
	if !cut {
		return s, ""
	}
	return body, s[len(body):]
}

// text is what the rules look at. When it was cut, a rule may match only if it would have
// matched however the text went on.
type text struct {
	s                 string
	cut, showsSchemes bool
}

// span is where a secret lies. The zero span is no secret.
type span struct{ start, end int }

func (s span) found() bool { return s.end > s.start }

func (t text) pass() (masked string, changed bool) {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(t.s); {
		secret, next := t.secretAt(i)
		if secret.found() && secret.start >= copied && !t.masked(secret.start) {
			out.WriteString(t.s[copied:secret.start])
			out.WriteString(Marker)
			copied, next = secret.end, max(next, secret.end)
		}
		i = next
	}
	if copied == 0 {
		return "", false
	}
	return out.String() + t.s[copied:], true
}

// secretAt applies the rules that the byte at i can set off, and says where to look next.
func (t text) secretAt(i int) (secret span, next int) {
	c := t.s[i]
	if alphanumeric.has(c) {
		end := alphanumeric.run(t.s, i)
		return t.word(i, end), end
	}
	switch c {
	case ':', '=':
		if strings.HasPrefix(t.s[i:], "://") {
			return t.userInfo(i + len("://")), i + 1
		}
		secret = t.assignment(i)
		if !secret.found() {
			secret = t.weaklyNamed(i)
		}
	case ',', '&':
		secret = t.weaklyNamed(i)
	case '$':
		secret = t.passwordHash(i)
	case '@':
		secret = t.dataSource(i)
	case '<':
		secret = t.element(i)
	case '-':
		secret = t.privateKey(i)
		if !secret.found() {
			secret = t.flag(i)
		}
	case '\\', '%':
		return t.weaklyNamed(i), i + t.escapeLength(i)
	}
	return secret, i + 1
}

func (t text) word(start, end int) span {
	word := t.s[start:end]
	switch {
	case digit.has(word[0]):
		return t.number(start, end)
	case len(word) >= 4 && upper.has(word[0]) && upper.has(word[1]) && digit.has(word[2]) && digit.has(word[3]):
		return t.iban(start)
	case len(word) == 6 && strings.EqualFold(word, "bearer"):
		return t.bearer(end)
	case len(word) == 5 && strings.EqualFold(word, "basic"):
		return t.basic(end)
	}
	return t.issuedKey(start, end)
}

// escapeLength steps over \n and %20, so that what follows them starts a word.
func (t text) escapeLength(i int) int {
	switch rest := t.s[i:]; {
	case len(rest) > 1 && rest[0] == '\\' && strings.IndexByte("nrt", rest[1]) >= 0:
		return 2
	case len(rest) > 2 && rest[0] == '%' && (rest[1] == '2' || rest[1] == '3') && hexDigit.has(rest[2]):
		return 3
	}
	return 1
}

// masked reports whether a marker, or what the cut left of one, starts at i.
func (t text) masked(i int) bool {
	return strings.HasPrefix(t.s[i:], Marker) || t.cut && strings.HasPrefix(Marker, t.s[i:])
}

// cutAt reports whether nobody knows what stood at i.
func (t text) cutAt(i int) bool { return t.cut && i >= len(t.s) }

// at returns the byte at i, or 0 outside the text.
func (t text) at(i int) byte {
	if i < 0 || i >= len(t.s) {
		return 0
	}
	return t.s[i]
}
