package compare

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

const (
	shownBytes    = 200
	shownOfSecret = 4
)

// longWord is long enough to be a credential under any name. Of a random one only the start is shown.
var longWord = regexp.MustCompile(`[\w+-]{12,}`)

// describe never gives the members of an object or a list, whose names it could not vouch for.
func describe(v *value, quoted bool) string {
	switch {
	case v == nil:
		return "absent"
	case v.kind == list:
		return "a list of " + wording.Commas(int64(len(v.items)))
	case v.kind == object || v.kind == empty:
		return v.kind.String()
	case v.kind == text && quoted:
		return `"` + v.text + `"`
	}
	return v.text
}

// excerpts returns two values masked, wholly if they are secret, and cut to where they differ.
func excerpts(recorded, replayed string, secret bool) (string, string) {
	recorded, replayed = masked(recorded, secret), masked(replayed, secret)
	common := 0
	for common < min(len(recorded), len(replayed)) && recorded[common] == replayed[common] {
		common++
	}
	if max(len(recorded), len(replayed)) <= shownBytes {
		common = 0
	}
	return excerpt(recorded, common), excerpt(replayed, common)
}

func masked(s string, secret bool) string {
	if secret && s != describe(nil, false) && s != null.String() {
		return mask.Marker
	}
	return longWord.ReplaceAllStringFunc(mask.Text(s), func(word string) string {
		if looksRandom(word) {
			return word[:shownOfSecret] + "…"
		}
		return word
	})
}

func excerpt(s string, at int) string {
	if from := at - shownBytes/4; from > 0 {
		for !utf8.RuneStart(s[from]) {
			from--
		}
		s = "…" + s[from:]
	}
	return strings.Clone(wording.Clip(s, shownBytes))
}

// sensitiveNames are too common to call a leak, but a finding can do without their values.
var sensitiveNames = []string{"pin", "otp", "totp", "pass", "jwt", "sid", "session", "auth"}

func hidesValue(key string) bool {
	return mask.SecretName(key) || slices.Contains(sensitiveNames, strings.ToLower(key)) ||
		hasSuffix(strings.TrimSuffix(key, "s"), "pincode", "otpcode", "verificationcode", "recoverycode", "backupcode", "resetcode", "securitycode", "authcode")
}

func labelsSecret(key, text string) bool {
	return (strings.EqualFold(key, "name") || strings.EqualFold(key, "key")) && hidesValue(text)
}
