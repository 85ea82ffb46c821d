package scan

import (
	"io"
	"io/fs"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shipgrade/grader/fields"
)

// Opener gives a file's bytes from the start, each time it is called.
type Opener = func() (io.ReadCloser, error)

// Source is a file to be read, any number of times.
type Source struct {
	Open   Opener
	Limits Limits
	// Folder holds the files that it may name; nil if there is none.
	Folder fs.FS
}

// NewSource returns a file that is read within the default limits.
func NewSource(open Opener) *Source { return &Source{Open: open, Limits: DefaultLimits()} }

// WithText opens the file's text for the time that read takes.
func (f *Source) WithText(read func(*Text) error) error {
	raw, err := f.Open()
	if err != nil {
		return err
	}
	defer raw.Close()
	plain, err := Decompressed(raw, f.Limits)
	if err != nil {
		return err
	}
	t := &Text{}
	t.Reader = transform.NewReader(plain, unicode.BOMOverride(&t.fallback))
	return read(t)
}

// ReadAll returns the text of a file that cannot be streamed.
func (f *Source) ReadAll(limit int64) (content []byte, err error) {
	err = f.WithText(func(t *Text) error {
		content, err = ReadLimited(t, limit)
		return err
	})
	return content, err
}

// DecodeStrict reads a file in one of Shipgrade's own formats, where a misspelt key would drop evidence.
func DecodeStrict[T any](f *Source, into *T, options ...json.Options) error {
	return f.WithText(func(t *Text) error {
		return fields.DecodeJSON(&limitedReader{r: t, limit: f.Limits.DocumentBytes}, into, options...)
	})
}
