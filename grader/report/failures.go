package report

import (
	"slices"

	"shipgrade/grader"
)

// ListedTolerated is how many failures are listed of a family that lets them through.
const ListedTolerated = 5

// Failures are the findings that stand under a verdict, whole: those that a shortfall cites, and
// the first open ones of a family that tolerates them.
type Failures map[grader.Family][]grader.MarkedFinding

// Failures picks them from the report's measurements, which do not say what is new or accepted.
func (r *Report) Failures() Failures {
	failures, card := Failures{}, &r.Readiness
	if r.Measurements == nil {
		return failures
	}
	for _, s := range card.Shortfalls() {
		keys := s.Keys()
		for _, f := range r.Measurements.Findings(s.Family) {
			if slices.Contains(keys, f.Key) {
				failures[s.Family] = append(failures[s.Family], grader.MarkedFinding{Finding: f})
			}
		}
	}
	for _, family := range card.Tolerating() {
		findings := r.Measurements.Findings(family)
		for i := 0; card.Row(family).Accepted == 0 && i < min(len(findings), ListedTolerated); i++ {
			failures[family] = append(failures[family], grader.MarkedFinding{Finding: findings[i]})
		}
	}
	return failures
}

// CitedBy returns a shortfall's findings in its order. One that is not at hand is made from its citation.
func (f Failures) CitedBy(s *grader.Shortfall) []grader.MarkedFinding {
	list, known := make([]grader.MarkedFinding, len(s.Findings)), f[s.Family]
	for i, c := range s.Findings {
		if at := slices.IndexFunc(known, func(m grader.MarkedFinding) bool { return m.Finding.Key == c.Key }); at >= 0 {
			list[i] = known[at]
		} else {
			list[i].Finding = grader.Finding{Key: c.Key, Check: c.Check, Field: c.Title, Count: c.Count, Detail: c.Detail, History: c.History}
		}
	}
	return list
}
