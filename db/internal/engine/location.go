package engine

import (
	"net/url"
	"regexp"
	"strings"
)

// IsPostgres reports whether a location is a PostgreSQL URL and not the path of a file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// connectionString matches a URL, one whose start was mistyped or left out, and libpq's keywords.
var connectionString = regexp.MustCompile(`://|^postgres(ql)?:|^[^/\\:]{2,}:.*@|(^|[\s;?&])(?i:host|dbname|password)\s*=`)

// isPath reports whether a location may be taken for the name of a file. Any other may hold a password.
func isPath(location string) bool { return !connectionString.MatchString(location) }

// hidden stands for what cannot be told apart from a password.
const hidden = "…"

// Name is a location as it may be printed: of a URL only the scheme, the host and the database.
func Name(location string) string {
	if isPath(location) {
		return location
	}
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL || strings.ContainsAny(scheme, "=@") {
		return hidden
	}
	// An @ that was not taken for the end of the password may be inside it, and an = in the path is
	// a parameter without its question mark.
	u, err := url.Parse(location)
	if err != nil || strings.Count(rest, "@") > 1 || u.User == nil && strings.Contains(rest, "@") || strings.Contains(u.Host+u.Path, "=") {
		return scheme + "://" + hidden
	}
	return scheme + "://" + u.Host + u.Path
}

// isPrintable reports whether a URL's host and database are surely no part of its password.
func isPrintable(location string) bool { return !strings.HasSuffix(Name(location), hidden) }
