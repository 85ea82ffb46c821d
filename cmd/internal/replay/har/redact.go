package har

import (
	"bytes"
	"encoding/hex"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/security"
)

// headLength is the fewest bytes of a credential that is replaced wherever it stands.
const headLength = 8

// redactor replaces credentials by placeholders, one for each value.
type redactor struct {
	placeholders map[string]string // by value
	names        map[string]bool
	numbered     map[string]int
	// byHead holds the spellings of distinctive values by their first bytes, the longest first.
	byHead map[[headLength]byte][]spelling
	// starts spares most bytes of a body the look into byHead.
	starts [1 << 16]bool
	// plainTokens holds the tokens that requests sent and that are not distinctive.
	plainTokens map[string]bool
	// hasPlain is whether any credential is not distinctive.
	hasPlain bool
}

type spelling struct{ text, placeholder string }

func newRedactor() *redactor {
	return &redactor{
		placeholders: map[string]string{}, names: map[string]bool{}, numbered: map[string]int{},
		byHead: map[[headLength]byte][]spelling{}, plainTokens: map[string]bool{},
	}
}

// distinctive reports whether a value is unlikely to stand anywhere by chance. The password
// "admin" must not turn /admin into a placeholder.
func distinctive(value string) bool {
	notLetter, notDigit := func(r rune) bool { return !unicode.IsLetter(r) }, func(r rune) bool { return !unicode.IsDigit(r) }
	return len(value) >= 20 || len(value) >= headLength && strings.ContainsFunc(value, notLetter) && strings.ContainsFunc(value, notDigit)
}

// learn names a call's credentials. It reports whether its request brought a new one, which an
// earlier answer may have issued under a name that did not give it away.
func (c *redactor) learn(secrets []security.Secret) (late bool) {
	for _, s := range secrets {
		if c.placeholders[s.Value] != "" {
			continue
		}
		placeholder := evidence.Placeholder(c.newName(s.Key))
		c.placeholders[strings.Clone(s.Value)] = placeholder
		if !distinctive(s.Value) {
			c.hasPlain = true
			if s.Sent && !mask.EndsInPass(s.Key) && !mask.MayBePassword(s.Key) {
				c.plainTokens[strings.Clone(s.Value)], late = true, true
			}
			continue
		}
		late = late || s.Sent
		for _, text := range spellingsOf(s.Value) {
			if len(text) < headLength {
				continue
			}
			head := [headLength]byte([]byte(text))
			c.byHead[head] = append(c.byHead[head], spelling{text, placeholder})
			slices.SortStableFunc(c.byHead[head], func(a, b spelling) int { return len(b.text) - len(a.text) })
			c.starts[int(text[0])<<8|int(text[1])] = true
		}
	}
	return late
}

var (
	wordBreak = regexp.MustCompile(`([a-z])([A-Z])`)
	notInName = regexp.MustCompile(`[^A-Z0-9]+`)
)

func (c *redactor) newName(key string) string {
	const longest = 40
	base := strings.Trim(notInName.ReplaceAllString(strings.ToUpper(wordBreak.ReplaceAllString(key, "${1}_$2")), "_"), "_")
	switch {
	case base == "BEARER":
		base = "TOKEN"
	case base == "", len(base) > longest:
		base = "SECRET"
	}
	name := base
	for c.names[name] {
		c.numbered[base]++
		name = base + "_" + strconv.Itoa(c.numbered[base]+1)
	}
	c.names[name] = true
	return name
}

var (
	forMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
	forScript = strings.NewReplacer("&", `\u0026`, "<", `\u003c`, ">", `\u003e`)
)

