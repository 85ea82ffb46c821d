package mask

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// secrecy is what a key's name says about its value.
type secrecy int

const (
	public secrecy = iota
	// ambiguous names are common in prose and in test names: "token: expired".
	ambiguous
	secret
	authorization
	cookie
)

const maxKeyBytes = 64

// keyEndings are matched against a key in lower case, without its punctuation.
var keyEndings = []keyEnding{
	{"password", secret, Password}, {"passwd", secret, Password}, {"pwd", secret, Password},
	{"passphrase", secret, Password}, {"passcode", secret, Password}, {"passwordconfirmation", secret, Password},
	{"passwordhash", secret, Password}, {"passworddigest", secret, Password},
	{"secret", secret, APIKey}, {"apikey", secret, APIKey}, {"accesskey", secret, APIKey}, {"secretkey", secret, APIKey},
	{"accountkey", secret, APIKey}, {"signingkey", secret, APIKey}, {"encryptionkey", secret, APIKey},
	{"subscriptionkey", secret, APIKey}, {"secretkeybase", secret, APIKey}, {"privatekey", secret, PrivateKey},
	{"token", secret, Token}, {"sessionid", secret, Session}, {"sessid", secret, Session},
	{"cvv", secret, CardCode}, {"cvc", secret, CardCode},
	{"ssn", secret, NationalID}, {"socialsecuritynumber", secret, NationalID}, {"nationalid", secret, NationalID},
	{"nationalidnumber", secret, NationalID}, {"nationalinsurancenumber", secret, NationalID},
	{"credential", ambiguous, ""}, {"credentials", ambiguous, ""}, {"signature", ambiguous, ""},
	{"authorization", authorization, ""}, {"cookie", cookie, ""},
}

type keyEnding struct {
	ending  string
	secrecy secrecy
	kind    Kind
}

// SecretName reports whether the value of a key with this name may be a secret.
func SecretName(key string) bool { return secrecyOf(key) != public }

// KindNamed returns the kind of secret that a key's name announces, or "".
func KindNamed(key string) Kind { return endingOf(key).kind }

func secrecyOf(key string) secrecy { return endingOf(key).secrecy }

// MayBePassword reports whether a key is a password's name, or is short for one, as pass1 and newPw are.
func MayBePassword(key string) bool {
	row := endingOf(key)
	return row.kind == Password || row.ending == shortForPassword
}

// EndsInPass reports whether a key ends as a short name for a password does, as pass and signupPw2 do.
// Its value and its neighbours must tell whether it is one.
func EndsInPass(key string) bool {
	var buffer [maxKeyBytes]byte
	stem := withoutVariants(plainName(buffer[:0], key))
	return passEnding.Match(stem) && !otherPass.Match(stem)
}

const shortForPassword = "pass"

var (
	// variantWords follow a secret's name to tell one field for it from another, as digits do.
	variantWords = []string{
		"confirmation", "confirm", "confirmed", "conf", "repeat", "repeated", "again", "retype", "retyped", "reenter", "verify",
		"verification", "check", "match", "new", "old", "current", "previous", "first", "second", "one", "two",
		"plain", "raw", "text", "value", "input", "field",
	}
	// shortPassword matches the names in which "pass" is no ticket.
	shortPassword = regexp.MustCompile(`^(?:txt|tb|input|edit)?(?:user|login|account|admin|db)?(?:pass)?(?:new|old|current|confirm|repeat|retype|verify|re|c)?(?:pass|pw|pword|passwords)$`)
	passEnding    = regexp.MustCompile(`(?:pass|pw|pword|psw|pswd|passw)$`)
	otherPass     = regexp.MustCompile(`(?:boarding|season|day|ski|bus|rail|gate|battle|render|by|com|sur|over|under|tres|low|high|band)pass$`)
)

