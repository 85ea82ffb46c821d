package pipeline

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/progress"
	"shipgrade/cmd/internal/replay/har"
	"shipgrade/cmd/internal/replay/play"
	"shipgrade/grader"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/readiness"
	"shipgrade/grader/evidence"
	"shipgrade/grader/report"
	"shipgrade/grader/wording"
)

const maxRepeat, maxRuns = 100_000_000, 100

type replayCommand struct {
	Recording []string `arg:"" help:"HAR or RRPair files, folders of them, or quoted patterns."`
	Target    string   `required:"" placeholder:"URL" help:"The service to test. Nothing is sent anywhere else."`
	playFlags
	Repeat int    `default:"1" placeholder:"N" help:"Go through the recording this many times in each run. Every pass is compared."`
	Runs   int    `default:"1" placeholder:"N" help:"Make this many reports, each a rerun of the one before, which gives rerun agreement."`
	Save   string `placeholder:"DIR" help:"Keep the calls as HAR in this new or empty folder, for shipgrade grade."`
	contextFlags
	storeFlags
	targetFlags
	outputFlags
}

func (*replayCommand) Help() string {
	return `End the line with -- and the service's command to have it started once the mocks are up, afresh for each run, and stopped with its children:

    shipgrade replay recording.har --target http://127.0.0.1:9000 -- ./serve --port 9000

Its output goes to standard error. It gets HTTP_PROXY under --proxy, and does not get SHIPGRADE_TOKEN.`
}

// A sharedWriter takes one write at a time.
type sharedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *sharedWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(text)
}

// addServiceCommand takes the command after "--", if there is one. It then shares standard error with the console.
func addServiceCommand(c *console.Console, o *play.Options) error {
	if c.TestCommand == nil {
		return nil
	}
	if len(c.TestCommand) == 0 {
		return errors.New("-- must be followed by the command that starts the service")
	}
	if _, err := exec.LookPath(c.TestCommand[0]); err != nil {
		return fmt.Errorf("the service's command: %w", err)
	}
	c.Stderr = &sharedWriter{to: c.Stderr}
	o.Command, o.Env, o.Output = c.TestCommand, environmentWithoutToken(), c.Stderr
	return nil
}

// A replaySession is what the runs of one command share.
type replaySession struct {
	*replayCommand
	console *console.Console
	to      *destination
	request collect.Request
	player  *play.Player
	// reports are those of the runs so far.
	reports []*report.Report
}

func (r *replayCommand) Run(c *console.Console) error {
	options, err := r.options("--target", r.Target)
	options.Repeat = r.Repeat
	switch {
	case err != nil:
		return err
	case r.Repeat < 1 || r.Repeat > maxRepeat:
		return fmt.Errorf("--repeat must be from 1 to %s", wording.Commas(maxRepeat))
	case r.Runs < 1 || r.Runs > maxRuns:
		return fmt.Errorf("--runs must be from 1 to %d", maxRuns)
	}
	if err := addServiceCommand(c, &options); err != nil {
		return err
	}
	r.target = new(grader.Target(r.targetFlags))
	p := &replaySession{replayCommand: r, console: c}
	if p.to, err = r.reportDestination(c); err != nil {
		return err
	}
	if err := p.prepare(options); err != nil {
		return err
	}
	stop, err := r.mock(c, p.player, p.request.Live.Recorded)
	if err != nil {
		return err
	}
	defer stop()
	for len(p.reports) < r.Runs {
		report, err := p.runOnce()
		if err != nil {
			return err
		}
		p.reports = append(p.reports, report)
		if !report.Readiness.HasLetters() {
			break
		}
	}
	return p.printResult()
}

