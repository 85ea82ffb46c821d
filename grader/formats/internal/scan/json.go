package scan

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/wording"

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

// Members calls each with every key of the object that comes next. Each must read or skip the value.
func (j *JSON) Members(each func(key string) error) error {
	return j.within('{', '}', "an object", func(*JSON) error {
		key, err := j.Next()
		if err != nil {
			return j.explain(err)
		}
		return each(key.String())
	})
}

// Elements calls each for every element of the array that comes next. Each must read or skip it.
func (j *JSON) Elements(each func(*JSON) error) error {
	return j.within('[', ']', "a list", each)
}

// List is Elements, but takes null for a list with nothing in it.
func (j *JSON) List(each func(*JSON) error) error {
	if j.PeekKind() == 'n' {
		return j.Skip()
	}
	return j.Elements(each)
}

func (j *JSON) within(open, end jsontext.Kind, what string, each func(*JSON) error) error {
	token, err := j.Next()
	if err != nil {
		return j.explain(err)
	}
	if token.Kind() != open {
		return j.At(errors.New("must be " + what))
	}
	for j.PeekKind() != end {
		if err := each(j); err != nil {
			return err
		}
	}
	_, err = j.Next()
	return j.explain(err)
}

// Decode reads the next value, which may be as large as one token, into a struct. Unknown keys are passed over.
func (j *JSON) Decode(into any) error {
	j.record.start(j.UnreadBuffer())
	err := json.UnmarshalDecode(j.Decoder, into)
	j.record.stop()
	if limit, ok := errors.AsType[LimitError](err); ok {
		return fmt.Errorf("byte %d: %w", j.guard.start, limit)
	}
	j.guard.start = j.InputOffset()
	return j.explain(err)
}

// Skip passes over the next value, however large.
func (j *JSON) Skip() error {
	for depth := j.StackDepth(); ; {
		if _, err := j.Next(); err != nil || j.StackDepth() == depth {
			return j.explain(err)
		}
	}
}

// Documents calls each for every top-level value, as in JSON lines. Each must read or skip it.
func (j *JSON) Documents(each func(*JSON) error) error {
	for j.PeekKind() != 0 {
		if err := each(j); err != nil {
			return err
		}
	}
	if _, err := j.Next(); errors.Is(err, io.ErrUnexpectedEOF) || !errors.Is(err, io.EOF) {
		return j.explain(err)
	}
	return nil
}

// At adds to an error the position of the value that was read last. It returns nil for nil.
func (j *JSON) At(err error) error {
	if err == nil {
		return nil
	}
	return atPointer(j.InputOffset(), j.StackPointer(), err)
}

func atPointer(offset int64, pointer jsontext.Pointer, err error) error {
	if pointer == "" {
		return fmt.Errorf("byte %d: %w", offset, err)
	}
	return fmt.Errorf("byte %d: %s: %w", offset, wording.Clip(string(pointer), 200), err)
}

// explain words a decoder's error with its position, and without the value, which may be a secret.
func (j *JSON) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("the JSON is cut short after %d bytes", j.guard.read)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("broken JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return atPointer(wrong.ByteOffset, wrong.JSONPointer, errors.New("the value is not of the kind that belongs here"))
	}
	return err
}

// Member reads one member of the next object and skips the others.
func (j *JSON) Member(wanted string, read func() error) error {
	return j.Members(func(key string) error {
		if key == wanted {
			return read()
		}
		return j.Skip()
	})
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
