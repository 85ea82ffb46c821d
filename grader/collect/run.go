package collect

import (
	"cmp"
	"context"
	"unique"

	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/openapi"
)

// run is what the collectors of one report share.
type run struct {
	*Request
	// ctx ends the work of a collector that measures for long.
	ctx context.Context
	// OpenAPI and specFile are nil if there is no spec. They and endpoints are ready before any file is read.
	OpenAPI     *openapi.Spec
	OpenAPIFile *source
	endpoints   *namer
	// calls counts the inbound calls of each role so far.
	calls map[role]int
	// RecordedNames holds the name of each recorded inbound call, and origins counts those calls by origin.
	RecordedNames []unique.Handle[callName]
	origins       map[string]int
	// mocked holds the mocked calls so far that have an id, since a journal saved twice repeats them.
	mocked map[mockedID]bool
}

// newRun returns the state before any file is read.
func newRun(ctx context.Context, req *Request) *run {
	return &run{
		Request: req, ctx: ctx, endpoints: &namer{Namer: endpoint.NewNamer(req.Config.Collection.EndpointTemplates, nil)},
		calls: map[role]int{}, origins: map[string]int{}, mocked: map[mockedID]bool{},
	}
}

// call is an exchange with what every collector needs to know of it worked out once.
// Collectors share it, so none may change it.
type call struct {
	*evidence.Exchange
	// number counts the inbound calls of one role from 0, in the order in which they were read.
	number int
	callName
	trace string
}

// isInLaterPass reports whether a call is one of those that there may be any number of, so that
// nothing may be kept for each.
func (c *call) isInLaterPass() bool { return c.Replay.Pass > 1 && !c.Replay.Chaos }

// route sorts a file's exchanges into its inbound and outbound calls.
func (r *run) route(file *source) {
	file.sink.Exchanges.Listen(func(e *evidence.Exchange) error {
		c := &call{Exchange: e, trace: e.TraceID()}
		if named := r.Config.Collection.DependencyAt(e.URL); e.Outbound || named != "" {
			if r.isDuplicate(e, file.role) {
				return nil
			}
			e.Outbound, e.Dependency = true, cmp.Or(named, e.Dependency, e.URL.Hostname())
			c.callName = plainName(e.Dependency + " " + e.Method + " " + endpoint.Fold(e.URL.EscapedPath()))
			if e.Replay.Chaos {
				return file.chaosOutbound.Send(c)
			}
			return file.outbound.Send(c)
		}
		if r.isOtherOrigin(e, file.role) {
			return nil
		}
		c.number, c.callName = r.calls[file.role], r.nameOf(e, file.role)
		switch {
		case e.AuthProbe:
			return file.authProbes.Send(c)
		case e.Replay.Chaos:
			c.number = unnumbered
			return file.chaosInbound.Send(c)
		case file.role == recording:
			r.RecordedNames = append(r.RecordedNames, unique.Make(c.callName))
		}
		r.calls[file.role]++
		return file.inbound.Send(c)
	})
}

// unnumbered is the number of an inbound call of a chaos pass.
const unnumbered = -1

// nameOf names a replayed call as the recorded one, whatever its generated ids look like.
func (r *run) nameOf(e *evidence.Exchange, as role) callName {
	if as == thisRun && e.Replay.Pass > 0 && e.Replay.Of < len(r.RecordedNames) {
		return r.RecordedNames[e.Replay.Of].Value()
	}
	return r.endpoints.name(e.Method, e.URL.EscapedPath())
}

type mockedID struct {
	role  role
	id    string
	start int64
}

// isDuplicate reports whether a mock server's call was read before.
func (r *run) isDuplicate(e *evidence.Exchange, as role) bool {
	if e.Mock == "" || e.ID == "" {
		return false
	}
	id := mockedID{as, e.ID, e.Start.UnixNano()}
	again := r.mocked[id]
	r.mocked[id] = true
	return again
}

// isOtherOrigin reports whether an inbound call of a reference run went to another origin than the request's.
func (r *run) isOtherOrigin(e *evidence.Exchange, as role) bool {
	if as != recording && (as != noise || r.Origin == "") {
		return false
	}
	origin := Origin(e.URL)
	if as == recording {
		r.origins[origin]++
	}
	return r.Origin != "" && origin != r.Origin
}
