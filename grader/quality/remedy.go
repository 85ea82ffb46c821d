package quality

import (
	"cmp"
	"math"
	"slices"

	"shipgrade/grader/wording"
)

// A remedy is like things to mend, which together take some halvings off the Score.
type remedy struct {
	noun     wording.Noun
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
				list = append(list, remedy{wording.Noun{One: string(s) + in, Many: string(s) + "s" + in}, n, share * float64(n) / s.HalfLife(), false})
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
	if !f.hasFiles() {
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
		steps = append(steps, wording.Plural(c.Criticals, "critical"))
	}
	slices.Reverse(steps)
	return "To be Successful, fix " + wording.List(steps) + "."
}
