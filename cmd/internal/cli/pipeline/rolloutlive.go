package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/progress"
	"shipgrade/cmd/internal/replay/play"
	"shipgrade/grader/collect"
	"shipgrade/grader/collect/regression"
	"shipgrade/grader/collect/rolloutinput"
	"shipgrade/grader/config"
	"shipgrade/grader/evidence"
	"shipgrade/grader/wording"
)

func isAddress(text string) bool { return collect.IsWebAddress(strings.ToLower(text)) }

// live reports whether the two sides are running services, and the files recordings to send to both.
func (r *rolloutCommand) live() bool {
	return slices.ContainsFunc(slices.Concat(r.Baseline, r.Candidate), isAddress)
}

func sameTarget(a, b play.Options) bool {
	return collect.Origin(a.Target) == collect.Origin(b.Target) && strings.Trim(a.Target.Path, "/") == strings.Trim(b.Target.Path, "/")
}

// liveShadows makes a scenario of each recording. It sends nothing yet.
func (r *rolloutCommand) liveShadows(c *console.Console, cfg config.Config) (shadows []rolloutinput.LiveShadow, err error) {
	if len(r.Baseline) != 1 || len(r.Documents) == 0 {
		return nil, errors.New("a live shadow run takes one or more recordings, one --baseline URL and one --candidate URL")
	}
	baseline, err := r.options("--baseline", r.Baseline[0])
	if err != nil {
		return nil, err
	}
	candidate, err := r.options("--candidate", r.Candidate[0])
	if err != nil {
		return nil, err
	}
	if sameTarget(baseline, candidate) {
		return nil, errors.New("--baseline and --candidate are the same address, and nothing differs from itself")
	}
	var noise play.Options
	if len(r.Noise) > 0 {
		if noise, err = r.options("--noise", r.Noise[0]); err != nil {
			return nil, err
		} else if sameTarget(noise, candidate) {
			return nil, errors.New("--noise and --candidate are the same address; give that of a second baseline")
		}
	}
	recordings, err := inputs(r.Documents)
	if err != nil {
		return nil, err
	}
	cfg.Replay = config.Replay{Passthrough: cfg.Replay.Passthrough} // faults and probes are no frames
	for i, in := range recordings {
		if slices.ContainsFunc(recordings[:i], func(other collect.Input) bool { return other.Name == in.Name }) {
			continue
		}
		recorded, err := r.readRecording(c, &collect.Request{Recording: []collect.Input{in}, Config: cfg}, baseline.Target)
		if err != nil {
			return nil, err
		}
		shadow := rolloutinput.LiveShadow{Name: in.Name}
		if shadow.Baseline, err = r.replayAgainst(c, recorded, &cfg, baseline, true); err == nil {
			shadow.Candidate, err = r.replayAgainst(c, recorded, &cfg, candidate, false)
		}
		if err == nil && noise.Target != nil {
			shadow.Noise, err = r.replayAgainst(c, recorded, &cfg, noise, false)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		shadows = append(shadows, shadow)
	}
	return shadows, nil
}

func (r *rolloutCommand) replayAgainst(c *console.Console, recorded *collect.Recorded, config *config.Config, o play.Options, isBaseline bool) (regression.Exchanges, error) {
	player, err := play.New(recorded, config, o)
	return func(sink *evidence.Sink) error {
		stop, err := r.mock(c, player, recorded)
		if err != nil {
			return err
		}
		defer stop()
		var frames evidence.Sink
		asRecorded := 0
		frames.Notices.Listen(sink.Notices.Send)
		frames.Exchanges.Listen(func(e *evidence.Exchange) error {
			if e.Outbound {
				return nil
			}
			frame := *e
			frame.ID = strconv.Itoa(e.Replay.Of)
			if !isBaseline {
				frame.RecordedID = frame.ID
			}
			if e.Status == recorded.Inbound.Request(e.Replay.Of).Status {
				asRecorded++
			}
			frame.Replay = evidence.Replay{}
			return sink.Exchanges.Send(&frame)
		})
		defer progress.Follow(c.Stderr, player.Progress)()
		if err := player.Play(c.Ctx, &frames); err != nil {
			return fmt.Errorf("%s: %w", collect.Origin(o.Target), err)
		}
		// Two services that both refuse everything agree, and show nothing.
		if isBaseline && 2*asRecorded < recorded.Inbound.Len() {
			return fmt.Errorf("the baseline gave the recorded status to only %d of %s, so the recording does not exercise it; check --baseline",
				asRecorded, wording.Plural(recorded.Inbound.Len(), "call"))
		}
		return nil
	}, err
}
