package qualityinput

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/regression"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
	"shipgrade/grader/quality"
	"shipgrade/grader/wording"
)

const axeTool = "axe-core"

// Request is everything that one iteration is made from.
type Request struct {
	// Evidence is Quality JSON, SARIF, axe-core JSON, and JUnit XML that counts as functional criteria.
	Evidence []collect.Input
	// Coverage is JUnit XML that counts as coverage criteria. With AllCoverage, so does that in Evidence.
	Coverage    []collect.Input
	AllCoverage bool
	// Built is the folder of what was built, and Planned lists what it should hold. Either may be nil.
	Built, Planned *collect.Input
	Config         config.Config
	// Change and Checkout are as in a collect.Request.
	Change   collect.ChangeLoader
	Checkout *collect.Checkout
}

// Read reads the request's files and returns a normalized submission. Its errors are as collect.Reader.Measure's.
func Read(ctx context.Context, req *Request) (*quality.Submission, error) {
	if len(req.Evidence)+len(req.Coverage) == 0 && req.Built == nil {
		return nil, errors.New("no evidence was given")
	}
	reader := collect.NewReader(ctx, &collect.Request{Evidence: slices.Concat(req.Coverage, req.Evidence), Config: req.Config, Change: req.Change, Checkout: req.Checkout})
	q := &builder{reader: reader, criteria: map[quality.Dimension]collect.Collector{quality.Correctness: regression.NewTests(reader.Run), quality.Completeness: regression.NewTests(reader.Run)}}
	err := q.gather(ctx, req)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	for i := range q.sources {
		q.sources[i].Families = nil // they are readiness's
	}
	result, names := &quality.Submission{Evidence: q.sum, Provenance: quality.Provenance{Sources: q.sources, Notices: reader.Notices.List()}}, collect.SourceNames(q.sources)
	if err := result.Normalize(); err != nil {
		return nil, collect.InFile(names, err)
	}
	return result, nil
}

// builder turns facts into issues and criteria.
type builder struct {
	reader  *collect.Reader
	sources []grader.Source
	sum     quality.Evidence
	// criteria counts tests as Regression does, for each dimension that has criteria.
	criteria map[quality.Dimension]collect.Collector
}

func (q *builder) gather(ctx context.Context, req *Request) error {
	// Coverage criteria come first: a file that also lies among the rest is then read once, as these.
	if err := q.read(req.Coverage, true, "coverage criteria", formats.TestKindNames()...); err != nil {
		return err
	}
	if err := q.read(req.Evidence, req.AllCoverage, "Quality evidence", append([]string{formats.KindQuality, formats.KindSARIF, formats.KindAxe}, formats.TestKindNames()...)...); err != nil {
		return err
	}
	if err := cmp.Or(q.markExisting(), q.reader.Finish()); err != nil {
		return err
	}
	q.sources = q.reader.SourceList()
	for _, d := range []quality.Dimension{quality.Correctness, quality.Completeness} {
		if err := q.addCriteria(d); err != nil {
			return err
		}
	}
	return q.addFiles(ctx, req)
}

// read reads files of some kinds. Coverage is whether their tests are coverage criteria.
func (q *builder) read(inputs []collect.Input, coverage bool, purpose string, kinds ...string) error {
	return q.reader.ReadKinds(inputs, kinds, purpose, func(file *collect.Source) { q.listen(file, coverage) })
}

func (q *builder) listen(file *collect.Source, coverage bool) {
	if d := quality.Correctness; slices.Contains(formats.TestKindNames(), file.Kind) {
		if coverage {
			d, file.Kind = quality.Completeness, file.Kind+" as coverage criteria"
		}
		q.criteria[d].Listen(file)
	}
	file.Sink.Reviews.Listen(q.add)
	file.Sink.ScanRuns.Listen(q.addScan)
	file.Sink.ScanResults.Listen(func(r evidence.ScanResult) error { return q.addIssues(scannedIssue(&r)) })
	file.Sink.Audits.Listen(q.addAudit)
	file.Sink.Violations.Listen(func(b evidence.Violation) error { return q.addIssues(violationIssue(&b)) })
}

func (q *builder) add(more *quality.Evidence) error {
	q.sum.Add(more)
	return q.addIssues()
}

