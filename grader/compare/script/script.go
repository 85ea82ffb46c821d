package script

import (
	"slices"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
)

// Script is what a replayer needs to know of a recording: which values the service issued and
// later requests repeat, and which calls must wait for which. It is safe for concurrent use.
type Script struct {
	// Steps are the recorded calls in the order in which to make them.
	Steps []Step
	// Secrets are the placeholders that no response issued.
	Secrets []Secret

	run    *callstore.Run
	values []carriedValue
	// reusesIDs says that the service handed out an id twice. Which thing an id names then depends on every write.
	reusesIDs bool
}

// noStep stands for the index of a step where there is none.
const noStep = -1

// Step is one recorded call of a Script.
type Step struct {
	Recorded *evidence.Exchange
	// Number is the call's place in the recording, from 0, and Endpoint its name.
	Number   int
	Endpoint string
	// The step waits for the first After steps, and for those in Needs.
	After int
	Needs []int
	// Wait is nil unless the step is a poll.
	Wait *Wait

	call *callstore.Call
	// variables are the fields of its request that hold a carried value, and issues the values that its response gives.
	variables []variableField
	issues    []int
}

// Secret is a placeholder that the caller has to fill.
type Secret struct {
	Name string
	Uses []SecretUse
	// value is its index among the carried values.
	value int
}

// SecretUse is a step that sends a secret, in a header or, if that is "", elsewhere.
type SecretUse struct {
	Step   int
	Header string
}

// carriedValue is a value that may be another in each pass.
type carriedValue struct {
	// step is the one whose response holds it, or noStep for a secret. It lies in the nth leaf at a slot.
	step, nth int
	leaf      payload.Leaf
	within    substring
}

type variableField struct {
	field
	// fills do not overlap, and are in the order of their places.
	fills []substitution
}

type substitution struct {
	substring
	value int
}

// New studies a recording's inbound calls and their endpoints. A call for which alone is true
// runs with no other beside it.
func New(calls []*evidence.Exchange, endpoints []string, alone func(*evidence.Exchange) bool) (*Script, error) {
	kept, err := callstore.NewStore()
	if err != nil {
		return nil, err
	}
	s := &Script{run: callstore.NewRun(kept), Steps: make([]Step, 0, len(calls))}
	for i, e := range calls {
		s.run.Add(e, endpoints[i])
	}
	s.run.BuildIndex()
	for i := range s.run.Calls {
		c := &s.run.Calls[i]
		s.Steps = append(s.Steps, Step{Recorded: calls[c.Number], Number: int(c.Number), Endpoint: c.Name, call: c})
	}
	s.orderOverlapping()
	s.findCarried()
	s.findWaits()
	s.order(alone)
	return s, nil
}

// Issued reports whether a header of a step's request holds a value that the service issues.
func (s *Script) Issued(step *Step, header string) bool {
	return slices.ContainsFunc(step.variables, func(h variableField) bool {
		return h.section.name == header && slices.ContainsFunc(h.fills, func(f substitution) bool { return s.values[f.value].step != noStep })
	})
}

// uses gives the carried values in the step's request.
func (s *Step) uses(yield func(int) bool) {
	for _, h := range s.variables {
		for _, f := range h.fills {
			if !yield(f.value) {
				return
			}
		}
	}
}

func (s *Script) answer(i int) []payload.Leaf {
	return s.Steps[i].answer(&s.Steps[i].Recorded.Response)
}
