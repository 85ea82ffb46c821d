package collect

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"shipgrade/grader"
)

// maxCheckoutEntries bounds the search for a file of which a tool gave only the end of the path.
const maxCheckoutEntries = 200_000

// A Checkout is the source that was tested. It turns the paths that tools write into the
// repository's own. A nil one knows no file.
type Checkout struct {
	// FS starts at the top of the repository, and WorkDir is the folder in it where the tools ran.
	FS      fs.FS
	WorkDir string
	// hasChange is whether it has every changed file, which shows that it is the repository where .git is left out.
	hasChange bool
	located   map[string]string
	// byName holds the paths of the files of each name. It is nil until it is needed.
	byName map[string][]string
}

// Locate returns a file's path from the top of the repository, or else as it was written.
func (c *Checkout) Locate(written string) string {
	if c == nil || written == "" {
		return written
	}
	if c.located == nil {
		c.located = map[string]string{}
	}
	if _, known := c.located[written]; !known {
		c.located[written] = c.find(written)
	}
	return c.located[written]
}

// FromWorkDir is Locate, but gives a file in the working directory its path from there.
func (c *Checkout) FromWorkDir(written string) string {
	if c == nil {
		return written
	}
	return strings.TrimPrefix(c.Locate(written), c.WorkDir+"/")
}

// find takes a path as it is or, as Java's are and a subproject's, for the end of one. Failing that, it
// drops the start, which may be another machine's or a Go module's, until the rest is a file.
func (c *Checkout) find(written string) string {
	whole := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	for rest, more := whole, true; more; _, rest, more = strings.Cut(rest, "/") {
		for _, name := range []string{path.Join(c.WorkDir, rest), rest} {
			if info, err := fs.Stat(c.FS, name); err == nil && !info.IsDir() {
				return name
			}
		}
		if rest != whole || path.IsAbs(whole) {
			continue
		}
		ending := slices.DeleteFunc(slices.Clone(c.named(path.Base(whole))), func(name string) bool { return !strings.HasSuffix(name, "/"+whole) })
		if len(ending) == 1 {
			return ending[0]
		} else if len(ending) > 1 {
			break
		}
	}
	return written
}

func (c *Checkout) named(base string) []string {
	if c.byName == nil {
		c.byName = map[string][]string{}
		names, _ := c.filesUnder(c.WorkDir)
		for _, name := range names {
			c.byName[path.Base(name)] = append(c.byName[path.Base(name)], name)
		}
	}
	return c.byName[base]
}

// filesUnder lists all of a folder's files or none, since a part could make one of two look like the only one.
func (c *Checkout) filesUnder(top string) (names []string, complete bool) {
	if _, err := fs.Stat(c.FS, ".git"); err != nil && !c.hasChange {
		return nil, false // outside a repository, the folder may be a whole disk
	}
	entries := 0
	_ = fs.WalkDir(c.FS, top, func(name string, entry fs.DirEntry, _ error) error {
		entries++
		switch {
		case entries > maxCheckoutEntries:
			names = nil
			return fs.SkipAll
		case entry == nil: // the folder cannot be read
		case !entry.IsDir():
			names = append(names, name)
		case name != top && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		}
		return nil
	})
	return names, entries <= maxCheckoutEntries
}

func (c *Checkout) locateFindings(m *grader.Measurements) {
	for _, info := range grader.Families() {
		if info.Family == grader.CodeCoverage { // whose paths are matched report by report
			continue
		}
		findings := m.Findings(info.Family)
		for i := range findings {
			findings[i].File = c.Locate(findings[i].File)
		}
	}
}

// Has reports whether there is a regular file at a path from the top of the repository.
func (c *Checkout) Has(name string) bool {
	_, has := c.size(name)
	return has
}

func (c *Checkout) size(name string) (int64, bool) {
	if c == nil {
		return 0, false
	}
	info, err := fs.Stat(c.FS, name)
	if err != nil {
		return 0, false
	}
	return info.Size(), info.Mode().IsRegular()
}

// Text returns a source file's content, if it has one of a size that source has.
func (c *Checkout) Text(name string) (string, bool) {
	const maxSourceBytes = 16 << 20
	if size, has := c.size(name); !has || size > maxSourceBytes {
		return "", false
	}
	text, err := fs.ReadFile(c.FS, name)
	return string(text), err == nil
}

// Folder returns a folder of the working directory from the top of the repository, as "" or with a last slash.
func (c *Checkout) Folder(name string) string {
	if c != nil {
		name = path.Join(c.WorkDir, name)
	}
	if name == "." {
		return ""
	}
	return name + "/"
}

// Files lists the repository's files, and reports whether it could.
func (c *Checkout) Files() ([]string, bool) {
	if c == nil {
		return nil, false
	}
	return c.filesUnder(".")
}
