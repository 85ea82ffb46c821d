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
	limits limits
}

func newJSONTokens(text io.Reader, l limits) *jsonTokens {
	guard := &tokenGuard{r: text, limit: l.tokenBytes}
	return &jsonTokens{jsontext.NewDecoder(guard, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), guard, l}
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
