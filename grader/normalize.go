package grader

import (
	"fmt"
	"strings"

	"shipgrade/grader/fields"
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
				rate.LeftOut[j].Reason = CleanName(rate.LeftOut[j].Reason)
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
	return fields.Invalid(field, "a report may hold at most "+Plural(MaxFindings, "finding"))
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
		if count += len(findings); count > MaxFindings {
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
	f.Check = printable(f.Check, false)
	_, known := i.ceilingOf(f)
	switch {
	case f.Check == "":
		return "check", "is required"
	case f.Count < 1 || f.Count > maxCount:
		return "count", fmt.Sprintf("must be from 1 to %d", maxCount)
	case i.Family == Security && !known:
		return "severity", "must be one of " + i.ceilingNames()
	case i.Family != Security && f.Severity != "":
		return "severity", "only Security findings have one"
	case i.Family == RuntimeHealth && !known:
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
	for _, part := range r.parts() {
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
	for j, part := range r.parts() {
		if _, twice := failed[part.Name]; twice {
			problems.Add(fmt.Sprintf("%s.parts.%d.name", path, j), "is given twice")
		}
		if CleanName(part.Name) != part.Name {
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
