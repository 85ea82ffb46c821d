package quality

import (
	"fmt"
	"strings"

	"shipgrade/grader/wording"
)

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
	info := &dimensionTable[r.Dimension.Index()]
	if info.needsBuild {
		note(f.hasFiles(), "built", "nothing was built")
	}
	if info.noCriticals {
		note(r.Open.Critical == 0, "zero criticals", wording.Plural(r.Open.Critical, "critical"))
	}
	if majors := wording.Plural(r.Open.Major, "major"); info.maxMajors > 0 {
		note(r.Open.Major <= info.maxMajors, majors, fmt.Sprintf("%s (at most %d)", majors, info.maxMajors))
	}
	if c := r.Criteria; c.Total > 0 {
		count := "AC " + wording.Commas(c.Passed) + "/" + wording.Commas(c.Total)
		note(c.Passed*100 >= c.Total*info.minPercent, count, fmt.Sprintf("%s (needs %d%%)", count, info.minPercent))
	} else if info.criteria != "" {
		held = append(held, "no criteria given")
	}
	if info.needsPlan {
		note(len(f.MissingFiles) == 0, "no planned file missing", wording.Plural(len(f.MissingFiles), "planned file")+" missing")
	}
	r.Passing = len(broken) == 0
	switch {
	case !r.Passing:
		r.Gate = "Failing: " + strings.Join(broken, ", ")
	case r.Checked:
		r.Gate = "Passing: " + strings.Join(held, ", ")
	default:
		r.Gate = "Not checked: no evidence spoke to it"
	}
}
