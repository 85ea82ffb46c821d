package mask

import (
	"regexp"
	"slices"
	"strings"
)

// assignment finds the value of a secret key, given the ':' or '=' between them.
func (t text) assignment(i int) span {
	key := t.keyBefore(i)
	name, end := t.s[key.start:key.end], operator.run(t.withLookahead(i), i)
	if !key.found() && t.at(i-1) != ']' || strings.HasPrefix(t.s[i:], "::") {
		return span{}
	}
	start := blank.run(t.s, end)
	if strings.EqualFold(name, "name") || strings.EqualFold(name, "key") {
		return t.namedValue(start)
	}
	kind := secrecyOf(name)
	if kind == public && t.s[i] == '=' && (t.at(i-1) == ']' || escapesBracket(t.s[max(i-3, 0):])) {
		// A form's nested name, such as user[password][first].
		key = span{fieldByte.runBack(t.s, i, maxKeyBytes), i}
		kind = secrecyOf(t.s[key.start:key.end])
	}
	// A path such as auth/token heads a sentence.
	if kind == public || t.s[i] == ':' && t.at(key.start-1) == '/' {
		return span{}
	}
	tight := t.s[i] == '=' && (key.end == i || t.s[key.end:i] == "]") && start == i+1
	if tight && kind == ambiguous {
		kind = secret
	}
	return t.value(start, kind, tight)
}

// keyBefore allows for the ways to close a key: password, "password", \"password\", ['password'].
func (t text) keyBefore(i int) span {
	end := blank.runBack(t.s, i, maxKeyBytes)
	if t.at(end-1) == ']' {
		end--
	}
	if quote.has(t.at(end - 1)) {
		end = backslash.runBack(t.s, end-1, maxKeyBytes)
	}
	return span{keyByte.runBack(t.s, end, maxKeyBytes), end}
}

// value finds a secret key's value. Unless it is sure to be one, it may be the start of a sentence.
func (t text) value(start int, kind secrecy, sure bool) span {
	if t.masked(start) {
		return span{}
	}
	if t.at(start) == '[' {
		start++
	}
	if t.at(start) == 'b' && t.at(start+1) == '\'' {
		start++
	}
	if inner, ok := t.quoted(start); ok {
		return t.afterScheme(inner, kind)
	}
	switch value := t.bare(start); {
	case kind == cookie:
		return t.cookies(start)
	case kind == authorization:
		return t.credentials(value)
	case t.at(start) == '{' && !sure, t.ordinary(value), t.at(start) == 'b' && t.cutAt(start+1):
		return span{}
	case sure, Generated(t.s[value.start:value.end]), kind == secret && !t.startsSentence(value):
		return t.whole(value)
	}
	return span{}
}

// afterScheme leaves out of a quoted value the scheme that it starts with. Any but Bearer may be a
// weak password, unless the key is Authorization.
func (t text) afterScheme(value span, kind secrecy) span {
	if !t.showsSchemes || !value.found() {
		return value
	}
	end := letter.run(t.s[:value.end], value.start)
	word, schemes := strings.ToLower(t.s[value.start:end]), []string{"bearer"}
	if kind == authorization {
		schemes = plainSchemes
	}
	for _, scheme := range schemes {
		if word == scheme && (end == value.end || t.s[end] == ' ') || t.cutAt(end) && strings.HasPrefix(scheme, word) {
			return span{blank.run(t.s[:value.end], end), value.end}
		}
	}
	return value
}

// plainSchemes are followed by one token.
var plainSchemes = []string{"bearer", "basic", "token", "apikey", "negotiate", "ntlm"}

// quoted returns what lies between a quote at i and its partner, which is escaped as deeply.
func (t text) quoted(i int) (inner span, ok bool) {
	open := backslash.run(t.s, i)
	if !quote.has(t.at(open)) {
		return span{}, false
	}
	depth, end := open-i, open+1
	for ; end < len(t.s) && lineByte.has(t.s[end]); end++ {
		if t.s[end] == t.s[open] && (end-backslash.runBack(t.s, end, end))%(2*depth+2) <= depth {
			break
		}
	}
	return span{open + 1, backslash.runBack(t.s, end, end)}, true
}

// bare returns an unquoted value, or of a very long one as much as it takes to judge it.
func (t text) bare(start int) span {
	return t.trimmed(start, valueByte.run(t.withLookahead(start), start))
}

// whole returns all of a bare value that was judged a secret.
func (t text) whole(value span) span {
	if !value.found() {
		return span{}
	}
	return t.trimmed(value.start, valueByte.run(t.s, value.end))
}

// trimmed leaves out the punctuation of the text around a value.
func (t text) trimmed(start, end int) span {
	return span{start, start + len(strings.TrimRight(t.s[start:end], ".,:)]}>"))}
}