// plainName appends the end of a key in lower case, without its punctuation.
func plainName(name []byte, key string) []byte {
	for i := max(0, len(key)-maxKeyBytes); i < len(key); i++ {
		if escapesBracket(key[i:]) {
			i += len("%5B") - 1
		} else if alphanumeric.has(key[i]) {
			name = append(name, key[i]|0x20)
		}
	}
	return name
}

// tellingPairs holds the last two letters of whatever a name must end in to be more than public. Most names have others.
var tellingPairs = func() (pairs [128][128]bool) {
	endings := append([]string{shortForPassword, "pw", "pword", "passwords", "sig"}, variantWords...)
	for _, row := range keyEndings {
		endings = append(endings, row.ending)
	}
	for _, ending := range endings {
		pairs[ending[len(ending)-2]][ending[len(ending)-1]] = true
	}
	return pairs
}()

func endingOf(key string) keyEnding {
	var buffer [maxKeyBytes]byte
	name := plainName(buffer[:0], key)
	if len(name) >= 2 && !digit.has(name[len(name)-1]) && !tellingPairs[name[len(name)-2]][name[len(name)-1]] {
		return keyEnding{}
	}
	if row := listedEnding(name); row.secrecy != public {
		return row
	}
	stem := withoutVariants(name)
	// Only a sure name has variants: token0 is one of a pair of coins.
	if len(stem) < len(name) {
		if row := listedEnding(stem); row.secrecy == secret {
			return row
		}
	}
	switch {
	case string(name) != shortForPassword && isShortPassword(stem):
		return keyEnding{ending: shortForPassword, secrecy: ambiguous}
	case strings.HasSuffix(key, "_PASS") || key == "sig":
		return keyEnding{secrecy: ambiguous}
	}
	return keyEnding{}
}

func isShortPassword(name []byte) bool {
	return (bytes.Contains(name, []byte("pass")) || bytes.Contains(name, []byte("pw"))) && shortPassword.MatchString(string(name))
}

func escapesBracket(s string) bool {
	return len(s) >= 3 && s[:2] == "%5" && (s[2]|0x20 == 'b' || s[2]|0x20 == 'd')
}

func endsIn(name []byte, ending string) bool {
	from := len(name) - len(ending)
	return from >= 0 && name[from] == ending[0] && string(name[from:]) == ending
}

func withoutVariants(name []byte) []byte {
	for {
		name = bytes.TrimRight(name, digits)
		i := slices.IndexFunc(variantWords, func(word string) bool { return endsIn(name, word) })
		if i < 0 {
			return name
		}
		name = name[:len(name)-len(variantWords[i])]
	}
}

func listedEnding(name []byte) keyEnding {
	for i := range keyEndings {
		if !endsIn(name, keyEndings[i].ending) {
			continue
		}
		row := keyEndings[i]
		if row.secrecy == secret && (string(name) == "token" || bytes.HasPrefix(name, []byte("test"))) {
			row.secrecy = ambiguous
		}
		return row
	}
	return keyEnding{}
}

// ordinaryWords say something about a secret without being one.
var ordinaryWords = []string{
	"null", "nil", "none", "undefined", "true", "false", "empty", "missing", "required", "optional", "invalid",
	"valid", "expired", "wrong", "incorrect", "string", "is", "was", "and", "or", "must", "flag", "option", "token",
}

// Ordinary reports whether a value says something about a secret without being one.
func Ordinary(value string) bool { return text{s: value}.ordinary(span{0, len(value)}) }

func (t text) ordinary(value span) bool {
	word, cut := t.s[value.start:value.end], t.cutAt(value.end)
	return slices.ContainsFunc(ordinaryWords, func(known string) bool {
		if cut {
			known = known[:min(len(known), len(word))]
		}
		return strings.EqualFold(known, word)
	})
}

// Generated reports whether a value looks made by a machine, not written as a word.
func Generated(value string) bool {
	return len(value) >= 20 && letter.all(value[:20]) || len(value) >= 6 && digit.occursIn(value)
}
