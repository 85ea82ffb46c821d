package sarif

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

var (
	sarifSchema = regexp.MustCompile(`(?i)"\$schema"\s*:\s*"[^"]*sarif`)
	// sarifRuns tells SARIF from other files that have runs.
	sarifRuns = regexp.MustCompile(`"(?:2\.1\.0|driver|ruleId|invocations|physicalLocation)"|"artifacts"\s*:\s*\[\s*\{\s*"location"`)
)

// Matches recognizes a SARIF log.
func Matches(head *scan.Head) bool {
	return head.JSONKey == "$schema" && sarifSchema.Match(head.Text) || head.JSONKey == "runs" && sarifRuns.Match(head.Text)
}

type sarifReader struct {
	sink       *evidence.Sink
	runs       int
	maxResults int64
}

// sarifRun keeps the open results until the run ends, since the rules may come after them.
type sarifRun struct {
	tool        sarifTool
	invocations []sarifInvocation
	artifacts   []string
	open        []sarifResult

	// external points to results that the log keeps in other files.
	external struct {
		Results []scan.Ignored `json:"results"`
	}
	hasResults bool
	suppressed int
}

// Read sends each run of a scanner, and its open results.
func Read(f *scan.Source, sink *evidence.Sink) error {
	r := &sarifReader{sink: sink, maxResults: f.Limits.ListLength}
	err := f.EachDocument(func(j *scan.JSON) error { return j.Members(func(key string) error { return r.member(j, key) }) })
	if err != nil || r.runs > 0 {
		return err
	}
	return errors.New("the SARIF log holds no run, so nothing was scanned")
}

func (r *sarifReader) member(j *scan.JSON, key string) error {
	switch key {
	case "runs":
		return j.List(r.run)
	case "version":
		var version string
		if err := j.Decode(&version); err != nil || strings.HasPrefix(version, "2.1") {
			return err
		}
		return j.At(errors.New("only SARIF 2.1.0 is read"))
	}
	return j.Skip()
}

func (r *sarifReader) run(j *scan.JSON) error {
	var run sarifRun
	err := j.Members(func(key string) error {
		switch key {
		case "tool":
			return j.Decode(&run.tool)
		case "invocations":
			return j.Decode(&run.invocations)
		case "externalPropertyFileReferences":
			return j.Decode(&run.external)
		case "artifacts":
			return j.List(func(j *scan.JSON) error { return r.artifact(j, &run) })
		case "results":
			run.hasResults = j.PeekKind() != 'n'
			return j.List(func(j *scan.JSON) error { return r.result(j, &run) })
		}
		return j.Skip()
	})
	if err != nil {
		return err
	}
	r.runs++
	return r.send(j, &run)
}

func (r *sarifReader) artifact(j *scan.JSON, run *sarifRun) error {
	var artifact struct {
		Location sarifArtifact `json:"location"`
	}
	err := j.Decode(&artifact)
	run.artifacts = append(run.artifacts, artifact.Location.URI)
	return err
}

func (r *sarifReader) result(j *scan.JSON, run *sarifRun) error {
	if j.PeekKind() == 'n' {
		return cmp.Or(j.Skip(), j.At(errors.New("must be an object")))
	}
	var result sarifResult
	if err := j.Decode(&result); err != nil {
		return err
	}
	switch {
	case !result.isProblem():
	case result.isSuppressed():
		run.suppressed++
	case int64(len(run.open)) == r.maxResults:
		return j.At(fmt.Errorf("a run may hold at most %s", wording.Plural(r.maxResults, "open result")))
	default:
		run.open = append(run.open, result)
	}
	return nil
}

func (r *sarifReader) send(j *scan.JSON, run *sarifRun) error {
	tool := cmp.Or(wording.Clip(scan.Excerpt(run.tool.Driver.Name), 100), "the scanner")
	rules := newSARIFRules(run)
	failed, warnings := rules.runProblems()
	switch {
	case failed && len(run.open)+run.suppressed == 0:
		return j.At(fmt.Errorf("%s reported an error and found nothing, which is not a clean scan", tool))
	case len(run.external.Results) > 0:
		return j.At(fmt.Errorf("the run of %s keeps results in other files, which are not read", tool))
	case !run.hasResults:
		return j.At(fmt.Errorf("the run of %s has no list of results, which is not a clean scan", tool))
	}
	whole := rules.describeRun()
	whole.Tool, whole.Failed = tool, whole.Failed || failed
	err := cmp.Or(r.note(tool, run.suppressed, warnings), r.sink.ScanRuns.Send(whole))
	for i := 0; i < len(run.open) && err == nil; i++ {
		fact := rules.describe(&run.open[i])
		fact.Tool = tool
		fact.Place, fact.Line = run.place(&run.open[i])
		err = r.sink.ScanResults.Send(fact)
	}
	return err
}

func (r *sarifReader) note(tool string, suppressed, warnings int) (err error) {
	if suppressed > 0 {
		err = r.sink.Notices.Send(fmt.Sprintf("Left out %s of %s.", wording.Plural(suppressed, "suppressed result"), tool))
	}
	if err == nil && warnings > 0 {
		err = r.sink.Notices.Send(fmt.Sprintf("%s gave %s about its own run.", tool, wording.Plural(warnings, "warning")))
	}
	return err
}
