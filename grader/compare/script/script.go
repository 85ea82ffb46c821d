package script

import (
	"slices"

	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
	"shipgrade/grader/packed"
)

// Script is what a replayer needs to know of a recording: which values the service issued and
// later requests repeat, and which calls must wait for which. It is safe for concurrent use.
type Script struct {
	// Steps are the recorded calls in the order in which to make them.
	Steps []Step
	// Secrets are the placeholders that no response issued.
	Secrets []Secret

	// run is nil once the script is made.
	run    *callstore.Run
	values []carriedValue
	// reusesIDs says that the service handed out an id twice. Which thing an id names then depends on every write.
	reusesIDs bool
}

// noStep stands for the index of a step where there is none.
const noStep = -1

// Recording is the inbound calls that a script is made of.
type Recording struct {
	// Endpoints holds the name of each call.
	Endpoints []string
	// Call returns a copy of the call with a number, and Request one that may lack the response. They are called concurrently.
	Call, Request func(number int) *evidence.Exchange
	// Alone tells the calls that run with no other beside them.
	Alone func(*evidence.Exchange) bool
}

// Step is one recorded call of a Script.
type Step struct {
	*route
	// Number is the call's place in the recording, from 0, and Status is as recorded.
	Number, Status int
	// The step waits for the first After steps, and for those in Needs.
	After int
	Needs []int
	// Wait is nil unless the step is a poll.
	Wait *Wait

	// call is nil once the script is made.
	call *callstore.Call
	// target is a hash of the method and the URL.
	target uint64
	// variables are the fields of its request that hold a carried value, and issues the values that its response gives.
	variables []variableField
	issues    []int

	// BodyKnown is whether the recording has the request's body.
	BodyKnown                  bool
	creates, setsCookie, alone bool
}

// route is what the steps of one endpoint share.
type route struct {
	Endpoint, Method string

	resource  string
	recording *Recording
}

// Recorded returns a copy of the step's call.
func (s *Step) Recorded() *evidence.Exchange { return s.recording.Call(s.Number) }

// RecordedRequest is Recorded for those who need nothing of the response but its status.
func (s *Step) RecordedRequest() *evidence.Exchange { return s.recording.Request(s.Number) }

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
	slot      uint64
	// text is that leaf's, and kind the name of the value's location.
	text, kind string
	payload.Span
}

// variableField is a field with no more than it takes to rewrite it, so that it holds on to nothing of its request.
type variableField struct {
	sectionID
	payload.Span
	text     string
	isNumber bool
	escape   func(string) string
	// fills do not overlap, and are in the order of their places.
	fills []substitution
}

type substitution struct {
	payload.Span
	value int
}

// New studies a recording.
func New(recording Recording) *Script {
	s := &Script{run: callstore.NewRun(callstore.NewStore(packed.Quick())), Steps: make([]Step, len(recording.Endpoints))}
	t, routes := newTracer(s), map[[2]string]*route{}
	s.run.Calls = make([]callstore.Call, 0, len(s.Steps))
	for number, endpoint := range recording.Endpoints {
		e := recording.Call(number)
		c := s.run.Add(e, endpoint)
		key := [2]string{endpoint, t.shared(e.Method)}
		if routes[key] == nil {
			routes[key] = &route{endpoint, key[1], c.Resource, &recording}
		}
		s.Steps[number] = Step{
			route: routes[key], Number: number, Status: e.Status, BodyKnown: e.Request.BodyKnown, target: payload.Hash(0, e.Method, e.URL.RequestURI()),
			creates: c.Creates(), setsCookie: e.Response.Header[payload.SetCookie] != nil, alone: recording.Alone(e),
		}
		t.want(&s.Steps[number], e)
	}
	s.run.FindGenerated()
	s.sortSteps()
	t.findCarried()
	s.findWaits()
	s.order(t.sent)
	s.run = nil
	for i := range s.Steps {
		s.Steps[i].call = nil
	}
	return s
}

// Issued reports whether a header of a step's request holds a value that the service issues.
func (s *Script) Issued(step *Step, header string) bool {
	return slices.ContainsFunc(step.variables, func(h variableField) bool {
		return h.name == header && slices.ContainsFunc(h.fills, func(f substitution) bool { return s.values[f.value].step != noStep })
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
	return s.Steps[i].answer(&s.Steps[i].Recorded().Response)
}
