package payload

import (
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Effect is what a call does to the service's data, as far as it shows.
type Effect byte

// The effects.
const (
	// Reads shows what is stored.
	Reads Effect = iota
	// Searches lists what is stored. Beside the lists, its answer may name the search itself.
	Searches
	// Changes is any other write than the one below.
	Changes
	// Creates may make something, whose generated values its answer then shows.
	Creates
)

var (
	graphQLQuery    = regexp.MustCompile(`^(?:\s|#.*\n)*(?:\{|query\b|fragment\b)`)
	graphQLMutation = regexp.MustCompile(`(?:^|\})\s*mutation\b`)
	// readingVerb and searchingVerb start the name of an operation: /getUser, /pkg.Users/ListUsers, /books/_search.
	readingVerb   = regexp.MustCompile(`(?:^|[_:.])(?:(?:m|[bB]atch|[bB]ulk)?[gG]et|[fF]etch|[lL]ookup|[dD]escribe|[rR]etrieve)(?:$|[A-Z_-])|\.(?:read|info|show)$`)
	searchingVerb = regexp.MustCompile(`(?:^|[_:.-])(?:m?[sS]earch|[qQ]uery|[fF]ind|[lL]ist|[fF]ilter|[sS]elect|[sS]uggest(?:ions)?|[aA]utocomplete)(?:$|[A-Z_.-])`)
	searchKeys    = []string{"q", "query", "search", "filter", "filters", "where", "selector", "sort", "limit", "offset", "page"}
	hitKeys       = []string{"hits", "matches", "results"}
)

// EffectOf tells a call's effect. A POST may only read, as a search and a GraphQL query do. The
// response is its body as TextOrDigest gave it.
func EffectOf(r *Request, status int, response []byte) Effect {
	switch {
	case r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions:
		return Reads
	case status == http.StatusCreated || r.Method == http.MethodPost && status/100 == 2 && status != http.StatusOK:
		return Creates
	case r.Method != http.MethodPost || status != http.StatusOK:
		return Changes
	}
	asked := Parse(r.Body, r.ContentType)
	operation := Unescaped(ResourceOf(r.Path), url.PathUnescape)
	if asked.has("jsonrpc") {
		operation = asked.member("method").Text
	}
	if asked.has("operationName") && !asked.has("query") {
		// A persisted GraphQL operation shows only its name.
		operation = asked.member("operationName").Text
	}
	if isGraphQLQuery(&asked) || strings.HasPrefix(path.Base(r.Path), "by-") || readingVerb.MatchString(operation) && !strings.Contains(strings.ToLower(operation), "create") && !hasSuffix(operation, "token") {
		return Reads
	}
	if isSearch(&asked, operation, string(response)) {
		return Searches
	}
	return Creates
}

func isGraphQLQuery(asked *Value) bool {
	if asked.Kind == List {
		return len(asked.Items) > 0 && !slices.ContainsFunc(asked.Items, func(one Value) bool { return !isGraphQLQuery(&one) })
	}
	text := asked.member("query").Text
	if asked.Kind == Document {
		text = asked.Text
	}
	return graphQLQuery.MatchString(text) && !graphQLMutation.MatchString(text)
}

// isSearch reports whether a call is named, asked or answered like a search, and gives a list with no id of its own.
func isSearch(asked *Value, operation, response string) bool {
	// What is sent in bulk comes back as a list too.
	bulk := asked.Kind == List || slices.ContainsFunc(asked.Items, func(v Value) bool { return v.Kind == List && len(v.Items) > 0 && v.Items[0].Kind == Object })
	searches := searchingVerb.MatchString(operation) ||
		slices.ContainsFunc(searchKeys, asked.has) && !graphQLMutation.MatchString(asked.member("query").Text)
	if !strings.Contains(response, "[") || !searches && (bulk || !slices.ContainsFunc(hitKeys, func(key string) bool { return strings.Contains(response, `"`+key+`"`) })) {
		return false
	}
	answer := Parse(response, "")
	if answer.has("id") || new(answer.member("data")).has("id") {
		return false
	}
	return searches && answer.Kind != Document || slices.ContainsFunc(hitKeys, answer.has)
}

// WithoutLists empties the lists in a value.
func (v *Value) WithoutLists() *Value {
	if v.Kind == List {
		v.Items = nil
	}
	for i := range v.Items {
		v.Items[i].WithoutLists()
	}
	return v
}
