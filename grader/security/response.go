package security

import (
	"cmp"
	"net/http"
	"path"
	"regexp"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
)

// response looks for secrets and stack traces in what the service answered.
func (s *scan) response() {
	key, known := s.clean.has(s.Exchange)
	if !known {
		before := len(s.found)
		s.responseBody()
		if len(s.found) == before && s.issues == nil {
			s.clean.add(key)
		}
	}
	s.responseHeaders()
}

// responseBody may ask nothing of the call but what CleanBodies hashes, and issuesCredentials.
func (s *scan) responseBody() {
	var label string // the name in {"name": …, "value": …}
	eachValue(&s.Response, func(v *value) {
		kind := cmp.Or(s.leak(v), s.embeddedLeak(v))
		if kind == "" && label != "" && strings.EqualFold(v.name(0), "value") {
			kind = s.leak(&value{text: v.text, number: v.number, keys: []string{label}})
		}
		label = ""
		if strings.EqualFold(v.name(0), "name") || v.name(0) == "key" {
			label = v.text
		}
		if kind != "" {
			s.reportLeak(v.path(), kind)
		}
		if language := traceLanguage(v); language != "" {
			s.report(grader.CheckStackTrace, grader.Medium, "", "The response holds a stack trace ("+language+"), which shows callers the service's code and libraries.")
		}
	})
}

func (s *scan) responseHeaders() {
	for name, texts := range s.Response.Header {
		for _, text := range texts {
			// Headers are how tokens are meant to travel.
			if kind := s.leakByValue(&value{text: text, keys: []string{name}}); kind != "" && kind != mask.Token && name != "Set-Cookie" {
				s.reportLeak("header "+stableName(name), kind)
			}
		}
	}
}

func (s *scan) reportLeak(place string, kind mask.Kind) {
	s.report(grader.CheckSensitiveData, grader.High, place, "The response holds "+string(kind)+" at "+place+". Leave it out, or mask it.")
}

// leak returns the kind of secret that a value of the response gives away, or "".
func (s *scan) leak(v *value) mask.Kind {
	const shortest = 4
	if len(v.text) < shortest {
		return ""
	}
	if kind := s.leakByValue(v); kind != "" {
		return kind
	}
	if evidence.HasPlaceholder(v.text) {
		return s.leakByPlaceholder(v)
	}
	if kind := mask.KindNamed(v.name(0)); kind != "" && s.leakByName(v, kind) {
		return kind
	}
	return ""
}

var connectionPassword = regexp.MustCompile(`(?i)=[^;=]*; ?(?:password|pwd)=([^;\s]{4,})`)

// embeddedLeak looks inside a value that is itself JSON, or a connection string.
func (s *scan) embeddedLeak(v *value) (kind mask.Kind) {
	if strings.HasPrefix(v.text, `{"`) {
		eachInJSON([]byte(v.text), func(inner *value) { kind = cmp.Or(kind, s.leak(inner)) })
	} else if strings.Contains(v.text, ";") && containsAny(v.text, "password=", "pwd=") {
		if found := connectionPassword.FindStringSubmatch(v.text); found != nil && !isExamplePassword(found[1]) {
			return mask.Password
		}
	}
	return kind
}

// isExamplePassword knows what documentation writes in a password's place.
func isExamplePassword(text string) bool {
	return isPlaceholder(text) || containsAny(text, "pass") && !strings.ContainsAny(text, "0123456789")
}

// leakByValue judges a value by its own shape, and lets its key speak against that.
func (s *scan) leakByValue(v *value) mask.Kind {
	for kind, secret := range mask.Find(v.text) {
		leaked := true
		switch name := v.name(0); kind {
		case mask.Card:
			leaked = isCard(v, secret)
		case mask.NationalID:
			leaked = !namesOtherNumber(name) || mask.KindNamed(name) == mask.NationalID || hasWord(name, "tax", "national", "government", "social")
		case mask.Password:
			leaked = !isExamplePassword(secret)
		case mask.Token:
			// A signed link carries its token on purpose.
			leaked = !grantsNothing(name) && !strings.Contains(v.text, "://") && !s.issuesCredentials()
		case mask.APIKey:
			// A presigned link names its key's id, which is nothing without the secret.
			presigned := strings.Contains(v.text, "Credential="+secret) || strings.Contains(v.text, "AWSAccessKeyId="+secret)
			leaked = !presigned && !grantsNothing(name) && !s.issuesCredentials()
		}
		if leaked {
			return kind
		}
	}
	return ""
}

