package collect

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
)

// scanners measures Security from the results of scanners.
type scanners struct {
	runs     int64
	findings findingSet
	// lines holds the first lines of each finding, padded so that they sort as text.
	lines     map[findingID][]string
	misplaced fileList
}

func newScanners(*run) collector {
	return &scanners{findings: findingSet{}, lines: map[findingID][]string{}}
}

func (s *scanners) listen(file *source) {
	if file.role != thisRun {
		file.sink.ScanRuns.Listen(listOnce[evidence.ScanRun](&s.misplaced, file))
		return
	}
	file.sink.ScanRuns.Listen(onAny[evidence.ScanRun](func() {
		file.fed(grader.Security)
		s.runs++
	}))
	file.sink.ScanResults.Listen(s.addResult)
}

func (s *scanners) addResult(r evidence.ScanResult) error {
	f := grader.Finding{
		Check: r.Rule, Severity: r.Severity, Endpoint: scannedPlace(r.Place),
		Detail: strings.TrimSpace(fmt.Sprintf("%s\nFound by %s.", r.Summary, r.Tool)),
	}
	if id := idOf(&f); r.Line > 0 {
		s.lines[id] = keepLowest(s.lines[id], fmt.Sprintf("%20d", r.Line), listed+1)
	}
	return s.findings.add(f, "")
}

// scannedPlace reduces a URL to its path, since its host, ids and query change from run to run.
func scannedPlace(place string) string {
	if !strings.HasPrefix(place, "http://") && !strings.HasPrefix(place, "https://") {
		return withoutQueries(place)
	}
	link, _ := url.Parse(place[:strings.IndexAny(place+"?", "?#")])
	return endpoint.Fold(cmp.Or(link, &url.URL{}).EscapedPath())
}

func (s *scanners) measure(n *notices) (*grader.Measurements, error) {
	n.addAbout(s.misplaced, "Left out %s: %s. A scanner's results count only as evidence of this run.")
	if s.runs == 0 {
		return &grader.Measurements{}, nil
	}
	for id, lines := range s.lines {
		s.findings[id].Detail += " At line " + firstFew(lines) + "."
	}
	return &grader.Measurements{Security: &grader.Scan{Scanned: s.runs, Findings: s.findings.list()}}, nil
}
