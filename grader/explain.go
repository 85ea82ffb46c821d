package grader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shipgrade/grader/exact"
	"shipgrade/grader/wording"
)

// Explain says, sentence by sentence, how a family came by its letter and what that does.
func (in *Input) Explain(row *FamilyGrade) []string {
	info, t := row.Family.info(), in.Tallies[row.Family]
	if !row.Letter.Graded() {
		return []string{row.Measured + " " + row.Remedy(), "A family that is n/a is left out of the score and never blocks."}
	}
	var lines []string
	switch info.Kind {
	case KindRate:
		lines = info.explainRate(row, t, in.Settings.Of(row.Family))
	case KindLatency:
		lines = in.explainTiming(info, row, t)
	case KindWorstFinding:
		lines = info.explainWorstFinding(row, t)
	case KindComparison:
		lines = []string{
			in.History.comparedWith(&in.Settings) + " Only families that have a letter on both reports count, Off families aside.",
			row.Measured + ". " + info.earned(row.Letter),
		}
	}
	if row.Lifted() {
		lines = append(lines, fmt.Sprintf("Acceptances lifted the letter: without them it is %s.", row.LetterWithoutAcceptances))
	}
	return append(lines, row.effect())
}

func (g *FamilyGrade) effect() string {
	switch {
	case g.Role == Off:
		return "Its role is Off, so it moves neither the verdict nor the score."
	case g.Role == Advises:
		return "It advises: it counts in the score and never moves the verdict."
	case g.BelowFloor():
		return fmt.Sprintf("At %s it is below its floor of %s, so it blocks.", g.Letter, g.Floor)
	}
	return fmt.Sprintf("At %s it meets its floor of %s.", g.Letter, g.Floor)
}

// earned words a letter on a fixed scale. An A needs no rung: it would repeat the measure.
func (i *FamilyInfo) earned(letter Letter) string {
	if letter == A {
		return "That earns A."
	}
	return fmt.Sprintf("That earns %s (%s).", letter, wording.LowerFirst(i.Scale[letter.rank()]))
}

func (i *FamilyInfo) explainWorstFinding(row *FamilyGrade, t *Tally) []string {
	if _, open := i.ceiling(t); len(open) > 0 {
		return []string{"Open: " + wording.List(open) + ".", "The worst open finding decides. " + i.earned(row.Letter)}
	}
	return []string{"No finding is open. " + i.earned(A)}
}

func (i *FamilyInfo) explainRate(row *FamilyGrade, t *Tally, s FamilySettings) (lines []string) {
	switch _, open := i.ceiling(t); {
	case t.Cause == "":
	case i.ofChange:
		return []string{"No changed line is in a report. With " + wording.List(open) + ", the letter is " + string(row.Letter) + "."}
	case t.capCount(CheckTestsMissing).Open > 0:
		return []string{"No test ran, though the base had some, so the letter is " + string(row.Letter) + "."}
	default:
		return []string{"No assertion was counted. With " + wording.List(open) + ", the letter is " + string(row.Letter) + "."}
	}
	for _, p := range t.Parts {
		part := i.effective(p)
		line := fmt.Sprintf("%s of %s%s", wording.Commas(p.Passed), i.Unit.Count(p.Total), inPart(p.Name))
		switch {
		case part.Total < p.Total:
			line += ", with " + wording.Commas(p.Accepted) + " accepted and taken out of the total"
		case part.Passed > p.Passed:
			line += ", and " + wording.Commas(p.Accepted) + " accepted"
		case p.Accepted > 0:
			line += ", as recorded, since taking out the accepted ones would leave none"
		}
		lines = append(lines, fmt.Sprintf("%s: %s%% %s.", line, wording.Number(exact.CutPercent(part.Passed, part.Total)), i.passWord))
	}
	lowest, subject := i.lowest(t), "That"
	if len(t.Parts) > 1 {
		subject = "The lowest part decides. It"
	}
	byRate := rateLetter(lowest, row.Rungs)
	lines = append(lines, subject+" earns "+i.Threshold(byRate, row.Rungs)+".")
	if best, open := i.rateCeiling(t, &s); best.Below(byRate) {
		lines = append(lines, fmt.Sprintf("With %s open, the letter is at best %s.", wording.List(open), best))
	}
	return lines
}

