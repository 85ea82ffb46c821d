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
	Evidence  []string `arg:"" help:"Result files, folders, or quoted patterns such as 'reports/**/*.xml'."`
	Recording []string `sep:"none" placeholder:"PATH" help:"The same kinds of file from the reference run. May be repeated."`
	Origin    string   `placeholder:"URL" help:"Of the recording's inbound calls, keep only those to this origin."`
	contextFlags
	Workload string `placeholder:"[NAMESPACE/]NAME" help:"What ran in the cluster, where the pods or events hold several workloads."`
}

// contextFlags name the files that a run is read against, whether it was captured or is replayed.
type contextFlags struct {
	Noise      []string `sep:"none" placeholder:"PATH" help:"A second reference run: what differs between the two is noise. May be repeated."`
	Production []string `sep:"none" placeholder:"PATH" help:"A production access log. May be repeated."`
	Spec       string   `placeholder:"FILE" help:"The service's OpenAPI document."`
}

func (f *contextFlags) addTo(req *collect.Request) (err error) {
	if req.Noise, err = inputs(f.Noise); err != nil {
		return err
	}
	if req.Production, err = inputs(f.Production); err != nil || f.Spec == "" {
		return err
	}
	req.Spec, err = specInput(f.Spec)
	return err
}

// collect adds the flags' files to a request and reads them.
func (f *evidenceFlags) collect(c *console, req collect.Request) (e grader.Evidence, err error) {
	if req.Origin, err = parseOrigin(f.Origin); err != nil {
		return e, err
	}
	if req.Evidence, err = inputs(f.Evidence); err != nil {
		return e, err
	}
	if req.Recording, err = inputs(f.Recording); err != nil {
		return e, err
	}
	if err := f.addTo(&req); err != nil {
		return e, err
	}
	bar := newProgressBar(c.stderr)
	defer bar.clear()
	for _, files := range [][]collect.Input{req.Evidence, req.Recording, req.Noise, req.Production} {
		bar.watch(files)
	}
	req.Workload = f.Workload
	if len(req.Recording) > 0 { // a comparison holds both runs
		defer new(tightHeap).hold()()
	}
	return collect.Run(c.ctx, req)
}

// specInput roots a spec at the top of its volume, so that a $ref may lead out of its folder.
func specInput(name string) (*collect.Input, error) {
	if _, err := os.Stat(name); err != nil {
		return nil, fmt.Errorf("%s: %w", name, withoutPath(err))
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
