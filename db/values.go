package db

import (
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"

	"shipgrade/grader"
	"shipgrade/grader/wording"
)

// millis stores a time as Unix milliseconds, and the zero time as 0.
type millis struct{ t *time.Time }

func at(t time.Time) millis { return millis{&t} }

func (m millis) Value() (driver.Value, error) {
	if m.t.IsZero() {
		return int64(0), nil
	}
	return m.t.UnixMilli(), nil
}

func (m millis) Scan(src any) error {
	ms, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", src)
	}
	*m.t = time.Time{}
	if ms != 0 {
		*m.t = time.UnixMilli(ms).UTC()
	}
	return nil
}

// day is how a date is stored: YYYY-MM-DD, in UTC.
func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// jsonText stores a value as JSON.
type jsonText[T any] struct{ v *T }

func asJSON[T any](v *T) jsonText[T] { return jsonText[T]{v} }

func (d jsonText[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(d.v, json.Deterministic(true))
	return string(text), err
}

func (d jsonText[T]) Scan(src any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(src); err != nil {
		return err
	}
	return json.Unmarshal(text.V, d.v)
}

// jsonOrEmpty stores a list as JSON, and an empty one as the empty string.
type jsonOrEmpty[T any] struct{ list *[]T }

func asJSONOrEmpty[T any](list *[]T) jsonOrEmpty[T] { return jsonOrEmpty[T]{list} }

func (r jsonOrEmpty[T]) Value() (driver.Value, error) {
	if len(*r.list) == 0 {
		return "", nil
	}
	return asJSON(r.list).Value()
}

func (r jsonOrEmpty[T]) Scan(src any) error {
	if src == "" {
		return nil
	}
	return asJSON(r.list).Scan(src)
}

// markList stores a report's marks as "family:letter:recorded:role:floor:value:limit", with a space between
// families. Released databases hold this form. Where a mark has them, ":project:parts:failed parts" follow.
type markList struct{ marks *[]grader.Mark }

const shortMark, longMark = 7, 10

func (l markList) Value() (driver.Value, error) {
	words := make([]string, len(*l.marks))
	for i, m := range *l.marks {
		p := []string{
			string(m.Family), string(m.Letter), string(m.Recorded), string(m.Role), string(m.Floor),
			formatOptional(m.Value), formatOptional(m.Limit),
		}
		if m.Project != nil || m.Parts != nil {
			p = append(p, formatOptional(m.Project), strings.Join(m.Parts, ","), strings.Join(m.FailedParts, ","))
		}
		words[i] = strings.Join(p, ":")
	}
	return strings.Join(words, " "), nil
}

func (l markList) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("marks are stored as %T", src)
	}
	*l.marks = make([]grader.Mark, 0, strings.Count(text, " ")+1)
	for word := range strings.FieldsSeq(text) {
		length := strings.Count(word, ":") + 1
		if length != shortMark && length != longMark {
			return fmt.Errorf("the stored marks %q are damaged", text)
		}
		var p [longMark]string
		for i := range length {
			p[i], word, _ = strings.Cut(word, ":")
		}
		*l.marks = append(*l.marks, grader.Mark{
			Family: grader.Family(p[0]), Letter: grader.Letter(p[1]), Recorded: grader.Letter(p[2]), Role: grader.Role(p[3]),
			Floor: grader.Letter(p[4]), Value: parseOptional(p[5]), Limit: parseOptional(p[6]),
			Project: parseOptional(p[7]), Parts: splitList(p[8]), FailedParts: splitList(p[9]),
		})
	}
	return nil
}

func splitList(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, ",")
}

func formatOptional(v *float64) string {
	if v == nil {
		return ""
	}
	return wording.Number(*v)
}

func parseOptional(text string) *float64 {
	if text == "" {
		return nil
	} else if number, err := strconv.ParseFloat(text, 64); err == nil {
		return &number
	}
	return nil
}

// packed stores a value's binary form compressed, as text that both engines keep alike.
type packed struct {
	v interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
}

var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithAllLitEntropyCompression(true)) // only a bad option is an error
	decompressor, _ = zstd.NewReader(nil)
)

func (p packed) Value() (driver.Value, error) {
	data, err := p.v.MarshalBinary()
	return pack(data), err
}

func pack(data []byte) string {
	return base64.StdEncoding.EncodeToString(compressor.EncodeAll(data, nil))
}

func unpack(text string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, err
	}
	return decompressor.DecodeAll(data, nil)
}

func (p packed) Scan(src any) error {
	text, _ := src.(string)
	data, err := unpack(text)
	if err != nil {
		return err
	}
	return p.v.UnmarshalBinary(data)
}
