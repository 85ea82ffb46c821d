package grader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// Limits on one report. maxCount keeps every product of a count and a percentage within int64.
const (
	MaxFindings = 500_000
	maxCount    = 1_000_000_000_000
)

// Normalize refuses measurements that do not add up, with fields.Errors. Otherwise it masks and
// bounds their text, gives each finding its key, merges equal findings and sorts them.
// Everything else in this package expects measurements that have been through it.
func (m *Measurements) Normalize() error {
	// Text that has a rule is cleaned before it is checked, so that what a runner lets through
	// a server does too.
	for _, info := range familyTable {
		if rate := m.Rate(info.Family); rate != nil {
			rate.clean()
			for j := range rate.LeftOut {
				rate.LeftOut[j].Reason = wording.CleanName(rate.LeftOut[j].Reason)
			}
		}
	}
	if m.Performance != nil {
		m.Performance.clean()
	}
	if err := m.check(); err != nil {
		return err
	}
	for i := range familyTable {
		info := &familyTable[i]
		m.SetFindings(info.Family, info.merged(m.Findings(info.Family)))
	}
	m.relate()
	return nil
}

func tooManyFindings(field string) error {
	return fields.Invalid(field, "a report may hold at most "+wording.Plural(MaxFindings, "finding"))
}

func (m *Measurements) check() error {
	problems := fields.Check(struct {
		Measurements *Measurements `json:"measurements"`
	}{m})
	if len(problems) > 0 {
		return problems
	}
	count := 0
	for i := range familyTable {
		info := &familyTable[i]
		path := "measurements." + string(info.Family)
		findings := m.Findings(info.Family)
		count += len(findings)
		if count > MaxFindings {
			return tooManyFindings(path + ".findings")
		}
		for j := range findings {
			if field, message := info.checkFinding(&findings[j]); field != "" {
				problems.Add(fmt.Sprintf("%s.findings.%d.%s", path, j, field), message)
			}
		}
		if rate := m.Rate(info.Family); rate != nil {
			info.checkRate(rate, path, &problems)
		}
	}
	if t := m.Performance; t != nil && t.NoResponse > t.Transactions {
		problems.Addf("measurements.performance.no_response", "%d is more than the %d transactions", t.NoResponse, t.Transactions)
	}
	return problems.Err()
}

func (i *FamilyInfo) checkFinding(f *Finding) (field, message string) {
	// A stray space must not turn a check that caps the letter into one that does not.
	f.Check = wording.Printable(f.Check, false)
	_, known := i.ceilingOf(f)
	switch {
	case f.Check == "":
		return "check", "is required"
	case f.Count < 1 || f.Count > maxCount:
		return "count", fmt.Sprintf("must be from 1 to %d", maxCount)
	case i.bySeverity && !known:
		return "severity", "must be one of " + i.ceilingNames()
	case !i.bySeverity && f.Severity != "":
		return "severity", "only Security findings have one"
	case i.Kind != KindRate && !known:
		return "check", "must be one of " + i.ceilingNames()
	case i.Kind != KindRate && f.Part != "":
		return "part", "only the findings of a rate have one"
	}
	return "", ""
}

func (i *FamilyInfo) ceilingNames() string {
	names := make([]string, len(i.ceilings))
	for j, c := range i.ceilings {
		names[j] = c.name
	}
	return strings.Join(names, ", ")
}

func (i *FamilyInfo) checkRate(r *Rate, path string, problems *fields.Errors) {
	if r.Cause != "" && (r.Total > 0 || i.cause(r.Cause).name != r.Cause) {
		problems.Add(path+".cause", "must be one of this family's causes, and goes only with a total of 0")
	}
	if r.Lines != nil && (i.Family != CodeCoverage || r.Lines.Project.Passed > r.Lines.Project.Total) {
		problems.Add(path+".lines", "only Code coverage has them, and its project cannot have more lines passed than its total")
	}
	if r.Passed > r.Total {
		problems.Addf(path+".passed", "%d passed is more than the total of %d", r.Passed, r.Total)
		return
	}
	unexplained, ok := checkParts(r, path, problems)
	if !ok {
		return
	}
	for j := range r.Findings {
		f := &r.Findings[j]
		if _, known := unexplained[f.Part]; !known && (f.Part != "" || !f.Informational()) {
			problems.Add(fmt.Sprintf("%s.findings.%d.part", path, j), "must name one of the rate's parts")
		} else if !f.Informational() {
			unexplained[f.Part] -= f.Count
		}
	}
	for _, part := range r.AllParts() {
		if failed, left := part.Total-part.Passed, unexplained[part.Name]; left < 0 {
			problems.Addf(path+".findings", "the findings%s count %d, but only %d of %d did not pass",
				inPart(part.Name), failed-left, failed, part.Total)
		}
	}
}

