package formats

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"shipgrade/grader/wording"
)

// members calls each with every key of the object that comes next. Each must read or skip the value.
func (j *jsonTokens) members(each func(key string) error) error {
	return j.within('{', '}', "an object", func() error {
		key, err := j.next()
		if err != nil {
			return j.explain(err)
		}
		return each(key.String())
	})
}

// elements calls each for every element of the array that comes next. Each must read or skip it.
func (j *jsonTokens) elements(each func() error) error { return j.within('[', ']', "a list", each) }

// list is elements, but takes null for a list with nothing in it.
func (j *jsonTokens) list(each func() error) error {
	if j.PeekKind() == 'n' {
		return j.skip()
	}
	return j.elements(each)
}

func (j *jsonTokens) within(open, end jsontext.Kind, what string, each func() error) error {
	token, err := j.next()
	if err != nil {
		return j.explain(err)
	}
	if token.Kind() != open {
		return j.at(errors.New("must be " + what))
	}
	for j.PeekKind() != end {
		if err := each(); err != nil {
			return err
		}
	}
	_, err = j.next()
	return j.explain(err)
}

// decode reads the next value, which may be as large as one token, into a struct. Unknown keys are passed over.
func (j *jsonTokens) decode(into any) error {
	j.record.start(j.UnreadBuffer())
	err := json.UnmarshalDecode(j.Decoder, into)
	j.record.stop()
	if limit, ok := errors.AsType[limitError](err); ok {
		return fmt.Errorf("byte %d: %w", j.guard.start, limit)
	}
	j.guard.start = j.InputOffset()
	return j.explain(err)
}

// skip passes over the next value, however large.
func (j *jsonTokens) skip() error {
	for depth := j.StackDepth(); ; {
		if _, err := j.next(); err != nil || j.StackDepth() == depth {
			return j.explain(err)
		}
	}
}

// documents calls each for every top-level value, as in JSON lines. Each must read or skip it.
func (j *jsonTokens) documents(each func() error) error {
	for j.PeekKind() != 0 {
		if err := each(); err != nil {
			return err
		}
	}
	if _, err := j.next(); errors.Is(err, io.ErrUnexpectedEOF) || !errors.Is(err, io.EOF) {
		return j.explain(err)
	}
	return nil
}

// at names the position of the value that was read last.
func (j *jsonTokens) at(err error) error { return atPointer(j.InputOffset(), j.StackPointer(), err) }

func atPointer(offset int64, pointer jsontext.Pointer, err error) error {
	if pointer == "" {
		return fmt.Errorf("byte %d: %w", offset, err)
	}
	return fmt.Errorf("byte %d: %s: %w", offset, wording.Clip(string(pointer), 200), err)
}

// explain words a decoder's error with its position, and without the value, which may be a secret.
func (j *jsonTokens) explain(err error) error {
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

// only reads one member of the next object and skips the others.
func (j *jsonTokens) only(wanted string, read func() error) error {
	return j.members(func(key string) error {
		if key == wanted {
			return read()
		}
		return j.skip()
	})
}
