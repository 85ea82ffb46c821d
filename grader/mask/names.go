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
var keyEndings = []struct {
	ending  string
	secrecy secrecy
}{
	{"password", secret}, {"passwd", secret}, {"pwd", secret}, {"passphrase", secret}, {"passcode", secret},
	{"secret", secret}, {"token", secret}, {"apikey", secret}, {"accesskey", secret}, {"secretkey", secret},
	{"privatekey", secret}, {"accountkey", secret}, {"signingkey", secret}, {"encryptionkey", secret},
	{"subscriptionkey", secret}, {"secretkeybase", secret}, {"passwordconfirmation", secret},
	{"sessionid", secret}, {"sessid", secret}, {"cvv", secret}, {"cvc", secret}, {"ssn", secret},
	{"credential", doubtful}, {"credentials", doubtful}, {"signature", doubtful},
	{"authorization", authorization}, {"cookie", cookie},
}

func secrecyOf(key string) secrecy {
	var buffer [maxKeyBytes]byte
	name := buffer[:0]
	for i := max(0, len(key)-maxKeyBytes); i < len(key); i++ {
		if alphanumeric.has(key[i]) {
			name = append(name, key[i]|0x20)
		}
	}
	if len(name) < 3 {
		return public
	}
	for _, row := range keyEndings {
		from := len(name) - len(row.ending)
		if from < 0 || name[from] != row.ending[0] || string(name[from:]) != row.ending {
			continue
		}
		if row.secrecy == secret && (string(name) == "token" || strings.HasPrefix(string(name), "test")) {
			return doubtful
		}
		return row.secrecy
	}
	if strings.HasSuffix(key, "_PASS") || key == "sig" {
		return doubtful
	}
	return public
}

// ordinaryWords say something about a secret without being one.
var ordinaryWords = []string{
	"null", "nil", "none", "undefined", "true", "false", "empty", "missing", "required", "optional", "invalid",
	"valid", "expired", "wrong", "incorrect", "string", "is", "was", "and", "or", "must", "flag", "option", "token",
}

func (t text) ordinary(value span) bool {
	word, cut := t.s[value.start:value.end], t.cutAt(value.end)
	return slices.ContainsFunc(ordinaryWords, func(known string) bool {
		if cut {
			known = known[:min(len(known), len(word))]
		}
		return strings.EqualFold(known, word)
	})
}

// generated reports whether a value looks made by a machine, not written as a word.
func generated(value string) bool {
	return len(value) >= 20 && letter.all(value[:20]) || len(value) >= 6 && digit.occursIn(value)
}
