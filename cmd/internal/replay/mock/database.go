package mock

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"shipgrade/cmd/internal/replay"
	"shipgrade/cmd/internal/replay/postgres"
	"shipgrade/cmd/internal/replay/proxy"
	"shipgrade/grader/compare/stubs"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/mask"
)

// database is the mock of one recorded database.
type database struct {
	*Mocks
	name     string
	settings map[string]string
}

// inboundCall is a replayed call that is under way, and when its recorded one was.
type inboundCall struct {
	trace  string
	window stubs.Window
}

// loadSQL returns the calls that the mocks answer from, in start order.
func (m *Mocks) loadSQL() (mocked []*evidence.SQLCall) {
	for _, c := range m.SQL {
		if m.databases[c.Dependency] == nil {
			m.databases[c.Dependency] = &database{Mocks: m, name: c.Dependency}
		}
		if d := m.databases[c.Dependency]; c.Step == evidence.SQLConnect && d.settings == nil {
			d.settings = c.Settings
		}
		// A real database makes up its ids anew, so the other mocks must not take the recorded ones for given.
		isMocked := slices.ContainsFunc(m.Dependencies, func(d replay.Dependency) bool { return d.Name == c.Dependency && d.URL == nil })
		if isMocked && c.Fault == nil && c.Mock != evidence.MockMissed {
			mocked = append(mocked, c)
		}
	}
	slices.SortStableFunc(mocked, func(a, b *evidence.SQLCall) int { return a.Start.Compare(b.Start) })
	return mocked
}

// IsDatabase reports whether a dependency that was given a port is a database, mocked or observed.
func (m *Mocks) IsDatabase(dependency string) bool {
	return strings.HasPrefix(m.ports[dependency], "postgres:")
}

// listenAsDatabase mocks a database, or given the real one's URL observes it.
func (m *Mocks) listenAsDatabase(d replay.Dependency) error {
	serve := func(ctx context.Context, conn net.Conn) { postgres.Serve(ctx, conn, m.databases[d.Name]) }
	switch {
	case d.IsDatabase():
		serve = (&postgres.Relay{URL: d.URL, Note: m.note, Done: m.reportSQL, Inject: m.injectObserved, Begin: func(call *evidence.SQLCall) {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.attribute(call, d.Name)
		}}).Serve
	case d.URL != nil:
		return fmt.Errorf("--dependency %s: it was recorded as a database, so its URL must be such as postgres://127.0.0.1:5432", d.Name)
	}
	address, err := m.servers.StartTCP(proxy.ListenAddress(d.Port), serve)
	switch {
	case err != nil:
		return fmt.Errorf("--dependency %s: %w", d.Name, err)
	case d.URL != nil && m.servers.ListensAt(d.URL):
		return fmt.Errorf("--dependency %s: the URL is one of the replay's own ports, so statements would go round in a circle", d.Name)
	}
	m.ports[d.Name] = "postgres://" + address
	return nil
}

// During tells the databases which recorded call a live one with some trace id repeats, until end is called.
// They then answer as they did during that call, and tie the statements to it.
func (m *Mocks) During(recorded *evidence.Exchange, trace string) (end func()) {
	call := &inboundCall{trace, stubs.Window{From: recorded.Start, To: recorded.End()}}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.underWay = append(m.underWay, call)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.underWay = slices.DeleteFunc(m.underWay, func(other *inboundCall) bool { return other == call })
		m.pass.lastEnd = call.window.To
	}
}

// windows returns the stretches of the recording that the service is in. Between calls, that lasts until the next.
func (m *Mocks) windows() (windows []stubs.Window) {
	for _, call := range m.underWay {
		windows = append(windows, call.window)
	}
	if windows != nil {
		return windows
	}
	between := stubs.Window{From: m.pass.lastEnd}
	if next, _ := slices.BinarySearchFunc(m.inboundStarts, between.From, time.Time.Compare); m.Replayed && next < len(m.inboundStarts) {
		between.To = m.inboundStarts[next]
	}
	return []stubs.Window{between}
}

func (m *Mocks) attribute(call *evidence.SQLCall, dependency string) {
	traces := make([]string, len(m.underWay))
	for i, c := range m.underWay {
		traces[i] = c.trace
	}
	call.Dependency, call.TraceID = dependency, replay.CauseOf(call.SQL, traces)
}

func (m *Mocks) reportSQL(call *evidence.SQLCall) {
	if m.OnSQL != nil {
		m.OnSQL(call)
	}
}

