package quality

import (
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
	var changes []wording.Change[PreviewRow]
	for _, to := range []Outcome{{Successful: false}, {Successful: true}} {
		turns := func(r *PreviewRow) bool { return r.Flips() && r.Draft.Successful == to.Successful }
		changes = append(changes, wording.Change[PreviewRow]{Words: "turn " + to.Label(), Happens: turns})
	}
	return wording.PreviewHeadline(rows, wording.PreviewNouns{Counted: "iteration", Missing: "iteration", Judgement: "label"}, changes)
}
