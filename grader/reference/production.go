package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// Production is production traffic as counts. It holds no address, query string or identifier.
type Production struct {
	Days []ProductionDay `json:"days" validate:"max=200000,dive"`
}

// ProductionDay is what one log held for one day.
type ProductionDay struct {
	Day string `json:"day" validate:"datetime=2006-01-02"` // in UTC
	// Log tells apart the logs of one day. It is the same when a log is sent again, also after it
	// has grown or been compressed, so the later counts replace the earlier ones.
	Log string `json:"log" validate:"required,max=64,name"`
	// NotHTTP counts the lines that were no request.
	NotHTTP int64             `json:"not_http,omitzero" validate:"gte=0,lte=1000000000000"`
	Calls   []ProductionCalls `json:"calls" validate:"-"`
}

// ProductionCalls counts the calls to one endpoint that got one status.
type ProductionCalls struct {
	Method string `json:"method" validate:"required,max=20,name"`
	// Path is a template, or a path with its identifiers folded.
	Path   string `json:"path" validate:"required,max=1000,line"`
	Status int    `json:"status" validate:"gte=0,lte=999"`
	Count  int64  `json:"count" validate:"gte=1,lte=1000000000"`
}

// PooledPaths starts the path under which calls are counted that had too many paths to keep
// apart, as a scanner's do. It is no endpoint.
const PooledPaths = "/**"

// Normalize refuses counts that are out of bounds, with fields.Errors, and masks their paths.
func (p *Production) Normalize() error {
	if problems := fields.Check(p); problems != nil {
		return problems
	}
	for d, day := range p.Days {
		if problems := fields.CheckEach(fmt.Sprintf("days.%d.calls", d), day.Calls); problems != nil {
			return problems
		}
		for i := range day.Calls {
			day.Calls[i].Path = wording.CleanName(day.Calls[i].Path)
		}
	}
	return nil
}

// Requests is the number of calls that the day holds.
func (d *ProductionDay) Requests() (total int64) {
	for _, calls := range d.Calls {
		total += calls.Count
	}
	return total
}

// ByDay adds up the logs of each day. The days must be in order.
func (p *Production) ByDay() Production {
	var sum Production
	var at map[ProductionCalls]int
	for _, day := range p.Days {
		if n := len(sum.Days); n == 0 || sum.Days[n-1].Day != day.Day {
			sum.Days, at = append(sum.Days, ProductionDay{Day: day.Day, Log: "all"}), map[ProductionCalls]int{}
		}
		into := &sum.Days[len(sum.Days)-1]
		into.NotHTTP += day.NotHTTP
		for _, calls := range day.Calls {
			key := ProductionCalls{Method: calls.Method, Path: calls.Path, Status: calls.Status}
			if _, seen := at[key]; !seen {
				at[key], into.Calls = len(into.Calls), append(into.Calls, key)
			}
			into.Calls[at[key]].Count += calls.Count
		}
	}
	return sum
}

// Busiest adds up the calls of each endpoint over all days, the busiest first.
func (p *Production) Busiest() []grader.EndpointCalls {
	counts := map[string]int64{}
	for _, day := range p.Days {
		for _, calls := range day.Calls {
			if strings.HasPrefix(calls.Path, PooledPaths) {
				counts["(many rare paths)"] += calls.Count
			} else {
				counts[calls.Method+" "+calls.Path] += calls.Count
			}
		}
	}
	list := make([]grader.EndpointCalls, 0, len(counts))
	for endpoint, calls := range counts {
		list = append(list, grader.EndpointCalls{Endpoint: endpoint, Calls: calls})
	}
	slices.SortFunc(list, func(a, b grader.EndpointCalls) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Endpoint, b.Endpoint))
	})
	return list
}
