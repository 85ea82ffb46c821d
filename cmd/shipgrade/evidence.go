package main

import (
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
		paths, err := expand(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, path := range paths {
			absolute, err := filepath.Abs(path)
			if err != nil {
				return nil, err
			}
			root := filepath.VolumeName(absolute) + string(filepath.Separator)
			within := filepath.ToSlash(filepath.Clean(strings.TrimPrefix(absolute, root)))
			list = append(list, collect.Input{FS: os.DirFS(root), Path: within, Name: filepath.ToSlash(filepath.Clean(path))})
		}
	}
	return list, nil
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
