package mask

import (
	"regexp"
	"slices"
	"strings"
)

// weakSeparators stand between a key and its value in a tuple, in escaped HTML and in an escaped URL.
var weakSeparators = []string{", ", ",", "&quot;:&quot;", "&quot;: &quot;", "&#34;:&#34;", "%3D", "%3d", "%22%3A%22"}

var (
	// vagueNames name a secret only some of the time, and queryNames only in a query string.
	vagueNames = []string{"auth", "jwt", "pass", "session", "sid"}
	queryNames = []string{"key", "appkey", "code", "ticket"}
)

// weaklyNamed finds a value whose key, which ends at i, is too vague or too loosely tied to it
// to be trusted alone. The value must be long and look generated.
func (t text) weaklyNamed(i int) span {
	const shortest = 16
	start := t.afterWeakKey(i)
	if start == 0 {
		return span{}
	}
	start = quote.run(t.withLookahead(start), start)
	if head := t.s[start:tokenByte.run(t.withLookahead(start), start)]; len(head) < shortest || !looksRandom(head) {
		return span{}
	}
	return t.whole(t.bare(start))
}

// looksRandom is stricter than Generated, which a long name in code would pass.
func looksRandom(value string) bool {
	const shortestRun = 12
	for i := 0; i < len(value); i++ {
		start := i
		i = alphanumeric.run(value, i)
		if i-start >= shortestRun && digit.occursIn(value[start:i]) {
			return true
		}
	}
	return false
}

// afterWeakKey returns where the value starts, or 0.
func (t text) afterWeakKey(i int) int {
	if c := t.s[i]; c == '=' || c == ':' {
		key := t.keyBefore(i)
		is := func(name string) bool { return strings.EqualFold(name, t.s[key.start:key.end]) }
		inQuery := c == '=' && (t.at(key.start-1) == '?' || t.at(key.start-1) == '&')
		if t.at(key.start-1) != '/' && slices.ContainsFunc(vagueNames, is) || inQuery && slices.ContainsFunc(queryNames, is) {
			return blank.run(t.s, i+1)
		}
		return 0
	}
	for _, link := range weakSeparators {
		if !strings.HasPrefix(t.s[i:], link) || link[0] == ',' && !quote.has(t.at(i-1)) {
			continue
		}
		if key := t.keyBefore(i); SecretName(t.s[key.start:key.end]) {
			return i + len(link)
		}
	}
	return 0
}

var passwordHash = regexp.MustCompile(`^\$(?:2[abxy]\$\d\d\$|(?:argon2(?:id?|d)|scrypt|pbkdf2[\w-]*)\$)[\w./+=,$-]{20,}`)

// passwordHash finds a hash of bcrypt, Argon2, scrypt or PBKDF2 that starts at i.
func (t text) passwordHash(i int) span {
	if strings.IndexByte("2asp", t.at(i+1)) < 0 {
		return span{}
	}
	return span{i, i + len(passwordHash.FindString(t.withLookahead(i)[i:]))}
}
