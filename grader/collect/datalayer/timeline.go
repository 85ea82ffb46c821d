package datalayer

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unique"

	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
	"shipgrade/grader/wording"
)

// maxStatements bounds those of a recording, and those of one pass.
const maxStatements = 5_000_000

// noTwin stands for the twin of a call that no replayer made.
const noTwin = -1

// call is an inbound call.
type call struct {
	name       unique.Handle[collect.CallName]
	trace      string
	start, end time.Time
	// twin is the number of the recorded call that it is or repeats.
	twin int
	// reads is evidence.Replay.Reads.
	reads  int
	status int
	// changes is whether its method asks for a change.
	changes bool
}

// Span implements collect.Timed.
func (c *call) Span() (start, end time.Time) { return c.start, c.end }

type statement struct {
	dependency, shape unique.Handle[string]
	failure           unique.Handle[sqlshape.Failure]
	// miss explains why a mock had no answer; it is empty if there was one.
	miss, trace string
	start       time.Time
	// causes is empty if no call was in flight or had just ended.
	causes []*call
}

// timeline is the calls and statements of a recording, or of one pass.
type timeline struct {
	pass       int
	calls      []*call
	statements []*statement
	// observed holds the dependencies where a real database answered.
	observed map[unique.Handle[string]]bool
	// busy sums the seconds of each endpoint's calls. findCauses sets it.
	busy map[endpointName]float64
}

func (t *timeline) addCall(c *collect.Call, twin int) {
	t.calls = append(t.calls, &call{unique.Make(c.CallName), strings.Clone(c.Trace), c.Start, c.End(), twin, c.Replay.Reads, c.Status, asksForChange(c.Method)})
}

func (t *timeline) addStatement(s *evidence.Statement) error {
	if len(t.statements) == maxStatements {
		return fmt.Errorf("one pass has more than the limit of %s", wording.Plural(maxStatements, "statement"))
	}
	var failure sqlshape.Failure
	if s.Error != "" {
		failure = sqlshape.FailureOf(s.Error)
	}
	kept := &statement{
		dependency: unique.Make(s.Dependency), shape: unique.Make(sqlshape.Of(s.SQL)), failure: unique.Make(failure),
		trace: strings.Clone(s.TraceID), start: s.Start,
	}
	if s.Mock == evidence.MockMissed {
		kept.miss = s.ExplainMiss()
	}
	if t.observed == nil {
		t.observed = map[unique.Handle[string]]bool{}
	}
	t.observed[kept.dependency] = s.Mock == ""
	t.statements = append(t.statements, kept)
	return nil
}

// findCauses sorts the timeline. A statement's causes are the calls in flight, narrowed by its trace id, or
// else the call of that trace, or else the one that had just ended.
func (t *timeline) findCauses() {
	slices.SortStableFunc(t.calls, func(a, b *call) int { return a.start.Compare(b.start) })
	slices.SortStableFunc(t.statements, func(a, b *statement) int { return a.start.Compare(b.start) })
	t.busy = map[endpointName]float64{}
	for _, c := range t.calls {
		t.busy[c.name] += max(c.end.Sub(c.start), time.Microsecond).Seconds()
	}
	sweep, traced := collect.InFlight[*call]{All: t.calls}, map[string]*call{}
	var lastToEnd *call
	for _, s := range t.statements {
		before := sweep.Started
		s.causes = slices.Clone(sweep.At(s.start))
		for _, c := range t.calls[before:sweep.Started] {
			traced[c.trace] = c
			if lastToEnd == nil || c.end.After(lastToEnd.end) {
				lastToEnd = c
			}
		}
		switch own := traced[s.trace]; {
		case s.trace != "" && own != nil:
			s.causes = slices.DeleteFunc(s.causes, func(c *call) bool { return c.trace != s.trace })
			if len(s.causes) == 0 {
				s.causes = []*call{own}
			}
		case len(s.causes) == 0 && lastToEnd != nil && s.start.Sub(lastToEnd.end) <= evidence.FollowUp:
			s.causes = []*call{lastToEnd}
		}
	}
}

// atStartUp reports whether a statement came before the first call. The timeline must be sorted.
func (t *timeline) atStartUp(s *statement) bool {
	return len(t.calls) > 0 && s.start.Before(t.calls[0].start)
}

// duration runs from the first call to the last statement. The timeline must be sorted.
func (t *timeline) duration() time.Duration {
	if len(t.calls) == 0 || len(t.statements) == 0 {
		return 0
	}
	return t.statements[len(t.statements)-1].start.Sub(t.calls[0].start)
}

// runs is the statements of one shape on a timeline, in order.
type runs struct{ startUp, later []*statement }

func (r runs) count() int { return len(r.startUp) + len(r.later) }

// byShape groups the statements of the dependencies. A miss at start-up counts like a later one.
func (t *timeline) byShape(dependencies map[string]bool) map[string]runs {
	shapes := map[string]runs{}
	for _, s := range t.statements {
		r := shapes[s.shape.Value()]
		switch {
		case !dependencies[s.dependency.Value()] || s.shape.Value() == "":
			continue
		case t.atStartUp(s) && s.miss == "":
			r.startUp = append(r.startUp, s)
		default:
			r.later = append(r.later, s)
		}
		shapes[s.shape.Value()] = r
	}
	return shapes
}

// inBackground reports whether the service also runs the shape unasked, as on a timer. Some of those
// statements fall within calls by chance, so their number says little.
func (r runs) inBackground() bool {
	return len(r.startUp) > 1 && r.startUp[len(r.startUp)-1].start.Sub(r.startUp[0].start) > evidence.FollowUp ||
		slices.ContainsFunc(r.later, func(s *statement) bool { return len(s.causes) == 0 })
}
