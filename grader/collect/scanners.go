package collect

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// scanners measures Security from the results of scanners.
type scanners struct {
	// runs counts those that looked at security, and style the results that are not about it.
	runs, style int64
	findings    findingSet
	// lines holds the first lines of each finding, padded so that they sort as text.
	lines map[findingID][]string
	// artifacts holds the first full names of each finding whose endpoint leaves out a version.
	artifacts map[findingID][]string
	// lasting holds the name that each place keeps from build to build.
	lasting map[string]string

	misplaced, linted fileList
}

func newScanners(*run) collector {
	return &scanners{findings: findingSet{}, lines: map[findingID][]string{}, artifacts: map[findingID][]string{}, lasting: map[string]string{}}
}

func (s *scanners) listen(file *source) {
	if file.role != thisRun {
		file.sink.ScanRuns.Listen(listOnce[evidence.ScanRun](&s.misplaced, file))
		return
	}
	linted := listOnce[evidence.ScanRun](&s.linted, file)
	file.sink.ScanRuns.Listen(func(run evidence.ScanRun) error {
		if run.LintOnly && !run.Failed {
			return linted(run)
		}
		file.fed(grader.Security)
		return s.addRun(&run)
	})
	file.sink.ScanResults.Listen(s.addResult)
}

func incompleteScan(tool string) string {
	return tool + " reported an error, so it may have missed something. Its own output says what went wrong."
}

func (s *scanners) addRun(run *evidence.ScanRun) error {
	s.runs++
	if !run.Failed {
		return nil
	}
	return s.findings.add(grader.Finding{Check: evidence.ScanIncomplete, Severity: grader.Medium, Field: run.Tool, Detail: incompleteScan(run.Tool)}, "")
}

func (s *scanners) addResult(r evidence.ScanResult) error {
	if r.Style {
		s.style++
		return nil
	}
	full, lasting := s.namesOf(r.Place)
	f := grader.Finding{
		Check: unversionedRule(r.Rule), Severity: r.Severity, Endpoint: lasting,
		Detail: strings.TrimSpace(fmt.Sprintf("%s\nFound by %s.", r.Summary, r.Tool)),
	}
	if f.Check != r.Rule || lasting != full || r.Severity != r.FormerSeverity {
		f.Aliases = []grader.Alias{{Check: r.Rule, Endpoint: full, Severity: r.FormerSeverity}}
	}
	id := idOf(&f)
	if lasting != full {
		s.artifacts[id] = keepLowest(s.artifacts[id], full, listed+1)
	}
	if r.Line > 0 {
		s.lines[id] = keepLowest(s.lines[id], fmt.Sprintf("%20d", r.Line), listed+1)
	}
	return s.findings.add(f, "")
}

// namesOf returns a place as this build has it, and as every build does.
func (s *scanners) namesOf(place string) (full, lasting string) {
	full = scannedPlace(place)
	if isWebAddress(place) {
		return full, unversionedURL(full)
	}
	lasting, known := s.lasting[full]
	if !known {
		lasting = unversionedPath(full)
		s.lasting[full] = lasting
	}
	return full, lasting
}

func isWebAddress(place string) bool {
	return strings.HasPrefix(place, "http://") || strings.HasPrefix(place, "https://")
}

// scannedPlace reduces a URL to its path, since its host, ids and query change from run to run.
func scannedPlace(place string) string {
	if !isWebAddress(place) {
		return withoutQueries(place)
	}
	link, _ := url.Parse(place[:strings.IndexAny(place+"?", "?#")])
	return endpoint.Fold(cmp.Or(link, &url.URL{}).EscapedPath())
}

func (s *scanners) measure(n *notices) (*grader.Measurements, error) {
	n.addAbout(s.misplaced, "Left out %s: %s. A scanner's results count only as evidence of this run.")
	n.addAbout(s.linted, "Security is not graded on %s of a linter with no security rule: %s.")
	if s.style > 0 {
		n.overall = append(n.overall, "Left out of Security: "+wording.Plural(s.style, "style result")+", for shipgrade quality to score.")
	}
	if s.runs == 0 {
		return &grader.Measurements{}, nil
	}
	for id, names := range s.artifacts {
		s.findings[id].Detail += " In " + firstFew(names) + "."
	}
	for id, lines := range s.lines {
		s.findings[id].Detail += " At line " + firstFew(lines) + "."
	}
	return &grader.Measurements{Security: &grader.Scan{Scanned: s.runs, Findings: s.findings.list()}}, nil
}
