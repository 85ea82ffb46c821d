package readiness

import (
	"fmt"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

// scanners measures Security from the results of scanners.
type scanners struct {
	// runs counts those that looked at security, and style the results that are not about it.
	runs, style int64
	findings    collect.FindingSet
	// lines holds the first lines of each finding, padded so that they sort as text.
	lines map[collect.FindingID][]string
	// artifacts holds the first full names of each finding whose endpoint leaves out a version.
	artifacts map[collect.FindingID][]string
	// unversioned holds the name that each location keeps from build to build. Working it out for each result makes a
	// scan of versioned files take three times as long.
	unversioned map[string]string

	misplaced, linted collect.NameList
}

func newScanners() collect.Collector {
	return &scanners{findings: collect.FindingSet{}, lines: map[collect.FindingID][]string{}, artifacts: map[collect.FindingID][]string{}, unversioned: map[string]string{}}
}

func (s *scanners) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun {
		file.Sink.ScanRuns.Listen(collect.ListOnFirstFact[evidence.ScanRun](&s.misplaced, file))
		return
	}
	linted := collect.ListOnFirstFact[evidence.ScanRun](&s.linted, file)
	file.Sink.ScanRuns.Listen(func(run evidence.ScanRun) error {
		if run.LintOnly && !run.Failed {
			return linted(run)
		}
		file.MarkFed(grader.Security)
		return s.addRun(&run)
	})
	file.Sink.ScanResults.Listen(s.addResult)
}

func (s *scanners) addRun(run *evidence.ScanRun) error {
	s.runs++
	if !run.Failed {
		return nil
	}
	return s.findings.Add(grader.Finding{Check: evidence.ScanIncomplete, Severity: grader.Medium, Field: run.Tool, Detail: collect.IncompleteScan(run.Tool)}, "")
}

func (s *scanners) addResult(r evidence.ScanResult) error {
	if r.Style {
		s.style++
		return nil
	}
	full, unversioned := s.namesOf(r.Place)
	f := grader.Finding{
		Check: unversionedRule(r.Rule), Severity: r.Severity, Endpoint: unversioned,
		Detail: strings.TrimSpace(fmt.Sprintf("%s\nFound by %s.", r.Summary, r.Tool)),
	}
	if f.Check != r.Rule || unversioned != full || r.Severity != r.FormerSeverity {
		f.Aliases = []grader.Alias{{Check: r.Rule, Endpoint: full, Severity: r.FormerSeverity}}
	}
	if r.Line > 0 && !collect.IsWebAddress(r.Place) {
		f.File, f.Line = full, r.Line
	}
	id := collect.FindingIDOf(&f)
	if unversioned != full {
		s.artifacts[id] = collect.KeepLowest(s.artifacts[id], full, maxListed+1)
	}
	if r.Line > 0 {
		s.lines[id] = collect.KeepLowest(s.lines[id], fmt.Sprintf("%20d", r.Line), maxListed+1)
	}
	return s.findings.Add(f, "")
}

// namesOf returns a location as this build has it, and as every build does.
func (s *scanners) namesOf(location string) (full, unversioned string) {
	full = collect.ScannedLocation(location)
	if collect.IsWebAddress(location) {
		return full, unversionedURL(full)
	}
	unversioned, known := s.unversioned[full]
	if !known {
		unversioned = unversionedPath(full)
		s.unversioned[full] = unversioned
	}
	return full, unversioned
}

func (s *scanners) Measure(n *collect.Notices) (*grader.Measurements, error) {
	n.AddAbout(s.misplaced, "Left out %s: %s. A scanner's results count only as evidence of this run.")
	n.AddAbout(s.linted, "Security is not graded on %s of a linter with no security rule: %s.")
	if s.style > 0 {
		n.Add("Left out of Security: " + wording.Plural(s.style, "style result") + ", for shipgrade quality to score.")
	}
	if s.runs == 0 {
		return nil, nil
	}
	for id, names := range s.artifacts {
		s.findings[id].Detail += " In " + listFirstFew(names) + "."
	}
	for id, lines := range s.lines {
		s.findings[id].Detail += " At line " + listFirstFew(lines) + "."
	}
	return &grader.Measurements{Security: &grader.Scan{Scanned: s.runs, Findings: s.findings.Findings()}}, nil
}
