package collect

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"shipgrade/grader/formats"
)

// bodyFiles knows the files in which HARs keep their bodies. What a service answered is no evidence
// of its own, even if it reads like some.
type bodyFiles struct {
	// named holds the files that some entry names, and folders those that they lie in.
	named, folders map[string]bool
}

func findBodyFiles(ctx context.Context, files []File) bodyFiles {
	b := bodyFiles{map[string]bool{}, map[string]bool{}}
	for _, f := range files {
		if len(files) == 1 || !f.Regular || !mayBeHAR(f.Name) {
			continue
		}
		for name := range formats.AttachedFiles(f.opener(ctx)) {
			name = path.Join(path.Dir(f.Name), name)
			b.named[name], b.folders[path.Dir(name)] = true, true
		}
	}
	return b
}

func mayBeHAR(name string) bool { return strings.Contains(strings.ToLower(path.Base(name)), ".har") }

func (b bodyFiles) has(name string) bool {
	return !mayBeHAR(name) && (b.named[path.Clean(name)] || b.folders[path.Dir(name)] && formats.IsNamedAsBody(name))
}

// withoutBodyFiles is for a folder's files.
func withoutBodyFiles(ctx context.Context, files []File) []File {
	bodies := findBodyFiles(ctx, files)
	return slices.DeleteFunc(files, func(f File) bool { return bodies.has(f.Name) })
}

// withoutBodyInputs is for files that are named one by one, as by a shell's results/*.
func withoutBodyInputs(ctx context.Context, inputs []Input) []Input {
	files := make([]File, len(inputs))
	for i, in := range inputs {
		files[i].Input = in
		if mayBeHAR(in.Name) {
			info, err := fs.Stat(in.FS, in.Path)
			files[i].Regular = err == nil && info.Mode().IsRegular()
		}
	}
	bodies := findBodyFiles(ctx, files)
	return slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return bodies.has(in.Name) })
}

// AttachFolder lets a HAR read the files beside it.
func (f *File) AttachFolder(to *formats.File) error {
	folder, err := fs.Sub(f.FS, path.Dir(f.Path))
	to.InFolder(folder)
	return err
}
