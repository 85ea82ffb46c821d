package postgres

import (
	"context"

	"shipgrade/grader/evidence"
)

// inject has Inject decide on the call that a client's message has just begun, before the message is passed on.
// A call that is to fail is swapped for one that the server refuses, so that its transaction is aborted for real.
func (t *tap) inject(ctx context.Context, m *message) error {
	p := t.lastBegun(m)
	if p == nil {
		return nil
	}
	// It is a copy, since an error in an earlier message may end the call while it is held.
	call := &evidence.SQLCall{Statement: evidence.Statement{SQL: p.sql, Dependency: p.call.Dependency, Start: p.call.Start}}
	t.Inject(ctx, call)
	t.lock.Lock()
	defer t.lock.Unlock()
	if p.reported {
		return nil
	}
	p.call.Fault, p.call.Failure, p.call.Unanswered = call.Fault, call.Failure, call.Unanswered
	switch {
	case call.Unanswered:
		t.report(p)
		return errUnanswered
	case call.Failure == nil:
	case m.kind == 'E':
		m.body = []byte("shipgrade: injected fault\x00\x00\x00\x00\x00") // no such portal
	case len(p.commands) > 0 && p.commands[0].ends():
		m.body = []byte("ROLLBACK; SELECT 1/0 -- shipgrade: injected fault\x00") // a COMMIT that fails ends its transaction
	default:
		m.body = []byte("SELECT 1/0 -- shipgrade: injected fault\x00")
	}
	return nil
}

// lastBegun returns the portal of a message that runs a statement of the service for the first time, or nil.
func (t *tap) lastBegun(m *message) *portal {
	if t.Inject == nil || m.kind != 'Q' && m.kind != 'E' || m.unread > 0 {
		return nil
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	p := at(t.waiting, max(len(t.waiting)-1, 0)).portal
	if p == nil || p.reported || p.call.Chatter || p.call.Results != nil || p.call.Fault != nil {
		return nil
	}
	return p
}

// injectedFailure puts the injected error in the place of the server's, if that answers a call which was to fail.
func (t *tap) injectedFailure(m *message) {
	if p := at(t.waiting, 0).portal; p != nil && !p.reported && p.call.Failure != nil {
		m.body, p.call.Results = failureMessage(p.call.Failure)[headerSize:], nil
	}
}
