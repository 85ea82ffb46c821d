package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/render"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
)

const maxBundleBytes = 1 << 30

type verifyCommand struct {
	Bundle string `arg:"" help:"A file that gate --bundle wrote, or a download from a release page."`
	JSON   bool   `help:"Print the outcome as JSON."`
}

// verification is what --json prints.
type verification struct {
	Agrees      bool                 `json:"agrees"`
	Verdict     grader.Verdict       `json:"verdict"` // as the bundle states it
	Differences []release.Difference `json:"differences"`
}

func (v *verifyCommand) Run(c *console.Console) error {
	bundle, content, err := readBundle(v.Bundle)
	if err != nil {
		return fmt.Errorf("%s: %w", v.Bundle, console.WithoutPath(err))
	}
	differences := append(bundle.Verify(c.Version), bundle.Edits(content)...)
	if len(differences) > 0 {
		c.Exit = console.ExitNotReady
	}
	return console.PrintResult(c, v.JSON, verification{len(differences) == 0, bundle.Decision.Verdict, differences},
		func(found verification, colour bool) string {
			return render.VerificationText(bundle, found.Differences, colour)
		})
}

// readBundle also returns the file's text, in UTF-8.
func readBundle(path string) (*release.Bundle, []byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxBundleBytes {
		return nil, nil, errors.New("a bundle may be at most " + humanize.IBytes(maxBundleBytes))
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxBundleBytes), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, nil, err
	}
	var bundle release.Bundle
	if err := fields.DecodeJSON(bytes.NewReader(text), &bundle); err != nil {
		return nil, nil, err
	}
	return &bundle, text, bundle.Readable()
}