func (in *Input) explainTiming(info *FamilyInfo, row *FamilyGrade, tally *Tally) []string {
	t, g := tally.Timing, gradeTiming(tally, &in.Settings, in.History.Previous)
	if t.answered() == 0 {
		return []string{"None of " + wording.Plural(t.Transactions, "transaction") + " was answered, which earns F."}
	}
	lines := []string{
		fmt.Sprintf("Over %s: %s.", wording.Plural(t.Transactions, "transaction"), row.Measured),
		"That latency earns " + info.Threshold(g.byRung, row.Rungs) + ".",
	}
	if g.crept && g.byRung == A {
		lines = append(lines, fmt.Sprintf("It is more than %d%% above the previous report's %s, so the letter is at best B.",
			creepLimit, milliseconds(*in.History.Previous.latency(g.goal.percentile))))
	}
	if best, open := info.ceiling(in.Tallies[Performance]); best.Below(g.byRung) {
		lines = append(lines, fmt.Sprintf("With %s open, the letter is at best %s.", wording.List(open), best))
	}
	if g.byErrors.Below(g.byRung) {
		lines = append(lines, fmt.Sprintf("With %s of transactions unanswered, the letter is at best %s.", t.unansweredShare(), g.byErrors))
	}
	return lines
}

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
	Key     string `json:"key"`
	Check   string `json:"check"`
	Title   string `json:"title"`
	Count   int64  `json:"count"`
	Detail  string `json:"detail,omitempty"` // its first line
	History string `json:"history,omitempty"`
	// Was is, in a comparison, its count on the other report.
	Was int64 `json:"was,omitzero"`
}

// LetterStep is a Step with the letter it leads to.
type LetterStep struct {
	To Letter `json:"to"`
	// Needs words what the letter takes. A grade made under rules 1 has none.
	Needs string `json:"needs,omitempty"`
	Step
}

// steps returns what would raise a family to each better letter, the nearest first. Open are
// the family's findings that are not accepted, in the order that Normalize gives.
func (in *Input) steps(row *FamilyGrade, open []Finding) (steps []LetterStep) {
	letters := Letters()
	for _, letter := range slices.Backward(letters[:]) {
		if row.Letter.Below(letter) {
			steps = append(steps, LetterStep{To: letter, Needs: in.threshold(row.Family.info(), letter), Step: in.stepTo(letter, row, open)})
		}
	}
	return steps
}

func (in *Input) stepTo(target Letter, row *FamilyGrade, open []Finding) Step {
	info, t := row.Family.info(), in.Tallies[row.Family]
	switch info.Kind {
	case KindRate:
		return in.rateStep(info, target, open)
	case KindLatency:
		step := info.capping(open, target)
		step.Fix = in.timingStep(target, t, step.Count())
		return step
	case KindComparison:
		return Step{Fix: "Bring back the letters that fell, to reach " + string(target) + "."}
	}
	step := info.capping(open, target)
	step.Fix = "Fix " + wording.Plural(step.Count(), "finding") + " to reach " + string(target) + "."
	return step
}

// capping returns a step that cites the findings which keep the letter below the target.
func (i *FamilyInfo) capping(open []Finding, target Letter) (step Step) {
	for j := range open {
		if i.capsBelow(&open[j], target) {
			step.Add(&open[j])
		}
	}
	return step
}

func (i *FamilyInfo) capsBelow(f *Finding, target Letter) bool {
	c, ok := i.ceilingOf(f)
	return ok && c.letter.Below(target)
}

// Add cites a finding, or counts it once enough are cited.
func (s *Cited) Add(f *Finding) {
	if len(s.Findings) == maxCited {
		s.More++
		return
	}
	s.Findings = append(s.Findings, f.Citation())
}

// Citation returns what points to the finding.
func (f *Finding) Citation() Citation {
	line, _, _ := strings.Cut(f.Detail, "\n")
	return Citation{Key: f.Key, Check: f.Check, Title: f.Title(), Count: f.Times(), History: f.History, Detail: wording.Clip(line, 160)}
}

// Keys lists the keys of the findings that are cited.
func (s *Cited) Keys() []string {
	keys := make([]string, len(s.Findings))
	for i := range s.Findings {
		keys[i] = s.Findings[i].Key
	}
	return keys
}

// Count is the number of findings in all.
func (s *Cited) Count() int64 { return int64(len(s.Findings)) + s.More }

// A repair counts what has to be fixed in some of a rate's parts.
type repair struct {
	findings, units int64
	// unnamed are the units that are still short when no finding is left.
	unnamed int64
	// short is whether a part is below its rung.
	short bool
}

