package pipeline

import (
	"cmp"
	"fmt"
	"os"

	"shipgrade/cmd/internal/ci"
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/cmd/internal/cli/testcommand"
	"shipgrade/grader"
	"shipgrade/grader/release"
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
	commentFlag
	Config string `hidden:""`
}

func (*submitCommand) Help() string { return fmt.Sprintf(testcommand.Help, "submit") }

func (s *submitCommand) Run(c *console.Console) (err error) {
	shard, err := s.input()
	if err != nil {
		return err
	}
	s.sharded, s.target = shard.Sharded(), new(grader.Target(s.targetFlags))
	s.withheld = s.secrets()
	to, err := s.destination(c, s.Service, s.buildFlags, s.Config)
	defer func() { s.comment(c, to, err) }()
	if err != nil {
		return err
	}
	req := to.rules.Request(s.Service)
	req.KeepLines, s.baseBranch, s.defaultBranch = s.sharded, s.BaseBranch, to.rules.DefaultBranch
	evidence, err := s.collect(c, req, s.JSON)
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

// comment speaks for the job. It asks the server for all of the job's reports, so that a green leg of a
// matrix does not hide a red one. The destination is nil if the server could not be asked for it.
func (s *submitCommand) comment(c *console.Console, to *destination, failure error) {
	if !s.Comment {
		return
	}
	labels := grader.Labels{Build: s.Build, Commit: s.Commit, Job: s.Job}
	if job := ci.Detect(os.Getenv); to == nil && job != nil {
		labels.Job = cmp.Or(s.Job, s.jobName(job))
	} else if to != nil {
		labels = to.labels
	}
	m := &comment{subject: "submit " + s.Service + " " + labels.Job, job: labels.Job, about: release.Explained{Service: s.Service, Build: labels.BuildName()}}
	if failure == nil {
		refresh := func() error {
			r, err := to.server.Release(c.Ctx, s.Service, wire.DecisionQuery{ReleaseQuery: wire.ReleaseQuery{Build: labels.BuildName()}, Findings: true})
			if err == nil {
				m.about = r.OfJob(labels.Job)
			}
			return err
		}
		if failure = refresh(); failure == nil {
			m.refresh = refresh
		} else {
			c.Notef("The findings for the comment could not be fetched: %v", failure)
		}
	}
	s.post(c, m, failure, s.JSON)
}
