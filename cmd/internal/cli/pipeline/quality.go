package pipeline

import (
	"cmp"
	"errors"

	"github.com/alecthomas/kong"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/progress"
	"shipgrade/cmd/internal/render"
	"shipgrade/grader/collect/qualityinput"
	"shipgrade/grader/config"
	"shipgrade/grader/fields"
	"shipgrade/grader/quality"
	"shipgrade/web/wire"
)

type qualityCommand struct {
	Evidence         []string      `arg:"" optional:"" name:"file" help:"Quality JSON, SARIF, axe-core JSON and JUnit XML: files, folders or quoted patterns."`
	CoverageCriteria optionalPaths `placeholder:"PATH" help:"JUnit XML whose tests are coverage criteria, not functional ones. May be repeated. Given with no path, it applies to all the JUnit XML."`
	Built            *string       `placeholder:"DIR" help:"The folder that the iteration built. An empty one scores 0."`
	Planned          *string       `placeholder:"FILE" help:"The files that --built should hold, one a line."`
	changeFlags
	storeFlags
	RunName string `name:"run" placeholder:"NAME" help:"The run that a stored iteration joins. By default the one named for the branch."`
	Team    string `placeholder:"NAME" help:"The run's team, for the leaderboard."`
	Finish  bool   `help:"Finish the run with this iteration."`
	JSON    bool   `help:"Print the scorecard as JSON."`
}

// optionalPaths is a flag that may be repeated, and may stand without a value.
type optionalPaths struct {
	paths []string
	bare  bool
}

// Decode takes the next argument unless it is another flag.
func (o *optionalPaths) Decode(ctx *kong.DecodeContext) error {
	if !ctx.Scan.Peek().IsValue() {
		o.bare = true
		return nil
	}
	path, err := ctx.Scan.PopValue("path")
	o.paths = append(o.paths, path.String())
	return err
}

func (q *qualityCommand) Run(c *console.Console) error {
	bar := progress.NewBar(c.Stderr)
	req, err := q.request(bar)
	if err != nil {
		return err
	}
	to, err := q.destination(c)
	if err != nil {
		return err
	}
	req.Config, req.Checkout, q.defaultBranch = *to.config(), checkout(), to.rules.DefaultBranch
	if req.Change, err = q.change(c); err != nil {
		return err
	}
	if (q.Base != nil || q.Diff != nil) && req.Config.Quality.Scope != config.ScopeChanged {
		c.Notef("Every issue counts, changed or not: the test config does not set quality.scope to changed.")
	}
	found, err := qualityinput.Read(c.Ctx, req)
	bar.Clear()
	if err != nil {
		return err
	}
	if to.server == nil {
		return q.show(c, &quality.NewRecord(quality.Header{}, found, quality.Resolve(req.Config.Quality)).Result)
	}
	result, err := to.server.SubmitIteration(c.Ctx, &wire.IterationInput{Labels: to.labels, RunLabels: q.runLabels(), Submission: *found})
	if err != nil {
		return err
	}
	to.noteNewService(c)
	defer to.leaveToGate(c)
	return q.show(c, result)
}

func (q *qualityCommand) runLabels() wire.RunLabels {
	return wire.RunLabels{Run: q.RunName, Team: q.Team, Finish: q.Finish}
}

func (q *qualityCommand) request(bar *progress.Bar) (req *qualityinput.Request, err error) {
	switch {
	case q.Planned != nil && q.Built == nil:
		return nil, errors.New("--planned needs --built, the folder in which to look for the files")
	case q.Finish && q.Server == "":
		return nil, errors.New("--finish needs --server, which keeps the runs")
	}
	req = &qualityinput.Request{AllCoverage: q.CoverageCriteria.bare}
	if req.Evidence, err = inputs(q.Evidence); err != nil {
		return nil, err
	}
	if req.Coverage, err = inputs(q.CoverageCriteria.paths); err != nil {
		return nil, err
	}
	bar.Watch(req.Evidence, req.Coverage)
	if req.Built, err = optionalInput("--built", q.Built); err != nil {
		return nil, err
	}
	req.Planned, err = optionalInput("--planned", q.Planned)
	return req, cmp.Or(err, fields.Check(q.runLabels()).Err())
}

// show prints a result and makes its label the exit code.
func (q *qualityCommand) show(c *console.Console, r *quality.Result) error {
	c.Exit = console.ExitCode(r.Verdict())
	return console.PrintResult(c, q.JSON, r, render.QualityText)
}
