package datalayer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unique"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
	"shipgrade/grader/wording"
)

// passJudge compares one pass with the recording. Counts over the whole pass decide how many statements fail,
// and their causes only where. So doubt about a cause cannot fail a statement.
type passJudge struct {
	recording, pass *timeline
	// stretch is how many times the recording's length the pass may have taken.
	stretch int
	// calls counts the pass's calls, and rereads the further reads of its polls.
	calls, rereads map[endpointName]int
	// twins holds the call that repeated each recorded one.
	twins map[int]call
}

func newPassJudge(recording, pass *timeline) *passJudge {
	j := &passJudge{
		recording: recording, pass: pass,
		stretch: 1 + int(max(pass.duration(), 0)/max(recording.duration(), evidence.FollowUp)),
		calls:   map[endpointName]int{}, rereads: map[endpointName]int{}, twins: map[int]call{},
	}
	for _, c := range pass.calls {
		j.calls[c.name]++
		j.twins[c.twin] = *c
		if c.reads > 0 {
			j.rereads[c.name] += c.reads
		}
	}
	return j
}

// allowed returns the fewest and the most statements of a shape that the same build may run after start-up.
// What one run did as it started, the other may do in its first calls.
func (j *passJudge) allowed(recorded, replayed runs) (fewest, most int) {
	early := len(replayed.startUp) - len(recorded.startUp)
	fewest, most = len(recorded.later)-max(early, 0), len(recorded.later)+max(-early, 0)
	if recorded.inBackground() {
		fewest, most = 0, (recorded.count()+1)*j.stretch
	}
	for name, rereads := range j.rereads {
		perCall, busiest := map[*call]int{}, 0
		for _, s := range recorded.later {
			for _, c := range s.causes {
				if c.name == name {
					perCall[c]++
					busiest = max(busiest, perCall[c])
				}
			}
		}
		most += rereads * busiest
	}
	return fewest, most
}

// differences counts a shape's statements that do not match and those that are missing, with at most one finding of each
// for an endpoint. Where some are too many and some failed, the failed ones are taken for those too many.
// Absent holds the missing ones by endpoint.
func (j *passJudge) differences(shape string, recorded, replayed runs) (findings []grader.Finding, differing, missing int, absent map[endpointName][]*statement) {
	fewest, most := j.allowed(recorded, replayed)
	failed, sound := splitOffFailed(recorded.later, replayed.later)
	surplus, lack := len(replayed.later)-most, fewest-len(replayed.later)
	counts := countsSentence(int64(len(recorded.later)), int64(len(replayed.later)))
	before := side{j.recording, recorded.later}
	failures := blame(side{j.pass, failed}, side{timeline: j.recording}, len(failed))
	failing := map[endpointName][]*statement{}
	maps.Copy(failing, blame(side{j.pass, sound}, before, surplus-len(failed)))
	for name, statements := range failures {
		failing[name] = append(failing[name], statements...)
	}
	for name, statements := range failing {
		checks, sentences := describeFailures(failures[name])
		if surplus > 0 {
			checks, sentences = append(checks, surplusCheck(recorded.count() > 0)), append([]string{counts + j.loopHint(name, len(statements))}, sentences...)
		}
		slices.Sort(checks)
		f := grader.Finding{Check: strings.Join(checks, ", "), Field: shape, Detail: strings.Join(sentences, " ")}
		findings = append(findings, onEndpoint(f, name, statements, func(c *call) string { return c.trace }))
	}
	absent = blame(before, side{j.pass, replayed.later}, lack)
	for name, statements := range absent {
		f := grader.Finding{Check: checkMissingStatement, Field: shape, Detail: counts}
		findings = append(findings, onEndpoint(f, name, statements, j.traceOfTwin))
	}
	return findings, max(surplus, len(failed)), max(lack, 0), absent
}

func (j *passJudge) traceOfTwin(recorded *call) string { return j.twins[recorded.twin].trace }

// splitOffFailed takes out the misses, and the statements that raised an error more often than in the recording.
func splitOffFailed(recorded, replayed []*statement) (failed, sound []*statement) {
	allowed := map[unique.Handle[sqlshape.Failure]]int{}
	for _, s := range recorded {
		allowed[s.failure]++
	}
	return split(replayed, func(s *statement) bool {
		allowed[s.failure]--
		return s.miss != "" || s.failure.Value().Text != "" && allowed[s.failure] < 0
	})
}

func describeFailures(failed []*statement) (checks, sentences []string) {
	var misses []string
	errors := map[string]bool{}
	for _, s := range failed {
		if s.miss != "" {
			misses = append(misses, s.miss)
		} else {
			errors[s.failure.Value().Text] = true
		}
	}
	if len(misses) > 0 {
		checks, sentences = append(checks, string(evidence.MockMissed)), append(sentences, slices.Min(misses))
	}
	if len(errors) > 0 {
		checks, sentences = append(checks, checkNewError), append(sentences, newErrorSentence(int64(len(failed)-len(misses)), slices.Sorted(maps.Keys(errors))))
	}
	return checks, sentences
}

// loopHint tells of an endpoint whose calls must have had several of the statements each.
func (j *passJudge) loopHint(name endpointName, statements int) string {
	if calls := j.calls[name]; calls > 0 && statements > calls {
		return fmt.Sprintf(" That is %s more in %s of this endpoint, as with a query in a loop (N+1).", wording.Commas(int64(statements)), wording.Plural(calls, "call"))
	}
	return ""
}

// onEndpoint completes a finding with its statements, and with the trace ids of the endpoint's calls among their causes.
func onEndpoint(f grader.Finding, name endpointName, statements []*statement, trace func(*call) string) grader.Finding {
	f.Count = int64(len(statements))
	if name == (endpointName{}) {
		return f
	}
	for _, s := range statements {
		for _, c := range s.causes {
			if c.name == name {
				f.Traces = collect.KeepLowest(f.Traces, trace(c), collect.MaxTraces)
			}
		}
	}
	return name.Value().Apply(f)
}
