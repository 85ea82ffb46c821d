package collect

import (
	"strings"
	"sync"

	"shipgrade/grader"
	"shipgrade/grader/openapi"
	"shipgrade/grader/security"
	"shipgrade/grader/wording"
)

// securityScan measures Security from calls.
type securityScan struct {
	run          *run
	calls        *parallel[[]security.Weakness]
	callsScanned int64
	inCalls      findingSet
	// headerEndpoints holds, by missing header, the first endpoints that lack it.
	headerEndpoints map[string][]string

	files NameList
}

// maxListed is how many endpoints or lines a detail names.
const maxListed = 10

func newSecurityScan(r *run) collector {
	s := &securityScan{run: r, inCalls: findingSet{}, headerEndpoints: map[string][]string{}}
	s.calls = newParallel(s.examine, s.count)
	return s
}

func (s *securityScan) listen(file *source) {
	if file.role != thisRun {
		return
	}
	fed := sync.OnceFunc(func() {
		file.markFed(grader.Security)
		s.files.add(file.Name)
	})
	take := func(c *call) error {
		fed()
		s.calls.add(c)
		return nil
	}
	file.inbound.Listen(take)
	file.outbound.Listen(take)
	file.authProbes.Listen(take)
	file.chaosInbound.Listen(take)
	file.chaosOutbound.Listen(take)
}

func (s *securityScan) examine(c *call) ([]security.Weakness, error) {
	switch {
	case c.Outbound:
		return security.Outbound(c.Exchange), nil
	case c.AuthProbe:
		return security.Probe(c.Exchange), nil
	case s.run.OpenAPI == nil:
		return security.Inbound(c.Exchange, openapi.Guard{}), nil
	}
	return security.Inbound(c.Exchange, s.run.OpenAPI.Guard(c.Exchange)), nil
}

func (s *securityScan) count(c *call, weaknesses []security.Weakness) error {
	// A service that never answered has not been shown to be safe.
	if c.Answered() || c.Outbound || len(weaknesses) > 0 {
		s.callsScanned++
	}
	for _, w := range weaknesses {
		f, trace := c.apply(grader.Finding{Check: w.Check, Severity: w.Severity, Field: w.Field, Detail: w.Detail}), c.trace
		if w.Check == grader.CheckMissingSecurityHeader {
			// Such a header is set in one place for a whole service, and explains no other finding.
			f.Endpoint, f.Aliases, trace = "", nil, ""
			s.headerEndpoints[w.Field] = keepLowest(s.headerEndpoints[w.Field], c.endpoint, maxListed+1)
		}
		if err := s.inCalls.add(f, trace); err != nil {
			return err
		}
	}
	return nil
}

func (s *securityScan) measure(*notices) (*grader.Measurements, error) {
	if s.files.count == 0 {
		return nil, nil
	}
	if err := s.calls.wait(); err != nil {
		return nil, InFile(s.files.String(), err)
	}
	for _, f := range s.inCalls {
		if f.Check == grader.CheckMissingSecurityHeader {
			f.Detail += " Seen on " + listFirstFew(s.headerEndpoints[f.Field]) + "."
		}
	}
	if s.run.OpenAPI != nil && s.callsScanned > 0 {
		s.run.OpenAPIFile.markFed(grader.Security)
	}
	return &grader.Measurements{Security: &grader.Scan{Scanned: s.callsScanned, Findings: s.inCalls.findings()}}, nil
}

func listFirstFew(texts []string) string {
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i])
		if i == maxListed {
			texts[i] = "more"
		}
	}
	return wording.List(texts)
}
