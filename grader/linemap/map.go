package linemap

import (
	"cmp"
	"errors"
)

// Limits on one Map. The lines are counted up to the last that each file names.
const (
	maxFiles = 200_000
	maxLines = 200_000_000
)

// ErrTooLarge is the error for a Map past its limits.
var ErrTooLarge = errors.New("code coverage may span at most 200,000 files and 200,000,000 lines")

// A Map holds files by their paths.
type Map struct {
	// OfChange is whether a change was given, and Commit names what its lines are numbered by, if that is known.
	OfChange bool             `json:"of_change,omitzero"`
	Commit   string           `json:"commit,omitempty"`
	Files    map[string]*File `json:"files"`
	lines    int
}

// Absence is why no report has a changed source file. The zero value is a file that some report has.
type Absence string

// The absences.
const (
	// NotLoaded is a file that a report could have had.
	NotLoaded Absence = "not_loaded"
	// OutOfReach is one of another language or folder than the reports are about.
	OutOfReach Absence = "out_of_reach"
)

// File is the lines of one file.
type File struct {
	Executable Set `json:"executable,omitempty"`
	Covered    Set `json:"covered,omitempty"`
	// Changed is the changed lines that hold code.
	Changed Set     `json:"changed,omitempty"`
	Absent  Absence `json:"absent,omitempty"`
}

// Mark records that a line can run, and whether it did.
func (f *File) Mark(line int, ran bool) {
	f.Executable.Add(line)
	if ran {
		f.Covered.Add(line)
	}
}

func (f *File) span() int { return 8 * max(len(f.Executable), len(f.Covered), len(f.Changed)) }

// Add merges a copy of a file into the one of its path. A file that any report has is not absent.
func (m *Map) Add(path string, more *File) error {
	if m.Files == nil {
		m.Files = map[string]*File{}
	}
	f := m.Files[path]
	if f == nil {
		f = &File{Absent: more.Absent}
		m.Files[path] = f
	}
	before := f.span()
	f.Executable.Unite(more.Executable)
	f.Covered.Unite(more.Covered)
	f.Changed.Unite(more.Changed)
	if f.Absent != "" && more.Absent != OutOfReach {
		f.Absent = more.Absent
	}
	m.lines += f.span() - before
	if len(m.Files) > maxFiles || m.lines > maxLines {
		return ErrTooLarge
	}
	return nil
}

// Unite adds another map. It refuses one that no collector made, so that one may come from outside.
func (m *Map) Unite(more *Map) error {
	m.OfChange, m.Commit = m.OfChange || more.OfChange, cmp.Or(m.Commit, more.Commit)
	for path, f := range more.Files {
		if path == "" || f == nil || f.span() > MaxLine+8 || f.Absent != "" && f.Absent != NotLoaded && f.Absent != OutOfReach {
			return errors.New("each file needs a path, at most 2,000,000 lines, and for absent either not_loaded or out_of_reach")
		}
		if err := m.Add(path, f); err != nil {
			return err
		}
	}
	return nil
}
