package coverage

import (
	"cmp"
	"net/http"
	"regexp"

	"shipgrade/grader/collect"
	"shipgrade/grader/reference"
)

// filteredTraffic is production traffic, parted into what counts and what is left out.
type filteredTraffic struct {
	endpoints endpointUses
	leftOut   map[string]int64
	requests  int64
	// pooled counts the calls that count but have lost their path.
	pooled int64
}

// namedCalls is calls under the path that they go by now.
type namedCalls struct {
	reference.ProductionCalls
	// pool is where the same calls went if they were pooled, or their own path if these were.
	pool string
	// withoutBase is the path without its base path.
	withoutBase string
}

func filterTraffic(counts *reference.Production, endpoints *collect.Namer) *filteredTraffic {
	s := &filteredTraffic{endpoints: endpointUses{}, leftOut: map[string]int64{}}
	totals := map[callKey]*int64{}
	for _, day := range counts.Days {
		s.leftOut[leftOutNotHTTP] += day.NotHTTP
		for _, row := range day.Calls {
			s.requests += row.Count
			addCount(totals, callKey{row.Method, row.Path, row.Status}, row.Count)
		}
	}
	var rows []namedCalls
	for _, stored := range rowsOf(totals) {
		row := namedCalls{stored, stored.Path, stored.Path}
		if !isPool(stored.Path) {
			row.Path, row.withoutBase = endpoints.Paths(stored.Path)
			row.pool = poolOf(stored.Path)
		}
		reason := leftOutReason(row.Method, stored.Path)
		if row.withoutBase != stored.Path {
			reason = cmp.Or(reason, leftOutReason(row.Method, row.withoutBase))
		}
		if reason != "" {
			s.leftOut[reason] += row.Count
		} else {
			rows = append(rows, row)
		}
	}
	s.addAnswered(rows)
	return s
}

// addAnswered leaves a 404 out only if its path cannot have had another answer, in a pool or
// outside one. Pooling can therefore lower the rate but never raise it.
func (s *filteredTraffic) addAnswered(rows []namedCalls) {
	answered, poolsOfAnswered := map[string]bool{}, map[string]bool{}
	for _, row := range rows {
		if row.Status != http.StatusNotFound {
			answered[row.withoutBase], poolsOfAnswered[row.pool] = true, true
		}
	}
	for _, row := range rows {
		switch pooled := isPool(row.Path); {
		case !pooled && answered[row.withoutBase]:
			s.endpoints.add(row.Method+" "+row.Path, row.Method+" "+row.withoutBase, row.Status, row.Count)
		case answered[row.pool], pooled && poolsOfAnswered[row.pool]:
			s.pooled += row.Count
		default:
			s.leftOut[leftOutNotFound] += row.Count
		}
	}
}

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

// leftOutReason says why a call is no part of what a test should exercise, or returns "".
func leftOutReason(method, path string) string {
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
