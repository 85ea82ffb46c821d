package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"shipgrade/cmd/internal/ci"
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/grader"
	"shipgrade/grader/change"
	"shipgrade/grader/collect"
	"shipgrade/grader/wording"
)

// inputs resolves what the user named. A name that matches nothing is an error, so that lost
// evidence never reads as a family with nothing to grade.
func inputs(names []string) ([]collect.Input, error) {
	var list []collect.Input
	for _, name := range names {
		if name == "" {
			return nil, errors.New("an argument that should name evidence is empty")
		}
		paths, err := expand(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, path := range paths {
			list = append(list, input(path))
		}
	}
	return list, nil
}

// input leaves a path for the system to resolve. Cleaned, or joined to $PWD, one that goes through
// a link and then ".." would name another file than the shell sees.
func input(path string) collect.Input {
	dir, file := filepath.Split(path)
	if file == "" || file == ".." {
		dir, file = path, "."
	}
	return collect.Input{FS: os.DirFS(cmp.Or(dir, ".")), Path: file, Name: filepath.ToSlash(filepath.Clean(path))}
}

func expand(name string) ([]string, error) {
	_, err := os.Stat(name)
	switch {
	case err == nil:
		return []string{name}, nil
	case !strings.ContainsAny(name, "*?[{"):
		return nil, console.WithoutPath(err)
	}
	paths, err := doublestar.FilepathGlob(name, doublestar.WithFailOnIOErrors())
	if err == nil && len(paths) == 0 {
		err = errors.New("the pattern matches no file")
	}
	return paths, err
}

// specInput roots a spec at the top of its volume, so that a $ref may lead out of its folder.
func specInput(name string) (*collect.Input, error) {
	if _, err := os.Stat(name); err != nil {
		return nil, fmt.Errorf("%s: %w", name, console.WithoutPath(err))
	}
	in := input(name)
	dir, _ := filepath.Split(name)
	if !filepath.IsAbs(dir) {
		here, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		dir = here + string(filepath.Separator) + dir
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	root := filepath.VolumeName(dir) + string(filepath.Separator)
	in.FS, in.Path = os.DirFS(root), filepath.ToSlash(filepath.Join(strings.TrimPrefix(dir, root), in.Path))
	return &in, nil
}

// checkout returns the repository around the working directory, or else that directory.
func checkout() *collect.Checkout {
	here, err := os.Getwd()
	if err != nil {
		return nil
	}
	for top, within := here, "."; ; top, within = filepath.Dir(top), filepath.Join(filepath.Base(top), within) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			return &collect.Checkout{FS: os.DirFS(top), WorkDir: filepath.ToSlash(within)}
		}
		if top == filepath.Dir(top) {
			return &collect.Checkout{FS: os.DirFS(here), WorkDir: "."}
		}
	}
}

// optionalInput refuses an empty name, as from a variable that was never set: it is not "no flag".
func optionalInput(flag string, name *string) (*collect.Input, error) {
	if name == nil {
		return nil, nil
	}
	if _, err := os.Stat(*name); err != nil {
		return nil, fmt.Errorf("%s %q: %w", flag, *name, console.WithoutPath(err))
	}
	return new(input(*name)), nil
}

// changeFlags say which lines are new.
type changeFlags struct {
	Base *string `group:"Which lines count as changed" placeholder:"REF" help:"Those that git shows since the code left this ref, such as origin/main. In CI, by default a pull request's target, or on the default branch the commit before."`
	Diff *string `group:"Which lines count as changed" placeholder:"FILE" help:"Those of a unified diff."`
	// baseBranch and defaultBranch are set by a command that knows them.
	baseBranch, defaultBranch string
}

// change reads at once what a flag names, so that a mistake shows before any test runs.
func (f *changeFlags) change(c *console.Console) (collect.ChangeLoader, error) {
	switch {
	case f.Base != nil && f.Diff != nil:
		return nil, errors.New("--base and --diff each give the change; give one of them")
	case f.Diff != nil:
		in, err := optionalInput("--diff", f.Diff)
		if err != nil {
			return nil, err
		}
		return collect.ReadDiff(c.Ctx, *in)
	case f.Base == nil:
		return func() (*change.Change, error) { return f.changeInCI(c) }, nil
	case *f.Base == "":
		return nil, errors.New("--base is empty; it should name a branch or a commit")
	}
	since, err := ci.ChangeSince(c.Ctx, *f.Base)
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	if ci.Detect(os.Getenv) == nil && os.Getenv("CI") == "" { // in CI they are the job's own, and no part of the change
		for _, name := range ci.Untracked(c.Ctx) {
			since.Unlined[name] = true
		}
	}
	return func() (*change.Change, error) { return since, nil }, nil
}

func (f *changeFlags) changeInCI(c *console.Console) (*change.Change, error) {
	job := ci.Detect(os.Getenv)
	if job == nil {
		return nil, nil
	}
	base := job.ChangeBase(c.Ctx, f.baseBranch, cmp.Or(f.defaultBranch, job.DefaultBranch, grader.DefaultBranches("")[0]))
	if base == "" {
		c.Notef("%s and the checkout give no base for this job, so every line counts. Pass --base or --diff for the changed ones alone.", job.System)
		return nil, nil
	}
	c.Notef("From %s: the change since %s", job.System, wording.CleanName(base))
	return ci.ChangeSince(c.Ctx, base)
}
