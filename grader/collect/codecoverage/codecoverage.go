package codecoverage

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"shipgrade/grader"
	"shipgrade/grader/change"
	"shipgrade/grader/collect"
	"shipgrade/grader/evidence"
	"shipgrade/grader/linemap"
)

// Collector merges the run's coverage reports by line.
type Collector struct {
	run *collect.Run
	// change is nil if none was given. It and repository are loaded for the first report.
	change     *change.Change
	repository *repository
	lines      linemap.Map
	files      []*reportFile
	supplied   bool
	// languages holds those of the reported files.
	languages map[string]bool
	// matched is whether any reported file is the repository's, and inWorkDir whether one lies where the tools ran.
	matched, inWorkDir bool
	tied               collect.NameList
}

// A reportFile is a file of one or more reports.
type reportFile struct {
	name string
	// example is one of its paths, or "" if it has none.
	example string
	// counts is whether it has a file that is not ignored.
	matched, counts bool
}

// New returns the collector of Code coverage.
func New(r *collect.Run) *Collector { return &Collector{run: r, languages: map[string]bool{}} }

// Listen implements collect.Collector.
func (c *Collector) Listen(source *collect.Source) {
	if source.Role != collect.ThisRun {
		return
	}
	source.Sink.Measurements.Listen(func(m *grader.Measurements) error {
		c.supplied = c.supplied || m.CodeCoverage != nil
		return nil
	})
	file := &reportFile{name: source.Name}
	source.Sink.CoverageReports.Listen(func(report *evidence.CoverageReport) error {
		if !source.Feeds(grader.CodeCoverage) {
			source.MarkFed(grader.CodeCoverage)
			c.files = append(c.files, file)
		}
		if err := c.load(); err != nil {
			return err
		}
		return c.add(report, file)
	})
}

func (c *Collector) load() (err error) {
	if c.repository != nil {
		return nil
	}
	if c.change, err = c.run.LoadChange(); err != nil {
		return err
	}
	paths, complete := c.run.Checkout.Files()
	if c.change != nil {
		paths = append(paths, c.change.Paths()...)
		c.lines.OfChange, c.lines.Commit = true, c.change.Commit
	}
	c.repository = newRepository(paths, complete, c.run.Checkout.Folder("."))
	return nil
}

func (c *Collector) add(report *evidence.CoverageReport, file *reportFile) error {
	paths, tied := c.repository.match(report, c.run.Checkout.Folder(path.Dir(file.name)))
	for _, written := range tied {
		c.tied.Add(written)
	}
	for written, lines := range report.Lines.Files {
		name, matched := paths[written]
		if matched {
			file.matched, c.matched, c.inWorkDir = true, true, c.inWorkDir || strings.HasPrefix(name, c.repository.workDir)
		} else if name = path.Clean(written); c.repository.has[name] {
			name += " (another file)" // or its lines would be taken for those of the repository's
		}
		file.example, c.languages[change.Language(name)] = min(cmp.Or(file.example, written), written), true
		if c.run.Config.Collection.IgnoresFile(name) {
			continue
		}
		file.counts = true
		if err := c.lines.Add(name, lines); err != nil {
			return err
		}
	}
	return nil
}

// Measure implements collect.Collector.
func (c *Collector) Measure(notices *collect.Notices) (*grader.Measurements, error) {
	if len(c.files) == 0 {
		return nil, nil
	}
	if c.supplied {
		return nil, collect.InFile(c.files[0].name, errors.New("measurements of code_coverage cannot be merged with a coverage report by line; give one or the other"))
	}
	if err := cmp.Or(c.checkFiles(notices), c.addUnlined(), c.addChange()); err != nil {
		return nil, err
	}
	notices.AddAbout(c.tied, "In the coverage reports, %s could be any of several in the repository, and matched none: %s.")
	if c.change != nil && len(c.change.Files) == 0 {
		notices.Add("The change adds no line to any file.")
	}
	if c.run.KeepLines {
		c.run.Lines = &c.lines
	}
	return &grader.Measurements{CodeCoverage: grader.CodeCoverageOf(&c.lines)}, nil
}

// checkFiles refuses a report that is about other code.
func (c *Collector) checkFiles(notices *collect.Notices) error {
	empty := !slices.ContainsFunc(c.files, func(f *reportFile) bool { return f.example != "" })
	for _, file := range c.files {
		switch {
		case empty && c.change != nil:
			return collect.InFile(file.name, errors.New("the coverage report names no file"))
		case file.example == "":
			notices.AddFor(file.name, "The coverage report names no file.")
		case file.matched || !file.counts || !c.repository.complete && c.change == nil:
		case !c.repository.complete:
			notices.AddFor(file.name, "The coverage report has none of the changed files. With no checkout, nothing shows that it is about this repository.")
		default:
			return collect.InFile(file.name, fmt.Errorf("the coverage report matches no file of the repository: it has paths such as %s, which fit none or several. "+
				"Run this in the checkout that was tested, with the report where its tool wrote it, or list its paths in collection.ignored_files", collect.Printable(file.example)))
		}
	}
	return nil
}

// addUnlined takes all the lines of such a file for changed, if a report has it and it is the project's own source.
func (c *Collector) addUnlined() error {
	if c.change == nil {
		return nil
	}
	for name := range c.change.Unlined {
		if c.lines.Files[name] == nil {
			continue
		}
		text, read := c.run.Checkout.Text(name)
		whole, err := change.WholeFile(name, text)
		if err != nil {
			return collect.InFile(name, err)
		}
		if whole.NeedsTests(name, func() (string, bool) { return text, read }) {
			c.change.Files[name] = whole
		}
	}
	return nil
}

func (c *Collector) addChange() error {
	if c.change == nil {
		return nil
	}
	for name, changed := range c.change.Files {
		file := linemap.File{Changed: changed.Code}
		if c.lines.Files[name] == nil {
			if c.run.Config.Collection.IgnoresFile(name) || !changed.NeedsTests(name, func() (string, bool) { return c.run.Checkout.Text(name) }) {
				continue
			}
			file.Absent = c.absence(name)
		}
		if err := c.lines.Add(name, &file); err != nil {
			return err
		}
	}
	return nil
}

// absence leaves to another job the files of another language or of another folder than the tests ran in.
// Reports that matched nothing have not shown that they are about this repository, so they excuse no file.
func (c *Collector) absence(name string) linemap.Absence {
	if c.matched && (!c.languages[change.Language(name)] || c.inWorkDir && !strings.HasPrefix(name, c.repository.workDir)) {
		return linemap.OutOfReach
	}
	return linemap.NotLoaded
}
