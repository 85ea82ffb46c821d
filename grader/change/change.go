package change

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"shipgrade/grader/linemap"
	"shipgrade/grader/wording"
)

// MaxDiffBytes bounds a diff, which is held in memory.
const MaxDiffBytes = 256 << 20

// maxSpan bounds the lines of all files together, each counted up to its last changed one.
const maxSpan = 200_000_000

// A Change holds the files that have new or altered lines, by their paths in the repository.
type Change struct {
	Files map[string]*File
	// Unlined holds the changed files whose lines are not given, so that any of them may be new: those
	// that the diff calls binary, as an attribute or UTF-16 makes it, and those that git does not track yet.
	Unlined map[string]bool
	// Commit is what was checked out, if the change came from git.
	Commit string
}

// File is one changed file. Its lines are numbered as they are after the change.
type File struct {
	// Lines are the changed lines, and Code those of them that are more than space or a comment.
	Lines, Code linemap.Set
	// Shown is as much of the new text as the diff shows, and Whole is whether that is all of it.
	Shown string
	Whole bool
	// unplaced is whether some hunk does not show what declaration it lies in.
	unplaced bool
}

var (
	gitHeader    = regexp.MustCompile(`(?m)^diff --git (.*)`)
	combinedDiff = regexp.MustCompile(`(?m)^diff --(?:cc|combined) `)
	errorLine    = regexp.MustCompile(`line \d+`)
)

func newChange() *Change { return &Change{Files: map[string]*File{}, Unlined: map[string]bool{}} }

// Parse reads a unified diff. An empty text is a change of nothing.
func Parse(diff []byte) (*Change, error) {
	diff = bytes.ReplaceAll(diff, []byte("\r\n"), []byte("\n"))
	if err := checkHeaders(diff); err != nil {
		return nil, err
	}
	files, _, err := gitdiff.Parse(bytes.NewReader(diff))
	if err != nil { // its message may quote the source
		return nil, errors.New(strings.TrimPrefix(errorLine.FindString(err.Error())+": the diff is broken or cut short", ": "))
	}
	if len(files) == 0 && len(diff) > 0 {
		return nil, errors.New("it is no unified diff; make one with git diff --no-color BASE...HEAD")
	}
	c, span, fromGit := newChange(), 0, gitHeader.Match(diff)
	for _, f := range files {
		name := path.Clean(f.NewName)
		if !fromGit { // only git's headers lose their prefix by themselves
			name = strings.TrimPrefix(name, "b/")
		}
		file, err := readFile(f, languageOf(name))
		span += 8 * len(file.Lines)
		switch {
		case err != nil:
			return nil, err
		case span > maxSpan:
			return nil, errors.New("the changed files may have at most 200,000,000 lines")
		case c.Files[name] != nil:
			return nil, fmt.Errorf("it changes %s twice, as a series of patches does; make one diff with git diff BASE...HEAD", wording.CleanName(name))
		case len(file.Lines) > 0:
			c.Files[name] = file
		case f.IsBinary && !f.IsDelete:
			c.Unlined[name] = true
		}
	}
	return c, nil
}

// checkHeaders refuses the diffs that would be read as other lines or paths than they mean.
func checkHeaders(diff []byte) error {
	if bytes.Contains(diff, []byte("diff --c")) && combinedDiff.Match(diff) {
		return errors.New("it is a combined diff of a merge; make a plain one with git diff BASE...HEAD")
	}
	if header := gitHeader.FindSubmatch(diff); header != nil {
		if names, half := header[1], len(header[1])/2; half > 0 && bytes.Equal(names[:half], names[half+1:]) {
			return errors.New("its paths have no a/ and b/ before them; make it with git diff --src-prefix=a/ --dst-prefix=b/")
		}
	}
	return nil
}

func readFile(f *gitdiff.File, lang *language) (*File, error) {
	file := &File{Whole: f.IsNew}
	var shown strings.Builder
	for _, hunk := range f.TextFragments {
		if hunk.NewPosition < 0 || hunk.NewPosition > linemap.MaxLine-hunk.NewLines {
			return file, errors.New("a changed file may have at most 2,000,000 lines")
		}
		file.unplaced = file.unplaced || hunk.NewPosition > 1 && hunk.Comment == ""
		shown.WriteString(hunk.Comment + "\n")
		number, text := int(hunk.NewPosition), lineReader{language: lang}
		lastClose := -1
		for i, line := range hunk.Lines {
			if line.New() && strings.Contains(line.Line, "*/") {
				lastClose = i
			}
		}
		for i, line := range hunk.Lines {
			if !line.New() {
				continue
			}
			shown.WriteString(line.Line)
			isCode := text.holdsCode(line.Line)
			text.inComment = text.inComment && i < lastClose // an opening that nothing closes may be a string's
			if line.Op == gitdiff.OpAdd {
				file.Lines.Add(number)
				if isCode {
					file.Code.Add(number)
				}
			}
			number++
		}
	}
	file.Shown = shown.String()
	return file, nil
}

// WholeFile returns a file of which every line is new.
func WholeFile(name, text string) (*File, error) {
	hunk := &gitdiff.TextFragment{NewPosition: 1}
	for line := range strings.Lines(text) {
		hunk.Lines, hunk.NewLines = append(hunk.Lines, gitdiff.Line{Op: gitdiff.OpAdd, Line: line}), hunk.NewLines+1
	}
	return readFile(&gitdiff.File{IsNew: true, TextFragments: []*gitdiff.TextFragment{hunk}}, languageOf(name))
}

// Paths lists the changed files in order.
func (c *Change) Paths() []string { return slices.Sorted(maps.Keys(c.Files)) }

// Under returns the change of a diff whose paths start from a folder of the repository.
func (c *Change) Under(folder string) *Change {
	moved := newChange()
	moved.Commit = c.Commit
	for name := range c.Unlined {
		moved.Unlined[path.Join(folder, name)] = true
	}
	for name, f := range c.Files {
		moved.Files[path.Join(folder, name)] = f
	}
	return moved
}
