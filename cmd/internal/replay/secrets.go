package replay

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
	return slices.Concat(security.Secrets(e), guardedCookies(e.Response.Header), passBesideUser([]byte(e.URL.RawQuery)), passBesideUser(e.Request.Body))
}

// guardedCookies returns the random cookies that the service keeps from scripts, whatever their names.
func guardedCookies(response http.Header) (found []security.Secret) {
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

// passBesideUser returns the value of "pass" where it goes with an account's name. Alone it may be a ticket.
func passBesideUser(sent []byte) []security.Secret {
	const longestSignIn = 4 << 10
	if len(sent) > longestSignIn || !bytes.Contains(sent, []byte("pass")) {
		return nil
	}
	for _, notation := range keyedValue {
		values := map[string]string{}
		for _, pair := range notation.pattern.FindAllStringSubmatch(string(sent), -1) {
			values[pair[1]] = notation.decode(pair[2])
		}
		if pass := values["pass"]; pass != "" && !evidence.HasPlaceholder(pass) && values["user"]+values["username"]+values["login"]+values["email"] != "" {
			return []security.Secret{{Key: "pass", Value: pass, Sent: true}}
		}
	}
	return nil
}
