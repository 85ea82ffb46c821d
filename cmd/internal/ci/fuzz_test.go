package ci

import (
	"strings"
	"testing"
)

// The variables of these jobs name the default branch or a pull request from it.
func FuzzNoEventFileMakesAPullRequestTheDefaultBranch(f *testing.F) {
	f.Add(`{"pull_request": {"head": {"ref": "main", "sha": "a", "repo": {"full_name": "Shop/Orders"}}}}`)
	f.Add(`{"pull_request": {"head": {"ref": "main", "repo": null}}}`)
	f.Add(`{"workflow_run": {"event": "push", "head_branch": "main", "head_repository": {"full_name": "ann/orders"}}}`)
	f.Fuzz(func(t *testing.T, event string) {
		variables := onGitHub + "GITHUB_REF=refs/heads/main;EVENT=" + strings.ReplaceAll(event, ";", ",")
		if job := detect(t, variables+";GITHUB_HEAD_REF=main"); job.Ref.Branch("main") == "main" {
			t.Errorf("a pull request passes as main: %+v", job)
		}
		job := detect(t, variables+";GITHUB_EVENT_NAME=workflow_run")
		if job.Ref.Branch("main") == "main" && !strings.Contains(strings.ToLower(event), "shop") && !strings.Contains(event, `\u`) {
			t.Errorf("a run of another repository passes as main: %+v", job)
		}
	})
}
