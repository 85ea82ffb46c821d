package compare

import (
	"slices"
	"strings"

	"shipgrade/grader/mask"
)

// shortestSecret keeps a cookie such as lang=en from masking every "en".
const shortestSecret = 6

// doubtfulNames are too common to call a leak, but a finding can do without their values.
var doubtfulNames = []string{"pin", "otp", "totp", "pass", "jwt", "sid", "session", "auth"}

func hidesValue(key string) bool {
	return mask.SecretName(key) || slices.Contains(doubtfulNames, strings.ToLower(key)) ||
		hasEnding(strings.TrimSuffix(key, "s"), "pincode", "otpcode", "verificationcode", "recoverycode", "backupcode", "resetcode", "securitycode", "authcode")
}

func (d *diff) secretHere() bool {
	return slices.ContainsFunc(d.path, func(s step) bool { return s.labelled || hidesValue(s.key) })
}

// labelledSecret reports whether the member is a value whose sibling gives it a secret's name.
func labelledSecret(parent, member *value) bool {
	return strings.EqualFold(member.key, "value") && slices.ContainsFunc(parent.items, func(label value) bool {
		return labelsSecret(label.key, label.text)
	})
}

func labelsSecret(key, text string) bool {
	return (strings.EqualFold(key, "name") || strings.EqualFold(key, "key")) && hidesValue(text)
}

// secretLeaf is secretHere for a leaf of a request to a resource. A leaf does not know its
// siblings, so a label anywhere in the request counts.
func secretLeaf(l *leaf, resource string, request []leaf) bool {
	return hidesValue(l.at.key) || l.at.owner != resource && hidesValue(l.at.owner) ||
		strings.EqualFold(l.at.key, "value") && slices.ContainsFunc(request, func(label leaf) bool { return labelsSecret(label.at.key, label.text) })
}

// withoutSecretsSent masks what a response repeats of its request's credentials, under any name.
func (d *diff) withoutSecretsSent(s string) string {
	if d.secretsSent == nil {
		var pairs []string
		for _, c := range []shown{d.ours, d.theirs} {
			for _, l := range d.recorded.request(c.call, c.head) {
				if len(l.text) >= shortestSecret && !l.at.loose && hidesValue(l.at.key) {
					pairs = append(pairs, l.text, mask.Marker)
				}
			}
		}
		d.secretsSent = strings.NewReplacer(pairs...)
	}
	return d.secretsSent.Replace(s)
}
