package payload

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"shipgrade/grader/mask"
	"shipgrade/grader/wording"
)

const (
	// ShownBytes is the most of a value that is shown.
	ShownBytes    = 200
	shownOfSecret = 4
)

// longWord is long enough to be a credential under any name. Of a random one only the start is shown.
var longWord = regexp.MustCompile(`[\w+-]{12,}`)

// Describe never gives the members of an object or a list, whose names it could not vouch for.
func Describe(v *Value, quoted bool) string {
	switch {
	case v == nil:
		return "absent"
	case v.Kind == List:
		return "a list of " + wording.Commas(int64(len(v.Items)))
	case v.Kind == Object || v.Kind == Empty:
		return v.Kind.String()
	case v.Kind == Text && quoted:
		return `"` + v.Text + `"`
	}
	return v.Text
}

// Excerpts returns two values masked, wholly if they are secret, and cut to where they differ.
func Excerpts(recorded, replayed string, secret bool) (string, string) {
	same := masked(recorded[:CommonLength(recorded, replayed)], secret)
	recorded, replayed = masked(recorded, secret), masked(replayed, secret)
	differs := CommonLength(recorded, replayed)
	a, b := shortenRandom(recorded, differs), shortenRandom(replayed, differs)
	// A difference that the mask hides may come before one that it shows.
	at := min(CommonLength(a, b), len(shortenRandom(same, differs)))
	if max(len(a), len(b)) <= ShownBytes {
		at = 0
	}
	return excerpt(a, at), excerpt(b, at)
}

func masked(s string, secret bool) string {
	if secret && s != Describe(nil, false) && s != null.String() {
		return mask.Marker
	}
	return mask.Text(s)
}

// CommonLength counts the bytes with which both texts start.
func CommonLength(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// shortenRandom cuts each random word to its start. Of the one in which two values first differ it
// also shows the few characters up to that place, or both would read the same.
func shortenRandom(s string, differs int) string {
	var out strings.Builder
	copied := 0
	for _, at := range longWord.FindAllStringIndex(s, -1) {
		start, end := at[0], at[1]
		if !LooksRandom(s[start:end]) {
			continue
		}
		out.WriteString(s[copied:start+shownOfSecret] + "…")
		copied = end
		if differs >= start+shownOfSecret && differs < end {
			out.WriteString(s[max(start+shownOfSecret, differs+1-min(shownOfSecret, (end-start)/4)) : differs+1])
			if differs+1 < end {
				out.WriteString("…")
			}
		}
	}
	return out.String() + s[copied:]
}

func excerpt(s string, at int) string {
	if from := at - ShownBytes/4; from > 0 {
		for !utf8.RuneStart(s[from]) {
			from--
		}
		s = "…" + s[from:]
	}
	return strings.Clone(wording.Clip(s, ShownBytes))
}

// sensitiveNames are too common to call a leak, but a finding can do without their values.
var sensitiveNames = []string{"pin", "otp", "totp", "pass", "jwt", "sid", "session", "auth"}

// HidesValue reports whether the value under a key is to be masked.
func HidesValue(key string) bool {
	return mask.SecretName(key) || slices.ContainsFunc(sensitiveNames, func(name string) bool { return len(name) == len(key) && strings.EqualFold(name, key) }) ||
		hasSuffix(strings.TrimSuffix(key, "s"), "pincode", "otpcode", "verificationcode", "recoverycode", "backupcode", "resetcode", "securitycode", "authcode")
}

// LabelsSecret reports whether a member such as "name": "DB_PASSWORD" makes a secret of its sibling.
func LabelsSecret(key, text string) bool {
	return (strings.EqualFold(key, "name") || strings.EqualFold(key, "key")) && HidesValue(text)
}
