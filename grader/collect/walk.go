package collect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"shipgrade/grader/formats"
	"shipgrade/grader/wording"
)

const (
	maxFolderDepth   = 32
	maxFolderEntries = 500_000
	// maxPipeBytes is lower than the limit on files because a pipe is held in memory.
	maxPipeBytes = 256 << 20
)

// File is something to read, named or found in a folder.
type File struct {
	Input
	Size    int64
	Regular bool
	// Open is nil until Prepare.
	Open formats.Opener
}

// Walk lists the files of one input in the order of their names, and reports whether it is a folder. It follows
// links, since results behind one are still results, and fails on one that leads nowhere.
func Walk(ctx context.Context, in Input) (files []File, folder bool, err error) {
	var w walker
	err = w.walk(ctx, in, 0)
	return w.files, w.folder, err
}

type walker struct {
	files   []File
	entries int
	folder  bool
}

func (w *walker) walk(ctx context.Context, in Input, depth int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	info, err := fs.Stat(in.FS, in.Path)
	if err != nil {
		return InFile(in.Name, err)
	}
	if !info.IsDir() {
		w.files = append(w.files, File{Input: in, Size: info.Size(), Regular: info.Mode().IsRegular()})
		return nil
	}
	w.folder = true
	if depth > maxFolderDepth {
		return InFile(in.Name, fmt.Errorf("folders nest deeper than the limit of %d; a link may lead in a circle", maxFolderDepth))
	}
	entries, err := fs.ReadDir(in.FS, in.Path)
	if err != nil {
		return InFile(in.Name, err)
	}
	w.entries += len(entries)
	if w.entries > maxFolderEntries {
		return InFile(in.Name, fmt.Errorf("the folder holds more than the limit of %s entries", wording.Commas(maxFolderEntries)))
	}
	for _, entry := range entries {
		inside := Input{in.FS, path.Join(in.Path, entry.Name()), strings.TrimSuffix(in.Name, "/") + "/" + entry.Name()}
		if err := w.walk(ctx, inside, depth+1); err != nil {
			return err
		}
	}
	if depth == 0 {
		w.files = withoutBodyFiles(ctx, w.files)
	}
	return nil
}

// Prepare sets Open, which can read the file more than once. A pipe allows that only from memory, so it is read here.
func (f *File) Prepare(ctx context.Context) error {
	f.Open = f.opener(ctx)
	if f.Regular {
		return nil
	}
	pipe, err := f.Open()
	if err != nil {
		return err
	}
	defer pipe.Close()
	content, err := io.ReadAll(io.LimitReader(pipe, maxPipeBytes+1))
	f.Size = int64(len(content))
	if f.Size > maxPipeBytes {
		return errors.New("a pipe may carry at most " + humanize.IBytes(maxPipeBytes) + "; save it to a file")
	}
	f.Open = func() (io.ReadCloser, error) { return cancelable{ctx, io.NopCloser(bytes.NewReader(content))}, nil }
	return err
}

// opener opens the file anew each time.
func (in Input) opener(ctx context.Context) formats.Opener {
	return func() (io.ReadCloser, error) {
		opened, err := in.FS.Open(in.Path)
		if err != nil {
			return nil, err
		}
		return cancelable{ctx, opened}, nil
	}
}

// cancelable ends every reader's work when the context does.
type cancelable struct {
	ctx context.Context
	io.ReadCloser
}

func (c cancelable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.ReadCloser.Read(p)
}
