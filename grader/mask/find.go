package mask

import (
	"iter"
	"strconv"
	"strings"
)

// Kind is a kind of secret, as a sentence names it.
type Kind string

// The kinds.
const (
	Card       Kind = "a card number"
	CardCode   Kind = "a card's security code"
	NationalID Kind = "a national id"
	IBAN       Kind = "an IBAN"
	PrivateKey Kind = "a private key"
	Password   Kind = "a password"
	APIKey     Kind = "an API key"
	Token      Kind = "a token"
	Session    Kind = "a session id"
)

// shortestFound is the length of 123-45-6789.
const shortestFound = 11

// Find yields the secrets in s that show what they are with no name beside them. It is stricter
// than Text, since masking too much costs little and a false alarm costs a release.
func Find(s string) iter.Seq2[Kind, string] {
	return func(yield func(Kind, string) bool) {
		t := text{s: s}
		for i := 0; i+shortestFound <= len(s); {
			kind, found, next := t.unnamedSecretAt(i)
			if found.found() && isCertain(kind, s[found.start:found.end]) && !yield(kind, s[found.start:found.end]) {
				return
			}
			i = max(next, found.end)
		}
	}
}

func (t text) unnamedSecretAt(i int) (kind Kind, found span, next int) {
	switch c := t.s[i]; {
	case c == '-':
		return PrivateKey, t.privateKey(i), i + 1
	case c == ':' && strings.HasPrefix(t.s[i:], "://"):
		return Password, t.userInfo(i + len("://")), i + 1
	case c == '$':
		return Password, t.passwordHash(i), i + 1
	case !alphanumeric.has(c):
		return "", span{}, i + t.escapeLength(i)
	}
	end := alphanumeric.run(t.s, i)
	switch word := t.s[i:end]; {
	case digit.has(word[0]) && len(word) == 3:
		return NationalID, t.number(i, end), end
	case digit.has(word[0]):
		return Card, t.number(i, end), end
	case ibanLength(word) > 0:
		return IBAN, t.iban(i), end
	case strings.HasPrefix(word, "eyJ"):
		return Token, t.issuedKey(i, end), end
	}
	return APIKey, t.issuedKey(i, end), end
}

// isCertain tells a secret from what only starts like one: an id, a cursor, a placeholder.
func isCertain(kind Kind, secret string) bool {
	switch kind {
	case IBAN:
		return len(secret)-strings.Count(secret, " ") == ibanLength(secret)
	case Token:
		return strings.Count(secret, ".") >= 2
	case PrivateKey:
		const shortestLine = 16
		for i := 0; i < len(secret); i++ {
			start := i
			i = base64Byte.run(secret, i)
			if i-start >= shortestLine {
				return true
			}
		}
		return false
	case APIKey:
		if !lower.occursIn(secret) {
			return len(secret) == 20 && digit.occursIn(secret)
		}
		return len(secret) >= 32 || len(secret) >= 20 && (secret[2] != '_' || strings.HasPrefix(secret[2:], "_live_") || strings.HasPrefix(secret[2:], "_test_"))
	}
	return true
}

// ibanLengths holds each country's code, followed by the length of its account numbers.
const ibanLengths = "AD24AE23AL28AT20AZ28BA20BE16BG22BH22BI27BR29BY28CH21CR22CY28CZ24DE22DJ27DK18DO28EE20EG29ES24FI18" +
	"FK18FO18FR27GB22GE22GI23GL18GR27GT28HN28HR21HU28IE22IL23IQ23IS26IT27JO30KW30KZ20LB28LC32LI21LT20LU20LV21LY25" +
	"MC27MD24ME22MK19MN20MR27MT31MU30NI28NL18NO15OM23PK24PL28PS29PT25QA29RO24RS22RU33SA24SC31SD18SE24SI19SK24SM27" +
	"SO23ST25SV28TL23TN24TR26UA29VA22VG24XK20YE30"

// ibanLength returns how long an IBAN that starts like word is, or 0 if none does.
func ibanLength(word string) int {
	if len(word) < 4 || !upper.all(word[:2]) || !digit.all(word[2:4]) {
		return 0
	}
	at := strings.Index(ibanLengths, word[:2])
	if at < 0 {
		return 0
	}
	length, _ := strconv.Atoi(ibanLengths[at+2 : at+4])
	return length
}
