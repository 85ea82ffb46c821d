package collect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// MaxTraces is as many trace ids as a finding keeps.
const MaxTraces = 1000

// FindingSet adds up findings by what their key is made of. The order in which they come does
// not show in the result.
type FindingSet map[FindingID]*grader.Finding

// FindingID is what makes two findings one.
type FindingID struct {
	part, check, endpoint, field string
	severity                     grader.Severity
}

// FindingIDOf returns a finding's key in a FindingSet.
func FindingIDOf(f *grader.Finding) FindingID {
	return FindingID{f.Part, f.Check, f.Endpoint, f.Field, f.Severity}
}

// Add counts one unit towards a finding, with its trace id if it has one.
func (s FindingSet) Add(f grader.Finding, trace string) error { return s.AddUnits(f, 1, trace) }

// AddUnits is Add for any number of units, all of which go by each of the finding's aliases.
func (s FindingSet) AddUnits(f grader.Finding, units int64, trace string) error {
	f.Count, f.Aliases = units, slices.Clone(f.Aliases)
	for i := range f.Aliases {
		f.Aliases[i].Count = units
	}
	return s.AddCounted(f, trace)
}

// AddCounted adds a finding whose count, and those of its aliases, are set.
func (s FindingSet) AddCounted(f grader.Finding, trace string) error {
	id := FindingIDOf(&f)
	sum := s[id]
	if sum == nil {
		if len(s) == grader.MaxFindings {
			return ErrTooManyFindings
		}
		sum = new(f)
		sum.Count, sum.Aliases, sum.Traces = 0, nil, nil
		s[id] = sum
	}
	sum.Count += f.Count
	sum.Aliases = grader.AddAliases(sum.Aliases, f.Aliases...)
	sum.Detail = min(sum.Detail, f.Detail)
	if f.Line > 0 && (sum.Line == 0 || cmp.Or(cmp.Compare(f.File, sum.File), cmp.Compare(f.Line, sum.Line)) < 0) {
		sum.File, sum.Line = f.File, f.Line
	}
	sum.Traces = KeepLowest(sum.Traces, trace, MaxTraces)
	for _, trace := range f.Traces {
		sum.Traces = KeepLowest(sum.Traces, trace, MaxTraces)
	}
	return nil
}

// JoinDistinct lists a text of each of a unit's problems, sorted and each once.
func JoinDistinct[Problem any](problems []Problem, separator string, text func(Problem) string) string {
	texts := make([]string, len(problems))
	for i, p := range problems {
		texts[i] = text(p)
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), separator)
}

// KeepLowest adds a text, unless it is empty, to a sorted list of at most limit distinct ones.
func KeepLowest(list []string, text string, limit int) []string {
	at, found := slices.BinarySearch(list, text)
	if found || text == "" || at == limit {
		return list
	}
	return slices.Insert(list[:min(len(list), limit-1)], at, text)
}

// Findings returns the findings in no order. Normalize sorts them.
func (s FindingSet) Findings() []grader.Finding {
	findings := make([]grader.Finding, 0, len(s))
	for _, f := range s {
		findings = append(findings, *f)
	}
	return findings
}

// LeaveOut notes that a rate does not count some units, if there are any.
func LeaveOut[N int | int64](rate *grader.Rate, reason string, count N) {
	if count > 0 {
		rate.LeftOut = append(rate.LeftOut, grader.LeftOut{Reason: reason, Count: int64(count)})
	}
}

// ErrTooManyFindings is the error for evidence past grader.MaxFindings.
var ErrTooManyFindings = fmt.Errorf("a report may hold at most %s", wording.Plural(grader.MaxFindings, "finding"))