// spellingsOf returns the ways in which URLs, forms, JSON, XML and SQL write a value.
func spellingsOf(value string) []string {
	quoted, _ := jsontext.AppendQuote(nil, value) // invalid UTF-8 is replaced
	inJSON, inForm := string(quoted[1:len(quoted)-1]), url.QueryEscape(value)
	all := []string{
		strings.Clone(value), inForm, strings.ReplaceAll(inForm, "+", "%20"), url.PathEscape(value), forMarkup.Replace(value),
		inJSON, strings.ReplaceAll(inJSON, "/", `\/`), forScript.Replace(inJSON),
		strings.ReplaceAll(value, "'", "''"), strings.ReplaceAll(inJSON, "'", "''"), hex.EncodeToString([]byte(value)),
	}
	if plain, err := url.PathUnescape(value); err == nil { // as cookies often are
		all = append(all, plain)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// replaceDistinctive replaces the distinctive values that are known. It does not change text.
func (c *redactor) replaceDistinctive(text []byte) []byte {
	var out []byte
	copied := 0
	for i := 0; i+headLength <= len(text); i++ {
		if !c.starts[int(text[i])<<8|int(text[i+1])] {
			continue
		}
		for _, s := range c.byHead[[headLength]byte(text[i:])] {
			if end := i + len(s.text); end <= len(text) && string(text[i:end]) == s.text {
				out = append(append(out, text[copied:i]...), s.placeholder...)
				copied, i = end, end-1
				break
			}
		}
	}
	if copied == 0 {
		return text
	}
	return append(out, text[copied:]...)
}

// tokenField finds a short text under a token's name, in JSON or in JSON within a JSON string.
var tokenField = regexp.MustCompile(`(?i:token|jwt|session|session_?id|api_?key|"sid)\\?"\s*:\s*\\?"([^"\\]{1,19})\\?"`)

// replaceIssuedTokens replaces the plain tokens under a token's name, which is how a service hands them out.
// Without that a replay would ask its user for a token that the service issues.
func (c *redactor) replaceIssuedTokens(text []byte) []byte {
	if len(c.plainTokens) == 0 {
		return text
	}
	return tokenField.ReplaceAllFunc(text, func(field []byte) []byte {
		at := tokenField.FindSubmatchIndex(field)
		if value := field[at[2]:at[3]]; c.plainTokens[string(value)] {
			return slices.Concat(field[:at[2]], []byte(c.placeholders[string(value)]), field[at[3]:])
		}
		return field
	})
}

// keyedValue finds each key with its value, however that is escaped: in JSON, in GraphQL or JSON
// within a JSON string, in a form, in a cookie, in XML, and in a multipart form.
var keyedValue = []struct {
	pattern *regexp.Regexp
	decode  func(string) string
}{
	{regexp.MustCompile(`([\w.\[\]-]+)"?\s*:\s*\[?\s*"((?:[^"\\]|\\.)*)"`), fromJSON},
	{regexp.MustCompile(`(\w+)(?:\\")?\s*:\s*\\"(.*?)\\"`), fromJSON},
	{regexp.MustCompile(`([^?#&=\s"]+)=([^&#\s"]*)`), func(s string) string { return evidence.ParseQuery("v=" + s).Get("v") }},
	{regexp.MustCompile(`([^;=\s]+)=([^;\s]*)`), identity},
	{regexp.MustCompile(`([\w.-]+)=["']([^"']*)["']`), html.UnescapeString},
	{regexp.MustCompile(`<([\w:.-]+)[^<>]*>\s*(?:<!\[CDATA\[)?([^<]*?)(?:\]\]>)?\s*</`), html.UnescapeString},
	{regexp.MustCompile(`name="([^"]*)"\r\n(?:[^\r\n]+\r\n)*\r\n([^\r]*)`), identity},
}

func identity(s string) string { return s }

func fromJSON(s string) string {
	plain, _ := jsontext.AppendUnquote(nil, `"`+s+`"`) // what is not valid equals no credential
	return string(plain)
}

var keyedNumber = regexp.MustCompile(`"([^"\\]*)"\s*:\s*(\d+)\b`)

// replaceAtKeys replaces a call's own credentials where they stand under their keys. That covers the
// short ones, and the spellings that replaceDistinctive does not know.
func (c *redactor) replaceAtKeys(text []byte, own []security.Secret) []byte {
	if len(own) == 0 || !slices.ContainsFunc(own, func(s security.Secret) bool { return bytes.Contains(text, []byte(lastWord(s.Key))) }) {
		return text
	}
	replace := func(pattern *regexp.Regexp, decode func(string) string, quote string) {
		var out []byte
		copied := 0
		for _, at := range pattern.FindAllSubmatchIndex(text, -1) {
			key, value := string(text[at[2]:at[3]]), decode(string(text[at[4]:at[5]]))
			if slices.ContainsFunc(own, func(s security.Secret) bool { return s.Value == value && isKeyOf(s, key) }) {
				out, copied = append(append(out, text[copied:at[4]]...), quote+c.placeholders[value]+quote...), at[5]
			}
		}
		if copied > 0 {
			text = append(out, text[copied:]...)
		}
	}
	for _, notation := range keyedValue {
		replace(notation.pattern, notation.decode, "")
	}
	replace(keyedNumber, identity, `"`)
	return text
}

// isKeyOf reports whether a key is a credential's own, or for a password one that repeats it, such as "confirm".
func isKeyOf(s security.Secret, key string) bool {
	return strings.Contains(key, lastWord(s.Key)) || mask.MayBePassword(s.Key) && repeatsPassword(key)
}

func repeatsPassword(key string) bool {
	word := lastWord(bracketEscapes.Replace(key))
	return word != "" && mask.KindNamed("password."+word) == mask.Password
}

var bracketEscapes = strings.NewReplacer("%5B", "[", "%5b", "[", "%5D", "]", "%5d", "]")

// lastWord returns the part of a key such as user[password] that no escaping changes.
func lastWord(key string) string {
	words := strings.FieldsFunc(key, func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) })
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func (c *redactor) text(s string, own []security.Secret) string {
	return string(c.replaceDistinctive(c.replaceAtKeys([]byte(s), own)))
}

func (c *redactor) message(m evidence.Message, own []security.Secret) evidence.Message {
	out := evidence.Message{Header: make(http.Header, len(m.Header)), Body: c.replaceIssuedTokens(c.replaceDistinctive(c.replaceAtKeys(m.Body, own))), BodyKnown: m.BodyKnown}
	for name, values := range m.Header {
		for _, value := range values {
			out.Header[name] = append(out.Header[name], c.header(name, value, own))
		}
	}
	return out
}

func (c *redactor) header(name, value string, own []security.Secret) string {
	trimmed := strings.TrimSpace(value)
	scheme, rest, _ := strings.Cut(trimmed, " ")
	for _, s := range own {
		switch {
		case s.Key == name && s.Value == trimmed:
			return c.placeholders[s.Value]
		case s.Key == scheme && s.Value == strings.TrimSpace(rest):
			return scheme + " " + c.placeholders[s.Value]
		}
	}
	return c.text(value, own)
}