// rateStep picks the findings that cap the letter, then in each part that is short the largest
// ones, which makes them the fewest.
func (in *Input) rateStep(info *FamilyInfo, target Letter, open []Finding) Step {
	s, t, rules := in.Settings.Of(info.Family), in.Tallies[info.Family], in.RulesVersion()
	rung := s.Rungs[target.rank()]
	var strict, rated repair
	repairOf := func(part string) *repair {
		if slices.Contains(s.AnyFailureBlocks, part) {
			return &strict
		}
		return &rated
	}
	short := map[string]int64{}
	for _, p := range t.Parts {
		part, r := info.effective(p), repairOf(p.Name)
		short[p.Name] = exact.UnitsFor(rung, part.Total) - part.Passed
		if r == &strict && failureCap.Below(target) {
			short[p.Name] = p.open()
		}
		r.short = r.short || short[p.Name] > 0
	}
	var step Step
	var sentences []string
	pick := func(f *Finding) {
		step.Add(f)
		if f.Check == CheckTestsMissing && knowsCheck(rules, f.Check) {
			sentences = append(sentences, wording.Plural(f.Count, "test")+" went missing. Bring them back or accept the drop.")
			return
		}
		if !f.inRate(rules) {
			rated.findings++
			return
		}
		r := repairOf(f.Part)
		r.findings, r.units = r.findings+1, r.units+f.Count
		short[f.Part] -= f.Count
	}
	caps := func(f *Finding) bool { return knowsCheck(rules, f.Check) && info.capsBelow(f, target) }
	for j := range open {
		if caps(&open[j]) {
			pick(&open[j])
		}
	}
	for _, f := range largestFirst(open) {
		if short[f.Part] > 0 && f.inRate(rules) && !caps(f) {
			pick(f)
		}
	}
	for part, n := range short {
		repairOf(part).unnamed += max(n, 0)
	}
	if strict != (repair{}) {
		sentences = append(sentences, wordFailures(t, s.strictParts(t), strict.units+strict.unnamed))
	}
	if rated != (repair{}) {
		sentences = append(sentences, rated.word(info.Unit, rung))
	}
	step.Fix = strings.Join(sentences, " ")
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

func (r repair) word(unit wording.Noun, rung float64) string {
	words := "Fix " + wording.Plural(r.findings, "finding")
	switch {
	case r.findings == 0:
		words = "Fix " + unit.Count(r.unnamed)
	case r.units > 0 && r.unnamed > 0:
		words += ", " + unit.Count(r.units) + ", and " + wording.Commas(r.unnamed) + " more that no finding names,"
	case r.units > 0:
		words += ", " + unit.Count(r.units) + ","
	case r.unnamed > 0:
		words += ", and " + unit.Count(r.unnamed) + " that no finding names,"
	}
	if r.short {
		return words + " to reach " + wording.Number(rung) + "%."
	}
	return words + " to lift the cap."
}

func (in *Input) timingStep(target Letter, tally *Tally, slower int64) string {
	t, g := tally.Timing, gradeTiming(tally, &in.Settings, in.History.Previous)
	if t.answered() == 0 {
		return "Get the service to answer."
	}
	var needs []string
	if slower > 0 {
		needs = append(needs, "fix or accept "+wording.Plural(slower, "slower endpoint"))
	}
	if g.byRung.Below(target) {
		needs = append(needs, "bring "+g.goal.percentile+" down to "+highestLatency(g.goal.ms, in.Settings.Families[Performance].Rungs[target.rank()]))
	}
	if g.crept && target == A {
		before := *in.History.Previous.latency(g.goal.percentile)
		needs = append(needs, "keep "+g.goal.percentile+" at or under "+highestLatency(before, creepLimit)+" ("+wording.Number(creepLimit)+"% over the previous report's)")
	}
	if g.byErrors.Below(target) {
		allowed := unansweredForB
		if target == C {
			allowed = unansweredForC
		}
		needs = append(needs, "leave at most "+wording.Number(float64(allowed))+"% of transactions unanswered")
	}
	return "To reach " + string(target) + ", " + wording.List(needs) + "."
}

// highestLatency returns the highest latency that is at most the given percent over base.
func highestLatency(base, percent float64) string {
	return wording.Number(exact.TwoDecimals(exact.Raised(base, percent), exact.Floor)) + " ms"
}
