package shard

import (
	"cmp"
	"slices"

	"shipgrade/grader"
)

// shardCalls is what one shard's Coverage tells of the endpoints that it called.
type shardCalls struct {
	total int64
	// called and missed hold endpoints without the names of their parameters.
	called, missed map[string]bool
	// accounted is set for measurements that list no calls, but have a finding for every one missed.
	accounted bool
}

func callsOf(r *grader.Rate) shardCalls {
	c := shardCalls{total: r.Total, called: map[string]bool{}, missed: map[string]bool{}}
	for _, name := range r.Called {
		c.called[grader.WithoutParameterNames(name)] = true
	}
	for _, e := range r.Production {
		c.called[grader.WithoutParameterNames(e.Endpoint)] = c.called[grader.WithoutParameterNames(e.Endpoint)] || e.Exercised
	}
	unexplained := r.Total - r.Passed
	for i := range r.Findings {
		if f := &r.Findings[i]; !f.Informational() {
			c.missed[grader.WithoutParameterNames(f.Endpoint)], unexplained = true, unexplained-f.Count
		}
	}
	c.accounted = len(c.called) == 0 && unexplained == 0 && !c.missed[""]
	return c
}

// reached reports whether the shard called an endpoint of production traffic with the given total.
func (c shardCalls) reached(endpoint string, total int64) bool {
	endpoint = grader.WithoutParameterNames(endpoint)
	return c.called[endpoint] || c.accounted && c.total == total && endpoint != "" && !c.missed[endpoint]
}

// uniteCoverage credits each shard with the endpoints that any of them called. Shards that saw
// the same production traffic then agree; of those that did not, the lowest stands.
func uniteCoverage(rates []*grader.Rate) *grader.Rate {
	if len(rates) == 0 {
		return nil
	}
	var calls []shardCalls
	var called []string
	for _, r := range rates {
		calls, called = append(calls, callsOf(r)), append(called, r.Called...)
	}
	remarks := coverageRemarks(rates, calls)
	for _, r := range rates {
		credit(r, func(endpoint string) bool {
			return slices.ContainsFunc(calls, func(c shardCalls) bool { return c.reached(endpoint, r.Total) })
		})
	}
	lowest := slices.MinFunc(rates, func(a, b *grader.Rate) int { return cmp.Compare(lowestShare(a), lowestShare(b)) })
	slices.Sort(called)
	lowest.Called, lowest.Findings = slices.Compact(called), append(lowest.Findings, remarks...)
	return lowest
}

// credit passes the calls to the endpoints that were reached, and keeps only the findings of the rest.
func credit(r *grader.Rate, reached func(endpoint string) bool) {
	r.Findings = slices.DeleteFunc(r.Findings, func(f grader.Finding) bool {
		if f.Informational() {
			return true
		}
		if !reached(f.Endpoint) {
			return false
		}
		r.Passed += f.Count
		if i := slices.IndexFunc(r.Parts, func(p grader.Part) bool { return p.Name == f.Part }); i >= 0 {
			r.Parts[i].Passed += f.Count
		}
		return true
	})
	for i := range r.Production {
		r.Production[i].Exercised = reached(r.Production[i].Endpoint)
	}
}

// lowestShare is above any share for a rate that counted nothing.
func lowestShare(r *grader.Rate) float64 {
	lowest := 2.0
	for _, part := range r.AllParts() {
		if part.Total > 0 {
			lowest = min(lowest, float64(part.Passed)/float64(part.Total))
		}
	}
	return lowest
}

// coverageRemarks returns the findings that stand outside the rate. A status class was missed
// only if every shard that called its endpoint missed it.
func coverageRemarks(rates []*grader.Rate, calls []shardCalls) (remarks []grader.Finding) {
	missedBy := map[string]int{}
	for _, r := range rates {
		for _, f := range r.Findings {
			if f.Check == grader.CheckStatusClassNotExercised {
				missedBy[f.Key]++
				if missedBy[f.Key] == max(1, callers(calls, f.Endpoint)) {
					remarks = append(remarks, f)
				}
			} else if f.Informational() {
				remarks = append(remarks, f)
			}
		}
	}
	return remarks
}

func callers(calls []shardCalls, endpoint string) (n int) {
	endpoint = grader.WithoutParameterNames(endpoint)
	for _, c := range calls {
		if c.called[endpoint] {
			n++
		}
	}
	return n
}
