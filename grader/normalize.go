package grader

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

// notGiven marks a count until the JSON sets it.
const notGiven = math.MinInt64

var nullsAndPresets = json.JoinUnmarshalers(
	notNull(func() int64 { return 0 }),
	notNull(func() *Rate { return &Rate{Total: notGiven} }),
	notNull(func() *Timing { return &Timing{Transactions: notGiven} }),
	notNull(func() *Scan { return &Scan{Scanned: notGiven} }),
	notNull(func() *Runtime { return &Runtime{} }),
)

// notNull refuses null for a type, and has any other value decoded as usual on top of a preset.
func notNull[T any](preset func() T) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *T) error {
		if dec.PeekKind() == 'n' {
			return errors.New("null")
		}
		*into = preset()
		return errors.ErrUnsupported
	})
}

// findingLimit stops one decoding at MaxFindings, whatever families they are spread over.
func findingLimit() *json.Unmarshalers {
	seen := 0
	return json.UnmarshalFromFunc(func(*jsontext.Decoder, *Finding) error {
		seen++
		if seen > MaxFindings {
			return tooManyFindings("measurements")
		}
		return errors.ErrUnsupported
	})
}

// StrictMeasurements is the option for decoding measurements that others wrote. It refuses a null
// family or count, and a family that does not say how much was measured. A script that failed
// writes these, and each would read as a family that is n/a.
func StrictMeasurements() json.Options {
	return json.WithUnmarshalers(json.UnmarshalFromFunc(decodeStrictly))
}

func decodeStrictly(dec *jsontext.Decoder, m *Measurements) error {
	type plain Measurements
	if err := json.UnmarshalDecode(dec, (*plain)(m), json.WithUnmarshalers(json.JoinUnmarshalers(nullsAndPresets, findingLimit()))); err != nil {
		return err
	}
	var problems fields.Errors
	need := func(family Family, key string, count int64) {
		if count == notGiven {
			problems.Add("measurements."+string(family)+"."+key, "is required; leave out a family that was not measured")
		}
	}
	for _, info := range familyTable {
		if rate := m.Rate(info.Family); rate != nil {
			// A cause explains itself, and passes without a total do not add up.
			if rate.Total == notGiven && (rate.Cause != "" || rate.Passed > 0) {
				rate.Total = 0
			}
			need(info.Family, "total", rate.Total)
		}
	}
	if m.Performance != nil {
		need(Performance, "transactions", m.Performance.Transactions)
	}
	if scan := m.Security; scan != nil {
		// Findings are graded however much was scanned.
		if scan.Scanned == notGiven && len(scan.Findings) > 0 {
			scan.Scanned = 0
		}
		need(Security, "scanned", scan.Scanned)
	}
	return problems.Err()
}
