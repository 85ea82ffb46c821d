package mask

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"strings"
)

// bearer finds the token after the word Bearer, which ends at i.
func (t text) bearer(i int) span {
	start := blank.run(t.s, i)
	if start == i {
		return span{}
	}
	token := strings.TrimRight(t.s[start:tokenByte.run(t.s, start)], ".:")
	if len(token) < 6 || letter.all(token) && !Generated(token) {
		return span{}
	}
	return span{start, t.padded(start + len(token))}
}

// basic finds user:password in base64 after the word Basic, which ends at i.
func (t text) basic(i int) span {
	start := blank.run(t.s, i)
	if start == i {
		return span{}
	}
	end := base64Byte.run(t.s, start)
	if end-start < 7 {
		return span{}
	}
	// A stray last character is an error, but what precedes it is still decoded.
	plain, _ := base64.RawStdEncoding.DecodeString(t.s[start:end])
	colon := bytes.IndexByte(plain, ':')
	if colon < 0 || bytes.ContainsFunc(plain[:min(len(plain), max(colon, 5))], func(r rune) bool { return r < ' ' || r > '~' }) {
		return span{}
	}
	return span{start, t.padded(end)}
}

func (t text) padded(end int) int {
	for t.at(end) == '=' {
		end++
	}
	return end
}

// userInfo finds the password, or a token in place of the user, in a URL whose authority starts at i.
func (t text) userInfo(i int) span {
	rest := t.s[i:urlByte.run(t.withLookahead(i), i)]
	end := strings.IndexAny(rest, ":@/?#[")
	switch {
	case end < 0:
		return span{}
	case rest[end] == '@' && end >= 16 && Generated(rest[:end]):
		return span{i, i + end}
	case rest[end] != ':':
		return span{}
	}
	password := rest[end+1:]
	at := strings.IndexByte(password, '@')
	port := digit.run(password, 0)
	if at < 0 || port > 0 && strings.IndexByte("/?,", password[port]) >= 0 {
		return span{}
	}
	// People leave an @ in a password unescaped, so the host starts after the last one.
	host, _, _ := strings.Cut(password[at:], "/")
	start := i + end + 1
	return span{start, start + at + strings.LastIndexByte(host, '@')}
}

// dataSource finds the password in user:password@tcp(host), given its '@'.
func (t text) dataSource(i int) span {
	if !strings.HasPrefix(t.s[i:], "@tcp(") && !strings.HasPrefix(t.s[i:], "@unix(") {
		return span{}
	}
	start := urlByte.runBack(t.s, i, lookahead)
	colon := strings.IndexByte(t.s[start:i], ':')
	if colon < 0 || t.at(start+colon+1) == '/' {
		return span{}
	}
	return span{start + colon + 1, i}
}

var privateKeyBlock = regexp.MustCompile(`^-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?s:.*?)(?:-----END [A-Z0-9 ]*-----|$)`)

// privateKey finds a PEM block that starts at i. One with no end runs to the end of the text.
func (t text) privateKey(i int) span {
	if !strings.HasPrefix(t.s[i:], "-----BEGIN ") {
		return span{}
	}
	return span{i, i + len(privateKeyBlock.FindString(t.s[i:]))}
}

// issuedKey finds a key by the prefix that its issuer gives it, given its first word.
func (t text) issuedKey(start, end int) span {
	word := t.s[start:end]
	if len(word) >= 4 {
		switch head := word[:4]; {
		case (head == "AKIA" || head == "ASIA") && len(word) >= 20 && !lower.occursIn(word[:20]):
			return span{start, end}
		case head == "AIza":
			return t.keyOf(start, 30, nameByte)
		case head[:3] == "eyJ": // a JWT: {" in base64
			return t.keyOf(start, 20, keyByte)
		}
	}
	if len(word) > 6 || end == len(t.s) || !keyByte.has(t.s[end]) {
		return span{}
	}
	switch t.s[start : end+1] {
	case "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-", "glpat-", "glptt-", "glrt-", "gldt-", "GOCSPX-",
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "whsec_", "shpat_":
		return t.keyOf(start, len(word)+11, nameByte)
	case "ya29.":
		return t.keyOf(start, 20, keyByte)
	case "SG.":
		return t.randomKey(start, end+1, keyByte)
	case "sg_", "npm_", "hf_", "sk_", "rk_", "sk-", "pypi-", "dop_", "dckr_":
		return t.randomKey(start, end+1, nameByte)
	case "github_":
		if strings.HasPrefix(t.s[end:], "_pat_") {
			return t.randomKey(start, end+1, nameByte)
		}
	case "hooks.":
		if path := "hooks.slack.com/services/"; strings.HasPrefix(t.s[start:], path) {
			return t.keyOf(start+len(path), 20, tokenByte)
		}
	}
	return span{}
}

func (t text) keyOf(start, shortest int, members *class) span {
	key := strings.TrimRight(t.s[start:members.run(t.s, start)], ".")
	if len(key) < shortest {
		return span{}
	}
	return span{start, start + len(key)}
}

// randomKey is for prefixes that also start ordinary names, such as npm_config_registry.
func (t text) randomKey(start, body int, members *class) span {
	rest := t.s[body:members.run(t.withLookahead(body), body)]
	random := len(rest) >= 24 && upper.occursIn(rest) && lower.occursIn(rest) && digit.occursIn(rest)
	for i := 0; i < len(rest) && !random; i++ {
		end := alphanumeric.run(rest, i)
		random, i = end-i >= 16 && Generated(rest[i:end]), end
	}
	if !random {
		return span{}
	}
	return t.keyOf(start, 0, members)
}
