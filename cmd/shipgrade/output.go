package main

import (
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"golang.org/x/term"

	"shipgrade/grader/fields"
	"shipgrade/grader/report"
)

// outputFlags say how a report is printed, and which files it is written to.
type outputFlags struct {
	JSON     bool   `help:"Print the whole report as JSON."`
	Markdown string `help:"Write a short summary for a job's page or a pull request comment." placeholder:"FILE"`
	JUnit    string `name:"junit" help:"Write JUnit XML with one case for each family. It fails unless the verdict is Ready." placeholder:"FILE"`
	HTML     string `help:"Write the Readiness tab as one self-contained page." placeholder:"FILE"`
}

// show prints a report, writes its files and makes its verdict the exit code.
func (f *outputFlags) show(c *console, r *report.Report) error {
	c.exit = exitCode(r.Readiness.Verdict)
	if err := printResult(c, f.JSON, r, scorecard); err != nil {
		return err
	}
	return writeReport(withPaths(f.formats()), r)
}

// printResult writes a command's result to standard output, as JSON or in words.
func printResult[T any](c *console, asJSON bool, result T, inWords func(result T, colour bool) string) (err error) {
	var text string
	if !asJSON {
		text = inWords(result, wantsColour(c.stdout))
	} else if text, err = fields.EncodeJSON(result); err != nil {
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

func newTable(c *console, header string) *tabwriter.Writer {
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	return table
}
