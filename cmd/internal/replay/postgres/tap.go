package postgres

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/evidence"
)

// tap pairs the messages of one relayed connection into calls. A server answers in the order of the requests.
type tap struct {
	*Relay
	// blind says that the connection carries no statements.
	blind bool

	lock sync.Mutex
	*session
	// connect is nil once the server is ready.
	connect *evidence.SQLCall
	waiting []request
	// running holds the calls whose answers have begun. The one that completed last is not reported
	// at once, as it may still fail when it is committed.
	running   []*portal
	completed *portal
	// skipping says that the server ignores all up to the next Sync, and copied that it ignored one during a COPY.
	skipping, copied bool
	row              pgproto3.DataRow
}

// request is a message of the client that awaits its answer. Either pointer may be nil.
type request struct {
	kind      byte
	statement *prepared
	portal    *portal
}

func (r *Relay) newTap() *tap {
	return &tap{Relay: r, session: newSession(), connect: &evidence.SQLCall{SQLDetail: evidence.SQLDetail{Chatter: true, Step: evidence.SQLConnect}}}
}

func (t *tap) fromClient(m *message) (err error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	r := request{kind: m.kind}
	switch {
	case t.blind:
		return nil
	case m.kind == 'Q', m.kind == 'F':
		r.kind, r.portal = 'Q', t.query(*m)
	case m.kind == 'P':
		r.statement, err = t.parse(*m)
	case m.kind == 'B':
		r.portal, err = t.bind(*m)
	case m.kind == 'D', m.kind == 'C':
		r.statement, r.portal = t.named(*m)
	case m.kind == 'E':
		name, _, _ := bytes.Cut(m.body, []byte{0})
		if r.portal = t.portals[string(name)]; r.portal == nil && len(name) > 0 {
			t.Note("Passed on to " + t.URL.Host + " what a mock cannot answer: a cursor that is read with no FETCH.")
		}
	case m.kind != 'S': // such as a password
		return nil
	}
	t.waiting = append(t.waiting, r)
	if r.kind == 'Q' || r.kind == 'E' {
		t.start(r.portal)
	}
	return err
}

// start is where a call is about to be passed on.
func (t *tap) start(p *portal) {
	if p != nil && !p.begun {
		t.begin(p)
		t.Begin(p.call)
	}
}

// expect returns the first request of some kinds, and drops those before it, which the server ignored.
func (t *tap) expect(kinds string) request {
	for len(t.waiting) > 0 && strings.IndexByte(kinds, t.waiting[0].kind) < 0 {
		t.waiting = t.waiting[1:]
	}
	return at(t.waiting, 0)
}

// answered is expect for the message that ends a request's answer, unless it is a simple query's.
func (t *tap) answered(kinds string) request {
	r := t.expect(kinds)
	if r.kind != 'Q' && len(t.waiting) > 0 {
		t.waiting = t.waiting[1:]
	}
	return r
}

func (t *tap) fromServer(m *message) error {
	t.lock.Lock()
	defer t.lock.Unlock()
	switch {
	case m.kind == 'R':
		m.body = withoutChannelBinding(m.body)
	case t.blind:
	case m.kind == 'S':
		t.setting(m.body)
	case m.kind == 'Z':
		t.ready(at(m.body, 0))
	case t.connect != nil:
	case m.kind == 'E':
		t.injectedFailure(m)
		t.failed(readFailure(m.body))
	default:
		return t.result(m)
	}
	return nil
}

func (t *tap) result(m *message) error {
	switch m.kind {
	case '1', '2', '3':
		t.answered([]string{"P", "B", "C"}[m.kind-'1'])
	case 't':
		var description pgproto3.ParameterDescription
		if description.Decode(m.body) != nil {
			return errNotPostgres
		} else if statement := t.expect("D").statement; statement != nil {
			statement.types = description.ParameterOIDs
		}
	case 'T', 'n':
		return t.description(m)
	case 'D':
		return t.dataRow(m)
	case 's':
		t.resultOf(t.answered("E").portal)
	case 'C', 'I':
		r := t.answered("EQ")
		t.resultOf(r.portal).Tag = string(bytes.TrimSuffix(m.body, []byte{0}))
		if r.kind == 'E' && r.portal != t.completed {
			t.report(t.completed)
			t.completed = r.portal
		}
	case 'G', 'H', 'W':
		if r := t.expect("EQ"); r.portal != nil {
			r.portal.call.Unsupported, t.copied = unsupportedCopy, r.kind == 'E' && m.kind == 'G'
		}
	}
	return nil
}

// resultOf returns the result that is under way, or else a new one. That of no call, or of one that was reported, goes nowhere.
func (t *tap) resultOf(p *portal) *evidence.SQLResult {
	if p == nil || p.reported {
		return &evidence.SQLResult{}
	}
	results := &p.call.Results
	if len(*results) == 0 {
		t.running = append(t.running, p)
	}
	if len(*results) == 0 || (*results)[len(*results)-1].Tag != "" && len(*results) < len(p.commands) {
		*results = append(*results, evidence.SQLResult{Columns: p.columns})
	}
	return &(*results)[len(*results)-1]
}

