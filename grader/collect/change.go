package collect

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"shipgrade/grader/change"
	"shipgrade/grader/formats"
)

// A ChangeLoader gives the change that is under test, or nil if there is none. It is called only for
// evidence that needs one, so that no other run fails for want of git history.
type ChangeLoader func() (*change.Change, error)

// ReadDiff reads a file of a unified diff. It refuses an empty one, which a git command that failed leaves too.
func ReadDiff(ctx context.Context, in Input) (ChangeLoader, error) {
	text, err := formats.ReadWhole(in.opener(ctx), change.MaxDiffBytes)
	if err == nil && len(text) == 0 {
		err = errors.New("the diff is empty, so whatever should have written it may have failed; where nothing changed, give no diff")
	}
	if err != nil {
		return nil, InFile(in.Name, err)
	}
	parsed, err := change.Parse(text)
	return func() (*change.Change, error) { return parsed, nil }, InFile(in.Name, err)
}

// LoadChange returns the request's change, or nil. It drops a Checkout that has none of the changed
// files, since that is of other code.
func (r *Request) LoadChange() (*change.Change, error) {
	if r.Change == nil {
		return nil, nil
	}
	c, err := r.Change()
	if err != nil || c == nil || r.Checkout == nil || len(c.Files) == 0 || slices.ContainsFunc(c.Paths(), r.Checkout.Has) {
		return c, err
	}
	if moved := c.Under(r.Checkout.WorkDir); slices.ContainsFunc(moved.Paths(), r.Checkout.Has) {
		return moved, nil
	}
	r.Checkout = nil
	return c, nil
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