// startsSentence reports whether the value is a word followed by another that is not a key.
func (t text) startsSentence(value span) bool {
	if !letter.all(t.s[value.start:value.end]) {
		return false
	}
	next := blank.run(t.s, value.end)
	end := nameByte.run(t.s, next)
	return t.cutAt(next) || next > value.end && end > next && t.s[next] != '-' && !operator.has(t.at(end))
}

const cookiePair = `[^\s=;"'\\]+=(?:"[^"\s]*"|[^\s;"'\\]*)`

var cookieList = regexp.MustCompile(`^` + cookiePair + `(?:; ?` + cookiePair + `)*`)

func (t text) cookies(start int) span {
	if first := t.bare(start); strings.IndexByte(t.s[first.start:first.end], '=') < 1 {
		return span{}
	}
	return span{start, start + len(cookieList.FindString(t.s[start:]))}
}

// credentials finds the secret in an Authorization value, given its first word.
func (t text) credentials(first span) span {
	second := t.bare(blank.run(t.s, first.end))
	scheme, value := strings.ToLower(t.s[first.start:first.end]), t.s[second.start:second.end]
	switch {
	case slices.Contains([]string{"digest", "oauth", "hawk", "signature"}, scheme):
		if strings.Contains(value, "=") {
			return span{second.start, lineByte.run(t.s, second.start)}
		}
	case slices.Contains(plainSchemes, scheme):
		if !t.ordinary(second) && !t.startsSentence(second) {
			return t.whole(second)
		}
	}
	if Generated(scheme) {
		return t.whole(first)
	}
	if Generated(value) {
		return t.whole(second)
	}
	return span{}
}

var nameThenValue = regexp.MustCompile(`^\\*["'][\s,]*\\*["']?[Vv]alue\\*["']?\s*[:=]\s*`)

// nameThenPart ends the headers of a multipart form's field, whose line breaks may be escaped.
var nameThenPart = regexp.MustCompile(`^\\*"(?:(?:\r?\n|\\r\\n)(?i:content-)[^\r\n\\]*)*(?:\r?\n|\\r\\n){2}`)

// namedValue finds the secret in name="password" value="…", in its JSON form, and in a multipart form.
func (t text) namedValue(start int) span {
	open := backslash.run(t.s, start)
	if !quote.has(t.at(open)) {
		return span{}
	}
	end := fieldByte.run(t.s, open+1)
	if secrecyOf(t.s[open+1:end]) == public {
		return span{}
	}
	if headers := nameThenPart.FindString(t.withLookahead(end)[end:]); headers != "" {
		start = end + len(headers)
		line, _, _ := strings.Cut(t.s[start:lineByte.run(t.s, start)], `\r\n`)
		return span{start, start + len(line)}
	}
	between := nameThenValue.FindString(t.withLookahead(end)[end:])
	if between == "" {
		return span{}
	}
	inner, _ := t.quoted(end + len(between))
	return inner
}

// element finds the text of <password>…</password>, given its '<'.
func (t text) element(i int) span {
	end := keyByte.run(t.s, i+1)
	if t.at(end) == ':' {
		end = keyByte.run(t.s, end+1)
	}
	if secrecyOf(t.s[i+1:end]) == public {
		return span{}
	}
	closing := strings.IndexAny(t.s[end:], "<>")
	if closing < 0 || t.s[end+closing] == '<' || t.s[end+closing-1] == '/' {
		return span{}
	}
	start := end + closing + 1
	if strings.HasPrefix(t.s[start:], "<![CDATA[") {
		start += len("<![CDATA[")
		return span{start, start + strings.Index(t.withLookahead(start)[start:], "]]></")}
	}
	length := strings.IndexByte(t.s[start:], '<')
	if length < 0 || t.at(start+length+1) != '/' {
		return span{}
	}
	return span{start, start + length}
}

// flag finds the argument of --password, and the password in curl's -u user:password.
func (t text) flag(i int) span {
	if nameByte.has(t.at(i - 1)) {
		return span{}
	}
	end := nameByte.run(t.s, i)
	name, start := t.s[i:end], blank.run(t.s, end)
	if start == end || t.at(start) == '-' || operator.has(t.at(start)) {
		return span{}
	}
	if name == "-u" || name == "--user" {
		if quote.has(t.at(start)) {
			start++
		}
		if colon := keyByte.run(t.s, start); t.at(colon) == ':' && !t.masked(colon+1) {
			return t.whole(t.bare(colon + 1))
		}
	}
	if kind := secrecyOf(name); kind != public {
		return t.value(start, kind, kind == secret)
	}
	return span{}
}