func (q *builder) addIssues(issues ...quality.Issue) error {
	q.sum.Issues = append(q.sum.Issues, issues...)
	if len(q.sum.Issues) > quality.MaxIssues {
		return quality.ErrTooManyIssues
	}
	return nil
}

func (q *builder) addScans(tool string, dimensions ...quality.Dimension) error {
	var more quality.Evidence
	for _, d := range dimensions {
		more.Scans = append(more.Scans, quality.Scan{Tool: tool, Dimension: d})
	}
	return q.add(&more)
}

// addScan takes a run to have checked the dimensions that its rules belong to.
func (q *builder) addScan(run evidence.ScanRun) error {
	dimensions := []quality.Dimension{quality.Quality}
	switch {
	case run.SecurityRules && run.OtherRules:
		dimensions = []quality.Dimension{quality.Correctness, quality.Quality}
	case run.SecurityRules:
		dimensions = []quality.Dimension{quality.Correctness}
	}
	if err := q.addScans(run.Tool, dimensions...); err != nil || !run.Failed {
		return err
	}
	return q.addIssues(unfinishedCheckIssue(dimensions[0], evidence.ScanIncomplete, collect.IncompleteScan(run.Tool), ""))
}

// addAudit takes the audit of one page, or of one rule.
func (q *builder) addAudit(audit evidence.Audit) error {
	if err := q.addScans(axeTool, quality.Accessibility); err != nil || !audit.Failed {
		return err
	}
	return q.addIssues(unfinishedCheckIssue(quality.Accessibility, evidence.ScanIncomplete, collect.IncompleteScan(axeTool), ""))
}

// unfinishedCheckIssue stands for whatever a check that did not finish would have found, so it is critical.
// It names no tool, or a mapping that softens a tool's results would soften its crash too.
func unfinishedCheckIssue(d quality.Dimension, rule, title, location string) quality.Issue {
	return quality.Issue{Kind: quality.Kind{Dimension: d, Severity: quality.Critical, Rule: rule}, Title: title, Location: location}
}

func scannedIssue(r *evidence.ScanResult) quality.Issue {
	issue := quality.Issue{
		Kind:  quality.Kind{Dimension: quality.Quality, Severity: quality.Minor, Tool: r.Tool, Rule: r.Rule},
		Title: r.Summary, Location: collect.ScannedLocation(r.Place),
	}
	if r.Security {
		issue.Dimension = quality.Correctness
	}
	if r.Severity == grader.Critical || r.Secret {
		issue.Severity = quality.Critical
	} else if r.IsError {
		issue.Severity = quality.Major
	}
	if r.Line > 0 {
		issue.Location += fmt.Sprint(":", r.Line)
	}
	return issue
}

var severityOfImpact = map[string]quality.Severity{"critical": quality.Critical, "serious": quality.Major}

func violationIssue(b *evidence.Violation) quality.Issue {
	severity := cmp.Or(severityOfImpact[b.Impact], quality.Minor)
	return quality.Issue{
		Kind:  quality.Kind{Dimension: quality.Accessibility, Severity: severity, Tool: axeTool, Rule: b.Rule},
		Title: b.Summary, Location: b.Page + " " + b.Element,
	}
}

// addCriteria counts each test that ran as a criterion. A suite that could not run is one that
// failed, and a critical issue too, since it stands for an unknown number of them.
func (q *builder) addCriteria(d quality.Dimension) error {
	measured, err := q.criteria[d].Measure(&q.reader.Notices)
	if err != nil || measured == nil {
		return err
	}
	rate, more := measured.Regression, &quality.Evidence{}
	criteria := more.Criteria.Of(d)
	criteria.Passed, criteria.Total = rate.Passed, rate.Total
	for _, f := range rate.Findings {
		name := strings.Trim(f.Endpoint+" › "+f.Field, " ›")
		if !f.Informational() {
			criteria.Failing = append(criteria.Failing, name)
		}
		if f.Check == grader.CheckSuiteError {
			more.Issues = append(more.Issues, unfinishedCheckIssue(d, f.Check, "A suite could not run to its end", name))
		}
	}
	slices.SortFunc(more.Issues, func(a, b quality.Issue) int { return cmp.Compare(a.Location, b.Location) })
	for _, left := range rate.LeftOut {
		q.reader.Notices.Add(fmt.Sprintf("Left out of the criteria of %s: %s (%s).", d.Name(), left.Reason, wording.Commas(left.Count)))
	}
	return q.add(more)
}
