package postgres

import (
	"bufio"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
)

// Database is what answers in a server's place. Its methods are called concurrently.
type Database interface {
	// Settings returns those that the server announced to a new connection. The caller does not change them.
	Settings() map[string]string
	// Describe returns a call that shows a statement's parameter types and columns, or nil.
	Describe(sql string) *evidence.SQLCall
	// Answer gives a call its answer. One that comes with Results or a Failure has them from the protocol, and
	// may keep them. The connection is reset if the call is left Unanswered. It does not change the call later.
	Answer(ctx context.Context, call *evidence.SQLCall)
}

// The SQLSTATEs that the server gives of itself. A driver takes none of them for a reason to try again.
const (
	// CodeNotSupported is for a statement that the recording cannot answer.
	CodeNotSupported    = "0A000"
	codeConnectionFails = "08006"
	codeProtocol        = "08P01"
	codeAborted         = "25P02"
	codeNoStatement     = "26000"
	codeNoPortal        = "34000"
)

// The states of a transaction, as ReadyForQuery gives them.
const idle, open, aborted = 'I', 'T', 'E'

var errUnanswered = errors.New("the statement gets no answer")

// server is one connection of a mock.
type server struct {
	*session
	database Database
	out      *bufio.Writer
	settings map[string]string
	state    byte
	// skipping says that an error has ended a pipeline, whose rest is ignored.
	skipping bool
}

// Serve answers a connection until it ends, and lets in any user with any password.
func Serve(ctx context.Context, conn net.Conn, database Database) {
	if errors.Is(serve(ctx, conn, database), errUnanswered) {
		reset(conn)
	}
}

func serve(ctx context.Context, conn io.ReadWriter, database Database) error {
	packet, err := readStartup(conn)
	if err != nil || packet.code() == cancelCode {
		return err
	}
	in, out := newPipe(conn, conn)
	defer out.Flush()
	s := &server{session: newSession(), database: database, out: out, state: idle}
	if packet.parameters()["replication"] != "" {
		s.fatal(CodeNotSupported, "replication cannot be mocked")
		return nil
	}
	for s.greet(packet); ; {
		m, err := in.next()
		if err == nil {
			_, err = in.Discard(int(m.unread))
		}
		if err == nil {
			err = s.handle(ctx, m)
		}
		if errors.Is(err, errNotPostgres) || errors.Is(err, errTooManyNames) {
			s.fatal(codeProtocol, "the client is cut off, as "+err.Error())
		}
		if err != nil {
			return err
		}
	}
}

func (s *server) greet(packet startup) {
	s.settings = map[string]string{
		"server_version": "15.0", "server_encoding": "UTF8", "client_encoding": "UTF8", "DateStyle": "ISO, MDY", "IntervalStyle": "postgres",
		"TimeZone": "UTC", "integer_datetimes": "on", "standard_conforming_strings": "on",
	}
	maps.Copy(s.settings, s.database.Settings())
	asked := packet.parameters()
	s.settings["application_name"], s.settings["session_authorization"] = asked["application_name"], asked["user"]
	options := slices.DeleteFunc(slices.Sorted(maps.Keys(asked)), func(name string) bool { return !strings.HasPrefix(name, "_pq_.") })
	if packet.code() != pgproto3.ProtocolVersion30 || len(options) > 0 {
		s.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: options})
	}
	s.send(&pgproto3.AuthenticationOk{})
	s.announce(s.settings)
	s.send(&pgproto3.BackendKeyData{ProcessID: 1, SecretKey: make([]byte, 4)})
	s.ready()
}

func (s *server) send(m pgproto3.BackendMessage) {
	if text, err := m.Encode(s.out.AvailableBuffer()); err != nil {
		s.fail(Failure(CodeNotSupported, "shipgrade: the recorded answer is more than the protocol can carry"))
	} else {
		s.out.Write(text) //nolint:errcheck // the next read fails
	}
}

