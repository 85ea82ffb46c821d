package collect

import (
	"cmp"
	"net/url"
	"strings"

	"shipgrade/grader/endpoint"
)

// IncompleteScan words that a scanner reported an error.
func IncompleteScan(tool string) string {
	return tool + " reported an error, so it may have missed something. Its own output says what went wrong."
}

// IsWebAddress reports whether a scanner's location is a URL, not a file.
func IsWebAddress(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

// ScannedLocation reduces a URL to its path, since its host, ids and query change from run to run.
func ScannedLocation(location string) string {
	if !IsWebAddress(location) {
		return WithoutQueries(location)
	}
	link, _ := url.Parse(location[:strings.IndexAny(location+"?", "?#")])
	return endpoint.Fold(cmp.Or(link, &url.URL{}).EscapedPath())
}
