package security

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
	"shipgrade/grader/openapi"
	"shipgrade/grader/wording"
)

// Weakness is one check that a call failed, in one place.
type Weakness struct {
	Check         string
	Severity      grader.Severity
	Field, Detail string
	// EarlierField is the field under which an earlier release reported it, if that was another.
	EarlierField string
}

// scan gathers the weaknesses of one call.
type scan struct {
	*evidence.Exchange
	guard openapi.Guard
	found []Weakness
	seen  map[[2]string]bool
	// clean may be nil.
	clean *CleanBodies
	// issues remembers the answer of issuesCredentials.
	issues *bool
}

func (s *scan) report(check string, severity grader.Severity, field, detail string) {
	if len(s.found) == 1 && s.seen == nil { // most calls have one weakness at most
		s.seen = map[[2]string]bool{{s.found[0].Check, s.found[0].Field}: true}
	}
	if id := [2]string{check, field}; !s.seen[id] {
		if s.seen != nil {
			s.seen[id] = true
		}
		s.found = append(s.found, Weakness{Check: check, Severity: severity, Field: field, Detail: detail})
	}
}

// Inbound checks a call to the service, given what the spec says about who may make it. Clean may be nil.
func Inbound(e *evidence.Exchange, guard openapi.Guard, clean *CleanBodies) []Weakness {
	s := &scan{Exchange: e, guard: guard, clean: clean}
	inQuery := s.queryCredentials()
	s.reportQuery(inQuery)
	if s.isCleartext() && s.usesBasic() {
		s.report(grader.CheckCleartextCredentials, grader.High, "header Authorization", "Basic authentication was sent over plain HTTP, where anyone on the path can read the password.")
	}
	if guard.Required && succeeded(e) && !e.Reused && len(inQuery) == 0 && len(s.headerCredentials()) == 0 {
		s.report(grader.CheckAuthNotEnforced, grader.Critical, "", "The spec protects this operation, but a call with no credential got a 2xx. "+
			"If the capture strips Authorization and Cookie headers, export it with them.")
	}
	if e.Answered() {
		s.cookies()
		s.securityHeaders()
		s.response()
	}
	return s.found
}

// Probe checks a call that was sent again without its credentials.
func Probe(e *evidence.Exchange) []Weakness {
	switch {
	case succeeded(e):
		return []Weakness{{Check: grader.CheckAuthNotEnforced, Severity: grader.Critical, Detail: "A call that was sent again without its credentials still got a 2xx."}}
	case !e.Answered(), e.Status == http.StatusTooManyRequests, e.Status >= http.StatusInternalServerError:
		return []Weakness{{Check: grader.CheckAuthUnverified, Severity: grader.Medium, Detail: "A call that was sent again without its credentials got no answer, a 429 or a 5xx, " +
			"so nothing shows that the endpoint asks for them."}}
	}
	return nil
}

// Outbound checks how the service sends credentials. What a dependency answers is not its doing.
func Outbound(e *evidence.Exchange) []Weakness {
	s := &scan{Exchange: e}
	inQuery := s.queryCredentials()
	s.reportQuery(inQuery)
	if s.isCleartext() {
		for _, c := range slices.Concat(inQuery, s.headerCredentials(), bodyCredentials(&e.Request)) {
			s.report(grader.CheckCleartextCredentials, grader.High, c.place, "The service sent "+string(c.kind)+" to a dependency over plain HTTP.")
		}
	}
	return s.found
}

func succeeded(e *evidence.Exchange) bool { return e.Status/100 == 2 }

func (s *scan) reportQuery(credentials []credential) {
	for _, c := range credentials {
		s.report(grader.CheckCredentialInQuery, grader.High, c.place, "The query string holds "+string(c.kind)+", which logs and proxies keep. Send it in a header.")
	}
}

// isCleartext reports whether the call went over plain HTTP to a host that is not loopback.
func (s *scan) isCleartext() bool {
	host := strings.TrimSuffix(strings.ToLower(s.URL.Hostname()), ".")
	if s.URL.Scheme != "http" || host == "" || host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return false
	}
	address, err := netip.ParseAddr(host)
	return err != nil || !address.IsLoopback() && !address.IsUnspecified()
}

func (s *scan) usesBasic() bool {
	_, inURL := s.URL.User.Password()
	return inURL || slices.ContainsFunc(s.Request.Header["Authorization"], func(value string) bool {
		scheme, _, _ := strings.Cut(value, " ")
		return strings.EqualFold(scheme, "basic")
	})
}

func (s *scan) cookies() {
	for _, line := range s.Response.Header["Set-Cookie"] {
		pair, rest, _ := strings.Cut(line, ";")
		name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		attributes := strings.Split(strings.ToLower(strings.ReplaceAll(rest, " ", "")), ";")
		if !s.isSessionCookie(name, strings.Trim(value, `"`)) || slices.Contains(attributes, "max-age=0") {
			continue
		}
		var missing []string
		for _, flag := range []string{"HttpOnly", "Secure"} {
			if !slices.ContainsFunc(attributes, func(a string) bool { return strings.HasPrefix(a+"=", strings.ToLower(flag)+"=") }) {
				missing = append(missing, flag)
			}
		}
		field := "cookie " + stableName(name) + " without "
		all := field + wording.List(missing)
		if s.URL.Scheme == "http" && !s.isCleartext() {
			// A service that is run on plain loopback cannot ask for TLS.
			missing = slices.DeleteFunc(missing, func(flag string) bool { return flag == "Secure" })
		}
		if len(missing) > 0 {
			// The flags are in the field, so that accepting the lack of one does not hide that of the other.
			field, before := field+wording.List(missing), len(s.found)
			s.report(grader.CheckCookieFlags, grader.Medium, field, "A session cookie is set without "+wording.List(missing)+".")
			if field != all && len(s.found) > before {
				s.found[before].EarlierField = all
			}
		}
	}
}

func (s *scan) securityHeaders() {
	h := s.Response.Header
	// A 304 repeats few headers, and a capture with none at all has left them out.
	if len(h) == 0 || s.Status < http.StatusOK || s.Status == http.StatusNotModified {
		return
	}
	if option, _, _ := strings.Cut(h.Get("X-Content-Type-Options"), ","); !strings.EqualFold(strings.TrimSpace(option), "nosniff") {
		s.report(grader.CheckMissingSecurityHeader, grader.Low, "X-Content-Type-Options", "Responses lack X-Content-Type-Options: nosniff.")
	}
	if s.URL.Scheme == "https" && !hasHSTSMaxAge(h.Get("Strict-Transport-Security")) {
		s.report(grader.CheckMissingSecurityHeader, grader.Low, "Strict-Transport-Security", "Responses over TLS lack Strict-Transport-Security with a max-age above 0.")
	}
}

func hasHSTSMaxAge(policy string) bool {
	_, age, _ := strings.Cut(strings.ToLower(policy), "max-age")
	age = strings.TrimLeft(age, ` ="0`)
	return age != "" && '1' <= age[0] && age[0] <= '9'
}

// stableName returns a name for a finding's field, or * for one that is data.
func stableName(name string) string {
	if endpoint.IsIdentifier(strings.ReplaceAll(strings.ReplaceAll(name, "[", "."), "]", "")) {
		return "*"
	}
	return cmp.Or(name, "*")
}

// credential is a secret in a request.
type credential struct {
	place string
	kind  mask.Kind
}