func (m *Mocks) note(sentence string) {
	m.mu.Lock()
	noted := m.noted[sentence] || len(m.noted) >= 100
	if !noted {
		m.noted[sentence] = true
	}
	m.mu.Unlock()
	if !noted && m.Note != nil {
		m.Note(mask.Text(sentence))
	}
}

func (d *database) Settings() map[string]string { return d.settings }

func (d *database) Describe(sql string) *evidence.SQLCall {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stubs.Describe(d.name, sql)
}

// Answer is where every statement to a mocked database gets its answer.
func (d *database) Answer(ctx context.Context, call *evidence.SQLCall) {
	rule, pass := d.decide(call)
	defer pass.calls.Done()
	injectSQL(ctx, pass, call, rule)
	call.NoteFailure()
	call.Millis = proxy.MillisSince(call.Start)
	d.reportSQL(call)
}

// injectObserved applies the chaos rules to a statement on its way to a real database.
func (m *Mocks) injectObserved(ctx context.Context, call *evidence.SQLCall) {
	m.mu.Lock()
	pass, rule := m.pass, m.pass.chaos.firstFiringOnSQL(call)
	m.mu.Unlock()
	injectSQL(ctx, pass, call, rule)
}

// injectSQL applies a rule, unless it is nil.
func injectSQL(ctx context.Context, pass *mockPass, call *evidence.SQLCall, rule *chaosRule) {
	if rule == nil {
		return
	}
	call.Fault = rule.fault()
	switch lasted := hold(ctx, pass.ctx, call.Fault); {
	case lasted && rule.Fault == config.FaultSQLState:
		call.Results, call.Failure = nil, postgres.Failure(rule.sqlState(), "shipgrade: a chaos rule injected this error")
	case !lasted || rule.deniesAnswer():
		call.Results, call.Failure, call.Unanswered = nil, nil, true
	}
}

// decide sets a call's outcome and its answer. A call that a rule or an aborted transaction denies its answer leaves that for the retry.
func (d *database) decide(call *evidence.SQLCall) (rule *chaosRule, _ *mockPass) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pass.calls.Add(1)
	d.attribute(call, d.name)
	windows := d.windows()
	found, matched := d.stubs.FindSQL(call, windows)
	call.Mock = evidence.MockMatched
	if matched && !call.Chatter && call.Failure == nil {
		rule = d.pass.chaos.firstFiringOnSQL(call)
	}
	switch {
	case rule.deniesAnswer(), matched && call.Failure != nil && !found.Failed():
	case matched:
		d.answerWith(call, d.stubs.TakeSQL(found, d.secretIn), found.Due())
	case call.Results != nil, call.Chatter && call.Failure != nil:
	case call.Unsupported != "":
		miss(call, unsupported(call.Unsupported))
	default:
		miss(call, d.stubs.NearestSQL(call, windows))
	}
	return rule, d.pass
}

// answerWith leaves a call the error of its transaction, and its stock answer unless the recorded one is its very own.
func (d *database) answerWith(call *evidence.SQLCall, recorded evidence.SQLDetail, due bool) {
	switch {
	case call.Failure != nil, call.Results != nil && !due && (recorded.Failure != nil || recorded.Unanswered):
	case recorded.Unsupported != "":
		miss(call, unsupported(recorded.Unsupported))
	default:
		call.Results, call.Failure, call.Settings, call.Unanswered = recorded.Results, recorded.Failure, recorded.Settings, recorded.Unanswered
	}
}

func unsupported(what string) *evidence.Nearest {
	return &evidence.Nearest{Differences: []string{"a recording cannot answer " + what}}
}

func miss(call *evidence.SQLCall, nearest *evidence.Nearest) {
	call.Mock, call.Nearest, call.Chatter, call.Results = evidence.MockMissed, nearest, false, nil
	call.Failure = postgres.Failure(postgres.CodeNotSupported, "shipgrade: "+call.ExplainMiss())
}

// secretIn returns what a column shows for a placeholder. A token that the database itself held is given
// by nobody, so where its type cannot hold the placeholder it gets a stand-in.
func (d *database) secretIn(name, live string, column evidence.SQLColumn) (value string, known bool) {
	const bytea, uuid = 17, 2950
	value, known = live, live != ""
	if !known && d.Secret != nil {
		value, known = d.Secret(name)
	}
	sum := sha256.Sum256([]byte(name))
	switch _, notHex := hex.DecodeString(value); {
	case column.Type == bytea && (!known || notHex != nil):
		return hex.EncodeToString([]byte(cmp.Or(value, evidence.Placeholder(name)))), true
	case column.Type == uuid && !known:
		return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]), true
	}
	return value, known
}
