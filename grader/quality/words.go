package quality

import (
	"fmt"
	"math"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/wording"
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
func CutText(score float64) string { return scoreText(truncate(score, 1), score > 0) }

func scoreText(score float64, positive bool) string {
	text := wording.Number(score)
	switch {
	case score == 0 && positive:
		return "<0.1"
	case strings.Contains(text, "."):
		return text
	}
	return text + ".0"
}

func (i *dimensionInfo) criteriaNoun(adjective string) wording.Noun {
	return wording.Noun{One: adjective + i.criteria + " criterion", Many: adjective + i.criteria + " criteria"}
}

// dimensionsWhere lists the dimensions of which something holds.
func (c *Scorecard) dimensionsWhere(holds func(*Row) bool) (names []string) {
	for i := range c.Dimensions {
		if holds(&c.Dimensions[i]) {
			names = append(names, c.Dimensions[i].Dimension.Name())
		}
	}
	return names
}

func (c *Scorecard) summary() string {
	comparison := "is below"
	if c.reaches() {
		comparison = "reaches"
	}
	text := fmt.Sprintf("The Score of %s %s the threshold of %s", c.ScoreText(), comparison, wording.Number(c.Threshold))
	open := wording.Noun{One: "critical issue is", Many: "critical issues are"}.Count(c.Criticals) + " open in " +
		wording.List(c.dimensionsWhere(func(r *Row) bool { return r.Open.Critical > 0 })) + "."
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
	if unchecked := c.dimensionsWhere(func(r *Row) bool { return !r.Checked && r.Weight > 0 }); len(unchecked) > 0 {
		list = append(list, "Not checked, and counted as 100: "+wording.List(unchecked)+".")
	}
	if ignored := c.dimensionsWhere(func(r *Row) bool { return r.Weight == 0 && r.Unrounded < 100 }); len(ignored) > 0 {
		list = append(list, "Below 100, but at weight 0 and left out of the Score: "+wording.List(ignored)+".")
	}
	if existing := c.Existing(); existing > 0 {
		list = append(list, "Outside the change, and not counted: "+wording.Plural(existing, "existing issue")+".")
	}
	if len(f.MissingFiles) > 0 {
		list = append(list, "Planned, and not built: "+wording.ListFirst(f.MissingFiles, 5)+".")
	}
	if failing := c.dimensionsWhere(func(r *Row) bool { return !r.Passing }); len(failing) > 0 && c.Successful {
		list = append(list, "Gates explain and do not decide. Failing: "+wording.List(failing)+".")
	}
	return list
}
