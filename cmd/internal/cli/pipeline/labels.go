package pipeline

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"shipgrade/cmd/internal/ci"
	"shipgrade/cmd/internal/cli/console"
	"shipgrade/grader"
	"shipgrade/grader/fields"
	"shipgrade/grader/wording"
)

// maxLabel is the length that grader.Labels allows.
const maxLabel = 200

// targetFlags say what a report is compared with.
type targetFlags struct {
	BaseBranch string `group:"Which stored report tells new failures from old" placeholder:"BRANCH" help:"The newest of this branch. By default the pull request's target in CI, or else the service's default branch."`
	MergeBase  string `group:"Which stored report tells new failures from old" placeholder:"COMMIT" help:"That branch's report of this commit, if it has one. In CI, by default the commit at which the tested code left the branch."`
}

// fillFromCI fills the labels that no flag gave from the CI system, and says which.
func (d *destination) fillFromCI(c *console.Console, b *buildFlags) error {
	job, labels, defaultBranch := ci.Detect(os.Getenv), &d.labels, d.rules.DefaultBranch
	if job == nil {
		return nil
	}
	if err := leaveHost(c, job, &labels.Build, &labels.Commit); err != nil {
		return err
	}
	branch := fitLabel(job.Ref.Branch(defaultBranch))
	if job.Host != "" && labels.Branch == defaultBranch && branch != defaultBranch {
		c.Notef("This job was set off by another branch than %s, so --branch is left out.", defaultBranch)
		labels.Branch = ""
	}
	job.Name = b.jobName(job)
	if b.sharded {
		job.Link = job.GroupLink
	}
	if labels.JobURL == "" && job.Link != "" && fields.Check(grader.Labels{Service: labels.Service, JobURL: job.Link}) != nil {
		c.Notef("The job link from %s is left out: it is not a plain http or https address.", job.System)
		job.Link = ""
	}
	labels.Leg = fitLabel(job.Leg)
	if job.Leg != "" && cmp.Or(labels.Job, job.Name) != job.Name {
		labels.Leg = fitLabel(job.Leg + " " + job.Name) // or jobs that pass the same --job would pass for retries of one
	}
	var taken []string
	take := func(name, value string, into *string) {
		if *into == "" && value != "" {
			*into, taken = value, append(taken, name+" "+wording.CleanName(value))
		}
	}
	take("branch", branch, &labels.Branch)
	take("commit", fitLabel(job.Commit), &labels.Commit)
	take("job", job.Name, &labels.Job)
	take("job link", job.Link, &labels.JobURL)
	take("pipeline", fitLabel(job.Pipeline), &labels.Pipeline)
	if target := d.target; target != nil && !grader.OnDefaultBranch(labels.Branch, defaultBranch) {
		take("base branch", fitLabel(job.BaseBranch), &target.BaseBranch)
		if target.MergeBase == "" {
			job.Commit = labels.Commit
			take("merge base", fitLabel(job.MergeBase(c.Ctx, cmp.Or(target.BaseBranch, defaultBranch))), &target.MergeBase)
		}
	}
	if len(taken) > 0 {
		c.Notef("From %s: %s", job.System, strings.Join(taken, ", "))
	}
	if labels.Branch == "" {
		c.Notef("%s names no branch, so the result is on %s. Pass --branch if that is wrong.", job.System, defaultBranch)
	}
	return nil
}

// jobName is the label that CI gives the job, which shards have in common.
func (b *buildFlags) jobName(job *ci.Job) string {
	if b.sharded {
		return fitLabel(job.GroupName)
	}
	return fitLabel(job.Name)
}

// leaveHost puts the job's own commit in place of the one that only holds its workflow file, so that
// a pull request neither writes to the default branch's build nor passes on its decision.
func leaveHost(c *console.Console, job *ci.Job, build, commit *string) error {
	for i, label := range []*string{build, commit} {
		flag := []string{"--build", "--commit"}[i]
		if !job.NamesHost(*label) {
			continue
		}
		if job.Commit == "" {
			return fmt.Errorf("%s is the commit of the workflow file, and GITHUB_EVENT_PATH does not say which commit set this job off; pass that one", flag)
		}
		own := fitLabel(job.Commit)
		if *label != job.Host {
			own = own[:min(len(own), len(*label))]
		}
		*label = own
		c.Notef("%s is the commit of the workflow file. Using %s, which set this job off.", flag, wording.CleanName(own))
	}
	return nil
}

// fitLabel shortens what the user did not type, and so could not mend.
func fitLabel(text string) string {
	return wording.Shorten(strings.ToValidUTF8(text, "?"), maxLabel)
}
