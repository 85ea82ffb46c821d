package readiness

import (
	"strings"
	"sync"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/openapi"
	"shipgrade/grader/security"
	"shipgrade/grader/wording"
)

// securityScan measures Security from calls.
type securityScan struct {
	run   *collect.Run
	calls *parallel[[]security.Weakness]
	// clean is nil unless the calls are replayed live.
	clean        *security.CleanBodies
	callsScanned int64
	inCalls      collect.FindingSet
	// headerEndpoints holds, by missing header, the first endpoints that lack it.
	headerEndpoints map[string][]string

	files collect.NameList
}

// maxListed is how many endpoints or lines a detail names.
const maxListed = 10

func newSecurityScan(r *collect.Run) collect.Collector {
	s := &securityScan{run: r, inCalls: collect.FindingSet{}, headerEndpoints: map[string][]string{}}
	if r.Live != nil {
		s.clean = security.NewCleanBodies()
	}
	s.calls = newParallel(s.examine, s.count)
	return s
}

func (s *securityScan) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun {
		return
	}
	fed := sync.OnceFunc(func() {
		file.MarkFed(grader.Security)
		s.files.Add(file.Name)
	})
	take := func(c *collect.Call) error {
		fed()
		s.calls.add(c)
		return nil
	}
	file.Inbound.Listen(take)
	file.Outbound.Listen(take)
	file.AuthProbes.Listen(take)
	file.ChaosInbound.Listen(take)
	file.ChaosOutbound.Listen(take)
}

func (s *securityScan) examine(c *collect.Call) ([]security.Weakness, error) {
	switch {
	case c.Outbound:
		return security.Outbound(c.Exchange), nil
	case c.AuthProbe:
		return security.Probe(c.Exchange), nil
	case s.run.OpenAPI == nil:
		return security.Inbound(c.Exchange, openapi.Guard{}, s.clean), nil
	}
	return security.Inbound(c.Exchange, s.run.OpenAPI.Guard(c.Exchange), s.clean), nil
}

func (s *securityScan) count(c *collect.Call, weaknesses []security.Weakness) error {
	// A service that never answered has not been shown to be safe.
	if c.Answered() || c.Outbound || len(weaknesses) > 0 {
		s.callsScanned++
	}
	for _, w := range weaknesses {
		f, trace := grader.Finding{Check: w.Check, Severity: w.Severity, Field: w.Field, Detail: w.Detail}, c.Trace
		if w.EarlierField != "" {
			f.Aliases = []grader.Alias{{Field: w.EarlierField}}
		}
		f = c.Apply(f)
		if w.Check == grader.CheckMissingSecurityHeader {
			// Such a header is set in one place for a whole service, and explains no other finding.
			f.Endpoint, f.Aliases, trace = "", nil, ""
			s.headerEndpoints[w.Field] = collect.KeepLowest(s.headerEndpoints[w.Field], c.Endpoint, maxListed+1)
		}
		if err := s.inCalls.Add(f, trace); err != nil {
			return err
		}
	}
	return nil
}

func (s *securityScan) Measure(*collect.Notices) (*grader.Measurements, error) {
	if s.files.Count == 0 {
		return nil, nil
	}
	if err := s.calls.wait(); err != nil {
		return nil, collect.InFile(s.files.String(), err)
	}
	for _, f := range s.inCalls {
		if f.Check == grader.CheckMissingSecurityHeader {
			f.Detail += " Seen on " + listFirstFew(s.headerEndpoints[f.Field]) + "."
		}
	}
	if s.run.OpenAPI != nil && s.callsScanned > 0 {
		s.run.OpenAPIFile.MarkFed(grader.Security)
	}
	return &grader.Measurements{Security: &grader.Scan{Scanned: s.callsScanned, Findings: s.inCalls.Findings()}}, nil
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
