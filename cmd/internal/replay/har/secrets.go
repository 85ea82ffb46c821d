package har

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/security"
)

// secretsOf returns the credentials that Security knows in a call, and those that are too uncertain
// for a finding but too likely for a file that is passed around.
func secretsOf(e *evidence.Exchange) []security.Secret {
	return slices.Concat(security.Secrets(e), httpOnlyCookies(e.Response.Header), shortNamedPasswords([]byte(e.URL.RawQuery)), shortNamedPasswords(e.Request.Body))
}

// httpOnlyCookies returns the random cookies that the service keeps from scripts, whatever their names.
func httpOnlyCookies(response http.Header) (found []security.Secret) {
	const shortest = 16
	for _, line := range response["Set-Cookie"] {
		cookie, err := http.ParseSetCookie(line)
		if err == nil && cookie.HttpOnly && len(cookie.Value) >= shortest && mask.Generated(cookie.Value) && !evidence.HasPlaceholder(cookie.Value) &&
			!strings.Contains(strings.ToLower(cookie.Name), "srf") {
			found = append(found, security.Secret{Key: cookie.Name, Value: cookie.Value})
		}
	}
	return found
}

var (
	accountKey = regexp.MustCompile(`(?i)user|login|mail|name|account|phone`)
	// plainValue is a word or a small number, as the kind or the count of a ticket is.
	plainValue = regexp.MustCompile(`^(?:[a-z]+|\d{1,3})$`)
)

// shortNamedPasswords returns the values of fields such as pass1 and new_pw. A name such as "pass" may
// be a ticket's, so a plain value under it must go with another password or with an account's name.
func shortNamedPasswords(sent []byte) (found []security.Secret) {
	const longestForm = 16 << 10
	if len(sent) > longestForm {
		return nil
	}
	if lower := bytes.ToLower(sent); !bytes.Contains(lower, []byte("pass")) && !bytes.Contains(lower, []byte("pw")) && !bytes.Contains(lower, []byte("psw")) {
		return nil
	}
	for _, notation := range keyedValue {
		var doubtful []security.Secret
		hasAccount := false
		for _, pair := range notation.pattern.FindAllStringSubmatch(string(sent), -1) {
			key, value := bracketEscapes.Replace(pair[1]), notation.decode(pair[2])
			secret := security.Secret{Key: key, Value: value, Sent: true}
			switch {
			case value == "" || evidence.HasPlaceholder(value) || mask.Ordinary(value) || mask.KindNamed(key) != "":
			case mask.MayBePassword(key):
				found = append(found, secret)
			case mask.EndsInPass(key):
				doubtful = append(doubtful, secret)
			default:
				hasAccount = hasAccount || accountKey.MatchString(key)
			}
		}
		if found == nil && !hasAccount {
			doubtful = slices.DeleteFunc(doubtful, func(s security.Secret) bool { return plainValue.MatchString(s.Value) })
		}
		if len(doubtful)+len(found) > 0 {
			return append(doubtful, found...)
		}
	}
	return nil
}
