package grader

import "slices"

// Tallies sum up each measured family, with and without its accepted findings. Letters are
// decided on them alone, so regrading costs the same however many findings a report has.
type Tallies map[Family]*Tally

// Tally is one family's entry in Tallies.
type Tally struct {
	Cause    Cause       `json:"cause,omitempty"`
	Parts    []PartTally `json:"parts,omitempty"`
	Caps     []CapCount  `json:"holds,omitempty"`
	Timing   *Timing     `json:"timing,omitzero"`
	Findings int64       `json:"findings,omitzero"`
	Accepted int64       `json:"accepted,omitzero"` // of those findings
	Doubled  int64       `json:"doubled,omitzero"`  // of the accepted ones
	// Project and OfChange are those of a rate's LineDetails.
	Project  Part `json:"project,omitzero"`
	OfChange bool `json:"of_change,omitzero"`
}

// PartTally is a part of a rate with the number of its failed units that are accepted.
type PartTally struct {
	Name     string `json:"name,omitempty"`
	Passed   int64  `json:"passed"`
	Total    int64  `json:"total"`
	Accepted int64  `json:"accepted,omitzero"`
}

// CapCount counts the findings of one check or severity that puts a ceiling on the letter.
// In Runtime health, and of suite errors since rules 2, it counts occurrences instead.
type CapCount struct {
	Name     string `json:"name"`
	Open     int64  `json:"open,omitzero"`
	Accepted int64  `json:"accepted,omitzero"`
}

func tally(m *Measurements, covers map[string]Cover, rules int) Tallies {
	tallies := Tallies{}
	for i := range familyTable {
		if info := &familyTable[i]; m.Has(info.Family) {
			tallies[info.Family] = info.tally(m, covers, rules)
		}
	}
	return tallies
}

func (i *FamilyInfo) tally(m *Measurements, covers map[string]Cover, rules int) *Tally {
	findings := m.Findings(i.Family)
	t := &Tally{Findings: int64(len(findings))}
	switch rate := m.Rate(i.Family); {
	case rate != nil:
		for _, part := range rate.AllParts() {
			if part.Total > 0 {
				t.Parts = append(t.Parts, PartTally{Name: part.Name, Passed: part.Passed, Total: part.Total})
			}
		}
		if rate.Lines != nil {
			t.Project, t.OfChange = rate.Lines.Project, rate.Lines.OfChange
		}
		if rate.Total == 0 {
			t.Cause = i.cause(rate.Cause).name
		}
	case i.Kind == KindLatency:
		t.Timing = &Timing{
			Transactions: m.Performance.Transactions, NoResponse: m.Performance.NoResponse,
			Latency: m.Performance.Latency, RecordedP99: m.Performance.RecordedP99, Allowance: m.Performance.Allowance, SlowerAllowance: m.Performance.SlowerAllowance,
		}
	case i.slot.empty(m):
		t.Cause = i.causes[0].name
	}
	for j := range findings {
		f := &findings[j]
		cover, accepted := covers[f.Key]
		if c, ok := i.ceilingOf(f); ok && knowsCheck(rules, f.Check) {
			t.addCap(c.name, i.occurrences(f, rules), accepted)
		}
		if accepted {
			t.accept(f, cover, rules)
		}
	}
	return t
}

func (i *FamilyInfo) occurrences(f *Finding, rules int) int64 {
	if i.Kind == KindWorstFinding && !i.bySeverity || f.Check == CheckSuiteError && rules >= 2 {
		return f.Count
	}
	return 1
}

func (t *Tally) addCap(name string, count int64, accepted bool) {
	at := slices.IndexFunc(t.Caps, func(h CapCount) bool { return h.Name == name })
	if at < 0 {
		at, t.Caps = len(t.Caps), append(t.Caps, CapCount{Name: name})
	}
	if accepted {
		t.Caps[at].Accepted += count
	} else {
		t.Caps[at].Open += count
	}
}

// capCount returns the count of one check or severity, which is zero if the tally is nil or has none.
func (t *Tally) capCount(name string) CapCount {
	for i := 0; t != nil && i < len(t.Caps); i++ {
		if t.Caps[i].Name == name {
			return t.Caps[i]
		}
	}
	return CapCount{}
}

func (t *Tally) accept(f *Finding, cover Cover, rules int) {
	t.Accepted++
	if cover.Doubled(f.Times()) {
		t.Doubled++
	}
	for j := range t.Parts {
		if t.Parts[j].Name == f.Part && f.inRate(rules) {
			t.Parts[j].Accepted += f.Count
		}
	}
}

// asRecorded returns the tally that the family would have if nothing were accepted.
func (t *Tally) asRecorded() *Tally {
	if t == nil || t.Accepted == 0 {
		return t
	}
	bare := &Tally{Cause: t.Cause, Parts: slices.Clone(t.Parts), Timing: t.Timing, Findings: t.Findings}
	for j := range bare.Parts {
		bare.Parts[j].Accepted = 0
	}
	for _, h := range t.Caps {
		bare.Caps = append(bare.Caps, CapCount{Name: h.Name, Open: h.Open + h.Accepted})
	}
	return bare
}

// Total returns the number of units in a rate as it was recorded.
func (t *Tally) Total() (total int64) {
	for _, part := range t.Parts {
		total += part.Total
	}
	return total
}

// ceiling returns the best letter that the open findings allow, and those findings in words.
func (i *FamilyInfo) ceiling(t *Tally) (best Letter, open []string) {
	best = A
	for _, h := range t.Caps {
		if c, ok := i.ceilingNamed(h.Name); ok && h.Open > 0 {
			best, open = best.capped(c.letter), append(open, c.noun.Count(h.Open))
		}
	}
	return best, open
}

// Measured reports whether a finding of a family and part could have been found: the family has a
// letter, and the part has units. A part with no name stands for any.
func (t Tallies) Measured(family Family, part string) bool {
	tally := t[family]
	if tally == nil || tally.Cause != "" {
		return false
	}
	return part == "" || len(tally.Parts) == 0 || slices.ContainsFunc(tally.Parts, func(p PartTally) bool { return p.Name == part || p.Name == "" })
}
