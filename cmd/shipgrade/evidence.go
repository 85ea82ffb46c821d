package main

import (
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
	ExitCode *int   `placeholder:"N" help:"The exit code of a test command that was run elsewhere. To run it here, give it after --."`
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

// collect runs the test command, if there is one, and returns the evidence with how it ended.
// A failed run has a report even if it left nothing to read, so that no earlier Ready stands for it.
func (f *evidenceFlags) collect(c *console, req collect.Request, asJSON bool) (e grader.Evidence, err error) {
	if req.Origin, err = parseOrigin(f.Origin); err != nil {
		return e, err
	}
	exit, err := f.runTests(c, asJSON)
	if err != nil {
		return e, err
	}
	req.CommandSucceeded = (c.testCommand != nil || f.ExitCode != nil) && !exit.Failed()
	e, err = f.read(c, req)
	if err != nil && exit.Failed() && c.ctx.Err() == nil {
		c.notef("shipgrade: %v", err)
		return exit.WithoutResults(err)
	}
	if err == nil {
		err = exit.AddTo(&e)
	}
	return e, err
}

// read adds the flags' files to a request and reads them.
func (f *evidenceFlags) read(c *console, req collect.Request) (e grader.Evidence, err error) {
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