func (s *server) announce(settings map[string]string) {
	for name, value := range settings {
		s.settings[name] = value
		s.send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
}

func (s *server) fail(failure map[string]string) {
	s.out.Write(failureMessage(failure)) //nolint:errcheck // the next read fails
	s.skipping = true
	if s.state == open {
		s.state = aborted
	}
}

func (s *server) fatal(code, why string) { s.fail(fatalFailure(code, why)) }

func fatalFailure(code, why string) map[string]string {
	failure := Failure(code, "shipgrade: "+why)
	failure["severity"], failure["level"] = "FATAL", "FATAL"
	return failure
}

func (s *server) ready() {
	s.skipping = false
	if s.state == idle {
		clear(s.portals)
	}
	s.send(&pgproto3.ReadyForQuery{TxStatus: s.state})
}

func (s *server) handle(ctx context.Context, m message) error {
	switch m.kind {
	case 'X':
		return io.EOF
	case 'S':
		s.ready()
		return nil
	case 'H', 'd', 'c', 'f': // a Flush, or the rest of a COPY that was refused
		return nil
	}
	if s.skipping {
		return nil
	}
	switch m.kind {
	case 'Q', 'F':
		return s.simpleQuery(ctx, s.query(m))
	case 'P':
		return s.prepareStatement(ctx, m)
	case 'B':
		p, err := s.bind(m)
		if p != nil {
			s.send(&pgproto3.BindComplete{})
		} else if err == nil {
			s.fail(Failure(codeNoStatement, "prepared statement does not exist"))
		}
		return err
	case 'C':
		s.named(m)
		s.send(&pgproto3.CloseComplete{})
		return nil
	case 'D':
		return s.describe(ctx, m)
	case 'E':
		return s.execute(ctx, m)
	}
	return errNotPostgres
}

// run has a portal's call answered, once.
func (s *server) run(ctx context.Context, p *portal) error {
	if p.begun {
		return nil
	}
	s.begin(p)
	p.call.Results = stockAnswer(p.sql, p.commands, s.settings)
	if s.state == aborted && len(p.commands) > 0 && !p.commands[0].ends() {
		p.call.Results, p.call.Failure = nil, Failure(codeAborted, "current transaction is aborted, commands ignored until end of transaction block")
	}
	return s.answer(ctx, p.call)
}

func (s *server) answer(ctx context.Context, call *evidence.SQLCall) error {
	s.database.Answer(ctx, call)
	if call.Unanswered {
		return errUnanswered
	}
	return nil
}

func (s *server) simpleQuery(ctx context.Context, p *portal) error {
	if err := s.run(ctx, p); err != nil {
		return err
	}
	for i, result := range p.call.Results {
		if result.Columns != nil {
			s.send(descriptionOf(result.Columns, nil))
		}
		if s.sendRows(result.Rows, result.Columns, nil) && (result.Tag != "" || p.call.Failure == nil) {
			s.complete(result.Tag, at(p.commands, i))
		}
	}
	defer s.ready()
	return s.finish(p)
}

// sendRows reports whether it could.
func (s *server) sendRows(rows [][]evidence.SQLValue, columns []evidence.SQLColumn, f formats) bool {
	var row pgproto3.DataRow
	for _, values := range rows {
		row.Values = row.Values[:0]
		for i, value := range values {
			wire, ok := s.codec.write(value, at(columns, i).Type, f.binary(i))
			if !ok {
				s.fail(Failure(CodeNotSupported, "shipgrade: the recorded value of "+at(columns, i).Name+" does not fit its type; a secret in it may need its variable"))
				return false
			}
			row.Values = append(row.Values, wire)
		}
		s.send(&row)
	}
	return true
}

// complete ends a command. The state of the transaction follows from this connection's own commands.
func (s *server) complete(tag string, c command) {
	switch {
	case c.tag == tagBegin && s.state == idle:
		s.state = open
	case c.ends():
		tag = c.tag
		if s.state == aborted {
			tag = tagRollback
		}
		s.state = idle
		if c.stays {
			s.state = open
		}
	case c.text == "" && tag == "":
		s.send(&pgproto3.EmptyQueryResponse{})
		return
	}
	s.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
}

// finish sends what came after a call's results. It returns io.EOF after an error that ends the connection.
func (s *server) finish(p *portal) error {
	s.announce(p.call.Settings)
	if p.call.Failure == nil || s.skipping {
		return nil
	}
	s.fail(p.call.Failure)
	if !s.inTransaction {
		s.state = idle // even a COMMIT that fails ends it
	}
	if p.call.Failure["level"] == "FATAL" {
		return io.EOF
	}
	return nil
}

// prepareStatement adds the types that the client left to the server, and the columns. A statement that was
// never recorded is missed here, and one that the database would not prepare is refused again.
func (s *server) prepareStatement(ctx context.Context, m message) error {
	statement, err := s.parse(m)
	if err != nil {
		return err
	}
	described := s.database.Describe(statement.sql)
	if described == nil {
		described = statement.preparation()
		if described.Results = stockAnswer(statement.sql, statement.commands, s.settings); described.Results == nil {
			if err := s.answer(ctx, described); err != nil {
				return err
			} else if described.Failure != nil {
				return s.finish(&portal{call: described})
			}
		}
	}
	statement.columns = at(described.Results, 0).Columns
	for i, oid := range described.ParameterTypes {
		if i == len(statement.types) {
			statement.types = append(statement.types, oid)
		} else if statement.types[i] == 0 {
			statement.types[i] = oid
		}
	}
	s.send(&pgproto3.ParseComplete{})
	return nil
}

func (s *server) describe(ctx context.Context, m message) error {
	switch statement, p := s.named(m); {
	case statement != nil:
		s.describeStatement(statement)
	case p == nil:
		s.fail(Failure(codeNoPortal, "prepared statement or portal does not exist"))
	default:
		if err := s.run(ctx, p); err != nil {
			return err
		}
		if len(p.call.Results) == 0 && p.call.Failure != nil {
			return s.finish(p)
		}
		s.send(descriptionOf(at(p.call.Results, 0).Columns, p.formats))
	}
	return nil
}

func (s *server) describeStatement(statement *prepared) {
	_, values := sqlshape.Split(statement.sql)
	types := slices.Clone(statement.types)
	for _, v := range values {
		for len(types) < min(v.Parameter, 1<<16) {
			types = append(types, 0)
		}
	}
	// A client sends text for a type that is not known.
	for i := range types {
		if types[i] == 0 {
			types[i] = pgtype.UnknownOID
		}
	}
	s.send(&pgproto3.ParameterDescription{ParameterOIDs: types})
	s.send(descriptionOf(statement.columns, nil))
}

func (s *server) execute(ctx context.Context, m message) error {
	var execute pgproto3.Execute
	if execute.Decode(m.body) != nil {
		return errNotPostgres
	}
	p := s.portals[execute.Portal]
	if p == nil {
		s.fail(Failure(codeNoPortal, "portal does not exist"))
		return nil
	}
	if err := s.run(ctx, p); err != nil {
		return err
	}
	result := at(p.call.Results, 0)
	rows := result.Rows[p.size:]
	suspends := execute.MaxRows > 0 && int64(len(rows)) >= int64(execute.MaxRows)
	if suspends {
		rows = rows[:execute.MaxRows]
	}
	p.size += len(rows)
	switch {
	case !s.sendRows(rows, result.Columns, p.formats):
		return nil
	case suspends:
		s.send(&pgproto3.PortalSuspended{})
		return nil
	case result.Tag != "" || p.call.Failure == nil:
		s.complete(result.Tag, at(p.commands, 0))
	}
	return s.finish(p)
}
