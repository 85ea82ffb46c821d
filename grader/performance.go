package grader

import (
	"cmp"
	"slices"
	"strings"

	"shipgrade/grader/exact"
	"shipgrade/grader/wording"
)

// Fixed bounds of Performance, in percent.
const (
	creepLimit     = 5 // over the previous report, for an A
	unansweredForB = 1
	unansweredForC = 5
)

// maxShownOver keeps the percent over a goal of next to nothing finite, so that it can be stored.
const maxShownOver = 1e12

// A goal is the headline percentile and what it is held to.
type goal struct {
	percentile string
	ms         float64
	// recorded is 0 for a goal of the config. Else ms is that p99 of the recording, and the allowances.
	recorded, allowance, accepted float64
}

// HeadlinePercentile is the highest percentile that has a goal, and with no goal at all p99.
func (s *Settings) HeadlinePercentile() string {
	for _, percentile := range Percentiles() {
		if *s.LatencyGoal.At(percentile) != nil {
			return percentile
		}
	}
	return "p99"
}

func (s *Settings) goal(t *Timing, accepted float64) (goal, bool) {
	percentile := s.HeadlinePercentile()
	if ms := *s.LatencyGoal.At(percentile); ms != nil {
		return goal{percentile: percentile, ms: *ms}, true
	}
	if t.RecordedP99 != nil && *t.RecordedP99 > 0 {
		return goal{percentile, exact.Decimal(*t.RecordedP99).Plus(exact.Decimal(t.Allowance)).Plus(exact.Decimal(accepted)).Float(), *t.RecordedP99, t.Allowance, accepted}, true
	}
	return goal{}, false
}

func (g goal) String() string {
	if g.accepted > 0 {
		return goal{recorded: g.recorded, ms: g.recorded, allowance: g.allowance}.String() + " and " + milliseconds(g.accepted) + " for accepted slower endpoints"
	}
	if g.allowance > 0 {
		return "the recorded " + milliseconds(g.recorded) + " plus " + milliseconds(g.allowance) + " for chance"
	}
	if g.recorded > 0 {
		return "the recorded " + milliseconds(g.ms)
	}
	return "the " + milliseconds(g.ms) + " goal"
}

// milliseconds rounds up, so that a latency over its goal never reads as equal to it.
func milliseconds(ms float64) string {
	return wording.Number(exact.TwoDecimals(exact.Decimal(ms), exact.Ceil)) + " ms"
}

// A timingGrade is Performance's letter with the steps that led to it.
type timingGrade struct {
	outcome
	goal     goal
	byRung   Letter
	crept    bool // more than creepLimit above the previous report
	byErrors Letter
}

func gradeTiming(tally *Tally, s *Settings, previous *Previous) timingGrade {
	t, accepted := tally.Timing, 0.0
	if slower := tally.capCount(CheckSlower); slower.Open == 0 && slower.Accepted > 0 {
		accepted = t.SlowerAllowance
	}
	goal, ok := s.goal(t, accepted)
	ms := *t.Latency.At(goal.percentile)
	switch {
	case t.Transactions == 0:
		return timingGrade{outcome: notApplicable(NoTransactions)}
	case !ok:
		return timingGrade{outcome: notApplicable(NoGoal)}
	case t.answered() == 0:
		return timingGrade{outcome: outcome{letter: F, measured: "No transaction was answered"}, goal: goal}
	case ms == nil:
		return timingGrade{outcome: notApplicable(NoPercentile), goal: goal}
	}
	over := exact.PercentOver(*ms, goal.ms)
	g := timingGrade{goal: goal, byRung: latencyLetter(over, s.Families[Performance].Rungs), byErrors: t.errorCeiling()}
	g.letter = g.byRung.capped(g.byErrors)
	g.value = new(min(exact.TwoDecimals(over, exact.Ceil), maxShownOver))
	g.measured = t.describe(goal, *ms, *g.value)
	before := previous.latency(goal.percentile)
	g.crept = before != nil && !exact.WithinPercent(*ms, *before, creepLimit)
	if g.crept && g.letter == A {
		g.letter = B
		g.measured += ", up from " + milliseconds(*before)
	}
	return g
}

// underCeiling caps the outcome of a timing by its open findings.
func (i *FamilyInfo) underCeiling(o outcome, t *Tally) outcome {
	if best, open := i.ceiling(t); len(open) > 0 && o.letter.Graded() {
		o.letter, o.measured = o.letter.capped(best), o.measured+", "+strings.Join(open, ", ")
	}
	return o
}

func latencyLetter(over exact.Ratio, rungs Rungs) Letter {
	for n, rung := range rungs {
		if !over.Exceeds(exact.Decimal(rung)) {
			return Letters()[n]
		}
	}
	return F
}

func (t *Timing) errorCeiling() Letter {
	switch {
	case 100*t.NoResponse > unansweredForC*t.Transactions:
		return D
	case 100*t.NoResponse > unansweredForB*t.Transactions:
		return C
	}
	return A
}

func (t *Timing) unansweredShare() string {
	return wording.Number(exact.RaisedPercent(t.NoResponse, t.Transactions)) + "%"
}

func (t *Timing) describe(goal goal, ms, over float64) string {
	words := []string{goal.percentile + " " + milliseconds(ms), "within " + goal.String()}
	if over > 0 {
		words[1] = wording.Number(over) + "% over " + goal.String()
	}
	if t.NoResponse > 0 {
		words = append(words, t.unansweredShare()+" unanswered")
	}
	return strings.Join(words, ", ")
}

// CompareTimings puts first the timing with the worse letter, then the further over its goal, then the slower.
func (s *Settings) CompareTimings(a, b *Timing) int { return slices.Compare(a.rank(s), b.rank(s)) }

func (t *Timing) rank(settings *Settings) []float64 {
	g, points := gradeTiming(&Tally{Timing: t}, settings, nil), A.Points()+1
	if g.letter.Graded() {
		points = g.letter.Points()
	}
	slowest := cmp.Or(t.Latency.P99, t.Latency.P95, t.Latency.P50, new(0.0))
	return []float64{float64(points), -*cmp.Or(g.value, new(0.0)), -*slowest, -float64(t.Transactions)}
}
