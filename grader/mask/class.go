package mask

// A class is a set of bytes.
type class [256]bool

const (
	digits        = "0123456789"
	uppers        = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowers        = "abcdefghijklmnopqrstuvwxyz"
	alphanumerics = digits + uppers + lowers
	spaces        = " \t\r\n"
)

var (
	digit        = only(digits)
	hexDigit     = only(digits + "abcdefABCDEF")
	upper        = only(uppers)
	lower        = only(lowers)
	letter       = only(uppers + lowers)
	alphanumeric = only(alphanumerics)
	blank        = only(" \t")
	backslash    = only(`\`)
	quote        = only(`"'` + "`")
	operator     = only(":=>")
	nameByte     = only(alphanumerics + "_-")
	keyByte      = only(alphanumerics + "_-.")
	fieldByte    = only(alphanumerics + "_-.[]%$")
	base64Byte   = only(alphanumerics + "+/")
	tokenByte    = only(alphanumerics + "_-.~+/|:")
	valueByte    = allBut(spaces + `"'&;<\` + "`")
	urlByte      = allBut(spaces + `"'<>`)
	lineByte     = allBut("\r\n")
)

func only(members string) *class {
	var c class
	for i := range len(members) {
		c[members[i]] = true
	}
	return &c
}

func allBut(others string) *class {
	c := only(others)
	for i := range c {
		c[i] = !c[i]
	}
	return c
}

func (c *class) has(b byte) bool { return c[b] }

// run returns the end of the run of members that starts at i.
func (c *class) run(s string, i int) int {
	for i < len(s) && c[s[i]] {
		i++
	}
	return i
}

// runBack returns the start of the run of at most limit members that ends at end.
func (c *class) runBack(s string, end, limit int) int {
	i := end
	for i > 0 && end-i < limit && c[s[i-1]] {
		i--
	}
	return i
}

func (c *class) all(s string) bool { return c.run(s, 0) == len(s) }

func (c *class) occursIn(s string) bool {
	for i := range len(s) {
		if c[s[i]] {
			return true
		}
	}
	return false
}

// lookahead bounds a look that may come to nothing, so that no text takes quadratic time.
const lookahead = 512

// withLookahead returns the text up to lookahead bytes past i.
func (t text) withLookahead(i int) string { return t.s[:min(len(t.s), i+lookahead)] }
