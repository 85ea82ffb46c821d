package quality

import (
	"fmt"

	"shipgrade/grader/wording"
)

// PreviewRow is an iteration as it was graded, and as it would be under a draft.
type PreviewRow struct {
	Saved Summary   `json:"saved"`
	Draft Scorecard `json:"draft"`
	// Before is its outcome under the config's saved version.
	Before Outcome `json:"-"`
}

// Flips reports whether the draft changes the label.
func (r *PreviewRow) Flips() bool { return r.Before.Successful != r.Draft.Successful }

// PreviewHeadline counts the flips: "3 of 10 would turn Not Successful".
func PreviewHeadline(rows []PreviewRow) string {
	var words []string
	for _, to := range []Outcome{{Successful: false}, {Successful: true}} {
		flips := 0
		for i := range rows {
			if rows[i].Flips() && rows[i].Draft.Successful == to.Successful {
				flips++
			}
		}
		if flips > 0 {
			words = append(words, fmt.Sprintf("%d of %d would turn %s", flips, len(rows), to.Label()))
		}
	}
	switch {
	case len(rows) == 0:
		return "There is no iteration to preview with yet."
	case len(words) == 0:
		return "No label would change in " + wording.Plural(len(rows), "iteration") + "."
	}
	return wording.List(words) + "."
}
