package har

import (
	"bytes"
	"net/http"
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

// shortNamedPasswords returns the values of fields such as pass1 and new_pw. That of "pass" must go
// with one of those or with an account's name, since alone it may be a ticket.
func shortNamedPasswords(sent []byte) (found []security.Secret) {
	const longestForm = 16 << 10
	if len(sent) > longestForm {
		return nil
	}
	if lower := bytes.ToLower(sent); !bytes.Contains(lower, []byte("pass")) && !bytes.Contains(lower, []byte("pw")) {
		return nil
	}
	for _, notation := range keyedValue {
		values := map[string]string{}
		for _, pair := range notation.pattern.FindAllStringSubmatch(string(sent), -1) {
			key, value := bracketEscapes.Replace(pair[1]), notation.decode(pair[2])
			if value == "" || evidence.HasPlaceholder(value) {
				continue
			}
			values[key] = value
			if mask.MayBePassword(key) && mask.KindNamed(key) == "" && !mask.Ordinary(value) {
				found = append(found, security.Secret{Key: key, Value: value, Sent: true})
			}
		}
		if values["pass"] != "" && (found != nil || values["user"]+values["username"]+values["login"]+values["email"] != "") {
			found = slices.Insert(found, 0, security.Secret{Key: "pass", Value: values["pass"], Sent: true})
		}
		if found != nil {
			return found
		}
	}
	return nil
}
