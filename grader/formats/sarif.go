package formats

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

var (
	sarifSchema = regexp.MustCompile(`(?i)"\$schema"\s*:\s*"[^"]*sarif`)
	// sarifRuns tells SARIF from other files that have runs.
	sarifRuns = regexp.MustCompile(`"(?:2\.1\.0|driver|ruleId|invocations|physicalLocation)"|"artifacts"\s*:\s*\[\s*\{\s*"location"`)
)

func isSARIF(s *shape) bool {
	return s.jsonKey == "$schema" && sarifSchema.Match(s.head) || s.jsonKey == "runs" && sarifRuns.Match(s.head)
}

type sarifReader struct {
	*jsonTokens
	sink *evidence.Sink
	runs int
}

// sarifRun keeps the open results until the run ends, since the rules may come after them.
type sarifRun struct {
	tool        sarifTool
	invocations []sarifInvocation
	artifacts   []string
	open        []sarifResult

	// external points to results that the log keeps in other files.
	external struct {
		Results []ignored `json:"results"`
	}
	hasResults bool
	suppressed int
}

func readSARIF(f *File, sink *evidence.Sink) error {
	return f.readJSON(func(tokens *jsonTokens) error {
		r := &sarifReader{jsonTokens: tokens, sink: sink}
		if err := r.documents(func() error { return r.members(r.member) }); err != nil || r.runs > 0 {
			return err
		}
		return errors.New("the SARIF log holds no run, so nothing was scanned")
	})
}

func (r *sarifReader) member(key string) error {
	switch key {
	case "runs":
		return r.list(r.run)
	case "version":
		var version string
		if err := r.decode(&version); err != nil || strings.HasPrefix(version, "2.1") {
			return err
		}
		return r.at(errors.New("only SARIF 2.1.0 is read"))
	}
	return r.skip()
}

func (r *sarifReader) run() error {
	var run sarifRun
	err := r.members(func(key string) error {
		switch key {
		case "tool":
			return r.decode(&run.tool)
		case "invocations":
			return r.decode(&run.invocations)
		case "externalPropertyFileReferences":
			return r.decode(&run.external)
		case "artifacts":
			return r.list(func() error { return r.artifact(&run) })
		case "results":
			run.hasResults = r.PeekKind() != 'n'
			return r.list(func() error { return r.result(&run) })
		}
		return r.skip()
	})
	if err != nil {
		return err
	}
	r.runs++
	return r.send(&run)
}

func (r *sarifReader) artifact(run *sarifRun) error {
	var artifact struct {
		Location sarifArtifact `json:"location"`
	}
	err := r.decode(&artifact)
	run.artifacts = append(run.artifacts, artifact.Location.URI)
	return err
}

func (r *sarifReader) result(run *sarifRun) error {
	if r.PeekKind() == 'n' {
		return cmp.Or(r.skip(), r.at(errors.New("must be an object")))
	}
	var result sarifResult
	if err := r.decode(&result); err != nil {
		return err
	}
	switch {
	case !result.isProblem():
	case result.isSuppressed():
		run.suppressed++
	case int64(len(run.open)) == r.limits.listLength:
		return r.at(fmt.Errorf("a run may hold at most %s", wording.Plural(r.limits.listLength, "open result")))
	default:
		run.open = append(run.open, result)
	}
	return nil
}

func (r *sarifReader) send(run *sarifRun) error {
	tool := cmp.Or(wording.Clip(excerpt(run.tool.Driver.Name), 100), "the scanner")
	rules := newSARIFRules(run)
	failed, warnings := rules.troubles()
	switch {
	case failed && len(run.open)+run.suppressed == 0:
		return r.at(fmt.Errorf("%s reported an error and found nothing, which is not a clean scan", tool))
	case len(run.external.Results) > 0:
		return r.at(fmt.Errorf("the run of %s keeps results in other files, which are not read", tool))
	case !run.hasResults:
		return r.at(fmt.Errorf("the run of %s has no list of results, which is not a clean scan", tool))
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