// isCard judges digits that have an issuer's prefix and pass Luhn, as one in ten of any do.
func isCard(v *value, digits string) bool {
	name := v.name(0)
	switch {
	case hasWord(name, "gift", "loyalty", "sim") || hasWord(v.name(1), "gift", "loyalty", "sim"):
		return false
	case containsAny(name, "card") || hasWord(name, "pan", "cc", "ccn"):
		return true
	case namesOtherNumber(name), hasWord(name, "number", "value", "no") && namesOtherNumber(v.name(1)):
		return false
	case containsAny(v.name(1), "card", "payment"):
		return true
	}
	// Fourteen digits are also a GTIN, and nineteen, or a JSON number, a 64-bit id. Neither is written in groups.
	return strings.ContainsAny(digits, " -") || !v.number && len(digits) != 14 && len(digits) != 19
}

func namesOtherNumber(name string) bool {
	return containsAny(name, "barcode", "tracking", "waybill", "serial", "phone", "timestamp", "traceparent", "gtin", "imei", "iccid") ||
		hasWord(name, "id", "ids", "uuid", "guid", "ean", "upc", "isbn", "sscc", "sku", "skus", "part", "order", "orders", "invoice", "shipment",
			"parcel", "ticket", "fax", "ref", "etag", "hash", "nonce", "cursor", "sequence", "version")
}

// leakByName judges a value whose key names a secret.
func (s *scan) leakByName(v *value, kind mask.Kind) bool {
	name, text := v.name(0), v.text
	if isPlaceholder(text) {
		return false
	}
	switch kind {
	case mask.Password:
		return s.isPassword(v)
	case mask.NationalID:
		return len(text) <= 20 && len(text)-len(strings.Map(withoutDigits, text)) >= 6
	case mask.PrivateKey:
		return len(text) >= 32 && !strings.Contains(text, " ") && text[0] != '/'
	case mask.APIKey:
		return looksIssued(text) && !publishableKey.MatchString(text) && !grantsNothing(name) && !s.issuesCredentials()
	case mask.Token:
		return looksIssued(text) && namesAccess(name) && !grantsNothing(name) && !s.issuesCredentials()
	}
	return false
}

var (
	// publishableKey matches a publishable key and the client secret of a Stripe intent, which a page needs.
	publishableKey = regexp.MustCompile(`^(?:pk_(?:live|test)_|(?:pi|seti|cs)_\w+_secret_)`)
	date           = regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)`)
)

func withoutDigits(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}

func looksIssued(text string) bool {
	return len(text) >= 12 && !strings.Contains(text, " ") && !isLink(text) && (mask.Generated(text) || len(text) >= 24)
}

func isLink(text string) bool { return text[0] == '/' || strings.Contains(text, "://") }

func isPlaceholder(text string) bool {
	return mask.Ordinary(text) || containsAny(text, "***", "xxx", "•", "…", "...", "redacted", "masked", "hidden", "filtered") ||
		strings.ContainsAny(text[:1], "<[") && strings.ContainsAny(text[len(text)-1:], ">]") || strings.HasPrefix(text, "${")
}

// isPassword tells a password from a form's label, a link, a state and a message about one.
func (s *scan) isPassword(v *value) bool {
	name, text := v.name(0), v.text
	switch words := !strings.ContainsAny(text, "0123456789"); {
	case isLink(text), date.MatchString(text), hasWord(name, "has", "is", "show", "hide", "forgot", "require", "requires", "change", "changed", "reset", "min", "max"):
		return false
	case strings.Contains(text, " "):
		return words && strings.Count(text, " ") >= 3 && succeeded(s.Exchange) && text == strings.ToLower(text) && !containsAny(text, "pass", "must", " is ")
	case words:
		return succeeded(s.Exchange) && !hasWord(name, "check", "verification", "verify", "confirmed", "match", "field", "input", "text") &&
			!containsAny(text, "passw") && !containsAny(v.name(1), "error", "label", "message", "valid")
	}
	return true
}

// issuesCredentials reports whether the call is a sign-in, or one that makes a token or a key.
func (s *scan) issuesCredentials() bool {
	if s.issues == nil {
		s.issues = new(s.asksForCredentials())
	}
	return *s.issues
}

func (s *scan) asksForCredentials() bool {
	signIn := []string{
		"login", "logon", "signin", "signup", "auth", "authenticate", "authorize", "oauth", "oidc", "sso", "saml", "callback",
		"token", "session", "refresh", "register",
	}
	joined := strings.NewReplacer("sign-", "sign", "sign_", "sign", "signIn", "signin", "signUp", "signup", "log-in", "login", "log_in", "login").Replace(s.URL.Path)
	if s.Method == http.MethodGet {
		return hasWord(path.Base(joined), signIn...)
	}
	if hasWord(joined, append(signIn, "tokens", "sessions", "authentication", "registration", "keys", "key", "apikeys", "secrets",
		"credentials", "rotate", "clients", "webhooks", "mfa", "otp")...) {
		return true
	}
	asks := false
	eachValue(&s.Request, func(v *value) {
		name := v.name(0)
		asks = asks || mask.KindNamed(name) == mask.Password || containsAny(name, "grant_type", "refresh") || name == "query" && hasWord(v.text, signIn...)
	})
	return asks
}
