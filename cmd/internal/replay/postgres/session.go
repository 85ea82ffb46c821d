package postgres

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
)

// What is passed on and named, but cannot be answered from a recording.
const (
	unsupportedCopy     = "COPY"
	unsupportedFunction = "a function call, as for a large object"
	unsupportedSize     = "a statement or an answer of over 16 MiB"
)

// maxNames bounds the prepared statements of a connection, its portals, and the outlines that it remembers.
const maxNames = 100_000

var errTooManyNames = errors.New("it has more than 100,000 prepared statements or portals on one connection")

// session is what a client has set up on one connection.
type session struct {
	codec      codec
	statements map[string]*prepared
	portals    map[string]*portal
	commands   map[string][]command
	// inTransaction is whether the client has opened one, and worked whether more than chatter followed.
	inTransaction, worked bool
}

type prepared struct {
	sql      string
	commands []command
	types    []uint32
	// columns is nil until they are described, and for a statement with none.
	columns []evidence.SQLColumn
	tooLong bool
}

type portal struct {
	*prepared
	call    *evidence.SQLCall
	formats formats
	// begun says that the call was made, and size how much of its answer has passed: rows for a mock, bytes for a relay.
	begun, reported bool
	isCursor        bool
	size            int
}

func newSession() *session {
	return &session{statements: map[string]*prepared{}, portals: map[string]*portal{}, commands: map[string][]command{}}
}

func (s *session) prepare(sql string, tooLong bool) *prepared {
	sql = strings.ToValidUTF8(sql, "\uFFFD") // as a recording would hold it
	outline, _ := sqlshape.Split(sql)
	if tooLong {
		const shown = 1000
		outline = strings.ToValidUTF8(outline[:min(len(outline), shown)], "")
		sql = outline
	}
	commands, known := s.commands[outline]
	if !known {
		const remembered, longest = 1000, 4 << 10
		if commands = commandsOf(outline); len(s.commands) < remembered && len(outline) <= longest {
			s.commands[outline] = commands
		}
	}
	return &prepared{sql: sql, commands: commands, tooLong: tooLong}
}

func (p *prepared) newPortal() *portal {
	call := &evidence.SQLCall{Statement: evidence.Statement{SQL: p.sql, Start: time.Now()}, SQLDetail: evidence.SQLDetail{ParameterTypes: p.types}}
	if p.tooLong {
		call.Unsupported = unsupportedSize
	}
	return &portal{prepared: p, call: call}
}

// query reads a simple query, or a function call as one.
func (s *session) query(m message) *portal {
	if m.kind == 'F' {
		p := s.prepare("FUNCTION CALL", false).newPortal()
		p.call.Unsupported = unsupportedFunction
		return p
	}
	sql, _, _ := bytes.Cut(m.body, []byte{0})
	return s.prepare(string(sql), m.unread > 0).newPortal()
}

func (s *session) parse(m message) (*prepared, error) {
	var parse pgproto3.Parse
	if m.unread > 0 {
		m.body = append(m.body, 0, 0, 0)
	}
	if parse.Decode(m.body) != nil && m.unread == 0 {
		return nil, errNotPostgres
	} else if len(s.statements) >= maxNames {
		return nil, errTooManyNames
	}
	p := s.prepare(parse.Query, m.unread > 0)
	p.types, s.statements[parse.Name] = parse.ParameterOIDs, p
	return p, nil
}

// bind returns nil if there is no such statement.
func (s *session) bind(m message) (*portal, error) {
	var bind pgproto3.Bind
	if bind.Decode(m.body) != nil && m.unread == 0 {
		return nil, errNotPostgres
	} else if len(s.portals) >= maxNames {
		return nil, errTooManyNames
	}
	statement := s.statements[bind.PreparedStatement]
	if statement == nil {
		delete(s.portals, bind.DestinationPortal)
		return nil, nil
	}
	p := statement.newPortal()
	p.formats, s.portals[bind.DestinationPortal] = bind.ResultFormatCodes, p
	if m.unread > 0 {
		p.call.Unsupported = unsupportedSize
	} else {
		p.call.Parameters = s.codec.readAll(bind.Parameters, func(i int) uint32 { return at(p.types, i) }, bind.ParameterFormatCodes)
	}
	return p, nil
}

// named reads a Describe or a Close. Both results are nil if there is no such thing.
func (s *session) named(m message) (statement *prepared, p *portal) {
	name, _, _ := strings.Cut(string(m.body[min(1, len(m.body)):]), "\x00")
	if at(m.body, 0) == 'S' {
		statement = s.statements[name]
		if m.kind == 'C' {
			delete(s.statements, name)
		}
		return statement, nil
	}
	p = s.portals[name]
	if m.kind == 'C' {
		delete(s.portals, name)
	} else if p == nil && name != "" {
		// It is a cursor that SQL declared. To describe it is to fetch no row.
		p = (&prepared{sql: `FETCH 0 FROM "` + strings.ToValidUTF8(name, "") + `"`, commands: []command{{text: "fetch", chatter: true}}}).newPortal()
		p.isCursor = true
	}
	return nil, p
}

// begin marks a call as made, and tells whether it is chatter. Pools open and end transactions with nothing
// in them, so only the end of one that did some work is the service's own.
func (s *session) begin(p *portal) {
	p.begun, p.call.Chatter = true, true
	for _, c := range p.commands {
		p.call.Chatter = p.call.Chatter && c.chatter && (!c.ends() || !s.worked)
		switch {
		case c.tag == tagBegin:
			s.inTransaction = true
		case c.ends() && !c.stays:
			s.inTransaction, s.worked = false, false
		case strings.HasPrefix(c.text, "deallocate all"), c.text == "discard all":
			clear(s.statements)
		case c.tag == "DEALLOCATE":
			delete(s.statements, strings.Trim(c.text[strings.LastIndexByte(c.text, ' ')+1:], `"`))
		case !c.chatter:
			s.worked = s.inTransaction
		}
	}
}

// preparation returns the call in which a statement is only prepared.
func (p *prepared) preparation() *evidence.SQLCall {
	call := p.newPortal().call
	call.Step, call.Chatter = evidence.SQLPrepare, !slices.ContainsFunc(p.commands, func(c command) bool { return !c.chatter })
	return call
}
