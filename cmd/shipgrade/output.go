package main

import (
	"io"
	"os"

	"golang.org/x/term"

	"shipgrade/grader"
	"shipgrade/grader/fields"
)

// outputFlags say how a report is printed.
type outputFlags struct {
	JSON bool `help:"Print the whole report as JSON."`
}

// show prints a report and makes its verdict the exit code.
func (f *outputFlags) show(c *console, r *grader.Report) (err error) {
	c.exit = exitCode(r.Readiness.Verdict)
	var text string
	if !f.JSON {
		text = scorecard(r, wantsColour(c.stdout))
	} else if text, err = fields.EncodeJSON(r); err != nil {
		return err
	}
	_, err = io.WriteString(c.stdout, text)
	return err
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func wantsColour(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
