package pipeline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/bmatcuk/doublestar/v4"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/render"
	"shipgrade/grader"
	"shipgrade/grader/formats"
	"shipgrade/grader/release"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
	"shipgrade/views/reportview"
	"shipgrade/web/wire"
)

// An outcome is what report files are written from: a report, or for the gate a release.
type outcome struct {
	report  *report.Report
	release *wire.Release
}

// A reportFile is an outcome in one format, at the path that its flag gave.
type reportFile struct {
	flag, path string
	render     func(outcome) (string, error)
}

func (f *outputFlags) formats() []reportFile {
	return []reportFile{
		{"markdown", f.Markdown, func(o outcome) (string, error) { return render.Markdown(o.report), nil }},
		{"junit", f.JUnit, func(o outcome) (string, error) { return render.JUnit(o.report) }},
		{"html", f.HTML, func(o outcome) (string, error) { return reportview.ReadinessFile(o.report, render.Signature) }},
	}
}

// reportFilesOf returns every format of the command that was chosen, with or without a path.
func reportFilesOf(command *kong.Context) []reportFile {
	if command != nil && command.Selected() != nil {
		if flags, ok := command.Selected().Target.Addr().Interface().(interface{ formats() []reportFile }); ok {
			return flags.formats()
		}
	}
	return nil
}

func withPaths(files []reportFile) []reportFile {
	return slices.DeleteFunc(files, func(f reportFile) bool { return f.path == "" })
}

// writeReport tries every file, so that one which cannot be written leaves no other out of date.
func writeReport(files []reportFile, o outcome) (failures error) {
	for _, file := range files {
		text, err := file.render(o)
		if file.isStream() { // it may be the job's log
			text = render.InertText(text)
		}
		if err == nil {
			err = os.WriteFile(file.path, []byte(text), 0o644)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("--%s %s: %w", file.flag, file.path, console.WithoutPath(err)))
		}
	}
	return failures
}

// writeNotGraded makes files say Not graded. It passes over pipes and devices, which keep nothing.
func writeNotGraded(files []reportFile, why string) error {
	kept := slices.DeleteFunc(slices.Clone(files), reportFile.isStream)
	undecided := release.Explained{Decision: unfinished(why)}
	return writeReport(kept, outcome{&report.Report{Readiness: grader.Ungraded(grader.NotGraded, undecided.Summary)}, &wire.Release{Explained: undecided}})
}

func unfinished(why string) release.Decision {
	return release.Decision{Verdict: grader.NotGraded, Summary: wording.CleanName("Shipgrade did not finish: " + why)}
}

// RunWithReportFiles runs a command so that its report files hold its verdict or else Not graded,
// even if it is killed. A path that cannot be written stops it before anything is stored.
func RunWithReportFiles(c *console.Console, command *kong.Context) error {
	files := withPaths(reportFilesOf(command))
	if err := cmp.Or(checkReportFiles(files, inputNames(command)), checkNoneIsEvidence(files, command)); err != nil {
		return errors.Join(err, writeNotGradedToOwn(files, err))
	}
	err := writeNotGraded(files, "it was stopped, or is still running.")
	if err == nil {
		err = command.Run(c)
	}
	if err != nil {
		_ = writeNotGraded(files, err.Error()) // what cannot be written now could not be before, and err says so
	}
	return err
}

// InvalidateReportFiles makes the files of a command line that could not be parsed say Not graded.
func InvalidateReportFiles(parser *kong.Kong, args []string, cause error) error {
	command, _ := kong.Trace(parser, args) // it holds the command even if a later argument is wrong
	files := reportFilesOf(command)
	for i := range files {
		file := &files[i]
		file.path = os.Getenv("SHIPGRADE_" + strings.ToUpper(file.flag))
		for j, arg := range args {
			if path, ok := strings.CutPrefix(arg, "--"+file.flag+"="); ok {
				file.path = path
			} else if arg == "--"+file.flag && j+1 < len(args) {
				file.path = args[j+1]
			}
		}
	}
	return writeNotGradedToOwn(files, cause)
}

// writeNotGradedToOwn touches only what Shipgrade wrote. After bad usage any other file may be evidence,
// as in "grade --junit results.xml".
func writeNotGradedToOwn(files []reportFile, cause error) error {
	return writeNotGraded(slices.DeleteFunc(files, func(f reportFile) bool { return !f.isOwn() }), cause.Error())
}

func (f reportFile) isStream() bool {
	info, err := os.Stat(f.path)
	return strings.HasPrefix(f.path, "/dev/std") || strings.HasPrefix(f.path, "/dev/fd/") || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func (f reportFile) isOwn() bool {
	if f.isStream() {
		return false
	}
	file, err := os.Open(f.path)
	if err != nil {
		return false
	}
	defer file.Close()
	top, err := io.ReadAll(io.LimitReader(file, 256))
	return err == nil && bytes.Contains(top, []byte(render.Signature))
}

// inputNames returns the files, folders and patterns that a command is to read.
func inputNames(command *kong.Context) (names []string) {
	values := slices.Clone(command.Selected().Positional)
	for _, flag := range command.Flags() {
		if slices.Contains([]string{"recording", "noise", "production", "spec", "config"}, flag.Name) {
			values = append(values, flag.Value)
		}
	}
	for _, value := range values {
		switch given := value.Target.Interface().(type) {
		case string:
			names = append(names, given)
		case []string:
			names = append(names, given...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// checkReportFiles refuses a path that would overwrite an input, or be read as test results.
func checkReportFiles(files []reportFile, inputs []string) error {
	for i, file := range files {
		for _, other := range files[:i] {
			if samePath(file.path, other.path) && !file.isStream() {
				return fmt.Errorf("--%s and --%s name the same file", other.flag, file.flag)
			}
		}
		for _, name := range inputs {
			if covers(name, file.path, file.flag == "junit") {
				return fmt.Errorf("--%s %s names a file to write, but %s would read it; choose a path outside the evidence", file.flag, file.path, name)
			}
		}
	}
	return nil
}

// checkNoneIsEvidence keeps "grade --junit results.xml", which names no evidence, from overwriting it.
func checkNoneIsEvidence(files []reportFile, command *kong.Context) error {
	if !slices.ContainsFunc(command.Selected().Positional, func(p *kong.Positional) bool { return p.Name == "evidence" && p.Target.IsZero() }) {
		return nil
	}
	for _, file := range files {
		if file.isStream() || file.isOwn() {
			continue
		}
		if _, err := formats.Recognize(file.path, func() (io.ReadCloser, error) { return os.Open(file.path) }); err == nil {
			return fmt.Errorf("--%s %s names a file to write, but that file is evidence; name evidence without a flag", file.flag, file.path)
		}
	}
	return nil
}

// covers reports whether a name or pattern stands for a path or, if deep, for a folder above it.
func covers(name, path string, deep bool) bool {
	for path = absolute(path); ; path = filepath.Dir(path) {
		if matches, _ := doublestar.PathMatch(absolute(name), path); matches || samePath(name, path) {
			return true
		}
		if !deep || path == filepath.Dir(path) {
			return false
		}
	}
}

func samePath(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return absolute(a) == absolute(b) || err == nil && other == nil && os.SameFile(first, second)
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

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
