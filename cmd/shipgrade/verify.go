package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/release"
	"shipgrade/grader/wording"
)

const (
	maxBundleBytes = 1 << 30
	// listedDifferences is how many the terminal names; --json lists all.
	listedDifferences = 40
)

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

func (v *verifyCommand) Run(c *console) error {
	bundle, content, err := readBundle(v.Bundle)
	if err != nil {
		return fmt.Errorf("%s: %w", v.Bundle, withoutPath(err))
	}
	differences := append(bundle.Verify(version()), bundle.Edits(content)...)
	if len(differences) > 0 {
		c.exit = exitNotReady
	}
	return printResult(c, v.JSON, verification{len(differences) == 0, bundle.Decision.Verdict, differences},
		func(found verification, colour bool) string {
			return verificationText(bundle, found.Differences, colour)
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

func verificationText(b *release.Bundle, differences []release.Difference, colour bool) string {
	p := &printer{colour: colour}
	states := wording.CleanName(fmt.Sprintf("%s %s was %s on %s", b.Service, b.Build.Build, b.Decision.Label(), wording.Timestamp(b.CreatedAt)))
	if len(differences) == 0 {
		p.linef("%s\n%s, and grading its %s again gives the same.", p.paint(bold, "The bundle agrees with itself"), states, wording.Plural(len(b.Decision.Results), "result"))
		return p.String()
	}
	p.linef("%s\nIt says that %s, but grading it again gives %s:\n", p.paint(red, "The bundle does not agree with itself"), states, wording.Plural(len(differences), "difference"))
	for _, d := range differences[:min(len(differences), listedDifferences)] {
		p.linef("  %s\n    stated:       %s\n    graded again: %s", wording.CleanName(d.Path), wording.CleanName(d.Stated), wording.CleanName(d.Graded))
	}
	if more := len(differences) - listedDifferences; more > 0 {
		p.linef("  and %d more", more)
	}
	return p.String()
}
