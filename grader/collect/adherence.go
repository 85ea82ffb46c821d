package collect

import (
	"shipgrade/grader"
	"shipgrade/grader/openapi"
	"shipgrade/grader/wording"
)

// adherence measures Spec adherence.
type adherence struct {
	run        *run
	checks     *parallel[openapi.Result]
	unanswered int64

	passed, total                        int64
	refused, bodiesMissing, bodiesUnread int64
	findings                             findingSet
}

func newAdherence(r *run) collector {
	a := &adherence{run: r, findings: findingSet{}}
	a.checks = newParallel(func(c *call) (openapi.Result, error) { return r.OpenAPI.Check(c.Exchange) }, a.count)
	return a
}

func (a *adherence) listen(file *source) {
	if file.role != thisRun || a.run.OpenAPI == nil {
		return
	}
	file.inbound.Listen(func(c *call) error {
		if c.Reused {
			return nil
		}
		if !c.Answered() {
			a.unanswered++
			return nil
		}
		file.markFed(grader.SpecAdherence)
		a.checks.add(c)
		return nil
	})
}

func (a *adherence) count(c *call, result openapi.Result) error {
	a.total++
	if result.BodyMissing {
		a.bodiesMissing++
	}
	if result.BodyUnread {
		a.bodiesUnread++
	}
	if len(result.Problems) > 0 {
		return a.findings.add(c.apply(specFinding(result.Problems)), c.trace)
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
		Check:  joinDistinct(problems, ", ", func(p openapi.Problem) string { return p.Check }),
		Field:  joinDistinct(problems, ", ", func(p openapi.Problem) string { return p.Field }),
		Detail: joinDistinct(problems, "\n", func(p openapi.Problem) string { return p.Detail }),
	}
}

func (a *adherence) measure(n *notices) (*grader.Measurements, error) {
	if a.run.OpenAPI == nil {
		return nil, nil
	}
	if err := a.checks.wait(); err != nil {
		return nil, InFile(a.run.OpenAPIFile.Name, err)
	}
	rate := &grader.Rate{Passed: a.passed, Total: a.total, Findings: a.findings.findings()}
	if a.total == 0 {
		rate.Cause = grader.NoCallChecked
	} else {
		a.run.OpenAPIFile.markFed(grader.SpecAdherence)
	}
	leaveOut(rate, "calls that got no answer", a.unanswered)
	if a.refused > 0 {
		rate.Notes = []string{wording.Plural(a.refused, "call") + " broke the spec and got a documented 4xx, which conforms."}
	}
	unchecked := func(calls int64, why string) {
		if calls > 0 {
			n.add("Spec adherence checked all but the body of " + wording.Plural(calls, "call") + ": " + why + ".")
		}
	}
	unchecked(a.bodiesMissing, "the capture left it out")
	unchecked(a.bodiesUnread, "it is not JSON, a form or plain text")
	return &grader.Measurements{SpecAdherence: rate}, nil
}