// prepare finds what is wrong with the input before anything is sent.
func (p *replaySession) prepare(options play.Options) (err error) {
	p.request = p.to.rules.Request(p.Service)
	if p.request.Recording, err = inputs(p.Recording); err != nil {
		return err
	}
	if err := p.addTo(&p.request); err != nil {
		return err
	}
	recorded, err := p.readRecording(p.console, &p.request, options.Target)
	if err != nil {
		return err
	}
	if p.player, err = play.New(recorded, p.to.config(), options); err != nil {
		return err
	}
	p.request.Recording, p.request.Live = nil, &collect.Live{Recorded: recorded, Name: collect.Origin(options.Target)}
	if p.Save == "" {
		return nil
	}
	if entries, _ := os.ReadDir(p.Save); len(entries) > 0 {
		return fmt.Errorf("--save %s: the folder is not empty, and what it holds would be graded as part of this replay", p.Save)
	}
	if err := os.MkdirAll(p.Save, 0o700); err != nil {
		return fmt.Errorf("--save %s: %w", p.Save, console.WithoutPath(err))
	}
	return nil
}

// runOnce returns a run's report, which is Not graded if the replay broke off. Bad input that shows
// before it began is an error, and leaves no report.
func (p *replaySession) runOnce() (*report.Report, error) {
	var running *runningReport
	p.request.Live.Play = func(sink *evidence.Sink) (err error) {
		if running, err = p.begin(); err != nil {
			return err
		}
		return p.play(sink)
	}
	collected, err := readiness.Run(p.console.Ctx, p.request)
	if running == nil {
		return nil, err
	}
	return running.finish(collected, err)
}

func (p *replaySession) play(sink *evidence.Sink) (err error) {
	if p.Save != "" {
		var file *har.Writer
		if file, err = har.Create(p.savedAs(len(p.reports)+1), har.Options{}); err != nil {
			return fmt.Errorf("--save: %w", err)
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		sink.Exchanges.Listen(file.Write)
		sink.SQLCalls.Listen(file.WriteSQL)
	}
	if origin := p.request.Origin; origin != "" {
		if err := sink.Notices.Send("Only the recording's calls to " + origin + " were replayed."); err != nil {
			return err
		}
	}
	defer progress.Follow(p.console.Stderr, p.progress)()
	return p.player.Play(p.console.Ctx, sink)
}

func (p *replaySession) progress() report.Progress {
	progress := p.player.Progress()
	if p.Runs > 1 {
		progress.Stage += fmt.Sprintf(" (run %d of %d)", len(p.reports)+1, p.Runs)
	}
	return progress
}

func (p *replaySession) savedAs(run int) string {
	if p.Runs == 1 {
		return filepath.Join(p.Save, "replay.har")
	}
	return filepath.Join(p.Save, fmt.Sprintf("replay-%d.har", run))
}

// decidingRun returns the number and the report of the run to print: the last, unless it is Ready and
// another was not. A rerun that happens to pass must not undo one that failed.
func (p *replaySession) decidingRun() (run int, rep *report.Report) {
	last := p.reports[len(p.reports)-1]
	failed := slices.IndexFunc(p.reports, func(r *report.Report) bool { return r.Readiness.Verdict != grader.Ready })
	if failed < 0 || last.Readiness.Verdict != grader.Ready {
		return len(p.reports), last
	}
	shown := *p.reports[failed]
	shown.Readiness.Confidence = shown.Readiness.Confidence.Among(last.Readiness.Confidence)
	shown.Notices = append(slices.Clone(shown.Notices), fmt.Sprintf("This is run %d of %d. The last was Ready, which does not undo it.", failed+1, len(p.reports)))
	return failed + 1, &shown
}

func (p *replaySession) printResult() error {
	c := p.console
	run, rep := p.decidingRun()
	if err := p.show(c, rep); err != nil {
		return err
	}
	if run == len(p.reports) && c.Ctx.Err() == nil { // the gate sees the last run alone
		p.to.leaveToGate(c)
	}
	if rep.Status != report.Completed {
		c.Notef("shipgrade: %s", rep.Readiness.Summary)
	} else if p.Save != "" {
		origin := ""
		if p.request.Origin != "" {
			origin = " --origin " + p.request.Origin
		}
		c.Notef("Saved. To grade it again, with the same config and other files: shipgrade grade %s --recording %s%s",
			p.savedAs(run), strings.Join(p.Recording, " --recording "), origin)
	}
	return nil
}