func (t *tap) description(m *message) error {
	var columns []evidence.SQLColumn
	var f formats
	if m.kind == 'T' {
		var description pgproto3.RowDescription
		if description.Decode(m.body) != nil {
			return errNotPostgres
		}
		columns, f = columnsOf(&description)
	}
	switch r := t.answered("DQ"); {
	case r.kind == 'Q':
		t.resultOf(r.portal).Columns, r.portal.formats = columns, f
	case r.portal != nil:
		r.portal.columns = columns
		if r.portal.isCursor {
			t.start(r.portal)
			t.resultOf(r.portal)
			t.report(r.portal)
		}
	case r.statement != nil:
		r.statement.columns = columns
		call := r.statement.preparation()
		call.Chatter, call.Results = true, []evidence.SQLResult{{Columns: columns}}
		if t.isNew(call) {
			t.Begin(call)
			t.Done(call)
		}
	}
	return nil
}

func (t *tap) dataRow(m *message) error {
	p := t.expect("EQ").portal
	if p == nil || p.reported {
		return nil
	}
	result := t.resultOf(p)
	p.size += len(m.body) + headerSize
	if p.size > maxMessage {
		p.call.Unsupported, result.Rows = unsupportedSize, nil
		return nil
	}
	if t.row.Decode(m.body) != nil || result.Columns != nil && len(t.row.Values) != len(result.Columns) {
		return errNotPostgres
	}
	result.Rows = append(result.Rows, t.codec.readAll(t.row.Values, func(i int) uint32 { return at(result.Columns, i).Type }, p.formats))
	return nil
}

func (t *tap) setting(body []byte) {
	name, value, _ := strings.Cut(strings.TrimSuffix(string(body), "\x00"), "\x00")
	call := t.connect
	if p := cmp.Or(t.completed, at(t.waiting, 0).portal); call == nil && p != nil && !p.reported {
		call = p.call
	}
	// The user's name is part of authentication.
	if call == nil || name == "session_authorization" || name == "application_name" && call == t.connect {
		return
	}
	if call.Settings == nil {
		call.Settings = map[string]string{}
	}
	call.Settings[name] = value
}

func (t *tap) failed(failure map[string]string) {
	r := at(t.waiting, 0)
	p := r.portal
	switch {
	case r.kind == 'S':
		p = t.completed
	case r.statement != nil:
		p = &portal{prepared: r.statement, call: r.statement.preparation()}
	}
	t.skipping = r.kind != 'Q'
	if p == nil || p.reported {
		return
	}
	if p != t.completed {
		t.report(t.completed)
	}
	t.start(p)
	p.call.Failure = failure
	t.report(p)
}

func (t *tap) ready(state byte) {
	if call := t.connect; call != nil {
		t.connect, call.Start = nil, time.Now()
		if t.isNew(call) {
			t.Begin(call)
			t.Done(call)
		}
		return
	}
	kinds := "SQ"
	if t.skipping {
		kinds = "S"
	}
	t.report(t.completed)
	t.report(t.expect(kinds).portal)
	t.waiting = t.waiting[min(1, len(t.waiting)):]
	if t.copied && at(t.waiting, 0).kind == 'S' {
		t.waiting = t.waiting[1:]
	}
	// A portal that was not read to its end goes with its transaction.
	for i := 0; i < len(t.running) && state == idle; i++ {
		t.report(t.running[i])
	}
	if state == idle && len(t.waiting) == 0 {
		clear(t.portals)
	}
	t.running = slices.DeleteFunc(t.running, func(p *portal) bool { return p.reported })
	t.completed, t.skipping, t.copied = nil, false, false
}

// end reports what was under way when the connection ended.
func (t *tap) end() {
	for _, r := range t.waiting {
		if p := r.portal; (r.kind == 'Q' || r.kind == 'E') && p != nil && !p.reported && !t.skipping {
			p.call.Unanswered = true
			t.report(p)
		}
	}
	for _, p := range t.running {
		t.report(p)
	}
}

func (t *tap) report(p *portal) {
	if p == nil || p.reported {
		return
	}
	p.reported, p.call.Millis = true, proxy.MillisSince(p.call.Start)
	p.call.NoteFailure()
	if p.call.Unsupported != "" {
		p.call.Results = nil
		t.Note("Passed on to " + t.URL.Host + " what a mock cannot answer: " + p.call.Unsupported + ".")
	}
	if slices.ContainsFunc(p.commands, func(c command) bool { return strings.HasPrefix(c.text, "listen ") }) {
		t.Note("Passed on a LISTEN to " + t.URL.Host + ". Its notifications are not recorded, so a mock sends none.")
	}
	t.Done(p.call)
}
