package release

import (
	"slices"

	"shipgrade/grader"
)

// OpenFindings are the findings of one report that nobody has accepted: the weightiest few, and how many there are.
type OpenFindings struct {
	ResultID string `json:"result_id"`
	// URL is the address of the report's page.
	URL string `json:"url"`
	// Base is nil if the report has none, and then no finding is new.
	Base *BaseName `json:"base,omitzero"`
	// New counts those that the base lacks. Other counts the rest, of Regression, of the families that block and, with no base, of Code coverage.
	New   int64         `json:"new"`
	Other int64         `json:"other"`
	First []OpenFinding `json:"first"`
	// CodeCoverage is what that family measured, if the report has it.
	CodeCoverage string `json:"code_coverage,omitempty"`
}

// BaseName names the report that findings are new against.
type BaseName struct {
	Build  string `json:"build"`
	Branch string `json:"branch"`
}

// OpenFinding is a finding, with only the reason for its detail.
type OpenFinding struct {
	Family grader.Family `json:"family"`
	// Blocking is whether its family keeps the report from being Ready.
	Blocking bool           `json:"blocking"`
	New      bool           `json:"new"`
	URL      string         `json:"url"`
	Finding  grader.Finding `json:"finding"`
}

// FindingsOf returns a result's open findings, or nil if it is no report or they were not asked for.
func (e *Explained) FindingsOf(r *Result) *OpenFindings {
	if at := slices.IndexFunc(e.Findings, func(f OpenFindings) bool { return f.ResultID == r.ID }); at >= 0 {
		return &e.Findings[at]
	}
	return nil
}

// OfJob keeps the reports of one job, which are several for a matrix, and lets the worst of them speak for it.
func (e *Explained) OfJob(job string) Explained {
	part := *e
	part.Decision = Decision{Verdict: grader.NotGraded, Summary: "This job has no report that counts for the build."}
	part.Results = slices.DeleteFunc(slices.Clone(e.Results), func(r Result) bool { return r.Scorecard != Readiness || r.Job != job })
	if len(part.Results) > 0 {
		part.Verdict, part.Summary = part.Results[0].Counts, part.Results[0].Reason
	}
	return part
}
