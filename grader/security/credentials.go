package security

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
)

// words splits a name or a path into its words, in lower case: nextPageToken, X-CSRF-Token.
func words(name string) (list []string) {
	for _, run := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		start := 0
		for i := 1; i < len(run); i++ {
			if unicode.IsLower(rune(run[i-1])) && unicode.IsUpper(rune(run[i])) {
				list, start = append(list, strings.ToLower(run[start:i])), i
			}
		}
		list = append(list, strings.ToLower(run[start:]))
	}
	return list
}

func hasWord(name string, wanted ...string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(wanted, word) })
}

func containsAny(name string, parts ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// grantsNothing reports whether a name is that of a token or key which lets nobody in.
func grantsNothing(name string) bool {
	return containsAny(name, "csrf", "xsrf", "forgery", "authenticity", "captcha", "cursor", "continu", "pagina", "pagetoken",
		"nexttoken", "skiptoken", "deltatoken", "synctoken", "idempot", "public", "publishable", "requestverification") ||
		hasWord(name, "page", "paging", "next", "prev", "previous", "after", "before", "start", "starting", "skip", "sync", "delta",
			"resume", "resumption", "scroll", "marker", "offset", "since", "change", "consistency", "correlation", "hint", "state")
}

// grantsAccess reports whether a secret that was found under a name is a credential, and not personal data.
func grantsAccess(kind mask.Kind, name string) bool {
	return kind != mask.Card && kind != mask.NationalID && kind != mask.IBAN && !grantsNothing(name)
}

// credentialKind returns the kind of credential that a name and its value make, or "".
func credentialKind(name, value string) mask.Kind {
	kind := mask.KindNamed(name)
	switch {
	case value == "" || mask.Ordinary(value) && !strings.EqualFold(value, "token"):
		return ""
	case kind == mask.Password:
		return kind
	case kind == mask.CardCode, kind == mask.NationalID:
		return ""
	case kind == "" && !slices.Contains([]string{"key", "auth", "authorization", "jwt", "bearer", "appkey"}, strings.ToLower(name)):
		return credentialKindOfValue(name, value)
	case grantsNothing(name):
		return ""
	case kind == "":
		// Such a name may as well be a sort key or an object's, so the value decides.
		if len(value) >= 20 && mask.Generated(value) && !strings.ContainsAny(value, "/:. ") && strings.Count(value, "-") < 2 {
			return mask.APIKey
		}
		return credentialKindOfValue(name, value)
	case kind == mask.Token && !mask.Generated(value) && len(value) < 12 && !namesAccess(name):
		return "" // token=ETH
	}
	return kind
}

// namesAccess reports whether a token's name says that it lets its holder in.
func namesAccess(name string) bool {
	return containsAny(name, "access", "refresh", "auth", "bearer", "session", "api", "jwt", "private", "secret") ||
		strings.EqualFold(strings.ReplaceAll(name, "_", ""), "idtoken")
}

// credentialKindOfValue returns the kind of credential that a value is under any name, or "".
func credentialKindOfValue(name, value string) mask.Kind {
	if evidence.HasPlaceholder(value) && !grantsNothing(name) {
		return anyCredential
	}
	for kind := range mask.Find(value) {
		if grantsAccess(kind, name) {
			return kind
		}
	}
	return ""
}

func (s *scan) queryCredentials() (found []credential) {
	for name, values := range s.Query() {
		for _, value := range values {
			kind := credentialKind(name, value)
			if value != "" && slices.Contains(s.guard.Queries, name) {
				kind = mask.APIKey
			}
			if kind != "" {
				found = append(found, credential{"query " + stableName(name), kind})
			}
		}
	}
	slices.SortFunc(found, func(a, b credential) int { return strings.Compare(string(a.kind), string(b.kind)) })
	return found
}

const anyCredential mask.Kind = "a credential"

// headerCredentials also finds cookies, and a user in the URL, which a client sends as a header.
func (s *scan) headerCredentials() (found []credential) {
	for name, values := range s.Request.Header {
		if slices.ContainsFunc(values, func(value string) bool { return s.isCredentialHeader(name, strings.TrimSpace(value)) }) {
			found = append(found, credential{"header " + stableName(name), anyCredential})
		}
	}
	for name, values := range s.Request.Cookies() {
		if s.isSessionCookie(name, values[0]) {
			found = append(found, credential{"cookie " + stableName(name), mask.Session})
		}
	}
	if s.URL.User.String() != "" {
		found = append(found, credential{"header Authorization", anyCredential})
	}
	return found
}

func (s *scan) isCredentialHeader(name, value string) bool {
	switch {
	case value == "", name == "Cookie", name == "Referer":
		return false
	case name == "Authorization", name == "Proxy-Authorization":
		scheme, rest, _ := strings.Cut(value, " ")
		blank := rest == "" || rest == "null" || rest == "undefined"
		return !blank || !strings.EqualFold(scheme, "bearer") && !strings.EqualFold(scheme, "basic")
	}
	return slices.ContainsFunc(s.guard.Headers, func(key string) bool { return strings.EqualFold(key, name) }) ||
		credentialKind(name, value) != "" || strings.HasSuffix(name, "-Auth") || strings.HasSuffix(name, "-Authorization") || strings.HasSuffix(name, "-Auth-Key")
}

func (s *scan) isSessionCookie(name, value string) bool {
	switch {
	case slices.Contains([]string{"", "0", "1", "true", "false", "yes", "no", "deleted"}, strings.ToLower(value)):
		return false
	case slices.Contains(s.guard.Cookies, name):
		return true
	case grantsNothing(name), hasWord(name, "expires", "expiry", "timeout", "redirect", "count"):
		return false
	}
	return containsAny(name, "sess", "token", "jwt", "aspxauth", "aspnetcore.cookies") && !containsAny(name, "assess") ||
		hasWord(name, "sid", "ssid", "auth", "authorization", "authentication", "login", "logged", "remember", "rememberme", "identity") ||
		credentialKindOfValue(name, value) != ""
}

func bodyCredentials(m *evidence.Message) (found []credential) {
	kinds := map[string]mask.Kind{}
	eachValue(m, func(v *value) {
		// A bare "token" in a body is most often a handle, such as that of a stored card.
		if kind := credentialKind(v.name(0), v.text); kind != "" && (kind != mask.Token || namesAccess(v.name(0))) && kind != mask.Session && v.name(0) != "key" {
			kinds["body "+v.path()] = kind
		}
	})
	for _, place := range slices.Sorted(maps.Keys(kinds)) {
		found = append(found, credential{place, kinds[place]})
	}
	return found
}
