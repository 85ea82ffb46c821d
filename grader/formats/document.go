package formats

import (
	"errors"
	"io"
	"regexp"
)

// ErrOpenAPI is the error for an OpenAPI document that was given as evidence.
var ErrOpenAPI = errors.New("it is an OpenAPI document, not evidence; give it with --spec")

const openAPIKey = "openapi"

var openAPIInYAML = regexp.MustCompile(`(?m)^["']?openapi["']? *: *["']?3`)

// ReadWhole returns the text of a file that cannot be streamed, decompressed and decoded.
func ReadWhole(open Opener, limit int64) ([]byte, error) {
	f := &File{open: open, limits: standardLimits()}
	text, err := f.text()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	return io.ReadAll(&counter{r: text, limit: limit})
}
