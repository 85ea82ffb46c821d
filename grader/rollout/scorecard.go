package rollout

import (
	"cmp"
	"fmt"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// Verdict is a scorecard's decision. Compare it with Go: nothing else is a pass.
type Verdict string

// The verdicts.
const (
	Go           Verdict = "GO"
	NoGo         Verdict = "NO-GO"
	Inconclusive Verdict = "INCONCLUSIVE"
)

// Verdicts lists the verdicts.
func Verdicts() []Verdict { return []Verdict{Go, NoGo, Inconclusive} }

// Label is the verdict as a page shows it.
func (v Verdict) Label() string {
	return map[Verdict]string{Go: "Go", NoGo: "No-go", Inconclusive: "Inconclusive"}[v]
}

// Readiness is the readiness verdict that means the same to a pipeline.
func (v Verdict) Readiness() grader.Verdict {
	switch v {
	case Go:
		return grader.Ready
	case NoGo:
		return grader.NotReady
	}
	return grader.NotGraded
}

// Scorecard gathers evidence and evaluates it. Its zero value has the default settings.
type Scorecard struct {
	options  []Option
	evidence Evidence
}

// New returns an empty scorecard.
func New(options ...Option) *Scorecard { return &Scorecard{options: options} }

// AddShadowResult adds a scenario.
func (c *Scorecard) AddShadowResult(s Scenario) {
	c.evidence.Scenarios = append(c.evidence.Scenarios, s)
}

// SetBenchmarkGate attaches a gate, in place of any earlier one.
func (c *Scorecard) SetBenchmarkGate(g Gate) { c.evidence.Gate = &g }

// ShadowScenarioCount is the number of scenarios added.
func (c *Scorecard) ShadowScenarioCount() int { return len(c.evidence.Scenarios) }

// ShadowMatchCount is the number of scenarios that have frames and did not diverge.
func (c *Scorecard) ShadowMatchCount() int { return c.Summary().ShadowMatches }

// AggregateMatchRatio is matched frames over compared frames across scenarios, and 0 with no frames.
func (c *Scorecard) AggregateMatchRatio() float64 { return c.Summary().AggregateMatchRatio }

// Evaluate returns the verdict.
func (c *Scorecard) Evaluate() Verdict { return c.Summary().Verdict }

// Summary returns the verdict with its reason and its figures.
func (c *Scorecard) Summary() Summary { return Grade(resolve(c.options), &c.evidence) }

// Bundle returns the release artefact. The caller fills in its telemetry and lanes.
func (c *Scorecard) Bundle() *Bundle { return NewRecord(resolve(c.options), c.evidence).Bundle() }

// Summary is a graded scorecard.
type Summary struct {
	Verdict             Verdict `json:"verdict"`
	Reason              string  `json:"reason"`
	ShadowScenarios     int     `json:"shadow_scenarios"`
	ShadowMatches       int     `json:"shadow_matches"`
	ShadowDivergences   int     `json:"shadow_divergences"`
	AggregateMatchRatio float64 `json:"aggregate_match_ratio"`
	TotalFramesCompared int64   `json:"total_frames_compared"`
	TotalFramesMatched  int64   `json:"total_frames_matched"`
	// BenchmarkPassed is Pass, Fail or nil. A gate that is Unproven failed nothing, so it passes,
	// unless it is required: one that could not have failed is as good as not attached.
	BenchmarkPassed *Status  `json:"benchmark_passed"`
	BenchmarkStatus Status   `json:"benchmark_status"`
	Config          Settings `json:"config"`
	// Warnings are what a reader should know beside the verdict. They decide nothing.
	Warnings []string `json:"warnings"`
}

// Grade evaluates evidence. Evidence against outranks missing evidence.
func Grade(under Settings, e *Evidence) Summary {
	s := Summary{Config: under, ShadowScenarios: len(e.Scenarios)}
	var against, missing []string
	firstDiverged, withFrames := s.count(e.Scenarios)
	if firstDiverged != nil {
		against = append(against, fmt.Sprintf("Scenario “%s” diverged: %s%s.",
			firstDiverged.Name, firstDiverged.Account(), others(s.ShadowDivergences-1, "diverged")))
	}
	if withFrames == 0 {
		missing = append(missing, "No frame was compared.")
	} else if withFrames < under.MinShadowScenarios {
		missing = append(missing, fmt.Sprintf("Only %s frames, and %s are required.",
			wording.Noun{One: "scenario has", Many: "scenarios have"}.Count(int64(withFrames)), wording.Commas(int64(under.MinShadowScenarios))))
	}
	gate := s.takeGate(e.Gate)
	switch {
	case s.BenchmarkStatus == Pass:
	case under.BenchmarkRequired && s.BenchmarkStatus == Fail:
		against = append(against, gate)
	case under.BenchmarkRequired:
		missing = append(missing, gate)
	case e.Gate != nil:
		s.Warnings = append(s.Warnings, gate+" It is not required, so it does not decide.")
	}
	s.decide(against, missing)
	s.warn(e)
	return s
}

func (s *Summary) count(scenarios []Scenario) (firstDiverged *Scenario, withFrames int) {
	for i := range scenarios {
		one := &scenarios[i]
		s.TotalFramesCompared += one.Compared()
		s.TotalFramesMatched += one.MatchedFrames
		if one.Compared() > 0 {
			withFrames++
		}
		if outcome := one.Outcome(s.Config); outcome == Matched {
			s.ShadowMatches++
		} else if outcome == Diverged {
			s.ShadowDivergences++
			firstDiverged = cmp.Or(firstDiverged, one)
		}
	}
	if s.TotalFramesCompared > 0 {
		s.AggregateMatchRatio = float64(s.TotalFramesMatched) / float64(s.TotalFramesCompared)
	}
	return firstDiverged, withFrames
}

// takeGate records the gate's status, and returns the sentence to say if it did not pass.
func (s *Summary) takeGate(g *Gate) string {
	status, why := g.judge(s.Config)
	s.BenchmarkStatus = status
	switch status {
	case NotAttached:
		return "A benchmark gate is required, and none is attached."
	case Unproven:
		if !s.Config.BenchmarkRequired {
			s.BenchmarkPassed = new(Pass)
		}
		return "The benchmark gate proves nothing: " + why + "."
	}
	s.BenchmarkPassed = &status
	return "The benchmark gate failed: " + why + "."
}

// decide needs no rule for the aggregate ratio, which cannot be below that of every scenario.
func (s *Summary) decide(against, missing []string) {
	switch {
	case len(against) > 0:
		s.Verdict, s.Reason = NoGo, strings.Join(against, " ")
		s.Warnings = append(s.Warnings, missing...)
	case len(missing) > 0:
		s.Verdict, s.Reason = Inconclusive, strings.Join(missing, " ")
	default:
		s.Verdict = Go
		s.Reason = fmt.Sprintf("No scenario diverged: %s of %s matched in %s.",
			wording.Commas(s.TotalFramesMatched), wording.Plural(s.TotalFramesCompared, "frame"), wording.Plural(s.ShadowMatches, "scenario"))
		if s.BenchmarkStatus == Pass {
			s.Reason += " The benchmark gate passed."
		}
	}
}

func (s *Summary) warn(e *Evidence) {
	if warning := s.Config.RatioWarning(); warning != "" {
		s.Warnings = append(s.Warnings, warning)
	}
	if g := e.Gate; g != nil && len(g.OnlyBefore) > 0 {
		s.Warnings = append(s.Warnings, "The gate does not judge "+wording.Plural(len(g.OnlyBefore), "benchmark")+" that ran only before.")
	}
	if q := e.Queue; q != nil && q.Dropped > 0 {
		s.Warnings = append(s.Warnings, "The queue dropped "+wording.Plural(q.Dropped, "item")+".")
	}
	if r := e.Runtime; r.RequestedLane != "" && r.ResolvedLane != "" && r.RequestedLane != r.ResolvedLane {
		s.Warnings = append(s.Warnings, fmt.Sprintf("The lane “%s” was requested, but “%s” ran.", r.RequestedLane, r.ResolvedLane))
	}
}

// NextStep says what to do about a verdict other than Go.
func (s *Summary) NextStep() string {
	switch {
	case s.Verdict == Go:
		return ""
	case s.Verdict == Inconclusive:
		return "This is not a Go. Add the missing evidence and run it again."
	case s.ShadowDivergences > 0:
		return "Start at the first diverging frame, mend the candidate and run it again."
	}
	return "Mend what the benchmark gate failed on and run it again."
}
