package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/formats"
	"shipgrade/grader/quality"
	"shipgrade/grader/wording"
)

const axeTool = "axe-core"

// QualityRequest is everything that one iteration is made from.
type QualityRequest struct {
	// Evidence is Quality JSON, SARIF, axe-core JSON, and JUnit XML that counts as functional criteria.
	Evidence []Input
	// Coverage is JUnit XML that counts as coverage criteria. With AllCoverage, so does that in Evidence.
	Coverage    []Input
	AllCoverage bool
	// Built is the folder of what was built, and Planned lists what it should hold. Either may be nil.
	Built, Planned *Input
	Config         config.Config
}

// Quality reads the request's files and returns a normalized submission. Its errors are as Run's.
func Quality(ctx context.Context, req *QualityRequest) (*quality.Submission, error) {
	if len(req.Evidence)+len(req.Coverage) == 0 && req.Built == nil {
		return nil, errors.New("no evidence was given")
	}
	q := &qualityReading{reading: newReading(&Request{Config: req.Config})}
	q.criteria = map[quality.Dimension]collector{quality.Correctness: newTests(q.run), quality.Completeness: newTests(q.run)}
	q.collectors = []collector{q}
	if err := cmp.Or(q.gather(ctx, req), ctx.Err()); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	for _, s := range q.sources {
		s.Families = nil // they are readiness's
	}
	result := &quality.Submission{Evidence: q.sum, Provenance: quality.Provenance{Sources: q.sourceList(), Notices: q.notices.list()}}
	if err := result.Normalize(); err != nil {
		return nil, &fileError{q.names(), err}
	}
	return result, nil
}

// qualityReading is a reading whose facts become issues and criteria.
type qualityReading struct {
	*reading
	sum quality.Evidence
	// criteria counts tests as Regression does, for each dimension that has criteria.
	criteria map[quality.Dimension]collector
	// coverage is whether the tests that are being read are coverage criteria.
	coverage bool
}

func (q *qualityReading) gather(ctx context.Context, req *QualityRequest) error {
	all := roleInputs{thisRun, slices.Concat(req.Coverage, req.Evidence)}
	// Coverage criteria come first: a file that also lies among the rest is then read once, as these.
	q.kinds, q.coverage = kindFilter{[]string{formats.KindJUnit}, "coverage criteria"}, true
	if err := q.readAll(ctx, req.Coverage, all); err != nil {
		return err
	}
	q.kinds, q.coverage = kindFilter{[]string{formats.KindQuality, formats.KindSARIF, formats.KindAxe, formats.KindJUnit}, "Quality evidence"}, req.AllCoverage
	if err := q.readAll(ctx, req.Evidence, all); err != nil {
		return err
	}
	q.noteSkipped()
	for _, d := range []quality.Dimension{quality.Correctness, quality.Completeness} {
		if err := q.addCriteria(d); err != nil {
			return err
		}
	}
	return q.addFiles(ctx, req)
}

func (q *qualityReading) readAll(ctx context.Context, inputs []Input, all roleInputs) error {
	for _, in := range inputs {
		if err := q.input(ctx, in, all); err != nil {
			return err
		}
	}
	return nil
}

func (q *qualityReading) listen(file *source) {
	if d := quality.Correctness; file.Kind == formats.KindJUnit {
		if q.coverage {
			d, file.Kind = quality.Completeness, file.Kind+" as coverage criteria"
		}
		q.criteria[d].listen(file)
	}
	file.sink.Reviews.Listen(q.add)
	file.sink.ScanRuns.Listen(q.addScan)
	file.sink.ScanResults.Listen(func(r evidence.ScanResult) error { return q.addIssue(scannedIssue(&r)) })
	file.sink.Audits.Listen(q.addAudit)
	file.sink.Violations.Listen(func(b evidence.Violation) error { return q.addIssue(barrierIssue(&b)) })
}

func (*qualityReading) measure(*notices) (*grader.Measurements, error) {
	return &grader.Measurements{}, nil
}

func (q *qualityReading) add(more *quality.Evidence) error {
	q.sum.Add(more)
	if len(q.sum.Issues) > quality.MaxIssues {
		return quality.ErrTooManyIssues
	}
	return nil
}

func (q *qualityReading) addIssue(issue quality.Issue) error {
	q.sum.Issues = append(q.sum.Issues, issue)
	if len(q.sum.Issues) > quality.MaxIssues {
		return quality.ErrTooManyIssues
	}
	return nil
}

func (q *qualityReading) addScans(tool string, dimensions ...quality.Dimension) error {
	var more quality.Evidence
	for _, d := range dimensions {
		more.Scans = append(more.Scans, quality.Scan{Tool: tool, Dimension: d})
	}
	return q.add(&more)
}

// addScan takes a run to have checked the dimensions that its rules belong to.
func (q *qualityReading) addScan(run evidence.ScanRun) error {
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
	return q.addIssue(gapIssue(dimensions[0], evidence.ScanIncomplete, incompleteScan(run.Tool), ""))
}

// addAudit takes the audit of one page, or of one rule.
func (q *qualityReading) addAudit(audit evidence.Audit) error {
	if err := q.addScans(axeTool, quality.Accessibility); err != nil || !audit.Failed {
		return err
	}
	return q.addIssue(gapIssue(quality.Accessibility, evidence.ScanIncomplete, incompleteScan(axeTool), ""))
}

// gapIssue stands for whatever a check that did not finish would have found, so it is critical.
// It names no tool, or a mapping that softens a tool's results would soften its crash too.
func gapIssue(d quality.Dimension, rule, title, location string) quality.Issue {
	return quality.Issue{Kind: quality.Kind{Dimension: d, Severity: quality.Critical, Rule: rule}, Title: title, Location: location}
}

func scannedIssue(r *evidence.ScanResult) quality.Issue {
	issue := quality.Issue{
		Kind:  quality.Kind{Dimension: quality.Quality, Severity: quality.Minor, Tool: r.Tool, Rule: r.Rule},
		Title: r.Summary, Location: scannedPlace(r.Place),
	}
	if r.Security {
		issue.Dimension = quality.Correctness
	}
	if r.Severity == grader.Critical {
		issue.Severity = quality.Critical
	} else if r.IsError {
		issue.Severity = quality.Major
	}
	if r.Line > 0 {
		issue.Location += fmt.Sprint(":", r.Line)
	}
	return issue
}

func barrierIssue(b *evidence.Violation) quality.Issue {
	severity := quality.Minor
	switch b.Impact {
	case "critical":
		severity = quality.Critical
	case "serious":
		severity = quality.Major
	}
	return quality.Issue{
		Kind:  quality.Kind{Dimension: quality.Accessibility, Severity: severity, Tool: axeTool, Rule: b.Rule},
		Title: b.Summary, Location: b.Page + " " + b.Element,
	}
}

// addCriteria counts each test that ran as a criterion. A suite that could not run is one that
// failed, and a critical issue too, since it stands for an unknown number of them.
func (q *qualityReading) addCriteria(d quality.Dimension) error {
	measured, err := q.criteria[d].measure(&q.notices)
	if err != nil || measured.Regression == nil {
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
			more.Issues = append(more.Issues, gapIssue(d, f.Check, "A suite could not run to its end", name))
		}
	}
	slices.SortFunc(more.Issues, func(a, b quality.Issue) int { return cmp.Compare(a.Location, b.Location) })
	for _, left := range rate.LeftOut {
		q.notices.overall = append(q.notices.overall, fmt.Sprintf("Left out of the criteria of %s: %s (%s).", d.Name(), left.Reason, wording.Commas(left.Count)))
	}
	return q.add(more)
}
