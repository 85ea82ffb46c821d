package quality

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"shipgrade/grader/wording"
)

// tolerance keeps rounding from costing a Score its threshold, or a move its mark.
const tolerance = 1e-9

// worstListed is how many issues a scorecard itself names.
const worstListed = 10

// Outcome is the little of a scorecard that lists need.
type Outcome struct {
	// Score is Unrounded cut to one decimal, or to more where the threshold has more.
	Score     float64 `json:"score"`
	Unrounded float64 `json:"unrounded_score"`
	// Halvings is how often 100 was halved to give the Score. It tells Scores apart that are too
	// small for a float, and is nil for a true 0.
	Halvings   *float64 `json:"halvings"`
	Threshold  float64  `json:"threshold"`
	Successful bool     `json:"successful"`
	Criticals  int64    `json:"criticals"`
}

// Scorecard is the grade of one iteration.
type Scorecard struct {
	Outcome
	Summary string `json:"summary"`
	// Next is a short way to Successful; empty for an iteration that is.
	Next       string   `json:"next_step,omitempty"`
	Caveats    []string `json:"caveats,omitempty"`
	Dimensions []Row    `json:"dimensions"`
	// Worst is the first of the open issues, worst first.
	Worst []Counted `json:"worst_issues,omitempty"`
}

// Row is the grade of one dimension. Its scores are as an Outcome's.
type Row struct {
	Dimension Dimension `json:"dimension"`
	Score     float64   `json:"score"`
	Unrounded float64   `json:"unrounded_score"`
	Halvings  *float64  `json:"halvings"`
	Weight    float64   `json:"weight"`
	// Checked is false if no evidence spoke to the dimension.
	Checked  bool   `json:"checked"`
	Passing  bool   `json:"passing"`
	Gate     string `json:"gate"`
	Open     Counts `json:"open"`
	Resolved int64  `json:"resolved"`
	// Existing counts the issues that the scope sets aside.
	Existing int64 `json:"existing,omitzero"`
	// Pulls take the dimension from 100 to its score, one after the other.
	Pulls    []Pull   `json:"pulls,omitempty"`
	Criteria Criteria `json:"criteria,omitzero"`
}

// Counts are issues by severity.
type Counts struct {
	Critical int64 `json:"critical"`
	Major    int64 `json:"major"`
	Minor    int64 `json:"minor"`
}

func (c *Counts) of(s Severity) *int64 {
	return [...]*int64{&c.Critical, &c.Major, &c.Minor}[s.Index()]
}

// Total is the number of issues of any severity.
func (c Counts) Total() int64 { return c.Critical + c.Major + c.Minor }

// Pull is one thing that multiplies a dimension down.
type Pull struct {
	Cause string `json:"cause"`
	// Severity is set if the cause is issues.
	Severity Severity `json:"severity,omitempty"`
	Factor   float64  `json:"factor"`
	// Points is what it takes of what the pulls before it left, so that as shown they add up.
	Points float64 `json:"points"`
}

// Counted is an issue as it came, and the class that it counts in.
type Counted struct {
	Issue
	CountsAs Class `json:"counts_as"`
}

// Grade scores normalized evidence.
func Grade(e *Evidence, s Settings) Scorecard {
	card := e.Tally().Grade(s)
	var worst [3][]Counted
	classOf := s.Classifier()
	for i := range e.Issues {
		class := classOf(&e.Issues[i])
		if list := &worst[class.Severity.Index()]; len(*list) < worstListed && !e.Issues[i].Resolved && !s.SetsAside(e.Issues[i].Kind, class) {
			*list = append(*list, Counted{e.Issues[i], class})
		}
	}
	card.Worst = slices.Concat(worst[:]...)
	card.Worst = card.Worst[:min(len(card.Worst), worstListed)]
	return card
}

// Grade is the function Grade, but names no issue.
func (t *Tally) Grade(s Settings) Scorecard {
	card := Scorecard{Outcome: Outcome{Threshold: s.Threshold}, Dimensions: t.rows(&s)}
	for i := range card.Dimensions {
		row := &card.Dimensions[i]
		row.score(&t.Facts)
		row.judge(&t.Facts)
		card.Criticals += row.Open.Critical
	}
	halvings := card.mean(func(r *Row) float64 { return orInfinite(r.Halvings) })
	card.Unrounded, card.Halvings = scoreAfter(halvings), finite(halvings)
	card.Score = truncate(card.Unrounded, 1)
	for places := 2; card.reaches() && card.Score < s.Threshold; places++ {
		card.Score = truncate(card.Unrounded, places)
		if places > 8 {
			card.Score = s.Threshold
		}
	}
	card.Successful = card.reaches() && card.Criticals == 0
	card.Summary, card.Next, card.Caveats = card.summary(), card.next(&t.Facts), card.caveats(&t.Facts)
	return card
}

