package qualityinput

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/fields"
	"shipgrade/grader/formats"
	"shipgrade/grader/quality"
	"shipgrade/grader/wording"
)

const maxPlanBytes = 16 << 20

// addFiles says how many files were built, and which of the planned ones were not.
func (q *builder) addFiles(ctx context.Context, req *Request) error {
	if req.Built == nil {
		return nil
	}
	built, err := countFiles(ctx, req.Built)
	if err != nil {
		return collect.InFile(req.Built.Name, err)
	}
	if built > 0 && req.Planned == nil && q.sum.Empty() {
		return collect.InFile(req.Built.Name, errors.New("there is no evidence about what was built: name a review, a scan or test results"))
	}
	more := &quality.Evidence{Facts: quality.Facts{FilesBuilt: &built}}
	q.sources = append(q.sources, grader.Source{Name: req.Built.Name, Kind: "a folder of " + wording.Plural(built, "built file")})
	if req.Planned != nil {
		planned, err := readPlan(ctx, req.Planned)
		if err != nil {
			return collect.InFile(req.Planned.Name, err)
		}
		q.sources = append(q.sources, grader.Source{Name: req.Planned.Name, Kind: "a plan of " + wording.Plural(len(planned), "file")})
		more.Checked = []quality.Dimension{quality.Completeness}
		for _, name := range planned {
			if !isInFolder(req.Built, name) {
				more.MissingFiles = append(more.MissingFiles, name)
			}
		}
	}
	return q.add(more)
}

// countFiles leaves out hidden files and folders, since .git or .gitkeep is not something built.
// Unlike the walk over evidence it follows no link: a build may hold links that lead in a circle.
func countFiles(ctx context.Context, in *collect.Input) (count int64, err error) {
	if info, err := fs.Stat(in.FS, in.Path); err != nil {
		return 0, err
	} else if !info.IsDir() {
		return 0, errors.New("what was built must be a folder")
	}
	err = fs.WalkDir(in.FS, in.Path, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != in.Path && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			count++
		}
		return ctx.Err()
	})
	return count, err
}

// readPlan reads a path a line, or a JSON list of paths.
func readPlan(ctx context.Context, in *collect.Input) (planned []string, err error) {
	f := collect.File{Input: *in}
	if err := f.Prepare(ctx); err != nil {
		return nil, err
	}
	content, err := formats.ReadWhole(f.Open, maxPlanBytes)
	if err != nil {
		return nil, err
	}
	text := strings.TrimSpace(string(content))
	lines := strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n")
	if rest, isList := strings.CutPrefix(text, "["); isList && strings.IndexAny(strings.TrimSpace(rest), `"]`) == 0 {
		if err := fields.DecodeJSON(strings.NewReader(text), &lines); err != nil {
			return nil, err
		}
	}
	for _, line := range lines {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return nil, fmt.Errorf("path %d is not text in UTF-8", len(planned)+1)
		}
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			planned = append(planned, path.Clean(strings.ReplaceAll(line, `\`, "/")))
		}
	}
	if len(planned) == 0 {
		return nil, errors.New("the plan names no file; write one path a line")
	}
	return planned, nil
}

// isInFolder looks for a path within the built folder. The path may start with the folder's own name.
func isInFolder(built *collect.Input, name string) bool {
	for _, within := range []string{name, strings.TrimPrefix(name, built.Name+"/"), strings.TrimPrefix(name, path.Base(built.Name)+"/")} {
		within = strings.TrimPrefix(within, "/")
		if fs.ValidPath(within) {
			if _, err := fs.Stat(built.FS, path.Join(built.Path, within)); err == nil {
				return true
			}
		}
	}
	return false
}
