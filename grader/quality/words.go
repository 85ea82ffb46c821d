package quality

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"shipgrade/grader"
)

// Label is "Successful" or "Not Successful".
func (o *Outcome) Label() string {
	if o.Successful {
		return "Successful"
	}
	return "Not Successful"
}

// Verdict is the readiness verdict whose exit code, colour and icon the outcome shares.
func (o *Outcome) Verdict() grader.Verdict {
	if o.Successful {
		return grader.Ready
	}
	return grader.NotReady
}

// ScoreText writes the Score, and tells a tiny one from a true 0.
func (o *Outcome) ScoreText() string { return scoreText(o.Score, o.Halvings != nil) }

// ScoreText writes the dimension's score as an Outcome's.
func (r *Row) ScoreText() string { return scoreText(r.Score, r.Halvings != nil) }

// PointsText writes a number of points that is not a verdict's, such as a difference.
func PointsText(points float64) string { return scoreText(math.Round(points*10)/10, points > 0) }

// CutText writes an unrounded score as it is shown.
func CutText(score float64) string { return scoreText(cut(score, 1), score > 0) }

func scoreText(score float64, positive bool) string {
	text := grader.Number(score)
	switch {
	case score == 0 && positive:
		return "<0.1"
	case strings.Contains(text, "."):
		return text
	}
	return text + ".0"
}

func (i *dimensionInfo) criteriaNoun(adjective string) grader.Noun {
	return grader.Noun{One: adjective + i.criteria + " criterion", Many: adjective + i.criteria + " criteria"}
}

// judge words the gate: all that holds if it passes, else only what does not.
func (r *Row) judge(f *Facts) {
	var held, broken []string
	note := func(holds bool, yes, no string) {
		if holds {
			held = append(held, yes)
		} else {
			broken = append(broken, no)
		}
	}
	info := &dimensionTable[r.Dimension.Place()]
	if info.needsBuild {
		note(f.built(), "built", "nothing was built")
	}
	if info.noCriticals {
		note(r.Open.Critical == 0, "zero criticals", grader.Plural(r.Open.Critical, "critical"))
	}
	if majors := grader.Plural(r.Open.Major, "major"); info.maxMajors > 0 {
		note(r.Open.Major <= info.maxMajors, majors, fmt.Sprintf("%s (at most %d)", majors, info.maxMajors))
	}
	if c := r.Criteria; c.Total > 0 {
		count := "AC " + grader.Commas(c.Passed) + "/" + grader.Commas(c.Total)
		note(c.Passed*100 >= c.Total*info.minPercent, count, fmt.Sprintf("%s (needs %d%%)", count, info.minPercent))
	} else if info.criteria != "" {
		held = append(held, "no criteria given")
	}
	if info.needsPlan {
		note(len(f.MissingFiles) == 0, "no planned file missing", grader.Plural(len(f.MissingFiles), "planned file")+" missing")
	}
	switch r.Passing = len(broken) == 0; {
	case !r.Passing:
		r.Gate = "Failing: " + strings.Join(broken, ", ")
	case r.Checked:
		r.Gate = "Passing: " + strings.Join(held, ", ")
	default:
		r.Gate = "Not checked: no evidence spoke to it"
	}
}

// named lists the dimensions of which something holds.
func (c *Scorecard) named(holds func(*Row) bool) (names []string) {
	for i := range c.Dimensions {
		if holds(&c.Dimensions[i]) {
			names = append(names, c.Dimensions[i].Dimension.Name())
		}
	}
	return names
}

func (c *Scorecard) summary() string {
	standing := "is below"
	if c.reaches() {
		standing = "reaches"
	}
	text := fmt.Sprintf("The Score of %s %s the threshold of %s", c.ScoreText(), standing, grader.Number(c.Threshold))
	open := grader.Noun{One: "critical issue is", Many: "critical issues are"}.Count(c.Criticals) + " open in " +
		grader.List(c.named(func(r *Row) bool { return r.Open.Critical > 0 })) + "."
	switch {
	case c.Successful:
		return text + ", and no critical issue is open."
	case c.reaches():
		return text + ", but " + open
	case c.Criticals > 0:
		return text + ", and " + open
	}
	return text + "."
}

func (c *Scorecard) caveats(f *Facts) (list []string) {
	if unchecked := c.named(func(r *Row) bool { return !r.Checked && r.Weight > 0 }); len(unchecked) > 0 {
		list = append(list, "Not checked, and counted as 100: "+grader.List(unchecked)+".")
	}
	if ignored := c.named(func(r *Row) bool { return r.Weight == 0 && r.Unrounded < 100 }); len(ignored) > 0 {
		list = append(list, "Below 100, but at weight 0 and left out of the Score: "+grader.List(ignored)+".")
	}
	if missing := f.MissingFiles; len(missing) > 0 {
		const shown = 5
		if len(missing) > shown {
			missing = append(missing[:shown:shown], grader.Commas(int64(len(missing)-shown))+" more")
		}
		list = append(list, "Planned, and not built: "+grader.List(missing)+".")
	}
	if failing := c.named(func(r *Row) bool { return !r.Passing }); len(failing) > 0 && c.Successful {
		list = append(list, "Gates explain and do not decide. Failing: "+grader.List(failing)+".")
	}
	return list
}

// A remedy is like things to mend, which together take some halvings off the Score.
type remedy struct {
	noun     grader.Noun
	count    int64
	halvings float64
	// whole is set where the units are not worth the same, so that only all of them are asked for.
	whole bool
}

// remedies lists what pulls the Score down apart from criticals, what gives most for one fix first.
func (c *Scorecard) remedies() (list []remedy) {
	for i := range c.Dimensions {
		row := &c.Dimensions[i]
		share := c.share(row)
		if share == 0 {
			continue
		}
		for _, s := range []Severity{Major, Minor} {
			if n, in := *row.Open.of(s), " in "+row.Dimension.Name(); n > 0 {
				list = append(list, remedy{grader.Noun{One: string(s) + in, Many: string(s) + "s" + in}, n, share * float64(n) / s.HalfLife(), false})
			}
		}
		if failing := row.Criteria.Total - row.Criteria.Passed; failing > 0 {
			list = append(list, remedy{dimensionTable[i].criteriaNoun("failing "), failing, share * row.Criteria.halvings(), true})
		}
	}
	slices.SortStableFunc(list, func(a, b remedy) int { return cmp.Compare(b.halvings/float64(b.count), a.halvings/float64(a.count)) })
	return list
}

func (c *Scorecard) next(f *Facts) string {
	if c.Successful {
		return ""
	}
	if !f.built() {
		return "Build something first: the iteration produced no files."
	}
	// Going from the least useful remedy up, leave undone as much as the threshold has room for.
	var steps []string
	room := math.Log2(100 / max(c.Threshold-tolerance/2, 0))
	for _, r := range slices.Backward(c.remedies()) {
		if r.halvings <= room {
			room -= min(r.halvings, math.MaxFloat64)
			continue
		}
		if each := r.halvings / float64(r.count); !r.whole {
			r.count -= int64(room / each)
		}
		steps, room = append(steps, r.noun.Count(r.count)), 0
	}
	if c.Criticals > 0 {
		steps = append(steps, grader.Plural(c.Criticals, "critical"))
	}
	slices.Reverse(steps)
	return "To be Successful, fix " + grader.List(steps) + "."
}