func (t *Tally) rows(s *Settings) []Row {
	rows := make([]Row, len(dimensionTable))
	for i, d := range Dimensions() {
		rows[i] = Row{Dimension: d, Weight: s.Weights[d], Checked: slices.Contains(t.Checked, d) || d == Completeness && len(t.MissingFiles) > 0}
	}
	for _, scan := range t.Scans {
		rows[s.classOf(Kind{Dimension: scan.Dimension, Tool: scan.Tool}).Dimension.Index()].Checked = true
	}
	for _, k := range t.Kinds {
		class := s.classOf(k.Kind)
		row := &rows[class.Dimension.Index()]
		row.Checked = true
		switch {
		case k.Resolved:
			row.Resolved += k.Count
		case s.SetsAside(k.Kind, class):
			row.Existing += k.Count
		default:
			*row.Open.of(class.Severity) += k.Count
		}
	}
	return rows
}

// score works in halvings, where no number of issues underflows and only a true 0 is infinite.
func (r *Row) score(f *Facts) {
	var sum float64
	pull := func(cause string, severity Severity, halvings float64) {
		before, after := scoreAfter(sum), scoreAfter(sum+halvings)
		r.Pulls = append(r.Pulls, Pull{cause, severity, roundForPortability(math.Exp2(-halvings)), roundForPortability(cmp.Or(truncate(before, 1)-truncate(after, 1), before-after))})
		r.Checked, sum = true, sum+halvings
	}
	info := &dimensionTable[r.Dimension.Index()]
	if info.needsBuild && !f.hasFiles() {
		pull("Nothing was built", "", math.Inf(1))
	}
	for _, severity := range Severities() {
		if n := *r.Open.of(severity); n > 0 {
			pull(wording.Plural(n, string(severity)), severity, float64(n)/severity.HalfLife())
		}
	}
	if c := f.Criteria.Of(r.Dimension); c != nil && c.Total > 0 {
		r.Criteria, r.Checked = *c, true
		if c.Passed < c.Total {
			pull(wording.Commas(c.Total-c.Passed)+" of "+info.criteriaNoun("").Count(c.Total)+" failing", "", c.halvings())
		}
	}
	r.Unrounded, r.Halvings = scoreAfter(sum), finite(sum)
	r.Score = truncate(r.Unrounded, 1)
}

func (c *Criteria) halvings() float64 {
	if c.Total == 0 {
		return 0
	}
	return math.Log2(float64(c.Total) / float64(c.Passed))
}

// mean is the weighted mean over the dimensions. One at weight 0 is left out, even if it is infinite.
func (c *Scorecard) mean(of func(*Row) float64) float64 {
	var sum, weights float64
	for i := range c.Dimensions {
		if row := &c.Dimensions[i]; row.Weight > 0 {
			sum, weights = sum+float64(row.Weight*of(row)), weights+row.Weight
		}
	}
	return sum / weights
}

func (o *Outcome) reaches() bool { return o.Unrounded+tolerance >= o.Threshold }

// Open counts the open issues of every dimension.
func (c *Scorecard) Open() (count int64) {
	for i := range c.Dimensions {
		count += c.Dimensions[i].Open.Total()
	}
	return count
}

// Existing counts the issues of every dimension that the scope sets aside.
func (c *Scorecard) Existing() (count int64) {
	for i := range c.Dimensions {
		count += c.Dimensions[i].Existing
	}
	return count
}

// Gain returns the points that resolving one open issue of a class gives its dimension and the Score.
func (c *Scorecard) Gain(class Class) (dimension, score float64) {
	row, step := &c.Dimensions[class.Dimension.Index()], 1/class.Severity.HalfLife()
	return row.Unrounded * (math.Exp2(step) - 1), c.Unrounded * (math.Exp2(step*c.share(row)) - 1)
}

// share is the part of all the weight that a dimension has.
func (c *Scorecard) share(row *Row) float64 {
	return c.mean(func(r *Row) float64 {
		if r == row {
			return 1
		}
		return 0
	})
}

func scoreAfter(times float64) float64 { return roundForPortability(100 * math.Exp2(-times)) }

// roundForPortability drops the last digits, in which processors differ, so that a grade can be checked anywhere.
func roundForPortability(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 13, 64), 64) // it reads whatever it wrote
	return v
}

func finite(halvings float64) *float64 {
	if math.IsInf(halvings, 1) {
		return nil
	}
	return new(roundForPortability(halvings))
}

func orInfinite(halvings *float64) float64 {
	if halvings == nil {
		return math.Inf(1)
	}
	return *halvings
}

func truncate(score float64, places int) float64 {
	scale := math.Pow10(places)
	return math.Floor((score+tolerance)*scale) / scale
}
