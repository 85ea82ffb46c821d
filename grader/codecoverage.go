package grader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shipgrade/grader/exact"
	"shipgrade/grader/linemap"
	"shipgrade/grader/wording"
)

// The checks of Code coverage. A finding's endpoint is its file.
const (
	CheckLinesNotCovered = "lines_not_covered"
	CheckFileNotMeasured = "file_not_measured"
)

// Bounds on what is kept of a report's files, and on the ranges that a finding names.
const (
	maxCoveredFiles = 500
	maxRanges       = 50
)

// LineDetails is what Code coverage knows beside its rate.
type LineDetails struct {
	// OfChange is whether the rate is that of a change. Commit is what its lines are numbered by, if known.
	OfChange bool   `json:"of_change,omitzero"`
	Commit   string `json:"commit,omitempty"`
	// Project is all the lines that the reports have, changed or not.
	Project Part `json:"project"`
	// Files are the first of those that the rate counts or misses, the worst first.
	Files []FileLines `json:"files,omitempty" validate:"dive"`
}

// FileLines is one file's share of the rate, with its first uncovered ranges.
type FileLines struct {
	Path        string          `json:"path"`
	Covered     int64           `json:"covered" validate:"gte=0,ltefield=Total"`
	Total       int64           `json:"total" validate:"gte=0,lte=1000000000000"`
	NotMeasured bool            `json:"not_measured,omitzero"`
	Uncovered   []linemap.Range `json:"uncovered,omitempty"`
	MoreRanges  int64           `json:"more_ranges,omitzero"`
}

func (d *LineDetails) clean() {
	d.Commit, d.Project.Name = commitHash.FindString(d.Commit), ""
	d.Files = d.Files[:min(len(d.Files), maxCoveredFiles)]
	cleanRows(&d.Files, func(f *FileLines) []*string {
		f.Uncovered = f.Uncovered[:min(len(f.Uncovered), maxRanges)]
		return []*string{&f.Path}
	})
}

// OfChange reports whether a family was measured on the changed lines alone.
func (m *Measurements) OfChange(family Family) bool {
	rate := m.Rate(family)
	return rate != nil && rate.Lines != nil && rate.Lines.OfChange
}

// CodeCoverageOf returns the measurement of some lines: of those that changed, or with no change of all.
func CodeCoverageOf(m *linemap.Map) *Rate {
	lines := &LineDetails{OfChange: m.OfChange, Commit: m.Commit}
	r := &Rate{Findings: []Finding{}, Details: Details{Lines: lines}}
	var outOfReach int64
	for _, path := range slices.Sorted(maps.Keys(m.Files)) {
		f := m.Files[path]
		lines.Project.Passed += f.Executable.Within(f.Covered).Count()
		lines.Project.Total += f.Executable.Count()
		if f.Absent == linemap.OutOfReach {
			outOfReach++
		} else {
			r.addFile(path, f)
		}
	}
	slices.SortStableFunc(lines.Files, func(a, b FileLines) int { return cmp.Compare(b.Total-b.Covered, a.Total-a.Covered) })
	if outOfReach > 0 {
		r.LeftOut = []LeftOut{{"changed source files of another language or folder than the reports are about", outOfReach}}
	}
	switch {
	case r.Total > 0:
	case m.OfChange && lines.Project.Total > 0:
		r.Cause = NothingToCover
	default:
		r.Cause = NoLines
	}
	if !m.OfChange {
		r.Notes = []string{"No change was given, so every line counts. With --base or --diff, only the changed ones do."}
	}
	return r
}

func (r *Rate) addFile(path string, f *linemap.File) {
	counted := f.Executable
	if f.Absent != "" {
		counted = f.Changed
	} else if r.Lines.OfChange {
		counted = counted.Within(f.Changed)
	}
	missed := counted.Without(f.Covered)
	row := FileLines{Path: path, Total: counted.Count(), Covered: counted.Count() - missed.Count(), NotMeasured: f.Absent != ""}
	if row.Total == 0 {
		return
	}
	for lines := range missed.Ranges() {
		if len(row.Uncovered) < maxRanges {
			row.Uncovered = append(row.Uncovered, lines)
		} else {
			row.MoreRanges++
		}
	}
	r.Lines.Files = append(r.Lines.Files, row)
	if !row.NotMeasured {
		r.Passed, r.Total = r.Passed+row.Covered, r.Total+row.Total
	}
	if row.Covered < row.Total {
		r.Findings = append(r.Findings, row.finding())
	}
}

// uncoveredLead starts the detail of a finding, and is followed by its ranges.
const uncoveredLead = "Lines that no test ran: "

func (f *FileLines) finding() Finding {
	found := Finding{Check: CheckLinesNotCovered, Endpoint: f.Path, Count: f.Total - f.Covered, File: f.Path, Line: f.Uncovered[0][0]}
	if f.NotMeasured {
		found.Check, found.Detail = CheckFileNotMeasured, "No coverage report has this file, so no test loaded it.\nTest it, or list it in collection.ignored_files."
		return found
	}
	ranges := make([]string, len(f.Uncovered))
	for i, lines := range f.Uncovered {
		ranges[i] = lines.String()
	}
	if f.MoreRanges > 0 {
		ranges = append(ranges, "and "+wording.Plural(f.MoreRanges, "more range"))
	}
	found.Detail = uncoveredLead + strings.Join(ranges, ", ")
	return found
}

// UncoveredRanges returns the ranges that a finding of lines_not_covered lists in its detail.
func (f *Finding) UncoveredRanges() (ranges []linemap.Range) {
	list, listed := strings.CutPrefix(f.Detail, uncoveredLead)
	for text := range strings.SplitSeq(list, ", ") {
		var lines linemap.Range
		if n, _ := fmt.Sscanf(text, "%d-%d", &lines[0], &lines[1]); n > 0 && listed && f.Check == CheckLinesNotCovered {
			ranges = append(ranges, linemap.Range{lines[0], max(lines[0], lines[1])})
		}
	}
	return ranges
}

// projectPercent returns the coverage of the whole project, or nil if the tally has none.
func (t *Tally) projectPercent() *float64 {
	if t == nil || t.Project.Total == 0 {
		return nil
	}
	return new(exact.CutPercent(t.Project.Passed, t.Project.Total))
}

// withProject sets the whole project's coverage, and its base's, beside a measure.
func (in *Input) withProject(measured string, t *Tally, letter Letter) string {
	now, base := t.projectPercent(), cmp.Or(in.History.Base, &Base{}).Project
	if now == nil {
		return measured
	}
	against := ""
	if base != nil {
		against = " (base " + wording.Number(*base) + "%)"
	}
	switch project := wording.Number(*now) + "%" + against; {
	case !letter.Graded():
		return measured + " The whole project is at " + project + "."
	case t.OfChange:
		return strings.Replace(measured, "% of lines", "% of changed lines", 1) + "; whole project " + project
	}
	return strings.Replace(measured, "% of lines", "% of all lines", 1) + against
}
