package collect

import (
	"cmp"
	"net/url"
	"strings"

	"shipgrade/grader/endpoint"
)

func incompleteScan(tool string) string {
	return tool + " reported an error, so it may have missed something. Its own output says what went wrong."
}

func isWebAddress(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

// scannedLocation reduces a URL to its path, since its host, ids and query change from run to run.
func scannedLocation(location string) string {
	if !isWebAddress(location) {
		return withoutQueries(location)
	}
	link, _ := url.Parse(location[:strings.IndexAny(location+"?", "?#")])
	return endpoint.Fold(cmp.Or(link, &url.URL{}).EscapedPath())
}
