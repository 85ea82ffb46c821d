package security

import (
	"bytes"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
)

// Secret is a credential in a call. It is the one thing from this package that holds a value.
type Secret struct {
	// Key is the header, cookie, parameter or field that holds it, or its scheme, as in Bearer.
	Key, Value string
	// Sent is whether it is in the request.
	Sent bool
}

// Secrets returns the credentials in a call, by the rules that the checks use. One may come twice.
func Secrets(e *evidence.Exchange) []Secret {
	s := &secretScan{scan: scan{Exchange: e}, sent: true}
	s.inQuery(e.Query())
	s.inMessage(&e.Request)
	s.sent = false
	s.inMessage(&e.Response)
	return s.secrets
}

type secretScan struct {
	scan
	sent    bool
	secrets []Secret
}

func (s *secretScan) add(key, value string) {
	if value != "" && !evidence.HasPlaceholder(value) {
		s.secrets = append(s.secrets, Secret{key, value, s.sent})
	}
}

func (s *secretScan) inMessage(m *evidence.Message) {
	for _, name := range slices.Sorted(maps.Keys(m.Header)) {
		for _, text := range m.Header[name] {
			s.inHeader(name, strings.TrimSpace(text))
		}
	}
	s.inValues(m)
	s.inParts(m)
}

// inValues also finds a request's password whose name is that of the object around it, as in
// "password": {"first": …}, or stands beside it, as in {"name": "password", "value": …}.
func (s *secretScan) inValues(m *evidence.Message) {
	var label string
	eachValue(m, func(v *value) {
		name := v.name(0)
		owner := v.name(1)
		if strings.EqualFold(name, "value") && mask.KindNamed(label) == mask.Password {
			owner = label
		}
		label = ""
		if name == "name" || name == "key" || name == "type" {
			label = v.text
		}
		if s.sent && mask.KindNamed(owner) == mask.Password && mask.KindNamed(name) == "" && mask.KindNamed(owner+"."+name) == mask.Password {
			name = owner + "." + name
		}
		s.inField(name, v.text)
	})
}

func (s *secretScan) inHeader(name, text string) {
	switch scheme, rest, _ := strings.Cut(text, " "); {
	case name == "Cookie":
		for pair := range strings.SplitSeq(text, ";") {
			s.inCookie(pair)
		}
	case name == "Set-Cookie":
		pair, _, _ := strings.Cut(text, ";")
		s.inCookie(pair)
	case name == "Location", name == "Referer":
		s.inLink(text)
	case !s.isCredentialHeader(name, text), strings.HasPrefix(name, "Access-Control-"):
	case rest != "" && (strings.HasSuffix(name, "Authorization") || strings.EqualFold(scheme, "bearer")):
		s.add(scheme, strings.TrimSpace(rest))
	default:
		s.add(name, text)
	}
}

func (s *secretScan) inCookie(pair string) {
	name, text, _ := strings.Cut(strings.TrimSpace(pair), "=")
	text = strings.Trim(text, `"`)
	if s.isSessionCookie(name, text) {
		s.add(name, text)
	}
}

func (s *secretScan) inLink(link string) {
	if start := strings.IndexAny(link, "?#"); start >= 0 {
		s.inQuery(evidence.ParseQuery(strings.ReplaceAll(link[start+1:], "#", "&")))
	}
}

func (s *secretScan) inQuery(query url.Values) {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		for _, text := range query[name] {
			if credentialKind(name, text) != "" {
				s.add(name, text)
			}
		}
	}
}

// inField is strict about a response: its placeholder passes for any value, so a label or an id
// that was taken for a credential would hide a change.
func (s *secretScan) inField(name, text string) {
	var whole bool
	switch kind := mask.KindNamed(name); {
	case kind == "" || credentialKind(name, text) == "":
	case kind == mask.Password:
		whole = s.sent || !isPlaceholder(text) && s.isPassword(&value{text: text, keys: []string{name}})
	case kind == mask.Session:
		whole = !s.sent && looksIssued(text) && s.issuesCredentials()
	case kind == mask.Token && !namesAccess(name):
		whole = looksIssued(text) && (s.sent || s.issuesCredentials())
	default:
		whole = s.sent || looksIssued(text) && !isPlaceholder(text)
	}
	if whole {
		s.add(name, text)
		return
	}
	for kind, secret := range mask.Find(text) {
		if grantsAccess(kind, name) {
			s.add(name, secret)
		}
	}
	if strings.HasPrefix(text, "http") && !strings.ContainsAny(text, " \n") {
		s.inLink(text)
	}
	if s.sent && strings.Contains(text, `"`) {
		for _, argument := range quotedArgument.FindAllStringSubmatch(text, -1) {
			s.inField(argument[1], argument[2])
		}
	}
}

// quotedArgument is a field of GraphQL or JSON that lies within a string.
var quotedArgument = regexp.MustCompile(`(\w+)"?\s*:\s*"([^"]+)"`)

func (s *secretScan) inParts(m *evidence.Message) {
	if !strings.HasPrefix(m.Header.Get("Content-Type"), "multipart/") {
		return
	}
	_, params, _ := mime.ParseMediaType(m.Header.Get("Content-Type")) // with no boundary there is no part
	for parts := multipart.NewReader(bytes.NewReader(m.Body), params["boundary"]); ; {
		part, err := parts.NextRawPart()
		if err != nil {
			return
		}
		switch body, _ := io.ReadAll(part); {
		case part.Header.Get("Content-Type") != "" && !strings.HasPrefix(part.Header.Get("Content-Type"), "text/plain"):
			s.inValues(&evidence.Message{Header: http.Header(part.Header), Body: body})
		case part.FileName() == "":
			s.inField(part.FormName(), string(body))
		}
	}
}

// leakByPlaceholder judges a value of the response from which a recorder took a credential, as leak
// would have judged the credential.
func (s *scan) leakByPlaceholder(v *value) mask.Kind {
	name := v.name(0)
	switch kind := mask.KindNamed(name); {
	case kind == mask.Password, kind == mask.PrivateKey:
		return kind
	case kind == mask.Session, grantsNothing(name), isLink(v.text), s.issuesCredentials():
		return ""
	case kind == mask.APIKey:
		return kind
	}
	return mask.Token
}
