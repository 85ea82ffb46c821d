package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/progress"
	"shipgrade/cmd/internal/render"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/rolloutinput"
	"shipgrade/grader/rollout"
	"shipgrade/web/wire"
)

type rolloutCommand struct {
	Documents []string `arg:"" optional:"" name:"file" help:"Rollout JSON: scenarios with their frames, a benchmark gate, queue telemetry and lanes. Where both sides are URLs: recordings to replay against them."`
	// These are lists because a flag that is given twice would otherwise drop its first value.
	Baseline    []string `sep:"none" placeholder:"PATH" help:"What the baseline produced: a traffic file, a text file, or a folder with one for each scenario. May be repeated. Or the URL of the running baseline."`
	Candidate   []string `sep:"none" placeholder:"PATH" help:"The same from the candidate, once for each --baseline."`
	Noise       []string `sep:"none" placeholder:"PATH" help:"A second run of the baseline, once for each --baseline: what differs between the two is noise. With URLs, that of a second running baseline."`
	BenchBefore []string `sep:"none" placeholder:"FILE" help:"The output of go test -bench on the baseline."`
	BenchAfter  []string `sep:"none" placeholder:"FILE" help:"The output of go test -bench on the candidate."`
	playFlags   `group:"With two URLs"`
	storeFlags
	JSON bool `help:"Print the evidence bundle."`
}

func (r *rolloutCommand) Run(c *console.Console) error {
	bar := progress.NewBar(c.Stderr)
	req, err := r.request(bar)
	if err != nil {
		return err
	}
	to, err := r.destination(c)
	if err != nil {
		return err
	}
	req.Config = to.config().Collection
	if r.live() {
		if req.Live, err = r.liveShadows(c, *to.config()); err != nil {
			return err
		}
	}
	evidence, err := rolloutinput.Read(c.Ctx, req)
	bar.Clear()
	if err != nil {
		return err
	}
	if to.server == nil {
		return r.show(c, rollout.NewRecord(rollout.SettingsOf(to.config().Rollout), evidence))
	}
	record, err := to.server.SubmitRollout(c.Ctx, &wire.RolloutInput{Labels: to.labels, Evidence: evidence})
	if err != nil {
		return err
	}
	to.noteNewService(c)
	defer to.leaveToGate(c)
	return r.show(c, record)
}

func (r *rolloutCommand) request(bar *progress.Bar) (req *rolloutinput.Request, err error) {
	switch {
	case len(r.Baseline) != len(r.Candidate):
		return nil, errors.New("give one --candidate for each --baseline")
	case len(r.Noise) > 0 && len(r.Noise) != len(r.Baseline):
		return nil, errors.New("give one --noise for each --baseline, or none")
	case len(r.BenchBefore) != len(r.BenchAfter) || len(r.BenchBefore) > 1:
		return nil, errors.New("give --bench-before and --bench-after together, and once; several runs can be appended to one file")
	case len(r.Documents)+len(r.Baseline)+len(r.BenchBefore) == 0:
		return nil, errors.New("no evidence was given: name Rollout JSON, --baseline and --candidate, or --bench-before and --bench-after")
	}
	req = &rolloutinput.Request{SameFile: os.SameFile}
	if !r.live() {
		if req.Documents, err = inputs(r.Documents); err != nil {
			return nil, err
		}
		bar.Watch(req.Documents)
		if req.Shadows, err = pairs(bar, r.Baseline, r.Candidate); err != nil {
			return nil, err
		}
		if req.Noise, err = namedInputs(bar, r.Noise...); err != nil {
			return nil, err
		}
	}
	benchmarks, err := pairs(bar, r.BenchBefore, r.BenchAfter)
	if len(benchmarks) > 0 {
		req.Benchmarks = &benchmarks[0]
	}
	return req, err
}

// namedInputs takes no patterns: what they match on one side need not line up with the other.
func namedInputs(bar *progress.Bar, names ...string) (list []collect.Input, err error) {
	for _, name := range names {
		if _, err := os.Stat(name); err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(name, "an empty path"), console.WithoutPath(err))
		}
		list = append(list, input(name))
	}
	bar.Watch(list)
	return list, nil
}

func pairs(bar *progress.Bar, baselines, candidates []string) (list []rolloutinput.Pair, err error) {
	for i := range baselines {
		both, err := namedInputs(bar, baselines[i], candidates[i])
		if err != nil {
			return nil, err
		}
		list = append(list, rolloutinput.Pair{Baseline: both[0], Candidate: both[1]})
	}
	return list, nil
}

// show prints a result and makes its verdict the exit code.
func (r *rolloutCommand) show(c *console.Console, record *rollout.Record) (err error) {
	c.Exit = console.ExitCode(record.Scorecard.Verdict.Readiness())
	var text string
	if !r.JSON {
		text = render.RolloutText(record, console.WantsColour(c.Stdout))
	} else if text, err = record.Bundle().JSON(); err != nil {
		return err
	}
	return c.Print(text, r.JSON)
}