// checkParts returns the number of failed units in each part, and whether the parts add up.
func checkParts(r *Rate, path string, problems *fields.Errors) (failed map[string]int64, ok bool) {
	failed, before := map[string]int64{}, len(*problems)
	var sum Part
	for j, part := range r.AllParts() {
		if _, twice := failed[part.Name]; twice {
			problems.Add(fmt.Sprintf("%s.parts.%d.name", path, j), "is given twice")
		}
		if wording.CleanName(part.Name) != part.Name {
			// Masking it instead could fold two parts into one.
			problems.Add(fmt.Sprintf("%s.parts.%d.name", path, j), "must be plain text, with no secret in it and no space around it")
		}
		if part.Passed > part.Total {
			problems.Addf(fmt.Sprintf("%s.parts.%d.passed", path, j), "%d passed is more than the total of %d", part.Passed, part.Total)
		}
		failed[part.Name] = part.Total - part.Passed
		sum.Passed, sum.Total = sum.Passed+part.Passed, sum.Total+part.Total
	}
	if sum.Passed != r.Passed || sum.Total != r.Total {
		problems.Addf(path+".parts", "they add up to %d passed of %d, not to %d of %d", sum.Passed, sum.Total, r.Passed, r.Total)
	}
	return failed, len(*problems) == before
}

func inPart(name string) string {
	if name == "" {
		return ""
	}
	return " in " + name
}

const (
	// maxRelated is how many findings of other families one finding points to.
	maxRelated = 8
	// maxPerTrace bounds the work for a trace id that a client reused for a whole run, and which
	// therefore tells nothing about single requests.
	maxPerTrace = 16
)

// Related points to a finding of another family that hit some of the same requests.
type Related struct {
	Family   Family `json:"family"`
	Key      string `json:"key"`
	Title    string `json:"title"`
	Requests int64  `json:"requests"`
}

type familyFinding struct {
	family Family
	*Finding
}

// relate links the findings that share trace ids, and drops the ids. Links that came with the
// input stay if they lead somewhere.
func (m *Measurements) relate() {
	byTrace := map[string][]familyFinding{}
	linked := false
	m.eachFinding(func(f familyFinding) {
		slices.Sort(f.Traces)
		for _, trace := range slices.Compact(f.Traces) {
			// A low finding, such as a missing header, is on every request and explains none.
			if trace != "" && f.Severity != Low {
				byTrace[trace] = append(byTrace[trace], f)
			}
		}
		f.Traces, linked = nil, linked || len(f.Related) > 0
	})
	if linked {
		m.dropDeadLinks()
	}
	shared := map[*Finding]map[Related]int64{}
	for _, hit := range byTrace {
		if len(hit) <= maxPerTrace {
			countPairs(hit, shared)
		}
	}
	for f, others := range shared {
		f.Related = nil
		for other, requests := range others {
			other.Requests = requests
			f.Related = append(f.Related, other)
		}
		slices.SortFunc(f.Related, func(a, b Related) int { return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Key, b.Key)) })
		f.Related = f.Related[:min(len(f.Related), maxRelated)]
	}
}

func countPairs(hit []familyFinding, shared map[*Finding]map[Related]int64) {
	for _, f := range hit {
		for _, other := range hit {
			if other.family == f.family {
				continue
			}
			if shared[f.Finding] == nil {
				shared[f.Finding] = map[Related]int64{}
			}
			shared[f.Finding][Related{Family: other.family, Key: other.Key, Title: other.Title()}]++
		}
	}
}

func (m *Measurements) dropDeadLinks() {
	byKey := map[string]familyFinding{}
	m.eachFinding(func(f familyFinding) { byKey[f.Key] = f })
	m.eachFinding(func(f familyFinding) {
		f.Related = slices.DeleteFunc(f.Related, func(r Related) bool { return r.Family == "" || byKey[r.Key].family != r.Family || r.Requests < 1 })
		f.Related = f.Related[:min(len(f.Related), maxRelated)]
		for i, r := range f.Related {
			f.Related[i].Title = byKey[r.Key].Title()
		}
	})
}

func (m *Measurements) eachFinding(visit func(familyFinding)) {
	for _, info := range familyTable {
		findings := m.Findings(info.Family)
		for i := range findings {
			visit(familyFinding{info.Family, &findings[i]})
		}
	}
}
