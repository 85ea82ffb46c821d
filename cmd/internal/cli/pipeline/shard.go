package pipeline

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"shipgrade/cmd/internal/ci"
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/client"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/report"
	"shipgrade/web/wire"
)

// shardFlags make a run one of several parallel jobs that feed the same report.
type shardFlags struct {
	RunKey string        `help:"What the shards of one report share and no other run does, such as the pipeline's id." placeholder:"KEY"`
	Shard  string        `help:"Which shard this is and how many there are, such as 2/4. Until all have arrived the exit code is 3." placeholder:"N/COUNT"`
	Wait   time.Duration `help:"How long to wait for the other shards, such as 30m. By default it does not wait."`
}

func (f *shardFlags) input() (in wire.ShardInput, err error) {
	if (f.RunKey == "") != (f.Shard == "") {
		return in, errors.New("--run-key and --shard go together")
	}
	if f.Shard == "" {
		return in, nil
	}
	in.RunKey = f.RunKey
	number, count, _ := strings.Cut(f.Shard, "/")
	if in.Shard, err = strconv.Atoi(number); err == nil {
		in.ShardCount, err = strconv.Atoi(count)
	}
	if err != nil || in.Problems() != nil {
		return in, errors.New("--shard must be a number from 1 and a count that is no lower, such as 2/4")
	}
	if err := fields.Check(in).Err(); err != nil {
		return in, err
	}
	// Or the shard of one leg would replace that of another.
	if axes := ci.ShardAxes(os.Getenv, in.Shard, in.ShardCount); axes != "" {
		in.RunKey = fitLabel(in.RunKey + " " + axes)
	}
	return in, nil
}

// awaitShards returns the report once it has ended, or as it stands when the time is up.
func (f *shardFlags) awaitShards(c *console.Console, server *client.Client, r *report.Report) (*report.Report, error) {
	if r.Readiness.Verdict != grader.StillGrading || f.Wait <= 0 {
		return r, nil
	}
	return await(c, server, f.Wait, func() (*report.Report, error) { return server.Report(c.Ctx, r.ID) },
		func(r *report.Report) (bool, string) {
			return r.Readiness.Verdict == grader.StillGrading, r.Readiness.Summary
		})
}
