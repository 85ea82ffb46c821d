package ci

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"shipgrade/grader/change"
	"shipgrade/grader/wording"
)

// ChangeSince returns what the working tree has changed since its merge base with a ref. The tests ran
// on that tree, so its lines are those of their coverage, on a forge's merge commit too.
func ChangeSince(ctx context.Context, ref string) (*change.Change, error) {
	head := git(ctx, "rev-parse", "--verify", "HEAD")
	if head == "" {
		return nil, errors.New("the change is taken from git, which finds no checkout here; run this in one, or give --diff")
	}
	base := git(ctx, "merge-base", "--end-of-options", ref, head)
	if base == "" && isParent(ctx, ref) {
		base = git(ctx, "rev-parse", "--verify", ref+"^{commit}") // a shallow clone may have it, and not know it for a parent
	}
	if base == "" {
		return nil, noMergeBase(ctx, ref)
	}
	diff, err := gitDiff(ctx, base)
	if err != nil {
		return nil, fmt.Errorf("git diff: %w", err)
	}
	c, err := change.Parse(diff)
	if err != nil {
		return nil, fmt.Errorf("git diff: %w", err)
	}
	c.Commit = head
	return c, nil
}

// Untracked lists the files that git neither tracks nor ignores, from the top of the repository.
func Untracked(ctx context.Context) []string {
	names := git(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--full-name", ":/")
	return strings.FieldsFunc(names, func(r rune) bool { return r == 0 })
}

func noMergeBase(ctx context.Context, ref string) error {
	name := wording.CleanName(ref)
	branch := strings.TrimPrefix(strings.TrimPrefix(name, "refs/remotes/"), "origin/")
	fetch := "origin"
	known := git(ctx, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}") != ""
	if !commitHash.MatchString(ref) && !strings.ContainsAny(ref, "~^") {
		fetch += " +refs/heads/" + branch + ":refs/remotes/origin/" + branch
	}
	switch shallow := git(ctx, "rev-parse", "--is-shallow-repository") == "true"; {
	case shallow && isParent(ctx, ref):
		return fmt.Errorf("this shallow clone lacks the merge base, %s; first run: git fetch --no-tags --depth=1 origin %s", name, name)
	case shallow:
		return fmt.Errorf("this shallow clone lacks the merge base with %s; first run: git fetch --no-tags --unshallow %s", name, fetch)
	case known:
		return fmt.Errorf("%s and the checkout have no commit in common", name)
	case branch == name && fetch != "origin":
		return fmt.Errorf("git knows no %s; if it is a branch of the remote, give origin/%s, after: git fetch --no-tags %s", name, name, fetch)
	}
	return fmt.Errorf("git knows no %s; first run: git fetch --no-tags %s", name, fetch)
}

// gitDiff overrides each setting of the user's that would alter the paths or the lines.
func gitDiff(ctx context.Context, base string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", "-c", "diff.relative=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames",
		"--unified=3", "--ignore-submodules", "--diff-filter=d", "--src-prefix=a/", "--dst-prefix=b/", base, "--")
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	diff, err := io.ReadAll(io.LimitReader(output, change.MaxDiffBytes+1))
	if len(diff) > change.MaxDiffBytes {
		err = errors.Join(errors.New("the change is larger than the limit of 256 MiB"), command.Process.Kill())
	}
	if failure := command.Wait(); failure != nil && err == nil {
		err = fmt.Errorf("%w: %s", failure, wording.CleanName(complaint.String()))
	}
	return diff, err
}

// parents reads the raw commit, which names them even in a checkout of depth 1.
func parents(ctx context.Context) (hashes []string) {
	header, _, _ := strings.Cut(git(ctx, "cat-file", "commit", "HEAD"), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if hash, ok := strings.CutPrefix(line, "parent "); ok {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

func isParent(ctx context.Context, ref string) bool { return slices.Contains(parents(ctx), ref) }

// ChangeBase returns the ref that the job's change is taken from: that of a pull request's base, or on
// the default branch the commit before. It is "" for any other job, and where there is no checkout.
// The target is the base branch if the user named one.
func (j *Job) ChangeBase(ctx context.Context, target, defaultBranch string) string {
	before := parents(ctx)
	switch {
	case len(before) == 0 || j.Ref.Tag:
		return ""
	case j.NamesHost(git(ctx, "rev-parse", "HEAD")): // the checkout is not the code that set the job off
		return ""
	case target == "" && j.BaseBranch == "" && !j.Ref.Proposed && j.Ref.Name == defaultBranch:
		return before[0]
	case target == "" && j.BaseBranch == "" && !j.Ref.Proposed:
		return ""
	}
	target = cmp.Or(target, j.BaseBranch, defaultBranch)
	if target == j.BaseBranch && j.isMergedBy(before) {
		return before[0]
	}
	if tip := "origin/" + target; git(ctx, "merge-base", "--end-of-options", tip, "HEAD") != "" && j.mergeBase == "" || target != j.BaseBranch {
		return tip
	}
	return cmp.Or(j.mergeBase, j.baseTip, "origin/"+target)
}
