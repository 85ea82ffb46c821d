package compare

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"shipgrade/grader"
	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/config"
	"shipgrade/grader/packed"
)

// Comparison takes the inbound calls of up to three runs, in any order, and then compares them.
type Comparison struct {
	// Noise is a second reference run. It may stay empty.
	Recording, Noise, Replay *Run
	settings                 settings
	// passes is nil until they are prepared.
	passes *passBasis
}

type settings struct {
	ignored          []config.IgnoredPath
	namesOf          func(recorded int) []string
	anyOrder, strict bool
}

// Run is the inbound calls of one run.
type Run = callstore.Run

// NewRun returns an empty run, for a recording.
func NewRun() (*Run, error) {
	codec, err := packed.Small()
	if err != nil {
		return nil, err
	}
	return callstore.NewRun(callstore.NewStore(codec)), nil
}

// New returns an empty comparison under a config's ignored paths, array order and strictness.
func New(cfg *config.Collection) (*Comparison, error) {
	recording, err := NewRun()
	if err != nil {
		return nil, err
	}
	return With(recording, cfg)
}

// With is New for a recording that is there already. It may serve one comparison after another, and if
// they have calls in Noise or Replay, it must be one that StaysOpen.
func With(recording *Run, cfg *config.Collection) (*Comparison, error) {
	s := settings{anyOrder: cfg.IgnoreArrayOrder, strict: cfg.Strict}
	for i, text := range cfg.IgnoredPaths {
		path, err := config.ParseIgnoredPath(text)
		if err != nil {
			return nil, fmt.Errorf("collection.ignored_paths.%d: %w", i, err)
		}
		s.ignored = append(s.ignored, path)
	}
	return &Comparison{Recording: recording, Noise: callstore.NewRun(recording.Store), Replay: callstore.NewRun(recording.Store), settings: s}, nil
}

// NameBy lets an ignored path name a recorded call by any of the endpoints that names gives for its
// number, beside the one that it was added with.
func (c *Comparison) NameBy(names func(recorded int) []string) { c.settings.namesOf = names }

// appliesTo reports whether an ignored path is meant for a recorded call.
func (s *settings) appliesTo(rule config.IgnoredPath, recorded *callstore.Call) bool {
	named := func(name string) bool { return rule.Endpoint == grader.WithoutParameterNames(name) }
	return rule.Endpoint == "" || named(recorded.Name) || s.namesOf != nil && slices.ContainsFunc(s.namesOf(int(recorded.Number)), named)
}

// NoPartner stands for the number of a call that was not made.
const NoPartner = callstore.NoCall

// Result is how one recorded call fared.
type Result struct {
	// Recorded and Replayed count each run's calls from 0, in the order in which they were added.
	Recorded, Replayed int
	Endpoint           string
	// The statuses are 0 for no answer, and ReplayedStatus also for no partner.
	RecordedStatus, ReplayedStatus int
	// WasRefused and IsRefused are as Exchange.Refused.
	WasRefused, IsRefused bool
	// Trace is the replayed call's trace id, if it has one.
	Trace string
	// Differences holds each check and field once.
	Differences []Difference
	// Excused holds each field and reason once.
	Excused []Excuse
	// BodyUnknown says that a capture left a response body out, so only the statuses were compared.
	BodyUnknown bool
}

// The checks of a Difference, beside grader.CheckFieldAdded.
const (
	CheckNoPartner     = "no_partner"
	CheckStatusChanged = "status_changed"
	CheckValueChanged  = "value_changed"
	CheckTypeChanged   = "type_changed"
	CheckFieldMissing  = "field_missing"
	CheckLengthChanged = "length_changed"
	CheckBodyChanged   = "body_changed"
	// CheckBodyNotCaptured is a recorded body on an endpoint of which the run's capture kept none.
	CheckBodyNotCaptured = "body_not_captured"
	// CheckUnexpectedField is a new field under a strict config.
	CheckUnexpectedField = "unexpected_field"
)

// Difference is one way in which a call's partner differs from it.
type Difference struct {
	// Field is a JSON path with no index or id in it, or both statuses.
	Check, Field string
	// WrongID says that a generated value is not the one that its recorded counterpart maps to.
	WrongID bool

	recorded, replayed string
	secret             bool
}

// Fails reports whether the difference fails its call.
func (d *Difference) Fails() bool { return d.Check != grader.CheckFieldAdded }

// Values returns the recorded and the replayed value, masked and cut to where they differ. They are
// never equal: where a mask hides the difference, or the value should have changed, the second says so.
func (d *Difference) Values() (recorded, replayed string) {
	recorded, replayed = payload.Excerpts(d.recorded, d.replayed, d.secret)
	switch {
	case recorded != replayed:
	case d.WrongID && d.recorded == d.replayed:
		replayed += " (as recorded, though this run has another id in its place)"
	default:
		replayed += " (differs in the hidden part)"
	}
	return recorded, replayed
}

// Excerpts returns two texts as a Difference shows its values.
func Excerpts(recorded, replayed string) (string, string) {
	return payload.Excerpts(recorded, replayed, false)
}

// Reason is the rule that let two values differ.
type Reason string

// The reasons.
const (
	Generated Reason = "generated id or token"
	Serial    Reason = "serial"
	Time      Reason = "time"
	Duration  Reason = "duration or countdown"
	Echo      Reason = "echo of the request id"
	Noise     Reason = "noise"
	Concealed Reason = "credential that a capture replaced"
	Ignored   Reason = "ignored path"
)

// Excuse is a field whose values differed and passed.
type Excuse struct {
	Field  string
	Reason Reason
}

// Results gives a result for each recorded call, in start order. No call may be added afterwards.
// It ends early once ctx is done. The caller must then check ctx.Err, and the comparison is of no further use.
func (c *Comparison) Results(ctx context.Context) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		c.Recording.Cancelled = func() bool { return ctx.Err() != nil }
		m := newMatching(c.Recording, c.Replay, &c.settings, c.noise())
		for i := range c.Recording.Each() {
			if !yield(m.result(i)) {
				return
			}
		}
	}
}
