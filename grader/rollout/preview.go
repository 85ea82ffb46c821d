package rollout

import (
	"cmp"

	"shipgrade/grader/wording"
)

// PreviewRow is a stored result, and what a draft's settings would have made of it.
type PreviewRow struct {
	Header
	Saved Summary `json:"saved"`
	Draft Summary `json:"draft"`
	// Changes are the scenarios that would have had another outcome.
	Changes []OutcomeChange `json:"changed_scenarios"`
	// Before, if set, is its verdict under the settings that the draft would replace.
	Before Verdict `json:"-"`
}

// OutcomeChange is a scenario's outcome under a draft.
type OutcomeChange struct {
	Name  string  `json:"name"`
	Draft Outcome `json:"draft"`
}

// Preview grades the record under other settings.
func (r *Record) Preview(draft Settings) PreviewRow {
	row := PreviewRow{Header: r.Header, Saved: r.Scorecard, Draft: Grade(draft, &r.Evidence)}
	for i := range r.Evidence.Scenarios {
		s := &r.Evidence.Scenarios[i]
		if outcome := s.Outcome(draft); outcome != s.Outcome(r.Settings) {
			row.Changes = append(row.Changes, OutcomeChange{s.Name, outcome})
		}
	}
	return row
}

// Flips reports whether the draft changes the verdict.
func (r *PreviewRow) Flips() bool { return cmp.Or(r.Before, r.Saved.Verdict) != r.Draft.Verdict }

// PreviewHeadline says in a sentence how many verdicts a draft would have changed.
func PreviewHeadline(rows []PreviewRow) string {
	var changes []wording.Change[PreviewRow]
	for _, to := range Verdicts() {
		turns := func(r *PreviewRow) bool { return r.Flips() && r.Draft.Verdict == to }
		changes = append(changes, wording.Change[PreviewRow]{Words: "turn " + to.Label(), Happens: turns})
	}
	return wording.PreviewHeadline(rows, wording.PreviewNouns{Counted: "result", Missing: "rollout result", Judgement: "verdict"}, changes)
}
