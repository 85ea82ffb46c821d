package pipeline

import (
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/render"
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
func (f *outputFlags) show(c *console.Console, r *report.Report) error {
	c.Exit = console.ExitCode(r.Readiness.Verdict)
	if err := console.PrintResult(c, f.JSON, r, render.ReportText); err != nil {
		return err
	}
	return writeReport(withPaths(f.formats()), outcome{report: r})
}
