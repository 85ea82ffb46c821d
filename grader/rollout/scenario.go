package rollout

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"shipgrade/grader/compare"
	"shipgrade/grader/exact"
	"shipgrade/grader/wording"
)

// Side is one of the two implementations.
type Side string

// The sides.
const (
	Baseline  Side = "baseline"
	Candidate Side = "candidate"
)

// Scenario is the result of one shadow run: what is left of two series of frames once they are
// compared. Whether it diverged depends on the settings, so it does not say.
type Scenario struct {
	Name            string `json:"name" validate:"required"`
	BaselineFrames  int64  `json:"baseline_frames" validate:"gte=0,lte=1000000000"`
	CandidateFrames int64  `json:"candidate_frames" validate:"gte=0,lte=1000000000"`
	MatchedFrames   int64  `json:"matched_frames" validate:"gte=0"`
	// OnlyIn is set when the other side did not run the scenario at all.
	OnlyIn Side `json:"only_in,omitempty" validate:"omitempty,oneof=baseline candidate"`
	// First is nil when every frame matched.
	First *Divergence `json:"first_divergence,omitzero"`
}

// Divergence is a frame that did not match.
type Divergence struct {
	// Frame counts from 1.
	Frame int64 `json:"frame" validate:"gte=1"`
	// Where names the place within the frame, such as an endpoint and a field.
	Where string `json:"where,omitempty"`
	// Baseline and Candidate are masked excerpts; nil on a side that has no such frame.
	Baseline  *string `json:"baseline"`
	Candidate *string `json:"candidate"`
}

// Shadow runs one script against two implementations and compares the frames that it captures.
func Shadow[T any](name string, baseline, candidate T, script func(implementation T, capture func(frame string))) Scenario {
	framesOf := func(implementation T) (frames []string) {
		script(implementation, func(frame string) { frames = append(frames, frame) })
		return frames
	}
	return Compare(name, framesOf(baseline), framesOf(candidate))
}

// Compare holds each frame of the candidate to the baseline's at the same place.
func Compare(name string, baseline, candidate []string) Scenario {
	s := Scenario{Name: name}
	s.Extend(baseline, candidate)
	return s
}

// Extend compares the next stretch of two series that are too long to hold. The stretches must be
// equally long until one side has ended.
func (s *Scenario) Extend(baseline, candidate []string) {
	for i := range max(len(baseline), len(candidate)) {
		if i < len(baseline) && i < len(candidate) && baseline[i] == candidate[i] {
			s.MatchedFrames++
		} else if s.First == nil {
			s.First = &Divergence{Frame: s.Compared() + int64(i) + 1, Baseline: frameAt(baseline, i), Candidate: frameAt(candidate, i)}
			s.First.clean()
		}
	}
	s.BaselineFrames += int64(len(baseline))
	s.CandidateFrames += int64(len(candidate))
}

func frameAt(frames []string, i int) *string {
	if i >= len(frames) {
		return nil
	}
	return new(frames[i])
}

// Compared is the longer side's count of frames.
func (s *Scenario) Compared() int64 { return max(s.BaselineFrames, s.CandidateFrames) }

// Outcome is how a scenario fared.
type Outcome string

// The outcomes. An empty scenario is evidence neither for nor against.
const (
	Matched  Outcome = "matched"
	Diverged Outcome = "diverged"
	Empty    Outcome = "empty"
)

// Outcome judges the scenario. One whose counts cannot be true has diverged.
func (s *Scenario) Outcome(under Settings) Outcome {
	switch {
	case s.OnlyIn != "", s.BaselineFrames != s.CandidateFrames, s.MatchedFrames < 0, s.MatchedFrames > s.Compared():
		return Diverged
	case s.Compared() == 0:
		return Empty
	case reaches(s.MatchedFrames, s.Compared(), under.MinMatchRatio):
		return Matched
	}
	return Diverged
}

// Account says in a clause what the comparison found.
func (s *Scenario) Account() string {
	switch {
	case s.OnlyIn != "":
		return "only the " + string(s.OnlyIn) + " has it"
	case s.BaselineFrames != s.CandidateFrames:
		return fmt.Sprintf("the baseline has %s and the candidate %s", wording.Plural(s.BaselineFrames, "frame"), wording.Commas(s.CandidateFrames))
	case s.Compared() == 0:
		return "neither side has a frame"
	}
	return fmt.Sprintf("%s of %s matched (%s)", wording.Commas(s.MatchedFrames), wording.Plural(s.Compared(), "frame"), Percent(s.MatchedFrames, s.Compared()))
}

// Note explains two excerpts that look the same. It is empty for any others.
func (d *Divergence) Note() string {
	switch {
	case d.Baseline == nil || d.Candidate == nil:
		return ""
	case *d.Baseline == *d.Candidate && d.Where == "":
		return "The difference lies in a part that is masked or cannot be shown."
	case *d.Baseline != *d.Candidate && slices.Equal(strings.Fields(*d.Baseline), strings.Fields(*d.Candidate)):
		return "They differ only in white space."
	}
	return ""
}

// clean masks the frames and cuts them to where they differ.
func (d *Divergence) clean() {
	d.Where = wording.CleanName(d.Where)
	baseline, candidate := compare.Excerpts(visible(d.Baseline), visible(d.Candidate))
	if d.Baseline != nil {
		d.Baseline = &baseline
	}
	if d.Candidate != nil {
		d.Candidate = &candidate
	}
}

// visible shows what a terminal would obey, rather than drop it: it may be the very difference.
func visible(frame *string) string {
	if frame == nil {
		return ""
	}
	const controlPictures = '␀'
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return controlPictures + r
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, *frame)
}

// reaches reports whether part is at least the given share of total. It compares the ratio as a
// bundle prints it, so 5 of 6 reach the 0.8333333333333334 that a program writes for 5/6.
func reaches(part, total int64, share float64) bool {
	return part == total || share < 1 && float64(part)/float64(total) >= share
}

// Percent writes part of total as a percentage. It is cut, so that it reads 100% only when all match.
func Percent(part, total int64) string {
	if total == 0 {
		return "0%"
	}
	return wording.Number(exact.CutPercent(part, total)) + "%"
}
