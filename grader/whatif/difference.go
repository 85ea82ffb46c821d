package whatif

import (
	"shipgrade/grader"
	"shipgrade/grader/config"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
)

// Side is one of two reports that are compared: what its verdict was decided on.
type Side struct {
	Verdict      grader.Verdict
	Input        *grader.Input
	Measurements *grader.Measurements
	// Acceptances are those in effect when it got its verdict, oldest first.
	Acceptances []grader.Acceptance
}

// Factor is one of the three things that a verdict depends on.
type Factor string

// The factors. The previous report counts among the results, and the version of the rules as config.
const (
	FactorResults     Factor = "results"
	FactorConfig      Factor = "config"
	FactorAcceptances Factor = "acceptances"
)

// Why says why two reports have the verdicts they have.
type Why struct {
	// Factors are those that changed the verdict; none if it is the same.
	Factors  []Factor `json:"factors"`
	Sentence string   `json:"sentence"`
}

// WhyChanged finds out by grading mixtures of the two. A factor is a cause if changing it alone
// turns the first verdict, or if taking it alone back undoes the second.
func WhyChanged(from, to *Side) Why {
	if from.Verdict == to.Verdict {
		return Why{Sentence: "Both are " + to.Verdict.Label() + "."}
	}
	var why Why
	var names []string
	all := []Factor{FactorResults, FactorConfig, FactorAcceptances}
	for _, factor := range all {
		if from.with(factor, to) == to.Verdict || to.with(factor, from) == from.Verdict {
			why.Factors = append(why.Factors, factor)
		}
	}
	if len(why.Factors) == 0 {
		why.Factors = all
	}
	for _, factor := range why.Factors {
		names = append(names, "the "+string(factor))
	}
	why.Sentence = "The verdict went from " + from.Verdict.Label() + " to " + to.Verdict.Label() + " because " + wording.List(names) + " changed."
	return why
}

// with returns the verdict that s would have had with one factor taken from other.
func (s *Side) with(factor Factor, other *Side) grader.Verdict {
	in, m, acceptances := grader.Input{Rules: s.Input.Rules, Settings: s.Input.Settings, History: s.Input.History}, s.Measurements, s.Acceptances
	switch factor {
	case FactorResults:
		m, in.History = other.Measurements, other.Input.History
	case FactorConfig:
		in.Settings, in.Rules = other.Input.Settings, other.Input.Rules
	case FactorAcceptances:
		acceptances = other.Acceptances
	}
	in.Tally(m, acceptances)
	return grader.Grade(&in).Verdict
}

// FindingChanges is a family's findings that only one of two reports has: how many, and the
// weightiest few.
type FindingChanges struct {
	Family grader.Family `json:"family"`
	New    grader.Cited  `json:"new"`
	Gone   grader.Cited  `json:"gone"`
}

// ChangedFindings lists the families whose findings differ between two reports.
func ChangedFindings(from, to *grader.Measurements) (apart []FindingChanges) {
	for _, info := range grader.Families() {
		before, after := from.Findings(info.Family), to.Findings(info.Family)
		a := FindingChanges{Family: info.Family, New: onlyIn(after, before), Gone: onlyIn(before, after)}
		if a.New.Count()+a.Gone.Count() > 0 {
			apart = append(apart, a)
		}
	}
	return apart
}

func onlyIn(findings, others []grader.Finding) (only grader.Cited) {
	keys := make(map[string]bool, len(others))
	for i := range others {
		keys[others[i].Key] = true
	}
	for i := range findings {
		if !keys[findings[i].Key] {
			only.Add(&findings[i])
		}
	}
	return only
}

// Comparison sets a report beside an earlier one.
type Comparison struct {
	// From and To have no measurements.
	From          *report.Report   `json:"from"`
	To            *report.Report   `json:"to"`
	Why           Why              `json:"why"`
	ConfigChanges []config.Change  `json:"config_changes"`
	Findings      []FindingChanges `json:"findings"`
	// Started and Stopped are the acceptances that were in effect for To alone, and for From alone.
	Started []grader.Acceptance `json:"acceptances_started"`
	Stopped []grader.Acceptance `json:"acceptances_stopped"`
}
