package collect

import (
	"cmp"
	"context"
	"unique"

	"shipgrade/grader/compare/issued"
	"shipgrade/grader/endpoint"
	"shipgrade/grader/evidence"
	"shipgrade/grader/linemap"
	"shipgrade/grader/openapi"
	"shipgrade/grader/testhistory"
)

// Run is what the collectors of one report share.
type Run struct {
	*Request
	// Ctx ends the work of a collector that measures for long.
	Ctx context.Context
	// OpenAPI and OpenAPIFile are nil if there is no spec. They and Endpoints are ready before any file is read.
	OpenAPI     *openapi.Spec
	OpenAPIFile *Source
	Endpoints   *Namer
	// Tests is set by their collector, if the request asks for them.
	Tests []testhistory.Suite
	// Lines is set by its collector, if the request asks for them.
	Lines *linemap.Map
	// Calls counts the inbound calls of each role so far.
	Calls map[Role]int
	// RecordedNames holds the name of each recorded inbound call, and origins counts those calls by origin.
	RecordedNames []unique.Handle[CallName]
	origins       map[string]int
	// mocked holds the mocked calls so far that have an id, since a journal saved twice repeats them.
	mocked map[mockedID]bool
	issued map[Role]*issued.IDs
}

// NewRun returns the state before any file is read.
func NewRun(ctx context.Context, req *Request) *Run {
	return &Run{
		Request: req, Ctx: ctx, Endpoints: &Namer{Namer: endpoint.NewNamer(req.Config.Collection.EndpointTemplates, nil)},
		Calls: map[Role]int{}, origins: map[string]int{}, mocked: map[mockedID]bool{}, issued: map[Role]*issued.IDs{},
	}
}

// Call is an exchange with what every collector needs to know of it worked out once.
// Collectors share it, so none may change it.
type Call struct {
	*evidence.Exchange
	// Number counts the inbound calls of one role from 0, in the order in which they were read.
	Number int
	CallName
	Trace string
}

// IsInLaterPass reports whether a call is one of those that there may be any number of, so that
// nothing may be kept for each.
func (c *Call) IsInLaterPass() bool { return c.Replay.Pass > 1 && !c.Replay.Chaos }

// Route sorts a file's exchanges into its inbound and outbound calls.
func (r *Run) Route(file *Source) {
	file.Sink.Exchanges.Listen(func(e *evidence.Exchange) error {
		c := &Call{Exchange: e, Trace: e.TraceID()}
		if named := r.Config.Collection.DependencyAt(e.URL); e.Outbound || named != "" {
			if r.isDuplicate(e, file.Role) {
				return nil
			}
			e.Outbound, e.Dependency = true, cmp.Or(named, e.Dependency, e.URL.Hostname())
			c.CallName = PlainName(e.Dependency + " " + e.Method + " " + endpoint.Fold(e.URL.EscapedPath()))
			if e.Replay.Chaos {
				return file.ChaosOutbound.Send(c)
			}
			return file.Outbound.Send(c)
		}
		if r.isOtherOrigin(e, file.Role) {
			return nil
		}
		c.Number, c.CallName = r.Calls[file.Role], r.nameOf(e, file.Role)
		switch {
		case e.AuthProbe:
			return file.AuthProbes.Send(c)
		case e.Replay.Chaos:
			c.Number = Unnumbered
			return file.ChaosInbound.Send(c)
		case file.Role == Recording:
			r.RecordedNames = append(r.RecordedNames, unique.Make(c.CallName))
		}
		r.Calls[file.Role]++
		return file.Inbound.Send(c)
	})
}

// Unnumbered is the number of an inbound call of a chaos pass.
const Unnumbered = -1

// nameOf names a replayed call as the recorded one, whatever its generated ids look like.
func (r *Run) nameOf(e *evidence.Exchange, as Role) CallName {
	if as == ThisRun && e.Replay.Pass > 0 && e.Replay.Of < len(r.RecordedNames) {
		return r.RecordedNames[e.Replay.Of].Value()
	}
	if as == Recording && r.Live != nil && r.Calls[as] < len(r.Live.Recorded.names) {
		return r.Live.Recorded.names[r.Calls[as]].Value()
	}
	if r.issued[as] == nil {
		r.issued[as] = &issued.IDs{}
	}
	return r.Endpoints.nameCall(e, r.issued[as])
}

type mockedID struct {
	role  Role
	id    string
	start int64
}

// isDuplicate reports whether a mock server's call was read before.
func (r *Run) isDuplicate(e *evidence.Exchange, as Role) bool {
	if e.Mock == "" || e.ID == "" {
		return false
	}
	id := mockedID{as, e.ID, e.Start.UnixNano()}
	again := r.mocked[id]
	r.mocked[id] = true
	return again
}

// isOtherOrigin reports whether an inbound call of a reference run went to another origin than the request's.
func (r *Run) isOtherOrigin(e *evidence.Exchange, as Role) bool {
	if as != Recording && (as != Noise || r.Origin == "") {
		return false
	}
	origin := Origin(e.URL)
	if as == Recording {
		r.origins[origin]++
	}
	return r.Origin != "" && origin != r.Origin
}
