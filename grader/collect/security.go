package collect

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"shipgrade/grader"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/openapi"
	"shipgrade/grader/security"
)

// securityScan measures Security from calls and from the results of scanners.
type securityScan struct {
	run   *run
	calls *parallel[[]security.Weakness]
	// Calls are counted on other goroutines than results, so the two share nothing.
	callsScanned, runs int64
	inCalls, inResults findingSet
	// headerEndpoints holds, by missing header, the first endpoints that lack it.
	headerEndpoints map[string][]string
	// lines holds the first lines of each finding of a scanner, padded so that they sort as text.
	lines map[findingID][]string

	files     fileList
	misplaced fileList
}

// listed is how many endpoints or lines a detail names.
const listed = 10

func newSecurityScan(r *run) collector {
	s := &securityScan{
		run: r, inCalls: findingSet{}, inResults: findingSet{},
		headerEndpoints: map[string][]string{}, lines: map[findingID][]string{},
	}
	s.calls = newParallel(s.examine, s.count)
	return s
}

func (s *securityScan) listen(file *source) {
	if file.role != thisRun {
		file.sink.ScanRuns.Listen(listOnce[evidence.ScanRun](&s.misplaced, file))
		return
	}
	fed := sync.OnceFunc(func() {
		file.fed(grader.Security)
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
	file.sink.ScanRuns.Listen(onAny[evidence.ScanRun](func() {
		fed()
		s.runs++
	}))
	file.sink.ScanResults.Listen(s.addResult)
}

func (s *securityScan) examine(c *call) ([]security.Weakness, error) {
	switch {
	case c.Outbound:
		return security.Outbound(c.Exchange), nil
	case c.AuthProbe:
		return security.Probe(c.Exchange), nil
	case s.run.spec == nil:
		return security.Inbound(c.Exchange, openapi.Guard{}), nil
	}
	return security.Inbound(c.Exchange, s.run.spec.Guard(c.Exchange)), nil
}

func (s *securityScan) count(c *call, weaknesses []security.Weakness) error {
	// A service that never answered has not been shown to be safe.
	if c.Answered() || c.Outbound || len(weaknesses) > 0 {
		s.callsScanned++
	}
	for _, w := range weaknesses {
		f, trace := grader.Finding{Check: w.Check, Severity: w.Severity, Endpoint: c.endpoint, Field: w.Field, Detail: w.Detail}, c.trace
		if w.Check == security.MissingSecurityHeader {
			// Such a header is set in one place for a whole service, and explains no other finding.
			f.Endpoint, trace = "", ""
			s.headerEndpoints[w.Field] = keepLowest(s.headerEndpoints[w.Field], c.endpoint, listed+1)
		}
		if err := s.inCalls.add(f, trace); err != nil {
			return err
		}
	}
	return nil
}

func (s *securityScan) addResult(r evidence.ScanResult) error {
	f := grader.Finding{
		Check: r.Rule, Severity: r.Severity, Endpoint: scannedPlace(r.Place),
		Detail: strings.TrimSpace(fmt.Sprintf("%s\nFound by %s.", r.Summary, r.Tool)),
	}
	if id := idOf(&f); r.Line > 0 {
		s.lines[id] = keepLowest(s.lines[id], fmt.Sprintf("%20d", r.Line), listed+1)
	}
	return s.inResults.add(f, "")
}

// scannedPlace reduces a URL to its path, since its host, ids and query change from run to run.
func scannedPlace(place string) string {
	if !strings.HasPrefix(place, "http://") && !strings.HasPrefix(place, "https://") {
		return withoutQueries(place)
	}
	link, _ := url.Parse(place[:strings.IndexAny(place+"?", "?#")])
	return endpoint.Fold(cmp.Or(link, &url.URL{}).EscapedPath())
}

func (s *securityScan) measure(n *notices) (*grader.Measurements, error) {
	n.addAbout(s.misplaced, "Left out %s: %s. A scanner's results count only as evidence of this run.")
	if s.files.count == 0 {
		return &grader.Measurements{}, nil
	}
	if err := s.calls.wait(); err != nil {
		return nil, &fileError{s.files.String(), err}
	}
	for _, f := range s.inCalls {
		if f.Check == security.MissingSecurityHeader {
			f.Detail += " Seen on " + firstFew(s.headerEndpoints[f.Field]) + "."
		}
	}
	for id, lines := range s.lines {
		s.inResults[id].Detail += " At line " + firstFew(lines) + "."
	}
	if s.run.spec != nil && s.callsScanned > 0 {
		s.run.specFile.fed(grader.Security)
	}
	return &grader.Measurements{Security: &grader.Scan{
		Scanned: s.callsScanned + s.runs, Findings: append(s.inCalls.list(), s.inResults.list()...),
	}}, nil
}

func firstFew(texts []string) string {
	for i := range texts {
		if texts[i] = strings.TrimSpace(texts[i]); i == listed {
			texts[i] = "more"
		}
	}
	return grader.List(texts)
}
