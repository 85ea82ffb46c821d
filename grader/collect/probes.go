package collect

import (
	"net/http"
	"regexp"
)

// Why Coverage leaves a line of an access log out, in the order in which the page lists them.
const (
	leftOutProbe    = "health and metrics probes"
	leftOutMethod   = "OPTIONS and HEAD requests"
	leftOutCrawler  = "favicon, robots and sitemap requests"
	leftOutNotFound = "calls to paths that only ever answered 404"
	leftOutNotHTTP  = "lines that are not HTTP"
)

// The patterns are narrow, since leaving out /patients/{id}/health would raise the rate. A common
// word is a probe only at the root or under a technical prefix; a coined one is anywhere.
var (
	probePath = regexp.MustCompile(`(?i)^(?:` +
		`(?:/(?:api|v\d+|_?internal|_ah|manage(?:ment)?|q|-))*/_{0,2}` +
		`(?:health(?:y|[-_]?check)?(?:/(?:` + probeWords + `|check))?|` + probeWords + `|ping|heartbeat|up|metrics|prometheus)_{0,2}` +
		`|(?:/[^/{]+)*/(?:(?:healthz|livez|readyz|startupz|actuator/health)(?:/[^/{]+)?|actuator/(?:prometheus|metrics)|stats/prometheus)` +
		`|/app-health/[^/]+/[^/]+|/(?:nginx|stub|server)[-_]status)/?$`)
	crawlerPath = regexp.MustCompile(`(?i)^/(?:favicon[^/]*\.(?:ico|png|svg)|apple-touch-icon[^/]*\.png|robots\.txt|sitemap[^/]*\.(?:xml|xml\.gz|txt))/?$`)
)

const probeWords = `a?live|liveness|ready|readiness|startup|started`

// leftOutAs says why a call is no part of what a test should exercise, or returns "".
func leftOutAs(method, path string) string {
	switch {
	case method == http.MethodHead || method == http.MethodOptions:
		return leftOutMethod
	case method != http.MethodGet:
		return ""
	case probePath.MatchString(path):
		return leftOutProbe
	case crawlerPath.MatchString(path):
		return leftOutCrawler
	}
	return ""
}
