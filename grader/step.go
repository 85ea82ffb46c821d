package grader

import (
	"cmp"
	"slices"
	"strings"
)

// maxCited is how many findings a step names; the rest are on the family's page.
const maxCited = 5

// Step is the least that would raise a family to a letter.
type Step struct {
	Fix string `json:"fix,omitempty"`
	Cited
}

// Cited is a set of findings: the weightiest few, and how many more there are.
type Cited struct {
	Findings []Citation `json:"findings,omitempty"`
	More     int64      `json:"more_findings,omitzero"`
}

// Citation points to a finding.
type Citation struct {
	Key    string `json:"key"`
	Check  string `json:"check"`
	Title  string `json:"title"`
	Count  int64  `json:"count"`
	Detail string `json:"detail,omitempty"` // its first line
}

// LetterStep is a Step with the letter it leads to.
type LetterStep struct {
	To Letter `json:"to"`
	Step
}

// steps returns what would raise a family to each better letter, the nearest first. Open are
// the family's findings that are not accepted, in the order that Normalize gives.
func (in *Input) steps(row *FamilyGrade, open []Finding) (steps []LetterStep) {
	letters := Letters()
	for _, letter := range slices.Backward(letters[:]) {
		if row.Letter.Below(letter) {
			steps = append(steps, LetterStep{To: letter, Step: in.stepTo(letter, row, open)})
		}
	}
	return steps
}

func (in *Input) stepTo(target Letter, row *FamilyGrade, open []Finding) Step {
	info, t := row.Family.info(), in.Tallies[row.Family]
	switch info.Kind {
	case KindRate:
		return info.rateStep(target, row.Rungs[target.rank()], t, open)
	case KindLatency:
		return Step{Fix: in.timingStep(target, t.Timing)}
	case KindComparison:
		return Step{Fix: "Bring back the letters that fell, to reach " + info.Threshold(target, row.Rungs) + "."}
	}
	var step Step
	for i := range open {
		if info.holdsBelow(&open[i], target) {
			step.cite(&open[i])
		}
	}
	step.Fix = "Fix " + step.count() + " to reach " + string(target) + "."
	return step
}

func (i *FamilyInfo) holdsBelow(f *Finding, target Letter) bool {
	c, ok := i.ceilingOf(f)
	return ok && c.letter.Below(target)
}

func (s *Cited) cite(f *Finding) {
	if len(s.Findings) == maxCited {
		s.More++
		return
	}
	line, _, _ := strings.Cut(f.Detail, "\n")
	s.Findings = append(s.Findings, Citation{Key: f.Key, Check: f.Check, Title: f.Title(), Count: f.Count, Detail: Clip(line, 160)})
}

// Count is the number of findings in all.
func (s *Cited) Count() int64 { return int64(len(s.Findings)) + s.More }

func (s *Step) count() string { return Plural(s.Count(), "finding") }

// rateStep picks the findings that cap the letter, then in each part that is short the largest
// ones, which makes them the fewest.
func (i *FamilyInfo) rateStep(target Letter, rung float64, t *Tally, open []Finding) Step {
	short, anyShort := map[string]int64{}, false
	for _, p := range t.Parts {
		part := i.effective(p)
		short[part.Name] = needed(rung, part.Total) - part.Passed
		anyShort = anyShort || short[part.Name] > 0
	}
	var step Step
	var units int64
	pick := func(f *Finding) {
		step.cite(f)
		if !f.Informational() {
			units += f.Count
			short[f.Part] -= f.Count
		}
	}
	for j := range open {
		if i.holdsBelow(&open[j], target) {
			pick(&open[j])
		}
	}
	for _, f := range largestFirst(open) {
		if short[f.Part] > 0 && !f.Informational() && !i.holdsBelow(f, target) {
			pick(f)
		}
	}
	var unnamed int64
	for _, n := range short {
		unnamed += max(n, 0)
	}
	aim := "to lift the cap"
	if anyShort {
		aim = "to reach " + Number(rung) + "%"
	}
	step.Fix = i.wordRateStep(&step, units, unnamed) + " " + aim + "."
	return step
}

func largestFirst(findings []Finding) []*Finding {
	sorted := make([]*Finding, len(findings))
	for i := range findings {
		sorted[i] = &findings[i]
	}
	slices.SortStableFunc(sorted, func(a, b *Finding) int { return cmp.Compare(b.Count, a.Count) })
	return sorted
}

func (i *FamilyInfo) wordRateStep(step *Step, units, unnamed int64) string {
	words := "Fix " + step.count()
	switch {
	case len(step.Findings) == 0:
		return "Fix " + i.Unit.Count(unnamed)
	case units > 0:
		words += ", " + i.Unit.Count(units) + ","
	}
	switch {
	case unnamed > 0 && units > 0:
		words += " and " + Commas(unnamed) + " more that no finding names,"
	case unnamed > 0:
		words += ", and " + i.Unit.Count(unnamed) + " that no finding names,"
	}
	return words
}

func (in *Input) timingStep(target Letter, t *Timing) string {
	g := gradeTiming(t, &in.Settings, in.History.Previous)
	if t.answered() == 0 {
		return "Get the service to answer."
	}
	var needs []string
	if g.byRung.Below(target) {
		needs = append(needs, "bring "+g.goal.percentile+" down to "+highestLatency(g.goal.ms, in.Settings.Families[Performance].Rungs[target.rank()]))
	}
	if g.crept && target == A {
		before := *in.History.Previous.latency(g.goal.percentile)
		needs = append(needs, "keep "+g.goal.percentile+" at or under "+highestLatency(before, creepLimit)+" ("+Number(creepLimit)+"% over the previous report's)")
	}
	if g.byErrors.Below(target) {
		allowed := unansweredForB
		if target == C {
			allowed = unansweredForC
		}
		needs = append(needs, "leave at most "+Number(float64(allowed))+"% of transactions unanswered")
	}
	return "To reach " + string(target) + ", " + List(needs) + "."
}

// highestLatency returns the highest latency that is at most the given percent over base.
func highestLatency(base, percent float64) string {
	return Number(twoDecimals(raised(base, percent), floor)) + " ms"
}
