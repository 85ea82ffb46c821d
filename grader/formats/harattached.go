package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"

	"shipgrade/grader/wording"
)

// InFolder lets a HAR read the bodies that it keeps in files of the folder that it lies in.
func (f *File) InFolder(folder fs.FS) {
	if f.folder == nil {
		f.folder = folder
	}
}

// attachedBodies reads the files that a HAR's entries name with _file.
type attachedBodies struct {
	folder fs.FS
	limits limits
	// read bounds the work, since any number of entries may name one file.
	read int64
}

func (a *attachedBodies) load(name string) ([]byte, error) {
	body, err := a.loadWithin(path.Clean(name))
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("it is missing; keep the HAR beside its files, or record it as a .zip")
	}
	if err != nil {
		return nil, fmt.Errorf("_file %q: %w", wording.Clip(name, 100), err)
	}
	return body, nil
}

func (a *attachedBodies) loadWithin(name string) ([]byte, error) {
	if a.folder == nil {
		return nil, fs.ErrNotExist
	}
	if err := checkWithin(a.folder, name); err != nil {
		return nil, err
	}
	file, err := a.folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	body, err := io.ReadAll(&counter{r: file, limit: a.limits.tokenBytes})
	a.read += int64(len(body))
	if a.read > a.limits.fileBytes {
		return nil, tooLarge("the sum of the bodies", a.limits.fileBytes)
	}
	return body, err
}

// checkWithin refuses a name that leads out of the folder, by ".." or by a link, or to a pipe.
func checkWithin(folder fs.FS, name string) error {
	errOutside := errors.New("it is not a plain file within the HAR's folder")
	if !fs.ValidPath(name) || name == "." {
		return errOutside
	}
	for step, want := name, fs.FileMode(0); step != "."; step, want = path.Dir(step), fs.ModeDir {
		info, err := fs.Lstat(folder, step)
		if err != nil {
			return err
		}
		if info.Mode().Type() != want {
			return errOutside
		}
	}
	return nil
}

// digestName is how Playwright names a body. It leaves those of earlier recordings in the folder.
var digestName = regexp.MustCompile(`^[0-9a-f]{40}\.\w+$`)

// IsNamedAsBody reports whether a file beside a HAR with attached bodies is one, even if no entry names it.
func IsNamedAsBody(name string) bool { return digestName.MatchString(path.Base(name)) }

// AttachedFiles lists the files that a HAR names, relative to its folder. It stops silently at
// what is broken, which reading the file reports.
func AttachedFiles(open Opener) map[string]bool {
	f, names := &File{open: open, limits: standardLimits()}, map[string]bool{}
	if !f.holds([]byte(`_file"`)) {
		return nil
	}
	_ = f.readJSON(func(tokens *jsonTokens) error {
		return eachHAREntry(tokens, func() error {
			var entry harEntry
			err := tokens.decode(&entry)
			for _, name := range []string{entry.Request.PostData.File, entry.Response.Content.File} {
				if name != "" {
					names[path.Clean(name)] = true
				}
			}
			return err
		})
	})
	return names
}

// holds searches the file's text, which is far quicker than parsing it.
func (f *File) holds(wanted []byte) bool {
	text, err := f.text()
	if err != nil {
		return false
	}
	defer text.Close()
	for window := bufio.NewReaderSize(text, headBytes); ; {
		chunk, err := window.Peek(headBytes)
		if found := bytes.Contains(chunk, wanted); found || err != nil {
			return found
		}
		_, _ = window.Discard(headBytes - len(wanted)) // they were peeked at
	}
}
