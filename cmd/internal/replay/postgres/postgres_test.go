package postgres

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"shipgrade/grader/evidence"
	"shipgrade/grader/sqlshape"
	"shipgrade/grader/testkit"
)

func encoded(messages ...pgproto3.Message) (wire []byte) {
	for _, m := range messages {
		wire, _ = m.Encode(wire)
	}
	return wire
}

func hello() []byte {
	return encoded(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "ann"}})
}

// echo answers each statement with its parameters, as two rows of integers, unless it mentions a failure.
type echo struct{}

func (echo) Settings() map[string]string       { return nil }
func (echo) Describe(string) *evidence.SQLCall { return &evidence.SQLCall{} }
func (echo) Answer(_ context.Context, c *evidence.SQLCall) {
	if strings.Contains(c.SQL, "fail") {
		c.Failure = Failure("22012", "division by zero")
	} else if c.Results == nil {
		columns := slices.Repeat([]evidence.SQLColumn{{Name: "n", Type: pgtype.Int4OID}}, len(c.Parameters))
		c.Results = []evidence.SQLResult{{Columns: columns, Rows: [][]evidence.SQLValue{c.Parameters, c.Parameters}, Tag: "SELECT 2"}}
	}
}

func served(sent []byte) (answer []byte, err error) {
	var out bytes.Buffer
	err = serve(context.Background(), struct {
		io.Reader
		io.Writer
	}{bytes.NewReader(sent), &out}, echo{})
	return out.Bytes(), err
}

// tapped shows a relay all that a client sent, and then all that a server did.
func tapped(sent, answered []byte) (calls []*evidence.SQLCall, passed []byte) {
	relay := &Relay{URL: &url.URL{}, Begin: func(*evidence.SQLCall) {}, Done: func(c *evidence.SQLCall) { calls = append(calls, c) }, Note: func(string) {}}
	t := relay.newTap()
	var out bytes.Buffer
	_, _ = pump(bytes.NewReader(sent), &out, t.fromClient), pump(bytes.NewReader(answered), &out, t.fromServer)
	t.end()
	return calls, out.Bytes()
}

func pipeline() []byte {
	return encoded(
		&pgproto3.Parse{Name: "a", Query: "SELECT $1", ParameterOIDs: []uint32{pgtype.Int4OID}},
		&pgproto3.Bind{PreparedStatement: "a", ParameterFormatCodes: []int16{1}, Parameters: [][]byte{{0, 0, 0, 7}}, ResultFormatCodes: []int16{1}},
		&pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{MaxRows: 1}, &pgproto3.Execute{},
		&pgproto3.Parse{Query: "SELECT fail()"}, &pgproto3.Bind{}, &pgproto3.Execute{},
		&pgproto3.Parse{Query: "SELECT skipped()"}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{},
		&pgproto3.Close{ObjectType: 'S', Name: "a"}, &pgproto3.Query{String: "BEGIN"},
	)
}

func TestAPipelineBecomesItsCallsWithTextValuesAndPassesUnchanged(t *testing.T) {
	answer, _ := served(append(hello(), pipeline()...))
	sent := append(pipeline(), encoded(&pgproto3.Query{String: "SELECT lost()"})...)
	calls, passed := tapped(sent, answer)
	testkit.Same(t, "what was passed on", passed, append(sent, answer...))
	var told []string
	for _, c := range calls {
		told = append(told, string(c.Step)+c.SQL+" "+c.Error)
	}
	testkit.Same(t, "calls", told, []string{"connect ", "SELECT $1 ", "SELECT fail() division by zero", "BEGIN ", "SELECT lost() "})
	seven := []evidence.SQLValue{new("7")}
	testkit.Same(t, "values", append(calls[1].Results[0].Rows, calls[1].Parameters), [][]evidence.SQLValue{seven, seven, seven})
	testkit.Same(t, "unanswered", []bool{calls[3].Unanswered, calls[4].Unanswered}, []bool{false, true})
}

func TestAuthenticationIsPassedOnUnreadButForChannelBinding(t *testing.T) {
	sent := encoded(&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=nonce")}, &pgproto3.PasswordMessage{Password: "opensesame"})
	rest := encoded(&pgproto3.AuthenticationSASLContinue{Data: []byte("r=nonce,s=salt")}, &pgproto3.ErrorResponse{Code: "28P01", Message: "password authentication failed"})
	calls, passed := tapped(sent, append(encoded(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{"SCRAM-SHA-256-PLUS", "SCRAM-SHA-256"}}), rest...))
	testkit.Same(t, "calls", len(calls), 0)
	testkit.Same(t, "what was passed on", passed, slices.Concat(sent, encoded(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{"SCRAM-SHA-256"}}), rest))
}

