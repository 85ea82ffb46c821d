package ci

import (
	"cmp"
	"context"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

const gitTimeout = 10 * time.Second

var commitHash = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// MergeBase returns the commit of a branch that the tested code holds, or "" if neither the CI system
// nor the checkout in the working directory says.
func (j *Job) MergeBase(ctx context.Context, branch string) string {
	if branch != j.BaseBranch {
		return forkPoint(ctx, j.Commit, branch)
	}
	// The merge that a forge made is newer than what its event says, and in a merge train it holds other
	// requests too.
	if before := parents(ctx); j.isMergedBy(before) {
		return before[0]
	}
	if j.mergeBase != "" {
		return j.mergeBase
	}
	return cmp.Or(forkPoint(ctx, j.Commit, branch), j.baseTip)
}

// isMergedBy reports whether a commit's parents are those of a forge's merge of the job's commit.
func (j *Job) isMergedBy(parents []string) bool { return len(parents) == 2 && parents[1] == j.Commit }

func forkPoint(ctx context.Context, commit, branch string) string {
	if !commitHash.MatchString(commit) {
		return ""
	}
	return git(ctx, "merge-base", commit, "refs/remotes/origin/"+branch)
}

// git returns a command's output, or "" if it fails or git is not installed.
func git(ctx context.Context, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "git", args...)
	command.Env, command.WaitDelay = append(command.Environ(), "GIT_NO_LAZY_FETCH=1"), time.Second
	output, err := command.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(output))
}
