package formats

import (
	"io"

	"github.com/go-json-experiment/json"

	"shipgrade/grader/fields"
)

// ReadWhole returns the text of a file that cannot be streamed, decompressed and decoded.
func ReadWhole(open Opener, limit int64) ([]byte, error) { return anyFile(open).whole(limit) }

// anyFile is a file whose kind the caller knows.
func anyFile(open Opener) *File { return &File{open: open, limits: standardLimits()} }

func (f *File) whole(limit int64) ([]byte, error) {
	text, err := f.text()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	return io.ReadAll(&counter{r: text, limit: limit})
}

// decodeStrictly reads a file in one of Shipgrade's own formats, where a misspelt key would drop evidence.
func decodeStrictly[T any](f *File, into *T, options ...json.Options) error {
	text, err := f.text()
	if err != nil {
		return err
	}
	defer text.Close()
	return fields.DecodeJSON(&counter{r: text, limit: f.limits.measurementsBytes}, into, options...)
}
