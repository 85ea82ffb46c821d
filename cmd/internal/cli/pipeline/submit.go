package pipeline

import (
	"fmt"

	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/testcommand"
	"shipgrade/grader"
	"shipgrade/web/wire"
)

type submitCommand struct {
	evidenceFlags
	serverFlags
	Service string `required:"" help:"The service that was built. A new name creates it." placeholder:"NAME"`
	buildFlags
	targetFlags
	RerunOf string `help:"The id of the report that this run repeats." placeholder:"ID"`
	shardFlags
	outputFlags
	Config string `hidden:""`
}

func (*submitCommand) Help() string { return fmt.Sprintf(testcommand.Help, "submit") }

func (s *submitCommand) Run(c *console.Console) error {
	shard, err := s.input()
	if err != nil {
		return err
	}
	s.sharded, s.target = shard.Sharded(), new(grader.Target(s.targetFlags))
	to, err := s.destination(c, s.Service, s.buildFlags, s.Config)
	if err != nil {
		return err
	}
	evidence, err := s.collect(c, to.rules.Request(s.Service), s.JSON)
	if err != nil {
		return err
	}
	report, err := to.server.Submit(c.Ctx, &wire.SubmitInput{Labels: to.labels, Target: *to.target, ShardInput: shard, RerunOf: s.RerunOf, Evidence: evidence})
	if err != nil {
		return err
	}
	to.noteNewService(c)
	if report, err = s.awaitShards(c, to.server, report); err != nil {
		return err
	}
	defer to.leaveToGate(c)
	return s.show(c, report)
}
