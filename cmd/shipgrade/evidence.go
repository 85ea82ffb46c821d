package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"shipgrade/grader"
	"shipgrade/grader/collect"
)

// evidenceFlags name the files of a run. Every command that collects takes them.
type evidenceFlags struct {
	Evidence []string `arg:"" help:"Result files, folders, or quoted patterns such as 'reports/**/*.xml'."`
}

func (f *evidenceFlags) collect(c *console, config grader.Config) (grader.Evidence, error) {
	evidence, err := inputs(f.Evidence)
	if err != nil {
		return grader.Evidence{}, err
	}
	return collect.Run(c.ctx, collect.Request{Evidence: evidence, Config: config})
}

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
		return nil, withoutPath(err)
	}
	paths, err := doublestar.FilepathGlob(name, doublestar.WithFailOnIOErrors())
	if err == nil && len(paths) == 0 {
		err = errors.New("the pattern matches no file")
	}
	return paths, err
}

// withoutPath drops the system call and the path from an error whose message names the file already.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
