package scan

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON reads JSON within the limits on nesting and token size. It leaves repeated keys
// and invalid UTF-8 for whoever decodes the values to judge.
type JSON struct {
	*jsontext.Decoder
	guard  *tokenGuard
	record *valueCounter
	limits Limits
}

// NewJSON reads from the start of a text.
func NewJSON(text io.Reader, l Limits) *JSON {
	guard := &tokenGuard{r: text, limit: l.TokenBytes}
	record := &valueCounter{r: guard}
	return &JSON{jsontext.NewDecoder(record, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), guard, record, l}
}

// Next returns the next token.
func (j *JSON) Next() (jsontext.Token, error) {
	token, err := j.ReadToken()
	j.guard.start = j.InputOffset()
	if err == nil && j.StackDepth() > j.limits.Depth {
		err = j.limits.tooDeep()
	}
	if limit, ok := errors.AsType[LimitError](err); ok {
		err = fmt.Errorf("byte %d: %w", j.InputOffset(), limit)
	}
	return token, err
}

// EachDocument calls read for every top-level value of the file. It must read or skip the value.
func (f *Source) EachDocument(read func(*JSON) error) error {
	return f.WithText(func(t *Text) error { return NewJSON(t, f.Limits).Documents(read) })
}

// EachRecord decodes one top-level value after another, and adds its position to an error of take.
// A record is valid during the call.
func EachRecord[Record any](f *Source, take func(*Record) error) error {
	var record, blank Record
	return f.EachDocument(func(tokens *JSON) error {
		record = blank
		if err := tokens.Decode(&record); err != nil {
			return err
		}
		return tokens.At(take(&record))
	})
}

// Ignored is a JSON value that is not kept.
type Ignored struct{}

// UnmarshalJSONFrom passes over any value.
func (*Ignored) UnmarshalJSONFrom(dec *jsontext.Decoder) error { return dec.SkipValue() }