func TestALengthIsCheckedAndNothingIsAllocatedOnItsWordAlone(t *testing.T) {
	header := func(size uint32) []byte { return binary.BigEndian.AppendUint32(append(hello(), 'Q'), size) }
	for name, sent := range map[string][]byte{
		"HTTP": []byte("GET / HTTP/1.1\r\n\r\n"), "a long startup": {0, 0, 0x27, 0x11, 0, 3, 0, 0}, "a length under its own": header(3), "over 1 GiB": header(maxOnWire + 5),
		"endless requests for TLS": bytes.Repeat(encoded(&pgproto3.SSLRequest{}), 4), "an unknown message": append(hello(), '?', 0, 0, 0, 4),
	} {
		if _, err := served(sent); !errors.Is(err, errNotPostgres) {
			t.Errorf("%s: %v", name, err)
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := served(header(maxOnWire))
	runtime.ReadMemStats(&after)
	if !errors.Is(err, io.EOF) || after.TotalAlloc-before.TotalAlloc > maxMessage/4 {
		t.Errorf("%v after %d bytes", err, after.TotalAlloc-before.TotalAlloc)
	}
}

func TestOnlyWhatADriverAsksForItselfIsChatter(t *testing.T) {
	for want, statements := range map[bool][]string{
		true: {
			"-- ping", ";", "SELECT 1", "select pg_catalog.version()", "SELECT current_schema(), version() AS v", "BEGIN ISOLATION LEVEL SERIALIZABLE", "ROLLBACK",
			"SET TIME ZONE 'UTC'; SHOW search_path", "DISCARD ALL", "SELECT t.oid FROM pg_type t JOIN pg_namespace n ON true", "SELECT 1 FROM information_schema.tables",
		},
		false: {
			"SELECT 1 FROM users", "SELECT nextval('s')", "SELECT $1", "SELECT 'from pg_type' FROM t", "BEGIN; DELETE FROM t", "SET LOCAL app.tenant = 1", "SET ROLE x",
			"SELECT set_config('app.user', '1', true)", "ROLLBACK TO a", "COMMIT PREPARED 'x'", "SELECT pg_advisory_lock(1)",
		},
	} {
		for _, sql := range statements {
			outline, _ := sqlshape.Split(sql)
			testkit.Same(t, sql, (&prepared{commands: commandsOf(outline)}).preparation().Chatter, want)
		}
	}
}

func TestARecordedValueThatAnnouncesMoreThanItHoldsHasNoBinaryForm(t *testing.T) {
	var c codec
	for oid, text := range map[uint32]string{pgtype.Int4ArrayOID: "[1:2000000000]={1}", pgtype.NumericOID: "1e999999999", pgtype.UUIDOID: "{{secret:TOKEN}}"} {
		if wire, ok := c.write(&text, oid, true); ok {
			t.Errorf("%s became %d bytes", text, len(wire))
		}
	}
}

func FuzzServer(f *testing.F) {
	f.Add(append(hello(), pipeline()...))
	f.Add(append(encoded(&pgproto3.SSLRequest{}), append(hello(), encoded(&pgproto3.Parse{Query: "SHOW $9"}, &pgproto3.Describe{ObjectType: 'S'})...)...))
	f.Fuzz(func(t *testing.T, sent []byte) {
		answer, _ := served(sent)
		in, _ := newPipe(bytes.NewReader(bytes.TrimLeft(answer, "N")), io.Discard)
		for _, err := in.Peek(1); err == nil; _, err = in.Peek(1) {
			_, err := in.next()
			testkit.Must(t, err)
		}
	})
}

func FuzzRelay(f *testing.F) {
	answer, _ := served(append(hello(), pipeline()...))
	f.Add(pipeline(), answer)
	f.Fuzz(func(t *testing.T, sent, answered []byte) {
		calls, _ := tapped(sent, answered)
		for i, c := range calls {
			if slices.Contains(calls[:i], c) {
				t.Errorf("%q was reported twice", c.SQL)
			}
			for _, result := range c.Results {
				if result.Columns != nil && slices.ContainsFunc(result.Rows, func(row []evidence.SQLValue) bool { return len(row) != len(result.Columns) }) {
					t.Errorf("a recording would be refused for a row of %q", c.SQL)
				}
			}
		}
	})
}

func FuzzAValueIsGivenBackAsItCame(f *testing.F) {
	f.Add([]byte{0, 2, 0, 0, 0, 0, 0, 2, 0, 10, 0x13, 0x88}, uint16(pgtype.NumericOID), true)
	f.Add([]byte{0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 23, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 4, 0, 0, 0, 7}, uint16(pgtype.Int4ArrayOID), true)
	f.Add([]byte("\x01{}"), uint16(pgtype.JSONBOID), true)
	f.Add([]byte("caf\xe9"), uint16(pgtype.TextOID), false)
	f.Add([]byte{}, uint16(pgtype.TextOID), true)
	var c codec
	f.Fuzz(func(t *testing.T, wire []byte, oid uint16, isBinary bool) {
		wire = append([]byte{}, wire...)
		if again, ok := c.write(c.read(wire, uint32(oid), isBinary), uint32(oid), isBinary); !ok || again == nil || !bytes.Equal(again, wire) {
			t.Errorf("%x came back as %x", wire, again)
		}
	})
}
