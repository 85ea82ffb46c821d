package postgres

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"shipgrade/grader/evidence"
)

// formats holds a code for each value, or one for all, or none if all are text.
type formats []int16

func (f formats) binary(i int) bool {
	if len(f) == 1 {
		i = 0
	}
	return i < len(f) && f[i] == pgproto3.BinaryFormat
}

// codec turns values into text and back. It is not safe for concurrent use.
type codec struct{ types *pgtype.Map }

// read returns a value as text if that gives the same bytes again, and else raw.
func (c *codec) read(wire []byte, oid uint32, isBinary bool) evidence.SQLValue {
	if wire == nil {
		return nil
	}
	text, ok := wire, true
	if isBinary {
		if text, ok = c.convert(wire, oid, pgproto3.BinaryFormat); ok {
			again, _ := c.convert(text, oid, pgproto3.TextFormat)
			ok = bytes.Equal(again, wire)
		}
	}
	if !ok || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return new(evidence.RawSQLValue + hex.EncodeToString(wire))
	}
	return new(string(text))
}

// write returns a value as it goes on the wire. It fails for a text that its type has no binary form for.
func (c *codec) write(value evidence.SQLValue, oid uint32, isBinary bool) (wire []byte, ok bool) {
	if value == nil {
		return nil, true
	}
	if digits, raw := strings.CutPrefix(*value, evidence.RawSQLValue); raw {
		wire, err := hex.AppendDecode([]byte{}, []byte(digits))
		return wire, err == nil
	}
	if !isBinary {
		return append([]byte{}, *value...), true
	}
	return c.convert(append([]byte{}, *value...), oid, pgproto3.TextFormat)
}

// convert turns a value from one format into the other. A type that it does not know, such as an enum, is taken for text.
func (c *codec) convert(value []byte, oid uint32, from int16) (converted []byte, ok bool) {
	if c.types == nil {
		c.types = pgtype.NewMap()
	}
	const jsonbVersion = "\x01"
	known, isKnown := c.types.TypeForOID(oid)
	switch {
	case oid == pgtype.JSONBOID && from == pgproto3.TextFormat:
		return append([]byte(jsonbVersion), value...), true
	case oid == pgtype.JSONBOID:
		return bytes.CutPrefix(value, []byte(jsonbVersion))
	case oid == pgtype.JSONOID, oid == pgtype.XMLOID:
		return value, true
	case !isKnown:
		return value, from == pgproto3.TextFormat || !bytes.ContainsFunc(value, unicode.IsControl)
	case oid == pgtype.NumericOID && from == pgproto3.TextFormat && bytes.ContainsAny(value, "eE"):
		return nil, false // PostgreSQL writes no exponent, and one could stand for any number of digits
	}
	defer func() {
		if recover() != nil { // the codecs trust a server to send what is valid
			converted, ok = nil, false
		}
	}()
	decoded, err := known.Codec.DecodeValue(c.types, oid, from, value)
	if err == nil {
		converted, err = c.types.Encode(oid, 1-from, decoded, []byte{})
	}
	return converted, err == nil && converted != nil
}

func (c *codec) readAll(wire [][]byte, oid func(int) uint32, f formats) []evidence.SQLValue {
	values := make([]evidence.SQLValue, len(wire))
	for i := range wire {
		values[i] = c.read(wire[i], oid(i), f.binary(i))
	}
	return values
}

// at returns the zero value past a list's end.
func at[T any](list []T, i int) (item T) {
	if i < len(list) {
		item = list[i]
	}
	return item
}

func columnsOf(description *pgproto3.RowDescription) (columns []evidence.SQLColumn, f formats) {
	columns = make([]evidence.SQLColumn, len(description.Fields))
	for i, d := range description.Fields {
		columns[i] = evidence.SQLColumn{
			Name: string(d.Name), Type: d.DataTypeOID, Size: d.DataTypeSize, Modifier: d.TypeModifier, Table: d.TableOID, Number: d.TableAttributeNumber,
		}
		f = append(f, d.Format)
	}
	return columns, f
}

func descriptionOf(columns []evidence.SQLColumn, f formats) pgproto3.BackendMessage {
	if columns == nil {
		return &pgproto3.NoData{}
	}
	fields := make([]pgproto3.FieldDescription, len(columns))
	for i, c := range columns {
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(c.Name), DataTypeOID: c.Type, DataTypeSize: c.Size, TypeModifier: c.Modifier, TableOID: c.Table, TableAttributeNumber: c.Number,
		}
		if f.binary(i) {
			fields[i].Format = pgproto3.BinaryFormat
		}
	}
	return &pgproto3.RowDescription{Fields: fields}
}

// failureFields names the fields of an error, in the order of their letters in failureLetters.
var failureFields = []string{
	"severity", "level", "code", "message", "detail", "hint", "position", "internal_position", "internal_query", "where",
	"schema", "table", "column", "type", "constraint", "file", "line", "routine",
}

const failureLetters = "SVCMDHPpqWstcdnFLR"

// Failure returns the fields of an error with a SQLSTATE.
func Failure(code, message string) map[string]string {
	return map[string]string{"severity": "ERROR", "level": "ERROR", "code": code, "message": message}
}

func readFailure(body []byte) map[string]string {
	failure := map[string]string{}
	for field := range bytes.SplitSeq(body, []byte{0}) {
		if i := strings.IndexByte(failureLetters, at(field, 0)); i >= 0 {
			failure[failureFields[i]] = string(field[1:])
		}
	}
	return failure
}

func failureMessage(failure map[string]string) []byte {
	var body []byte
	for i, name := range failureFields {
		if text := failure[name]; text != "" {
			body = append(append(append(body, failureLetters[i]), strings.ReplaceAll(text, "\x00", "")...), 0)
		}
	}
	return slices.Concat(binary.BigEndian.AppendUint32([]byte{'E'}, uint32(len(body)+headerSize)), body, []byte{0})
}
