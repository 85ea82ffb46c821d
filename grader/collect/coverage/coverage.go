package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/wording"
)

const (
	checkNotExercised = "endpoint_not_exercised"
	// rarePathsEndpoint is the endpoint of the production calls that have none of their own.
	rarePathsEndpoint = "(rare paths)"
	// statusClientLeft is what nginx logs when the client hung up, which no test can be answered with.
	statusClientLeft = 499
)

// coverage measures the share of production calls that went to endpoints which this run called.
type coverage struct {
	run  *collect.Run
	logs *productionLogs
	// called is by endpoint, and operations the same without base paths, which production's may lack.
	called, operations endpointUses
	calledNames        speclessNames
}

// endpointUse counts the calls to one endpoint.
type endpointUse struct {
	name, operation string
	calls           int64
	byClass         [6]int64 // by the first digit of the status
}

// endpointUses takes no notice of the names of parameters, which differ from spec to spec.
type endpointUses map[string]*endpointUse

func (u endpointUses) of(name string) *endpointUse { return u[grader.WithoutParameterNames(name)] }

func (u endpointUses) add(name, operation string, status int, count int64) {
	key := grader.WithoutParameterNames(name)
	if u[key] == nil {
		u[key] = &endpointUse{name: name, operation: operation}
	}
	use := u[key]
	use.name = max(use.name, name)
	use.calls += count
	if status >= 100 && status < 600 && status != statusClientLeft {
		use.byClass[status/100] += count
	}
}

func (u endpointUses) names() (names []string) {
	for _, use := range u {
		names = append(names, use.name)
	}
	slices.Sort(names)
	return names
}

// New returns the collector of Coverage. If the family blocks, an access log that was given as evidence
// in place of production traffic is an error, not a notice.
func New(r *collect.Run, blocks bool) collect.Collector {
	return &coverage{run: r, logs: newProductionLogs(r, blocks), called: endpointUses{}, operations: endpointUses{}, calledNames: speclessNames{}}
}

func (c *coverage) Listen(file *collect.Source) {
	c.logs.Listen(file)
	if file.Role != collect.ThisRun || len(c.run.Production) == 0 && c.run.StoredProduction == nil {
		return
	}
	file.Inbound.Listen(func(inbound *collect.Call) error {
		file.MarkFed(grader.Coverage)
		c.called.add(inbound.Endpoint, inbound.Operation, inbound.Status, 1)
		c.calledNames.addName(inbound.CallName)
		c.operations.add(inbound.Operation, inbound.Operation, inbound.Status, 1)
		return nil
	})
}

func (c *coverage) Measure(n *collect.Notices) (*grader.Measurements, error) {
	if _, err := c.logs.Measure(n); err != nil {
		return nil, err
	}
	stored := c.run.StoredProduction
	switch {
	case len(c.run.Production) > 0:
		return &grader.Measurements{Coverage: c.rate(filterTraffic(&c.logs.counts, c.run.Endpoints))}, nil
	case stored == nil || len(c.called) == 0 && len(stored.Days) == 0:
		return nil, nil
	case len(c.called) == 0:
		return &grader.Measurements{Coverage: &grader.Rate{Cause: grader.NoInboundCalls}}, nil
	}
	// The counts may be older than the spec, so their paths are named again.
	for _, day := range stored.Days {
		for _, row := range day.Calls {
			c.logs.names.addName(c.run.Endpoints.Name(row.Method, row.Path))
		}
	}
	rate := c.rate(filterTraffic(stored, c.run.Endpoints))
	if len(stored.Days) > 0 {
		rate.Notes = append(rate.Notes, "Production traffic is the counts stored for this service.")
	}
	return &grader.Measurements{Coverage: rate}, nil
}

func (c *coverage) rate(seen *filteredTraffic) *grader.Rate {
	rate := &grader.Rate{Details: grader.Details{RequestsRead: seen.requests, Called: c.called.names()}}
	for _, reason := range []string{leftOutProbe, leftOutMethod, leftOutCrawler, leftOutNotFound, leftOutNotHTTP} {
		collect.LeaveOut(rate, reason, seen.leftOut[reason])
	}
	uses := slices.SortedFunc(maps.Values(seen.endpoints), func(a, b *endpointUse) int {
		return cmp.Or(cmp.Compare(b.calls, a.calls), strings.Compare(a.name, b.name))
	})
	for _, use := range uses[:min(len(uses), grader.MaxDetailRows)] {
		rate.Production = append(rate.Production, grader.EndpointCalls{Endpoint: use.name, Calls: use.calls, Exercised: c.operations.of(use.operation) != nil})
	}
	switch {
	case len(uses) == 0 && seen.pooled == 0:
		rate.Cause = grader.NoProduction
	case len(c.called) == 0:
		rate.Cause = grader.NoInboundCalls
	default:
		c.compare(rate, uses, seen.pooled)
		c.findUnused(rate, seen)
	}
	return rate
}

// compare takes production's endpoints, the busiest first, and the calls that have none.
func (c *coverage) compare(rate *grader.Rate, uses []*endpointUse, rare int64) {
	rate.Total = rare
	for rank, use := range uses {
		rate.Total += use.calls
		switch called := c.operations.of(use.operation); {
		case called != nil:
			rate.Passed += use.calls
			rate.Findings = append(rate.Findings, c.missedClasses(use, called)...)
		case rank < grader.MaxDetailRows:
			rate.Findings = append(rate.Findings, c.logs.names.apply(use, grader.Finding{
				Check: checkNotExercised, Count: use.calls,
				Detail: fmt.Sprintf("Production sent it %s, and this run none.", wording.Plural(use.calls, "call")),
			}))
		default:
			rare += use.calls
		}
	}
	if rare > 0 {
		rate.Findings = append(rate.Findings, grader.Finding{
			Check: checkNotExercised, Endpoint: rarePathsEndpoint, Count: rare,
			Detail: "Production has more distinct paths than can be listed, so the calls to the rarest count as not exercised. " +
				"If they hold names or slugs, a spec or collection.endpoint_templates would group them.",
		})
	}
}

func (c *coverage) missedClasses(use, called *endpointUse) (findings []grader.Finding) {
	for class, count := range use.byClass {
		if count > 0 && called.byClass[class] == 0 {
			findings = append(findings, c.logs.names.apply(use, grader.Finding{
				Check: grader.CheckStatusClassNotExercised, Field: fmt.Sprintf("%dxx", class), Count: count,
				Detail: fmt.Sprintf("Production answered %s with %dxx, and this run none.", wording.Plural(count, "call"), class),
			}))
		}
	}
	return findings
}

func (c *coverage) findUnused(rate *grader.Rate, seen *filteredTraffic) {
	inProduction := map[string]bool{}
	for _, use := range seen.endpoints {
		inProduction[grader.WithoutParameterNames(use.operation)] = true
	}
	for _, name := range rate.Called[:min(len(rate.Called), grader.MaxDetailRows)] {
		use := c.called.of(name)
		method, path, _ := strings.Cut(use.operation, " ")
		if !inProduction[grader.WithoutParameterNames(use.operation)] && leftOutReason(method, path) == "" {
			rate.Findings = append(rate.Findings, c.calledNames.apply(use, grader.Finding{
				Check: grader.CheckEndpointNotInProduction, Count: use.calls,
				Detail: "This run called it, and the production traffic that counts holds no call to it.",
			}))
		}
	}
}
