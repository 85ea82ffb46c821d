package payload

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// SetCookie is the header that sets or clears a cookie.
const SetCookie = "Set-Cookie"

// behaviourHeaders change what a client does with an answer.
var behaviourHeaders = []string{
	"Location", "Content-Location", "Refresh", "Content-Type", "Content-Disposition", "Allow", SetCookie, "Www-Authenticate",
	"Surrogate-Control", "Pragma", "Expires", "Vary", "Etag", "Last-Modified",
	"Strict-Transport-Security", "X-Xss-Protection", "X-Permitted-Cross-Domain-Policies", "X-Frame-Options", "X-Content-Type-Options", "Referrer-Policy", "Permissions-Policy", "Clear-Site-Data",
	"Link", "Content-Range",
}

var pagingHeader = regexp.MustCompile(`(?i)(?:^|-)(?:total-?(?:count|pages|items|records|results)?|page(?:-size|-count)?|pagination(?:-.+)?|has-(?:more|next)|(?:result|item|record)s?-count)$|^x-(?:count|limit|offset)$`)

const contentSecurityPolicy = "Content-Security-Policy"

// IsBehaviour reports whether a response header, by its canonical name, is compared.
func IsBehaviour(name string) bool {
	return isStandard(name) || mayPage(name) && pagingHeader.MatchString(name)
}

func mayPage(name string) bool {
	return slices.ContainsFunc([]string{"Total", "Pag", "Has-", "Count", "X-Limit", "X-Offset"}, func(word string) bool { return strings.Contains(name, word) })
}

func isStandard(name string) bool {
	return slices.Contains(behaviourHeaders, name) || strings.HasSuffix(name, "Cache-Control") ||
		strings.HasPrefix(name, "Access-Control-") || strings.HasPrefix(name, "Cross-Origin-") || strings.HasPrefix(name, contentSecurityPolicy)
}

// HashBehaviour is equal for two responses whose compared headers are the same to the letter.
func HashBehaviour(h http.Header) (sum uint64) {
	for name, values := range h {
		if IsBehaviour(name) {
			sum += Hash(Hash(0, name), values...)
		}
	}
	return sum
}

// BehaviourHeaders returns the values of the headers that are compared, in the order of their names.
func BehaviourHeaders(h http.Header) []Header { return headerValues(h, IsBehaviour) }

var nonceOrHash = regexp.MustCompile(`'(nonce|sha\d+)-[^']*'`)

// Directives returns what the values of a header tell a client, without their spelling: the items
// of a set are sorted, and what only follows from the body or the encoding is left out.
func Directives(name string, values []string) []string {
	if len(values) == 0 {
		return nil
	}
	joined := strings.Join(values, ", ")
	switch name {
	case "Location", "Content-Location", "Refresh", "Link", "Expires", "Content-Disposition":
		return []string{joined}
	case "Etag", "Last-Modified":
		return []string{"present"}
	case "Www-Authenticate":
		scheme, _, _ := strings.Cut(joined, " ")
		return []string{strings.ToLower(scheme)}
	case "Content-Type":
		return mediaType(joined)
	}
	isPolicy := strings.HasPrefix(name, contentSecurityPolicy)
	if isPolicy {
		joined = nonceOrHash.ReplaceAllString(joined, "'$1'")
	}
	var items []string
	for item := range strings.FieldsFuncSeq(joined, func(r rune) bool { return r == ',' || r == ';' }) {
		words := strings.Fields(item)
		if isPolicy && len(words) > 0 {
			slices.Sort(words[1:])
		}
		item = strings.Join(words, " ")
		if !LooksRandom(item) || isStandard(name) {
			item = strings.ToLower(item)
		}
		if item != "" && (name != "Vary" || item != "accept-encoding") {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	return slices.Compact(items)
}

var withoutSpacesAndQuotes = strings.NewReplacer(" ", "", `"`, "")

// mediaType keeps a charset other than UTF-8, and no other parameter.
func mediaType(contentType string) []string {
	parts := strings.Split(withoutSpacesAndQuotes.Replace(strings.ToLower(contentType)), ";")
	return append(parts[:1:1], slices.DeleteFunc(parts[1:], func(p string) bool {
		return !strings.HasPrefix(p, "charset=") || p == "charset=utf-8" || p == "charset=utf8"
	})...)
}

// CookieDirectives returns the name of the cookie that a header sets, then its attributes, and never its value.
func CookieDirectives(setCookie string) []string {
	pair, rest, _ := strings.Cut(setCookie, ";")
	name, value, _ := strings.Cut(pair, "=")
	var attributes []string
	if strings.Trim(value, `" `) == "" {
		attributes = append(attributes, "cleared")
	}
	hasMaxAge := strings.Contains(strings.ToLower(rest), "max-age=")
	for attribute := range strings.SplitSeq(rest, ";") {
		key, text, _ := strings.Cut(strings.TrimSpace(attribute), "=")
		switch key = strings.ToLower(key); {
		case key == "", key == "expires" && hasMaxAge:
		case key == "expires":
			attributes = append(attributes, "expires="+strings.ReplaceAll(text, "-", " "))
		case key == "path":
			attributes = append(attributes, "path="+text)
		default:
			attributes = append(attributes, strings.ToLower(strings.TrimSpace(attribute)))
		}
	}
	slices.Sort(attributes)
	return slices.Insert(attributes, 0, strings.TrimSpace(name))
}
