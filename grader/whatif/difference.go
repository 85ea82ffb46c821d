package whatif

import (
	"cmp"
	"slices"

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

// FindingChanges is how a family's findings differ between two reports.
type FindingChanges struct {
	Family grader.Family `json:"family"`
	New    grader.Cited  `json:"new"`
	Gone   grader.Cited  `json:"gone"`
	// Grew and Shrank are on both reports. The largest change comes first.
	Grew   grader.Cited `json:"grew"`
	Shrank grader.Cited `json:"shrank"`
	// NotMeasured are the first report's findings where the second did not look, and NewlyMeasured the reverse.
	NotMeasured   grader.Cited `json:"not_measured"`
	NewlyMeasured grader.Cited `json:"newly_measured"`
}

// How many findings each list of a FindingChanges names: as a rule, and for the family that is asked for in full.
const fewCited, mostCited = 5, 1000

// ChangedFindings lists the families whose findings differ between two reports.
func ChangedFindings(from, to *Side, inFull grader.Family) (apart []FindingChanges) {
	for _, info := range grader.Families() {
		gone, notMeasured := from.onlyHas(info.Family, to)
		fresh, newlyMeasured := to.onlyHas(info.Family, from)
		grew, shrank := recounted(from.Measurements.Findings(info.Family), to.Measurements.Findings(info.Family))
		if len(gone)+len(notMeasured)+len(fresh)+len(newlyMeasured)+len(grew)+len(shrank) == 0 {
			continue
		}
		first := func(list []grader.Citation) grader.Cited {
			n := min(len(list), fewCited)
			if info.Family == inFull {
				n = min(len(list), mostCited)
			}
			return grader.Cited{Findings: list[:n], More: int64(len(list) - n)}
		}
		apart = append(apart, FindingChanges{info.Family, first(fresh), first(gone), first(grew), first(shrank), first(notMeasured), first(newlyMeasured)})
	}
	return apart
}

func countsByKey(findings []grader.Finding) map[string]int64 {
	counts := make(map[string]int64, len(findings))
	for i := range findings {
		counts[findings[i].Key] = findings[i].Count
	}
	return counts
}

// onlyHas cites the findings that the other side lacks: where it looked for them, and where it did not.
func (s *Side) onlyHas(family grader.Family, other *Side) (absent, unmeasured []grader.Citation) {
	theirs := countsByKey(other.Measurements.Findings(family))
	for _, f := range s.Measurements.Findings(family) {
		if _, shared := theirs[f.Key]; shared {
			continue
		} else if other.Input.Tallies.Measured(family, f.Part) {
			absent = append(absent, f.Citation())
		} else {
			unmeasured = append(unmeasured, f.Citation())
		}
	}
	return absent, unmeasured
}

func recounted(before, after []grader.Finding) (grew, shrank []grader.Citation) {
	counts := countsByKey(before)
	for _, f := range after {
		was, shared := counts[f.Key]
		if !shared || was == f.Count {
			continue
		}
		c := f.Citation()
		c.Was = was
		if f.Count > was {
			grew = append(grew, c)
		} else {
			shrank = append(shrank, c)
		}
	}
	slices.SortStableFunc(grew, func(a, b grader.Citation) int { return cmp.Compare(b.Count-b.Was, a.Count-a.Was) })
	slices.SortStableFunc(shrank, func(a, b grader.Citation) int { return cmp.Compare(a.Count-a.Was, b.Count-b.Was) })
	return grew, shrank
}

// Comparison sets a report beside another. Why goes from the earlier of the two to the later.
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
