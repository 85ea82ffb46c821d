package formats

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonTokens reads JSON within the limits on nesting and token size. It leaves repeated keys
// and invalid UTF-8 for whoever decodes the values to judge.
type jsonTokens struct {
	*jsontext.Decoder
	guard  *tokenGuard
	record *valueCounter
	limits limits
}

func newJSONTokens(text io.Reader, l limits) *jsonTokens {
	guard := &tokenGuard{r: text, limit: l.tokenBytes}
	record := &valueCounter{r: guard}
	return &jsonTokens{jsontext.NewDecoder(record, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), guard, record, l}
}

func (j *jsonTokens) next() (jsontext.Token, error) {
	token, err := j.ReadToken()
	j.guard.start = j.InputOffset()
	if err == nil && j.StackDepth() > j.limits.depth {
		err = j.limits.tooDeep()
	}
	if limit, ok := errors.AsType[limitError](err); ok {
		err = fmt.Errorf("byte %d: %w", j.InputOffset(), limit)
	}
	return token, err
}

// readJSON opens the file for the time that read takes.
func (f *File) readJSON(read func(*jsonTokens) error) error {
	text, err := f.text()
	if err != nil {
		return err
	}
	defer text.Close()
	return read(newJSONTokens(text, f.limits))
}

// eachRecord decodes one top-level value after another, and adds its position to an error of take.
// A record is valid during the call.
func eachRecord[Record any](f *File, take func(*Record) error) error {
	return f.readJSON(func(tokens *jsonTokens) error {
		var record, blank Record
		return tokens.documents(func() error {
			record = blank
			if err := tokens.decode(&record); err != nil {
				return err
			}
			if err := take(&record); err != nil {
				return tokens.at(err)
			}
			return nil
		})
	})
}

type ignored struct{}

// UnmarshalJSONFrom passes over any value.
func (*ignored) UnmarshalJSONFrom(dec *jsontext.Decoder) error { return dec.SkipValue() }
