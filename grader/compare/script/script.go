package script

import (
	"iter"
	"slices"

	"shipgrade/grader/ahead"
	"shipgrade/grader/compare/internal/callstore"
	"shipgrade/grader/compare/internal/payload"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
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
	// Run has the calls with their endpoints. None may be added to it afterwards.
	Run *callstore.Run
	// Call returns a copy of the call with a number, and Request one that may lack the response. They are called concurrently.
	Call, Request func(number int) *evidence.Exchange
	// Alone tells, without its response, a call that runs with no other beside it.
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
	BodyKnown bool
	// HasCredential and HasCookie say that the request has a header that is named as a secret, and one that is a cookie.
	HasCredential, HasCookie   bool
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
	s := &Script{run: recording.Run, Steps: make([]Step, recording.Run.Len())}
	s.run.FindGenerated()
	for i := range s.run.Calls {
		s.Steps[s.run.Calls[i].Number].call = &s.run.Calls[i]
	}
	t, routes := newTracer(s), map[[2]string]*route{}
	for number, e := range ahead.Each(len(s.Steps), recording.Request, (*evidence.Exchange).BodyBytes) {
		c := s.Steps[number].call
		key := [2]string{c.Name, t.shared(e.Method)}
		if routes[key] == nil {
			routes[key] = &route{c.Name, key[1], c.Resource, &recording}
		}
		s.Steps[number] = Step{
			route: routes[key], call: c, Number: number, Status: e.Status, target: payload.Hash(0, e.Method, e.URL.RequestURI()),
			BodyKnown: e.Request.BodyKnown, HasCredential: hasCredential(e), HasCookie: e.Request.Header["Cookie"] != nil,
			creates: c.Creates(), setsCookie: c.SetsCookie, alone: recording.Alone(e),
		}
		t.want(&s.Steps[number], e)
	}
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

func hasCredential(e *evidence.Exchange) bool {
	for name := range e.Request.Header {
		if mask.SecretName(name) {
			return true
		}
	}
	return false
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

// answered is a recorded call with the leaves of its response.
type answered struct {
	*evidence.Exchange
	leaves []payload.Leaf
}

// answers gives each step's call, by the step's index.
func (s *Script) answers() iter.Seq2[int, answered] {
	const leafBytes = 72
	return ahead.Each(len(s.Steps), func(i int) answered {
		e := s.Steps[i].Recorded()
		return answered{e, s.Steps[i].answer(&e.Response)}
	}, func(a answered) int { return a.BodyBytes() + len(a.leaves)*leafBytes })
}
