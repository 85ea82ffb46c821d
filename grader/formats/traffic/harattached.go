package traffic

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"

	"shipgrade/grader/formats/internal/scan"
	"shipgrade/grader/wording"
)

// attachedBodies reads the files that a HAR's entries name with _file.
type attachedBodies struct {
	folder fs.FS
	limits scan.Limits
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
	body, err := scan.ReadLimited(file, a.limits.TokenBytes)
	a.read += int64(len(body))
	if a.read > a.limits.FileBytes {
		return nil, scan.TooLarge("the sum of the bodies", a.limits.FileBytes)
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
func AttachedFiles(open scan.Opener) map[string]bool {
	names := map[string]bool{}
	_ = scan.NewSource(open).EachDocument(eachHAREntry((*scan.JSON).Skip, func(tokens *scan.JSON) error {
		var entry harEntry
		err := tokens.Decode(&entry)
		for _, name := range []string{entry.Request.PostData.File, entry.Response.Content.File} {
			if name != "" {
				names[path.Clean(name)] = true
			}
		}
		return err
	}))
	return names
}
