package release

import (
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/quality"
	"shipgrade/grader/rollout"
	"shipgrade/grader/wording"
)

// maxCauses bounds what is said of a build with very many failed results.
const maxCauses = 100

// Explained is a build's decision for a reader who may not open its results.
type Explained struct {
	Service string `json:"service"`
	Build   string `json:"build"`
	// URL is the address of the build's page.
	URL string `json:"url"`
	Decision
	Causes []Cause `json:"causes"`
	// Findings are those of each report, if they were asked for.
	Findings []OpenFindings `json:"findings,omitempty"`
}

// Cause is something that failed in a result: a blocking family, Quality's worst issues, or diverged scenarios.
type Cause struct {
	ResultID string `json:"result_id"`
	Headline string `json:"headline"`
	grader.Step
}

// Explain adds to the build's decision what failed in each result that holds it back.
func (b *Build) Explain(d Decision, url string) Explained {
	byResult := map[string][]Cause{}
	for i := range b.Readiness {
		r := &b.Readiness[i]
		for _, s := range r.Readiness.PathToReady {
			byResult[r.ID] = append(byResult[r.ID], Cause{r.ID, s.Headline(), s.Step})
		}
	}
	for i := range b.Quality {
		byResult[b.Quality[i].ID] = qualityCauses(&b.Quality[i])
	}
	for i := range b.Rollout {
		byResult[b.Rollout[i].ID] = rolloutCauses(&b.Rollout[i])
	}
	e := Explained{Service: b.Service, Build: b.Build, URL: url, Decision: d}
	for i := range d.Results {
		if r := &d.Results[i]; r.HoldsBack() {
			e.Causes = append(e.Causes, byResult[r.ID]...)
		}
	}
	e.Causes = e.Causes[:min(len(e.Causes), maxCauses)]
	return e
}

// qualityCauses cites the critical issues or, with none, the worst of the others.
func qualityCauses(r *quality.Record) []Cause {
	count, noun := r.Criticals, "open critical"
	if count == 0 {
		count, noun = r.Open(), "open issue"
	}
	cause := Cause{r.ID, wording.Plural(count, noun), grader.Step{Fix: r.Next}}
	for _, issue := range r.Worst[:min(count, int64(len(r.Worst)))] {
		cause.Findings = append(cause.Findings, grader.Citation{Check: string(issue.CountsAs.Dimension), Title: issue.Title, Count: 1, Detail: issue.Location})
	}
	cause.More = count - int64(len(cause.Findings))
	return []Cause{cause}
}

const citedScenarios = 5

func rolloutCauses(r *rollout.Record) []Cause {
	diverged := slices.DeleteFunc(r.Scenarios(), func(s rollout.Judged) bool { return s.Outcome != rollout.Diverged })
	if len(diverged) == 0 {
		return nil
	}
	cause := Cause{r.ID, wording.Plural(len(diverged), "diverged scenario"), grader.Step{Fix: r.Scorecard.NextStep()}}
	for _, s := range diverged[:min(len(diverged), citedScenarios)] {
		cause.Findings = append(cause.Findings, grader.Citation{Check: "shadow", Title: s.Name, Count: 1, Detail: s.Account()})
	}
	cause.More = int64(len(diverged) - len(cause.Findings))
	return []Cause{cause}
}

// CausesOf lists what failed in one result.
func (e *Explained) CausesOf(r *Result) []Cause {
	return slices.DeleteFunc(slices.Clone(e.Causes), func(c Cause) bool { return c.ResultID != r.ID })
}

// Waits names each thing that the build lacks, and why it must have it.
func (e *Explained) Waits() (list []string) {
	for _, s := range e.Missing {
		list = append(list, s.Name()+", which the test config requires")
	}
	for _, wait := range e.WaitingFor {
		list = append(list, wait.Title()+", which "+wait.Reason())
	}
	return list
}
