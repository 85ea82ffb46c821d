package readiness

import (
	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/openapi"
	"shipgrade/grader/wording"
)

// adherence measures Spec adherence.
type adherence struct {
	run        *collect.Run
	checks     *parallel[openapi.Result]
	unanswered int64

	passed, total                        int64
	refused, bodiesMissing, bodiesUnread int64
	findings                             collect.FindingSet
}

func newAdherence(r *collect.Run) collect.Collector {
	a := &adherence{run: r, findings: collect.FindingSet{}}
	a.checks = newParallel(func(c *collect.Call) (openapi.Result, error) { return r.OpenAPI.Check(c.Exchange) }, a.count)
	return a
}

func (a *adherence) Listen(file *collect.Source) {
	if file.Role != collect.ThisRun || a.run.OpenAPI == nil {
		return
	}
	file.Inbound.Listen(func(c *collect.Call) error {
		if c.Reused {
			return nil
		}
		if !c.Answered() {
			a.unanswered++
			return nil
		}
		file.MarkFed(grader.SpecAdherence)
		a.checks.add(c)
		return nil
	})
}

func (a *adherence) count(c *collect.Call, result openapi.Result) error {
	a.total++
	if result.BodyMissing {
		a.bodiesMissing++
	}
	if result.BodyUnread {
		a.bodiesUnread++
	}
	if len(result.Problems) > 0 {
		return a.findings.Add(c.Apply(specFinding(result.Problems)), c.Trace)
	}
	a.passed++
	if result.Refused {
		a.refused++
	}
	return nil
}

// specFinding makes one finding of all the problems of a call.
func specFinding(problems []openapi.Problem) grader.Finding {
	return grader.Finding{
		Check:  collect.JoinDistinct(problems, ", ", func(p openapi.Problem) string { return p.Check }),
		Field:  collect.JoinDistinct(problems, ", ", func(p openapi.Problem) string { return p.Field }),
		Detail: collect.JoinDistinct(problems, "\n", func(p openapi.Problem) string { return p.Detail }),
	}
}

func (a *adherence) Measure(n *collect.Notices) (*grader.Measurements, error) {
	if a.run.OpenAPI == nil {
		return nil, nil
	}
	if err := a.checks.wait(); err != nil {
		return nil, collect.InFile(a.run.OpenAPIFile.Name, err)
	}
	rate := &grader.Rate{Passed: a.passed, Total: a.total, Findings: a.findings.Findings()}
	if a.total == 0 {
		rate.Cause = grader.NoCallChecked
	} else {
		a.run.OpenAPIFile.MarkFed(grader.SpecAdherence)
	}
	collect.LeaveOut(rate, "calls that got no answer", a.unanswered)
	if a.refused > 0 {
		rate.Notes = []string{wording.Plural(a.refused, "call") + " broke the spec and got a documented 4xx, which conforms."}
	}
	unchecked := func(calls int64, why string) {
		if calls > 0 {
			n.Add("Spec adherence checked all but the body of " + wording.Plural(calls, "call") + ": " + why + ".")
		}
	}
	unchecked(a.bodiesMissing, "the capture left it out")
	unchecked(a.bodiesUnread, "it is not JSON, a form or plain text")
	return &grader.Measurements{SpecAdherence: rate}, nil
}
