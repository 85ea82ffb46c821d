package pipeline

import (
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

// fillFromCI fills the labels that no flag gave from the CI system's variables, and says which.
func (b *buildFlags) fillFromCI(c *console.Console, labels *grader.Labels, defaultBranch string) {
	job := ci.Detect(os.Getenv)
	if job == nil {
		return
	}
	if b.sharded {
		job.Name, job.Link = job.GroupName, job.GroupLink
	}
	if labels.JobURL == "" && job.Link != "" && fields.Check(grader.Labels{Service: labels.Service, JobURL: job.Link}) != nil {
		c.Notef("The job link from %s is left out: it is not a plain http or https address.", job.System)
		job.Link = ""
	}
	var taken []string
	for _, label := range []struct {
		name, value string
		into        *string
	}{
		{"branch", fitLabel(job.Ref.Branch(defaultBranch)), &labels.Branch}, {"commit", fitLabel(job.Commit), &labels.Commit},
		{"job", fitLabel(job.Name), &labels.Job}, {"job link", job.Link, &labels.JobURL},
	} {
		if *label.into == "" && label.value != "" {
			*label.into = label.value
			taken = append(taken, label.name+" "+wording.CleanName(label.value))
		}
	}
	if len(taken) > 0 {
		c.Notef("From %s: %s", job.System, strings.Join(taken, ", "))
	}
	if labels.Branch == "" {
		c.Notef("%s names no branch, so the result is on %s. Pass --branch if that is wrong.", job.System, defaultBranch)
	}
}

// fitLabel shortens what the user did not type, and so could not mend.
func fitLabel(text string) string {
	return wording.Shorten(strings.ToValidUTF8(text, "?"), maxLabel)
}
