package collect

import (
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// maxTraces is as many trace ids as a finding keeps.
const maxTraces = 1000

// findingSet adds up findings by what their key is made of. The order in which they come does
// not show in the result.
type findingSet map[findingID]*grader.Finding

type findingID struct {
	part, check, endpoint, field string
	severity                     grader.Severity
}

func findingIDOf(f *grader.Finding) findingID {
	return findingID{f.Part, f.Check, f.Endpoint, f.Field, f.Severity}
}

// add counts one unit towards a finding, with its trace id if it has one.
func (s findingSet) add(f grader.Finding, trace string) error { return s.addUnits(f, 1, trace) }

// addUnits is add for any number of units, all of which go by each of the finding's aliases.
func (s findingSet) addUnits(f grader.Finding, units int64, trace string) error {
	f.Count, f.Aliases = units, slices.Clone(f.Aliases)
	for i := range f.Aliases {
		f.Aliases[i].Count = units
	}
	return s.addCounted(f, trace)
}

// addCounted adds a finding whose count, and those of its aliases, are set.
func (s findingSet) addCounted(f grader.Finding, trace string) error {
	id := findingIDOf(&f)
	sum := s[id]
	if sum == nil {
		if len(s) == grader.MaxFindings {
			return errTooManyFindings
		}
		sum = new(f)
		sum.Count, sum.Aliases = 0, nil
		s[id] = sum
	}
	sum.Count += f.Count
	sum.Aliases = grader.AddAliases(sum.Aliases, f.Aliases...)
	sum.Detail = min(sum.Detail, f.Detail)
	sum.Traces = keepLowest(sum.Traces, trace, maxTraces)
	return nil
}

// joinDistinct lists a text of each of a unit's problems, sorted and each once.
func joinDistinct[Problem any](problems []Problem, separator string, text func(Problem) string) string {
	texts := make([]string, len(problems))
	for i, p := range problems {
		texts[i] = text(p)
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), separator)
}

// keepLowest adds a text, unless it is empty, to a sorted list of at most limit distinct ones.
func keepLowest(list []string, text string, limit int) []string {
	at, found := slices.BinarySearch(list, text)
	if found || text == "" || at == limit {
		return list
	}
	return slices.Insert(list[:min(len(list), limit-1)], at, text)
}

// findings returns the findings in no order. Normalize sorts them.
func (s findingSet) findings() []grader.Finding {
	findings := make([]grader.Finding, 0, len(s))
	for _, f := range s {
		findings = append(findings, *f)
	}
	return findings
}

// leaveOut notes that a rate does not count some units, if there are any.
func leaveOut[N int | int64](rate *grader.Rate, reason string, count N) {
	if count > 0 {
		rate.LeftOut = append(rate.LeftOut, grader.LeftOut{Reason: reason, Count: int64(count)})
	}
}

var errTooManyFindings = fmt.Errorf("a report may hold at most %s", wording.Plural(grader.MaxFindings, "finding"))
