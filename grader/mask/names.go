package mask

import (
	"slices"
	"strings"
)

// secrecy is what a key's name says about its value.
type secrecy int

const (
	public secrecy = iota
	// doubtful names are common in prose and in test names: "token: expired".
	doubtful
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
	{"credential", doubtful, ""}, {"credentials", doubtful, ""}, {"signature", doubtful, ""},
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

func endingOf(key string) keyEnding {
	var buffer [maxKeyBytes]byte
	name := buffer[:0]
	for i := max(0, len(key)-maxKeyBytes); i < len(key); i++ {
		if alphanumeric.has(key[i]) {
			name = append(name, key[i]|0x20)
		}
	}
	if len(name) < 3 {
		return keyEnding{}
	}
	for i := range keyEndings {
		ending := keyEndings[i].ending
		from := len(name) - len(ending)
		if from < 0 || name[from] != ending[0] || string(name[from:]) != ending {
			continue
		}
		row := keyEndings[i]
		if row.secrecy == secret && (string(name) == "token" || strings.HasPrefix(string(name), "test")) {
			row.secrecy = doubtful
		}
		return row
	}
	if strings.HasSuffix(key, "_PASS") || key == "sig" {
		return keyEnding{secrecy: doubtful}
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
